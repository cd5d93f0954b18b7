import { Cog } from "lucide-react";
import { usePages } from "../api/queries";
import type { Owner } from "../api/types";
import { kindOf, t } from "../i18n";
import { Empty } from "../ui/layout";
import { Status } from "../ui/Status";
import { Named, Table } from "../ui/Table";
import { OwnerLink, Time, Took } from "../ui/text";

export function Operations({ owner }: { owner: Owner }) {
  return (
    <Table
      pages={usePages("/api/operations", owner)}
      id={(it) => it.id}
      empty={
        <Empty
          icon={Cog}
          title={t("No operations")}
          hint={t("The engine's own work: worktrees, commits, merges, tests and pushes.")}
        />
      }
      columns={[
        [
          t("Operation"),
          (it) => (
            <Named name={kindOf("operations", it.type) || it.title}>
              {it.error?.message ??
                Object.entries(it.progress)
                  .map((repo) => repo.join(": "))
                  .join(" · ")}
            </Named>
          ),
        ],
        [t("Status"), (it) => <Status of={it.status} />],
        [t("Belongs to"), (it) => <OwnerLink of={it} />, "wide"],
        [t("Took"), (it) => <Took from={it.created_at} to={it.finished_at} />, "wide"],
        [t("Started"), (it) => <Time at={it.created_at} />, "wide"],
      ]}
    />
  );
}
