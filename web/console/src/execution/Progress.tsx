import { Link } from "wouter";
import { useGet } from "../api/queries";
import { t } from "../i18n";
import { JOB } from "../i18n/words";
import { Facts } from "../ui/layout";
import { Status } from "../ui/Status";
import { Took } from "../ui/text";
import { Steering } from "./Steering";
import { Transcript } from "./Transcript";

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
            <strong className="grow">{operation.title}</strong>
          </div>
          <Facts rows={Object.entries(operation.progress)} />
        </div>
      )}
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
