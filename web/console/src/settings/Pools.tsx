import { Users } from "lucide-react";
import { patch } from "../api/client";
import { useItems } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { ROLE } from "../i18n/words";
import { FormDialog } from "../ui/Dialog";
import { read, useDraft } from "../ui/draft";
import { Checkbox, Input, named, Select } from "../ui/fields";
import { Badge } from "../ui/Status";
import { Intro, Setting } from "./parts";

function PoolDialog({ pool: { role, ...pool } }: { pool: Api["PoolView"] }) {
  const agents = useItems("/api/agents", {}).filter((it) => it.roles.includes(role));
  const draft = useDraft(`pool ${role}`, {
    agent: pool.agent ?? "",
    parallelism: String(pool.parallelism),
    workers: String(pool.max_workers),
    enabled: pool.enabled,
    launcher: pool.launcher ?? "",
  });
  const { parallelism, workers, ...edits } = draft.edits;
  const fields = { ...edits, parallelism: read(parallelism, Number), max_workers: read(workers, Number) };
  return (
    <FormDialog
      title={t(ROLE[role])}
      about={t("The lower of the two numbers is how many jobs run at once.")}
      action={t("Save")}
      draft={draft}
      submit={() => patch("/api/pools/{role}", { role }, fields)}
    >
      <div className="columns two">
        <Input label={t("Parallelism")} type="number" min={1} required {...draft.bind("parallelism")} />
        <Input label={t("Most workers")} type="number" min={1} required {...draft.bind("workers")} />
      </div>
      <Select label={t("Agent")} options={[["", t("Default")], ...named(agents)]} {...draft.bind("agent")} />
      <Input
        label={t("Launcher")}
        className="mono"
        hint={t("A command that each run is started through, such as `srun`.")}
        {...draft.bind("launcher")}
      />
      <Checkbox label={t("Takes new jobs")} {...draft.bind("enabled")} />
    </FormDialog>
  );
}

export function Pools() {
  return (
    <>
      <Intro text={t("How many jobs of each role run at once. A change stops no job that is running.")} />
      <ul className="card flush divided">
        {useItems("/api/pools", {}).map((it) => (
          <Setting
            key={it.role}
            icon={Users}
            name={t(ROLE[it.role])}
            about={[
              t("{busy} of {all} workers busy", { busy: it.running, all: it.capacity }),
              `min(${it.parallelism}, ${it.max_workers})`,
              it.agent,
            ]
              .filter(Boolean)
              .join(" · ")}
            aside={!it.enabled && <Badge>{t("Off")}</Badge>}
            edit={<PoolDialog pool={it} />}
          />
        ))}
      </ul>
    </>
  );
}
