import { useGet, useItems } from "../api/queries";
import type { Api, Requirement } from "../api/types";
import { Changes } from "../diff/Changes";
import { Jobs } from "../execution/Jobs";
import { Timeline } from "../execution/Timeline";
import { type Phrase, t } from "../i18n";
import { Bugs } from "../release/Bugs";
import { Loaded, later, Page, Rail, type Tab, Tabs } from "../ui/layout";
import { toneOf } from "../ui/Status";
import { RequirementActions } from "./actions";
import { Design } from "./Design";
import { Standing } from "./marks";
import { Overview } from "./Overview";

const Development = later(async () => (await import("./Development")).Development);

const RAIL: Phrase[] = ["Accept", "Design", "Finals", "Develop", "Test", "Confirm", "Publish"];
const PLACE: Record<Api["Stage"], number> = {
  pending_acceptance: 0,
  analyzing: 1,
  analysis_completed: 2,
  pending_development: 3,
  developing: 3,
  development_completed: 4,
  testing: 4,
  testing_completed: 5,
  pending_release: 5,
  releasing: 6,
  released: 7,
};

function RequirementChanges({ of: { key, actions, release } }: { of: Requirement }) {
  return (
    <Loaded query={useGet("/api/requirements/{key}/diff", { key })}>
      {({ items }) => (
        <Changes
          name={`requirement ${key}`}
          diffs={items}
          coders={actions.includes("comment") ? [key] : []}
          tested={Boolean(release)}
        />
      )}
    </Loaded>
  );
}

function Content({ of, tab }: { of: Requirement; tab?: string }) {
  const owner = { requirement: of.key };
  switch (tab) {
    case "design":
      return <Design of={of} />;
    case "development":
      return <Development of={of} />;
    case "changes":
      return <RequirementChanges of={of} />;
    case "bugs":
      return <Bugs owner={owner} />;
    case "jobs":
      return <Jobs filter={owner} />;
    case "timeline":
      return <Timeline owner={owner} />;
    default:
      return <Overview of={of} />;
  }
}

export function RequirementPage({ name, tab }: { name: string; tab?: string }) {
  const query = useGet("/api/requirements/{key}", { key: name });
  const bugs = useItems("/api/bugs", query.data ? { requirement: name, status: "open" } : null).length;
  const tabs: Tab[] = [
    ["", t("Overview")],
    ["design", t("Design")],
    ["development", t("Development")],
    ["changes", t("Changes")],
    ["bugs", t("Bugs"), bugs],
    ["jobs", t("Jobs")],
    ["timeline", t("Timeline")],
  ];
  return (
    <Loaded query={query}>
      {(it) => (
        <Page
          title={it.title}
          parent={["/requirements", t("Requirements"), it.key]}
          badges={<Standing of={it} />}
          actions={<RequirementActions of={it} atGate={!tab} />}
          below={
            <>
              {it.workflow_status && (
                <Rail
                  stages={RAIL.map((stage) => t(stage))}
                  at={PLACE[it.workflow_status]}
                  tone={toneOf(it.health)}
                />
              )}
              <Tabs
                base={`/requirements/${name}`}
                tabs={tabs.filter(
                  ([path]) => it.mode !== "manual" || ["", "changes", "timeline"].includes(path),
                )}
              />
            </>
          }
        >
          <Content of={it} tab={tab} />
        </Page>
      )}
    </Loaded>
  );
}
