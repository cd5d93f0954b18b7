import { Rocket } from "lucide-react";
import { useGet } from "../api/queries";
import type { Release } from "../api/types";
import { Gate } from "../approval/Answer";
import { Operations } from "../execution/Operations";
import { Progress } from "../execution/Progress";
import { Timeline } from "../execution/Timeline";
import { t } from "../i18n";
import { whyLocked } from "../ui/actions";
import { Empty, Loaded, Page, Rail, Section, type Tab, Tabs } from "../ui/layout";
import { Notice } from "../ui/notices";
import { toneOf } from "../ui/Status";
import { ReleaseActions } from "./actions";
import { Bugs } from "./Bugs";
import { Delivery } from "./Delivery";
import { Evidence, ReleaseChanges } from "./Evidence";
import { Overview } from "./Overview";
import { Snapshot } from "./Snapshot";
import { Standing } from "./Standing";
import { Tests } from "./Tests";
import { Trouble } from "./Trouble";

function Stages({ of: { mode, status, workflow_status: stage, health } }: { of: Release }) {
  const stages = [t("Integrate"), ...(mode === "manual" ? [] : [t("Test")]), t("Confirm"), t("Publish")];
  const behind = {
    pending_test: 1,
    testing: 1,
    testing_completed: 2,
    pending_release: 2,
    releasing: 3,
    released: 4,
  };
  const built: Partial<Record<typeof status, number>> = {
    integrated: stage ? behind[stage] : 1,
    publish_in_progress: stages.length - 1,
    published: stages.length,
  };
  return <Rail stages={stages} at={built[status] ?? 0} tone={toneOf(health)} />;
}

function Integration({ of }: { of: Release }) {
  return (
    <>
      <Progress of={{ operation: of.operation }} />
      <div className="card flush divided">
        {of.repos.map(({ name, target, integration }) =>
          integration ? (
            <Snapshot key={name} repo={name} target={target} integration={integration} />
          ) : (
            <p key={name} className="entry muted">
              {t("{repo} is not integrated yet.", { repo: name })}
            </p>
          ),
        )}
      </div>
      <Section title={t("Operations")}>
        <Operations owner={{ release: of.key }} />
      </Section>
    </>
  );
}

function Publish({ of }: { of: Release }) {
  if (of.approval) return <Gate id={of.approval} />;
  const locked = of.locked.find((it) => it.action === "publish");
  const ready = !locked && !of.confirmed;
  if (locked && of.status !== "published") {
    return <Empty look="card" icon={Rocket} title={t("Not ready to publish")} hint={whyLocked(locked.why)} />;
  }
  return (
    <>
      {of.status === "published" ? <Delivery release={of} /> : <Progress of={of} />}
      {ready && of.test_run && (
        <Notice title={t("Nobody is being asked. Request the publish when you want to decide.")} />
      )}
      {ready && of.test_run && <Evidence release={of} run={of.test_run} />}
      <ReleaseChanges release={of} />
    </>
  );
}

function Content({ of, tab }: { of: Release; tab?: string }) {
  switch (tab) {
    case "integration":
      return <Integration of={of} />;
    case "tests":
      return <Tests of={of} />;
    case "bugs":
      return <Bugs owner={{ release: of.key }} />;
    case "publish":
      return <Publish of={of} />;
    case "timeline":
      return <Timeline owner={{ release: of.key }} />;
    default:
      return <Overview of={of} />;
  }
}

function tabsOf(of: Release): Tab[] {
  const testing: Tab[] =
    of.mode === "manual"
      ? []
      : [
          ["tests", t("Tests")],
          ["bugs", t("Bugs"), of.open_bugs.length],
        ];
  return [
    ["", t("Overview")],
    ["integration", t("Integration")],
    ...testing,
    ["publish", t("Publish")],
    ["timeline", t("Timeline")],
  ];
}

export function ReleasePage({ name, tab }: { name: string; tab?: string }) {
  return (
    <Loaded query={useGet("/api/releases/{key}", { key: name })}>
      {(it) => (
        <Page
          title={it.title}
          parent={["/releases", t("Releases"), it.key]}
          badges={<Standing of={it} />}
          actions={<ReleaseActions of={it} atGate={!tab || tab === "publish"} />}
          below={
            <>
              <Stages of={it} />
              <Tabs base={`/releases/${name}`} tabs={tabsOf(it)} />
            </>
          }
        >
          <Trouble release={it} />
          <Content of={it} tab={tab} />
        </Page>
      )}
    </Loaded>
  );
}
