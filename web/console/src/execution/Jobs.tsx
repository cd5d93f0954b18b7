import { Bot } from "lucide-react";
import { usePages } from "../api/queries";
import { t } from "../i18n";
import { JOB, ROLE } from "../i18n/words";
import { Empty } from "../ui/layout";
import { Status } from "../ui/Status";
import { Named, Table } from "../ui/Table";
import { Time, Took } from "../ui/text";

export function Jobs({ filter }: { filter: object }) {
  return (
    <Table
      pages={usePages("/api/jobs", filter)}
      id={(it) => it.id}
      href={(it) => `/jobs/${it.id}`}
      empty={<Empty icon={Bot} title={t("No jobs")} hint={t("Each piece of work for an agent is a job.")} />}
      columns={[
        [
          t("Job"),
          (it) => (
            <Named name={t(JOB[it.type])}>
              {[`#${it.id}`, it.requirement ?? it.release, it.step].filter(Boolean).join(" · ")}
            </Named>
          ),
        ],
        [t("Status"), (it) => <Status of={it.status} />],
        [t("Role"), (it) => t(ROLE[it.role]), "wide"],
        [t("Attempt"), (it) => it.attempt, "wide"],
        [t("Took"), (it) => it.finished_at && <Took from={it.created_at} to={it.finished_at} />, "wide"],
        [t("Created"), (it) => <Time at={it.created_at} />, "wide"],
      ]}
    />
  );
}
