import { Link } from "wouter";
import { patch } from "../api/client";
import { useGet, useItems } from "../api/queries";
import type { Api } from "../api/types";
import { kindOf, t } from "../i18n";
import { JOB, ROLE } from "../i18n/words";
import { Button } from "../ui/Button";
import { Facts } from "../ui/layout";
import { Notice } from "../ui/notices";
import { Status } from "../ui/Status";
import { Took } from "../ui/text";
import { Steering } from "./Steering";
import { Transcript } from "./Transcript";

/** Why no agent takes a queued job, where waiting alone would not help. */
export function Queue({ job: { status, role } }: { job: Api["JobSummary"] }) {
  const off = useItems("/api/pools", status === "queued" ? {} : null).some(
    (it) => it.role === role && !it.enabled,
  );
  return (
    off && (
      <Notice tone="warn" title={t("This pool takes no new jobs: {role}", { role: t(ROLE[role]) })}>
        <div>
          <Button run={() => patch("/api/pools/{role}", { role }, { enabled: true })}>
            {t("Turn it on")}
          </Button>
        </div>
      </Notice>
    )
  );
}

/** What an agent or the engine is doing for a requirement or a release, live. */
export function Progress({ of }: { of: { job?: number | null; operation?: number | null } }) {
  const job = useGet("/api/jobs/{id}", of.job ? { id: of.job } : null).data;
  const operation = useGet("/api/operations/{id}", of.operation ? { id: of.operation } : null).data;
  const run = job?.history.find((it) => it.status === "running");
  return (
    <>
      {operation && (
        <div className="card stack tight">
          <div className="row">
            <Status of={operation.status} />
            <strong className="grow">{kindOf("operations", operation.type) || operation.title}</strong>
          </div>
          <Facts rows={Object.entries(operation.progress)} />
        </div>
      )}
      {job && <Queue job={job} />}
      {job && (
        <div className="card flush">
          <div className="toolbar">
            <Status of={job.status} />
            <strong>{t(JOB[job.type])}</strong>
            <small className="muted grow clip">
              {run && (
                <>
                  {run.agent} · <Took from={run.started_at} />
                </>
              )}
            </small>
            <Link href={`/jobs/${job.id}`}>{t("See the job")}</Link>
          </div>
          {run && <Transcript key={run.id} run={run} short />}
          {run && <Steering key={job.id} job={job.id} />}
        </div>
      )}
    </>
  );
}
