import {
  CalendarClock,
  CircleCheck,
  CircleDashed,
  Code,
  FlaskConical,
  FolderGit2,
  Hourglass,
  PencilRuler,
} from "lucide-react";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { day, today } from "../i18n/format";
import { STAGE } from "../i18n/words";
import { ConflictTag } from "../release/Forecast";
import { Badge, Health, Status } from "../ui/Status";

type Summary = Api["RequirementSummary"];

const LANE_ICON = {
  backlog: CircleDashed,
  design: PencilRuler,
  development: Code,
  release: FlaskConical,
  closed: CircleCheck,
};

export function LaneIcon({ lane }: { lane: Api["Lane"] }) {
  const Icon = LANE_ICON[lane];
  return <Icon />;
}

/** The business stage, or for a manual requirement the state of its branch. */
export function Stage({ of: { status, workflow_status: stage, mode } }: { of: Summary }) {
  const byStatus = !stage || status === "cancelled" || status === "cleanup_pending" || status === "completed";
  return (
    <>
      {byStatus ? <Status of={status} /> : <Badge>{t(STAGE[stage])}</Badge>}
      {mode === "manual" && <Badge>{t("Manual")}</Badge>}
    </>
  );
}

export function Standing({ of }: { of: Summary }) {
  return (
    <>
      <Stage of={of} />
      <Health of={of.health} />
      {of.waiting_for.length > 0 && (
        <Badge icon={Hourglass}>{t("After {keys}", { keys: of.waiting_for.join(", ") })}</Badge>
      )}
    </>
  );
}

export function Due({ of: { due, status } }: { of: Summary }) {
  if (!due) return null;
  const late = due < today() && status !== "completed" && status !== "cancelled";
  return (
    <span className={`tag ${late ? "bad" : ""}`}>
      <CalendarClock />
      {t(late ? "Overdue: {day}" : "Due {day}", { day: day(due) })}
    </span>
  );
}

export function Tags({ of }: { of: Summary }) {
  return (
    <>
      <span className="tag">
        <FolderGit2 />
        <span className="clip">{of.repos.map((it) => it.name).join(", ")}</span>
      </span>
      {of.priority !== 100 && (
        <span className="tag" title={t("Priority")}>
          P{of.priority}
        </span>
      )}
      {of.labels.map((it) => (
        <span key={it} className="tag">
          #{it}
        </span>
      ))}
      <Due of={of} />
      <ConflictTag name={of.key} />
    </>
  );
}
