import { Ban, Pause, Play, RotateCcw } from "lucide-react";
import { Link } from "wouter";
import { post } from "../api/client";
import { useGet, useItems } from "../api/queries";
import type { Api } from "../api/types";
import { Gate } from "../approval/Answer";
import { AskAbout } from "../chat/panel";
import { t } from "../i18n";
import { spent } from "../i18n/format";
import { JOB, PROVIDER, ROLE } from "../i18n/words";
import { Button } from "../ui/Button";
import { openDialog, TextDialog } from "../ui/Dialog";
import { Facts, Fold, Loaded, Output, Page } from "../ui/layout";
import { Problem } from "../ui/notices";
import { Status } from "../ui/Status";
import { Moment, OwnerLink, Took } from "../ui/text";
import { Queue } from "./Progress";
import { Steering } from "./Steering";
import { Transcript } from "./Transcript";

type Job = Api["JobDetail"];

function Controls({ job: { id, actions, requirement: key } }: { job: Job }) {
  const allowed =
    useGet("/api/requirements/{key}", key && actions.includes("cancel") ? { key } : null).data?.actions ?? [];
  const cancel = (
    <TextDialog
      danger
      name={`cancel job ${id}`}
      title={t("Cancel the job")}
      about={t("The agent and everything that it started are stopped. Its files are kept.")}
      action={t("Cancel it")}
      send={(reason) => post("/api/jobs/{id}/cancel", { id }, { reason })}
    />
  );
  return (
    <>
      {key && allowed.includes("pause") && (
        <Button icon={Pause} run={() => post("/api/requirements/{key}/pause", { key })}>
          {t("Pause")}
        </Button>
      )}
      {key && allowed.includes("resume") && (
        <Button look="primary" icon={Play} run={() => post("/api/requirements/{key}/resume", { key })}>
          {t("Resume")}
        </Button>
      )}
      {actions.includes("cancel") && (
        <Button icon={Ban} run={() => openDialog(cancel)}>
          {t("Cancel the job")}
        </Button>
      )}
      {actions.includes("retry") && (
        <Button look="primary" icon={RotateCcw} run={() => post("/api/jobs/{id}/retry", { id })}>
          {t("Try again")}
        </Button>
      )}
    </>
  );
}

function Logs({ run }: { run: number }) {
  return (
    <Loaded query={useGet("/api/runs/{id}/diagnosis", { id: run })}>
      {({ logs }) =>
        logs.length ? (
          logs.map((it) => (
            <Output key={it.run}>{`# ${t("Run {id}", { id: String(it.run) })}\n${it.text}`}</Output>
          ))
        ) : (
          <p className="muted">{t("The agent has printed nothing.")}</p>
        )
      }
    </Loaded>
  );
}

function Detail({ job, shown }: { job: Job; shown?: number }) {
  const runs = job.history.toSorted((one, other) => one.id - other.id);
  const run = runs.find((it) => it.id === shown) ?? runs.at(-1);
  const error = run?.error ?? job.error;
  const approval = useItems("/api/approvals", job.status === "waiting_user_input" ? {} : null).find(
    (it) => it.job === job.id,
  );
  return (
    <Page
      title={t(JOB[job.type])}
      parent={["/execution", t("Jobs"), `#${job.id}`]}
      badges={<Status of={job.status} />}
      actions={<Controls job={job} />}
    >
      <div className="with-aside">
        <div className="stack">
          <Queue job={job} />
          {approval && <Gate id={approval.id} />}
          {error && (
            <Problem error={error}>
              {!job.chat && (
                <div className="row wrap">
                  <AskAbout about={run ? `run:${run.id}` : `job:${job.id}`} />
                </div>
              )}
            </Problem>
          )}
          <div className="card flush">
            <nav className="toolbar" aria-label={t("Runs")}>
              {runs.map((it) => (
                <Link
                  key={it.id}
                  href={`/runs/${it.id}`}
                  className="button ghost"
                  aria-current={it === run || undefined}
                >
                  {t("Run {id}", { id: String(it.id) })}
                  <Status of={it.status} />
                </Link>
              ))}
              {!run && <span className="muted">{t("No agent has taken it yet.")}</span>}
            </nav>
            {run && <Transcript key={run.id} run={run} />}
            {run?.status === "running" && <Steering job={job.id} />}
          </div>
          {run && (
            <Fold key={run.id} summary={t("The end of the raw output, with secrets removed")}>
              <Logs run={run.id} />
            </Fold>
          )}
        </div>
        <Facts
          rows={[
            [t("Belongs to"), <OwnerLink key="owner" of={job} />],
            [t("Step"), job.step],
            [t("Repo"), job.repo],
            [t("Role"), t(ROLE[job.role])],
            [t("Agent"), run && `${run.agent} · ${t(PROVIDER[run.provider])}`],
            [t("Attempt"), run?.attempt ?? job.attempt],
            [t("Priority"), job.priority],
            [t("Not before"), job.status === "queued" && job.not_before && <Moment at={job.not_before} />],
            [t("Started"), run && <Moment at={run.started_at} />],
            [t("Took"), run && <Took from={run.started_at} to={run.finished_at} />],
            [t("Usage"), run && spent(run.usage)],
          ]}
        />
      </div>
    </Page>
  );
}

export function JobPage({ id, run }: { id: number; run?: number }) {
  return (
    <Loaded query={useGet("/api/jobs/{id}", { id })}>{(job) => <Detail job={job} shown={run} />}</Loaded>
  );
}

export function RunPage({ id }: { id: number }) {
  return (
    <Loaded query={useGet("/api/runs/{id}", { id })}>{(run) => <JobPage id={run.job} run={id} />}</Loaded>
  );
}
