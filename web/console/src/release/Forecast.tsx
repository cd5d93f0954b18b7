import { GitMerge } from "lucide-react";
import { useGet } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Finding } from "../ui/layout";

type Conflict = Api["ForecastConflict"];

const involves = (key: string) => (it: Conflict) => it.requirement === key || it.with === key;

/** The conflicts that one open requirement is heading for. The whole board shares one forecast. */
function useConflictsOf(key: string): Conflict[] {
  return useGet("/api/forecast", {}).data?.conflicts.filter(involves(key)) ?? [];
}

export function ConflictTag({ name }: { name: string }) {
  const others = new Set(
    useConflictsOf(name).map((it) =>
      it.requirement === name ? (it.with ?? t("the target")) : it.requirement,
    ),
  );
  if (!others.size) return null;
  const text = t("Conflicts with {others}", { others: [...others].join(", ") });
  return (
    <span className="tag warn" title={text}>
      <GitMerge />
      <span className="clip">{text}</span>
    </span>
  );
}

function Conflicts({ conflicts }: { conflicts: Conflict[] }) {
  return conflicts.map(({ repo, requirement, with: other, files }) => (
    <Finding
      key={`${repo} ${requirement} ${other}`}
      tone="warn"
      title={t("{one} will conflict with {other} in {repo}", {
        one: requirement,
        other: other ?? t("the target"),
        repo,
      })}
    >
      <span className="mono">{files.join("\n")}</span>
    </Finding>
  ));
}

export function ConflictsOf({ name }: { name: string }) {
  return <Conflicts conflicts={useConflictsOf(name)} />;
}

/** What merging these requirements would run into. */
export function Forecast({ members }: { members: string[] }) {
  const forecast = useGet("/api/forecast", members.length ? { requirements: members.join() } : null).data;
  if (!forecast) return null;
  return (
    <div className="findings">
      <Conflicts conflicts={forecast.conflicts} />
      {forecast.truncated && <Finding tone="plain" title={t("There are too many to try every pair.")} />}
      {!forecast.conflicts.length && !forecast.truncated && (
        <Finding tone="good" title={t("No conflict is expected")} />
      )}
    </div>
  );
}
