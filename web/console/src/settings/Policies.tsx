import { Plus, Scale } from "lucide-react";
import { patch, post, remove } from "../api/client";
import { useItems } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { choices, POLICY, SEVERITY } from "../i18n/words";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { read, useDraft } from "../ui/draft";
import { Input, Select } from "../ui/fields";
import { Badge } from "../ui/Status";
import { Intro, Setting } from "./parts";

function PolicyDialog({ policy }: { policy?: Api["PolicyView"] }) {
  const draft = useDraft(`policy ${policy?.name ?? ""}`, {
    name: "",
    kind: "development" as Api["PolicyKind"],
    rounds: String(policy?.max_rounds ?? 3),
    passes: String(policy?.passes ?? 1),
    severity: policy?.max_severity ?? "low",
  });
  const { name, kind } = draft.values;
  const { rounds, passes, severity } = policy ? draft.edits : draft.values;
  const settings = { max_rounds: read(rounds, Number), passes: read(passes, Number), max_severity: severity };
  const submit = () =>
    policy
      ? patch("/api/policies/{name}", { name: policy.name }, settings)
      : post("/api/policies", {}, { name, kind, settings });
  return (
    <FormDialog
      title={policy?.name ?? t("Add a policy")}
      action={t(policy ? "Save" : "Add")}
      draft={draft}
      submit={submit}
    >
      <div className="columns two">
        {!policy && <Input label={t("Name")} required {...draft.bind("name")} />}
        {!policy && <Select label={t("Kind")} options={choices(POLICY)} {...draft.bind("kind")} />}
        <Input label={t("Most rounds")} type="number" min={1} required {...draft.bind("rounds")} />
        <Input label={t("Passing reviews needed")} type="number" min={1} required {...draft.bind("passes")} />
      </div>
      <Select
        label={t("Worst finding that still passes")}
        options={choices(SEVERITY)}
        {...draft.bind("severity")}
      />
    </FormDialog>
  );
}

export function Policies() {
  return (
    <>
      <Intro text={t("When a review passes. Running out of rounds is never a pass: you are asked.")}>
        <Button look="primary" icon={Plus} run={() => openDialog(<PolicyDialog />)}>
          {t("Add a policy")}
        </Button>
      </Intro>
      <ul className="card flush divided">
        {useItems("/api/policies", {}).map((it) => (
          <Setting
            key={it.name}
            icon={Scale}
            name={it.name}
            about={t("Rounds: {rounds} · passes needed: {passes} · worst finding allowed: {severity}", {
              rounds: it.max_rounds,
              passes: it.passes,
              severity: t(SEVERITY[it.max_severity]),
            })}
            aside={<Badge>{t(POLICY[it.kind])}</Badge>}
            edit={<PolicyDialog policy={it} />}
            remove={{
              about: t("A policy that a requirement uses cannot be removed."),
              run: () => remove("/api/policies/{name}", { name: it.name }),
            }}
          />
        ))}
      </ul>
    </>
  );
}
