import type { Api } from "../api/types";
import { t } from "../i18n";
import { duration } from "../i18n/format";
import { SOURCE, VERDICT } from "../i18n/words";
import { Finding, Fold, Output } from "../ui/layout";

export function TestResult({
  where,
  result,
  source,
}: {
  where: string;
  result: Api["TestResult"];
  source?: Api["CommandSource"];
}) {
  const { verdict, command, counts, duration_ms, failing, output } = result;
  return (
    <Finding tone={verdict === "passed" ? "good" : "bad"} title={`${t(VERDICT[verdict])}: ${where}`}>
      <p>
        {counts ? t("{passed} passed, {failed} failed, {skipped} skipped", counts) : t("count unknown")} ·{" "}
        {duration(duration_ms)}
      </p>
      <p>
        <code>{command}</code> {source && t(SOURCE[source])}
      </p>
      {failing.length > 0 && <p className="mono bad">{failing.slice(0, 20).join("\n")}</p>}
      {output && (
        <Fold summary={t("Output")}>
          <Output>{output}</Output>
        </Fold>
      )}
    </Finding>
  );
}

/** What a test run found in one repo. */
export function RepoResult({
  of: { repo, result, command, untested, failing_on_target, flaky },
}: {
  of: Api["TestedRepo"];
}) {
  if (untested)
    return (
      <Finding tone="warn" title={t("Untested: {repo}", { repo })}>
        {untested}
      </Finding>
    );
  if (!result)
    return (
      <Finding tone="plain" title={t("No result: {repo}", { repo })}>
        {command && <code>{command.command}</code>}
      </Finding>
    );
  return (
    <>
      <TestResult where={repo} result={result} source={command?.source} />
      {flaky && (
        <Finding tone="warn" title={t("Flaky: it failed once, and passed on the rerun")}>
          <p className="mono">{flaky.failing.slice(0, 20).join("\n")}</p>
          <Fold summary={t("Output")}>
            <Output>{flaky.output}</Output>
          </Fold>
        </Finding>
      )}
      {failing_on_target.length > 0 && (
        <Finding tone="warn" title={t("The tests fail on the target too")}>
          {failing_on_target.join("\n")}
        </Finding>
      )}
    </>
  );
}
