import { FlaskConical } from "lucide-react";
import { usePages } from "../api/queries";
import type { Api, Release } from "../api/types";
import { ArtifactLink } from "../artifact/parts";
import { t } from "../i18n";
import { Listed } from "../ui/Listed";
import { Empty, Fold } from "../ui/layout";
import { Badge, Status } from "../ui/Status";
import { Time } from "../ui/text";
import { Blame } from "./Culprits";
import { Snapshot } from "./Snapshot";
import { RepoResult } from "./TestResult";

function TestRun({ run, current }: { run: Api["TestRunView"]; current: boolean }) {
  const summary = (
    <>
      <strong className="nowrap">{t("Test run {id}", { id: String(run.id) })}</strong>
      <Status of={run.status} />
      {run.status === "passed" && (
        <Badge tone={current ? "busy" : "plain"}>{t(current ? "The proof" : "History only")}</Badge>
      )}
      <span className="grow" />
      <small className="muted">
        <Time at={run.started_at} />
      </small>
    </>
  );
  return (
    // The list may name a run before the release calls it current, and it opens then.
    <Fold key={String(current)} look="card" open={current} summary={summary}>
      <div className="findings">
        {run.repos.map((it) => (
          <RepoResult key={it.repo} of={it} />
        ))}
        {run.blame && <Blame of={run.blame} />}
      </div>
      <div className="card flush divided">
        {run.repos.map((it) => (
          <Snapshot key={it.repo} {...it} />
        ))}
      </div>
      {run.report && <ArtifactLink id={run.report} />}
    </Fold>
  );
}

export function Tests({ of }: { of: Release }) {
  const pages = usePages("/api/releases/{key}/test-runs", { key: of.key, limit: 10 });
  return (
    <Listed
      pages={pages}
      empty={
        <Empty
          look="card"
          icon={FlaskConical}
          title={t("No test run yet")}
          hint={t("Once the release is integrated, the engine runs each repo's tests on the merged code.")}
        />
      }
    >
      {(runs) =>
        runs.map((it) => (
          <TestRun key={it.id} run={it} current={it.id === of.test_run?.id && of.status !== "stale"} />
        ))
      }
    </Listed>
  );
}
