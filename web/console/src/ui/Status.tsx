import {
  Ban,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleX,
  Clock,
  Hand,
  History,
  LoaderCircle,
  type LucideIcon,
  OctagonAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Api } from "../api/types";
import { type Phrase, t } from "../i18n";

export type Tone = "plain" | "busy" | "good" | "warn" | "bad";
export type State = Api[
  | "Health"
  | "JobStatus"
  | "RunStatus"
  | "OperationStatus"
  | "TestRunStatus"
  | "BugStatus"
  | "ApprovalStatus"
  | "ReleaseStatus"
  | "RequirementStatus"];

const STATES: Record<State, [Phrase, Tone, LucideIcon]> = {
  idle: ["Idle", "plain", Circle],
  queued: ["Queued", "plain", Clock],
  running: ["Running", "busy", LoaderCircle],
  waiting_user_input: ["Needs you", "warn", Hand],
  blocked: ["Blocked", "bad", OctagonAlert],
  failed: ["Failed", "bad", CircleX],
  paused: ["Paused", "plain", CirclePause],
  succeeded: ["Done", "good", CircleCheck],
  cancelled: ["Cancelled", "plain", Ban],
  interrupted: ["Interrupted", "plain", CirclePause],
  passed: ["Passed", "good", CircleCheck],
  void: ["Void", "plain", Ban],
  open: ["Open", "bad", CircleDot],
  closed: ["Fixed", "good", CircleCheck],
  dismissed: ["Dismissed", "plain", Ban],
  pending: ["Waiting", "warn", Hand],
  answered: ["Answered", "good", CircleCheck],
  draft: ["Draft", "plain", CircleDashed],
  integrating: ["Integrating", "busy", LoaderCircle],
  integrated: ["Integrated", "plain", CircleDot],
  stale: ["Stale", "warn", History],
  publish_in_progress: ["Partly published", "bad", CircleAlert],
  published: ["Published", "good", CircleCheck],
  active: ["In progress", "plain", CircleDot],
  cleanup_pending: ["Clean-up pending", "warn", CircleAlert],
  ready: ["Finished", "plain", CircleCheck],
  completed: ["Released", "good", CircleCheck],
};

export function Badge({
  tone = "plain",
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <span className={`badge ${tone}`}>
      {Icon && <Icon />}
      <span className="clip">{children}</span>
    </span>
  );
}

/** A state, always as a colour, an icon and a word. */
export function Status({ of }: { of: State }) {
  const [phrase, tone, icon] = STATES[of];
  return (
    <Badge tone={tone} icon={icon}>
      {t(phrase)}
    </Badge>
  );
}

/** Health is worth a badge only when something is going on. */
export function Health({ of }: { of: Api["Health"] }) {
  return of === "idle" ? null : <Status of={of} />;
}

export function Verdict({ passed }: { passed?: boolean | null }) {
  return passed == null ? null : <Status of={passed ? "passed" : "failed"} />;
}

export function stateChoices(...states: State[]): [string, string][] {
  return states.map((it) => [it, t(STATES[it][0])]);
}

/** The tone of the stage that something with this health is at. */
export const toneOf = (health: Api["Health"]): Tone => (health === "idle" ? "busy" : STATES[health][1]);
