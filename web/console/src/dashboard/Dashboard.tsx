import { LoaderCircle } from "lucide-react";
import { Link } from "wouter";
import { useGet, useItems } from "../api/queries";
import type { Api } from "../api/types";
import { Events } from "../execution/Timeline";
import { DAYS, UsageChart } from "../execution/UsageChart";
import { kindOf, t } from "../i18n";
import { JOB, LANE } from "../i18n/words";
import { LaneIcon } from "../requirement/marks";
import { AgentHealth } from "../settings/AgentHealth";
import { Loaded, Page, Section } from "../ui/layout";
import { Notice } from "../ui/notices";
import { Coded, pageOf, Time, Took } from "../ui/text";
import { FirstSteps } from "./FirstSteps";
import { NeedsYou } from "./NeedsYou";
import { needsOf } from "./needs";

function Lanes() {
  return (
    <nav className="lanes card flush" aria-label={t("Requirements by stage")}>
      {useItems("/api/board", { limit: 1 }).map(({ lane, count }) => (
        <Link key={lane} href={`/requirements?view=table&lane=${lane}`}>
          <span className="row tight muted">
            <LaneIcon lane={lane} />
            <span className="clip">{t(LANE[lane])}</span>
          </span>
          <strong>{count.toLocaleString()}</strong>
        </Link>
      ))}
    </nav>
  );
}

function Running({ of: { running, operations, counts } }: { of: Api["Dashboard"] }) {
  const queued = counts.queued_jobs > 0 && (
    <Link href="/execution?status=queued">{t("{n} queued", { n: counts.queued_jobs })}</Link>
  );
  return (
    <Section title={t("Running now")} count={running.length + operations.length} aside={queued}>
      <div className="card flush divided">
        {running.slice(0, 8).map(({ job, run, agent, latest, started_at }) => (
          <Link key={run} href={`/runs/${run}`} className="entry">
            <span className="row">
              <LoaderCircle className="busy" />
              <strong className="clip grow">{job.requirement ?? job.release ?? t(JOB[job.type])}</strong>
              <small className="muted">
                <Took from={started_at} />
              </small>
            </span>
            <small className="clip muted">
              {[t(JOB[job.type]), job.step, agent].filter(Boolean).join(" · ")}
              {latest && (
                <>
                  {" "}
                  · <Time at={latest.at} />
                </>
              )}
            </small>
            {latest && <small className="clip latest">{latest.text}</small>}
          </Link>
        ))}
        {operations.slice(0, 8).map((it) => (
          <Link key={it.id} href={pageOf(it)} className="entry">
            <span className="row">
              <LoaderCircle className="busy" />
              <strong className="clip">{it.requirement ?? it.release}</strong>
            </span>
            <small className="clip muted">{kindOf("operations", it.type) || it.title}</small>
          </Link>
        ))}
        {!running.length && !operations.length && <p className="entry muted">{t("No agent is working.")}</p>}
      </div>
    </Section>
  );
}

function Aside({ dashboard }: { dashboard: Api["Dashboard"] }) {
  const agents = useItems("/api/agents", {}).filter((it) => it.enabled);
  const events = useItems("/api/events/list", { reverse: true, limit: 7 });
  return (
    <aside className="stack loose">
      <Running of={dashboard} />
      <Section title={t("Agents")} aside={<Link href="/settings/agents">{t("Manage")}</Link>}>
        <div className="card flush divided">
          {agents.map((it) => (
            <div key={it.name} className="entry row">
              <strong className="clip grow">{it.name}</strong>
              <AgentHealth agent={it} />
            </div>
          ))}
          {!agents.length && <p className="entry muted">{t("No agent is set up.")}</p>}
        </div>
      </Section>
      <Section
        title={t("Last {n} days", { n: DAYS })}
        aside={<Link href="/execution/usage">{t("Usage")}</Link>}
      >
        <UsageChart low />
      </Section>
      <Section title={t("Activity")}>
        <Events events={events} brief />
      </Section>
    </aside>
  );
}

export function Dashboard() {
  // What an agent prints is no event, so its latest line is read again while one runs.
  const query = useGet("/api/dashboard", {}, { again: (it) => it.running.length > 0 && 3000 });
  const daemon = useGet("/api/daemon", {}).data;
  return (
    <Page title={t("Dashboard")}>
      {daemon?.dispatch === false && (
        <Notice tone="warn" title={t("Jobs only queue")}>
          <p>
            <Coded>{t("The daemon runs with dispatch off. `workspace daemon start` turns it on.")}</Coded>
          </p>
        </Notice>
      )}
      <Loaded query={query}>
        {(dashboard) =>
          dashboard.counts.requirements === 0 ? (
            <FirstSteps />
          ) : (
            <div className="with-aside">
              <div className="stack loose">
                <Lanes />
                <NeedsYou needs={needsOf(dashboard)} />
              </div>
              <Aside dashboard={dashboard} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
