import {
  Circle,
  CircleCheck,
  CircleSlash,
  Hand,
  LoaderCircle,
  Lock,
  type LucideIcon,
  OctagonAlert,
} from "lucide-react";
import type { Api, Requirement } from "../api/types";
import type { Phrase } from "../i18n";
import type { Tone } from "../ui/Status";

export type Step = Api["StepView"];
export type StepState = { word: Phrase; tone: Tone; icon: LucideIcon };

export const isDone = (step: Step) => Boolean(step.skipped) || step.work.phase === "passed";

const WORKING = { write: "Writing", commit: "Checking", review: "In review", merge: "Merging" } as const;

/** How a step of a cycle looks. Only the cycle that is being built has anything under way. */
export function stateOf(step: Step, cycle: Api["CycleView"], of: Requirement): StepState {
  const { phase } = step.work;
  if (step.skipped === "waived") return { word: "Waived", tone: "warn", icon: CircleSlash };
  if (step.skipped || phase === "passed")
    return { word: step.skipped ? "Kept" : "Passed", tone: "good", icon: CircleCheck };
  if (!isCurrent(cycle, of)) return { word: "Not done", tone: "plain", icon: Circle };
  if (of.block?.step === step.id) return { word: "Blocked", tone: "bad", icon: OctagonAlert };
  if (phase === "ask") return { word: "Needs you", tone: "warn", icon: Hand };
  if (step.started && of.health === "paused") return { word: "Paused", tone: "plain", icon: Circle };
  if (step.started) return { word: WORKING[phase], tone: "busy", icon: LoaderCircle };
  const waits = cycle.steps.some((it) => step.depends_on.includes(it.id) && !isDone(it));
  return waits
    ? { word: "Waits for others", tone: "plain", icon: Lock }
    : { word: "Ready", tone: "plain", icon: Circle };
}

export function isCurrent(cycle: Api["CycleView"], of: Requirement): boolean {
  return cycle === of.cycles.at(-1) && Boolean(of.design?.finals) && of.status !== "cancelled";
}
