import { X } from "lucide-react";
import { Link } from "wouter";
import { remove } from "../api/client";
import { useGet } from "../api/queries";
import type { Release } from "../api/types";
import { Gate } from "../approval/Answer";
import { Progress } from "../execution/Progress";
import { t } from "../i18n";
import { spent } from "../i18n/format";
import { Stage } from "../requirement/marks";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { useGuard } from "../ui/guard";
import { Facts, Section } from "../ui/layout";
import { Badge } from "../ui/Status";
import { Moment, OwnerLink } from "../ui/text";
import { Delivery } from "./Delivery";
import { targetsOf } from "./Evidence";
import { Forecast } from "./Forecast";

function TakeOut({ release: key, requirement }: { release: string; requirement: string }) {
  const guard = useGuard("releases", key);
  return (
    <FormDialog
      title={t("Take out {name}", { name: requirement })}
      about={t("It stays finished. The release must be integrated and tested again.")}
      action={t("Take it out")}
      submit={() =>
        guard((revision) =>
          remove("/api/releases/{key}/requirements/{requirement}", { key, requirement }, undefined, revision),
        )
      }
    />
  );
}

function Member({ of, name, place }: { of: Release; name: string; place: number }) {
  const requirement = useGet("/api/requirements/{key}", { key: name }).data;
  return (
    <li className="entry row wrap">
      <span className="count">{place}</span>
      <Link href={`/requirements/${name}`} className="clip grow strong" data-row="">
        {requirement?.title ?? name}
      </Link>
      {of.culprits.includes(name) && (
        <Badge tone="bad" icon={X}>
          {t(of.repos.some((it) => it.conflict) ? "A merge conflict" : "Breaks the tests")}
        </Badge>
      )}
      {requirement && <Stage of={requirement} />}
      {of.actions.includes("remove_requirement") && (
        <Button
          look="ghost small"
          icon={X}
          label={t("Take out {name}", { name })}
          run={() => openDialog(<TakeOut release={of.key} requirement={name} />)}
        />
      )}
    </li>
  );
}

export function Overview({ of }: { of: Release }) {
  const agents = of.mode !== "manual";
  return (
    <div className="with-aside">
      <div className="stack loose">
        {of.status === "published" && <Delivery release={of} />}
        <Section title={t("Merge order")} count={of.requirements.length}>
          <ol className="card flush divided">
            {of.requirements.map((it, index) => (
              <Member key={it} of={of} name={it} place={index + 1} />
            ))}
            {!of.requirements.length && <li className="entry muted">{t("No requirements yet")}</li>}
          </ol>
          {["draft", "stale"].includes(of.status) && <Forecast members={of.requirements} />}
        </Section>
        {of.approval ? <Gate id={of.approval} /> : <Progress of={of} />}
      </div>
      <Facts
        rows={[
          [t("Targets"), targetsOf(of)],
          [t("Waits behind"), of.behind && <OwnerLink of={{ release: of.behind }} />],
          [t("Mode"), t(agents ? (of.autopilot ? "Autopilot" : "Step by step") : "Manual")],
          [t("Priority"), of.priority],
          [t("Test command"), of.test && <code>{of.test}</code>],
          [t("Tester"), of.agent],
          [t("Bug fix rounds"), of.bug_rounds.used || null],
          [t("Usage"), agents && spent(of.usage)],
          [t("Created"), <Moment key="created" at={of.created_at} />],
        ]}
      />
    </div>
  );
}
