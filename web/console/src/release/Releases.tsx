import { Package, Plus } from "lucide-react";
import { usePages } from "../api/queries";
import { t } from "../i18n";
import { useCommonFilters } from "../requirement/Requirements";
import { Button } from "../ui/Button";
import { type Filter, Filters, useFilters } from "../ui/Filters";
import { Empty, Page } from "../ui/layout";
import { stateChoices } from "../ui/Status";
import { Named, Table } from "../ui/Table";
import { Time } from "../ui/text";
import { targetsOf } from "./Evidence";
import { newRelease } from "./open";
import { Standing } from "./Standing";

export function Releases() {
  const filters: Filter[] = [
    [
      "status",
      t("Status"),
      stateChoices(
        "draft",
        "integrating",
        "integrated",
        "failed",
        "stale",
        "publish_in_progress",
        "published",
        "cancelled",
      ),
    ],
    ...useCommonFilters(),
  ];
  const filter = useFilters(filters);
  return (
    <Page
      title={t("Releases")}
      actions={
        <Button look="primary" icon={Plus} run={() => newRelease()}>
          {t("New release")}
        </Button>
      }
    >
      <Filters filters={filters} search={t("Search releases")} />
      <Table
        pages={usePages("/api/releases", filter)}
        id={(it) => it.key}
        href={(it) => `/releases/${it.key}`}
        empty={
          <Empty
            icon={Package}
            title={t(Object.keys(filter).length ? "Nothing matches" : "No releases yet")}
            hint={t(
              "A release merges finished requirements, tests them together, and publishes exactly that.",
            )}
          />
        }
        columns={[
          [t("Release"), (it) => <Named name={it.title}>{it.key}</Named>],
          [
            t("Status"),
            (it) => (
              <span className="badges">
                <Standing of={it} />
              </span>
            ),
          ],
          [t("Requirements"), (it) => it.requirements.length, "wide"],
          [t("Targets"), (it) => <span className="clip">{targetsOf(it)}</span>, "wide"],
          [t("Updated"), (it) => <Time at={it.updated_at} />, "wide"],
        ]}
      />
    </Page>
  );
}
