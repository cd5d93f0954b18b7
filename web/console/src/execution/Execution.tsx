import { Bot, FileText } from "lucide-react";
import { Link } from "wouter";
import { useGet, useItems, usePages } from "../api/queries";
import { nameOf } from "../artifact/parts";
import { t } from "../i18n";
import { spent } from "../i18n/format";
import { ARTIFACT, choices, JOB, ROLE } from "../i18n/words";
import { EXECUTION_TABS, tabsOf } from "../shell/sections";
import { type Filter, Filters, useFilters } from "../ui/Filters";
import { named } from "../ui/fields";
import { Empty, Page, Tabs } from "../ui/layout";
import { Badge, Status, stateChoices, Verdict } from "../ui/Status";
import { Named, Table } from "../ui/Table";
import { Time, Took } from "../ui/text";
import { Jobs } from "./Jobs";
import { Operations } from "./Operations";
import { Usage } from "./Usage";

function AllJobs() {
  const filters: Filter[] = [
    [
      "status",
      t("Status"),
      stateChoices("queued", "running", "waiting_user_input", "blocked", "succeeded", "failed", "cancelled"),
    ],
    ["role", t("Role"), choices(ROLE)],
    ["type", t("Kind"), choices(JOB)],
    ["agent", t("Agent"), named(useItems("/api/agents", {}))],
    ["requirement", t("Requirement"), useItems("/api/requirements", {}).map((it) => [it.key, it.key])],
    ["release", t("Release"), useItems("/api/releases", {}).map((it) => [it.key, it.key])],
    ["created_after", t("Created since"), "date"],
  ];
  return (
    <>
      <Filters filters={filters} />
      <Jobs filter={useFilters(filters)} />
    </>
  );
}

function Runs() {
  return (
    <Table
      pages={usePages("/api/runs", {})}
      id={(it) => it.id}
      href={(it) => `/runs/${it.id}`}
      empty={<Empty icon={Bot} title={t("No runs")} hint={t("A run is one attempt of an agent at a job.")} />}
      columns={[
        [
          t("Run"),
          (it) => (
            <Named name={it.requirement ?? it.release ?? t("Coordinator")}>
              #{it.id} · {it.agent}
            </Named>
          ),
        ],
        [t("Status"), (it) => <Status of={it.status} />],
        [t("Usage"), (it) => spent(it.usage), "wide"],
        [t("Took"), (it) => <Took from={it.started_at} to={it.finished_at} />, "wide"],
        [t("Started"), (it) => <Time at={it.started_at} />, "wide"],
      ]}
    />
  );
}

function Workers() {
  const running = useGet("/api/dashboard", {}).data?.running ?? [];
  return (
    <div className="stack tight narrow">
      {useItems("/api/pools", {}).map((pool) => (
        <section key={pool.role} className="card flush divided">
          <header className="entry row wrap">
            <h2 className="grow">{t(ROLE[pool.role])}</h2>
            {!pool.enabled && <Badge>{t("Off")}</Badge>}
            {pool.queued > 0 && <Badge>{t("{n} queued", { n: pool.queued })}</Badge>}
            <small className="muted">
              {t("{busy} of {all} workers busy", { busy: pool.running, all: pool.capacity })}
            </small>
            <progress
              className="share wide"
              value={pool.running}
              max={pool.capacity || 1}
              aria-label={t(ROLE[pool.role])}
            />
          </header>
          {running
            .filter((it) => it.job.role === pool.role)
            .map(({ run, job, agent, started_at }) => (
              <Link key={run} href={`/runs/${run}`} className="entry row" data-row="">
                <span className="grow">
                  <Named name={t(JOB[job.type])}>
                    {[job.requirement ?? job.release, job.step, agent].filter(Boolean).join(" · ")}
                  </Named>
                </span>
                <Status of={job.status} />
                <small className="muted">
                  <Took from={started_at} />
                </small>
              </Link>
            ))}
        </section>
      ))}
    </div>
  );
}

function Artifacts() {
  const filters: Filter[] = [["type", t("Kind"), choices(ARTIFACT)]];
  return (
    <>
      <Filters filters={filters} search={t("Search in every artifact")} />
      <Table
        pages={usePages("/api/artifacts", { ...useFilters(filters), reverse: true })}
        id={(it) => it.id}
        href={(it) => `/artifacts/${it.id}`}
        empty={
          <Empty
            icon={FileText}
            title={t("Nothing matches")}
            hint={t("Designs, plans, reviews and reports are kept here, in every version.")}
          />
        }
        columns={[
          [t("Artifact"), (it) => <Named name={nameOf(it)}>{it.requirement ?? it.release}</Named>],
          [t("Result"), (it) => <Verdict passed={it.passed} />],
          [t("By"), (it) => it.created_by, "wide"],
          [t("Created"), (it) => <Time at={it.created_at} />, "wide"],
        ]}
      />
    </>
  );
}

export function Execution({ tab = "" }: { tab?: string }) {
  const content = {
    runs: <Runs />,
    workers: <Workers />,
    operations: <Operations owner={{}} />,
    artifacts: <Artifacts />,
    usage: <Usage />,
  }[tab];
  return (
    <Page title={t("Execution")} below={<Tabs base="/execution" tabs={tabsOf(EXECUTION_TABS)} />}>
      {content ?? <AllJobs />}
    </Page>
  );
}
