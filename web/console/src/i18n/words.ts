// What each of the API's values is called. A value that is added there does not compile until it is named here.
import type { Api } from "../api/types";
import { type Phrase, t } from ".";

type Words<T extends string> = Record<T, Phrase>;

export const STAGE: Words<Api["Stage"] | Api["ReleaseStage"]> = {
  pending_acceptance: "To accept",
  analyzing: "Analysing",
  analysis_completed: "Designs ready",
  pending_development: "Ready to develop",
  developing: "Developing",
  development_completed: "Developed",
  pending_test: "To be tested",
  testing: "Testing",
  testing_completed: "Tested",
  pending_release: "Ready to publish",
  releasing: "Publishing",
  released: "Released",
};

export const LANE: Words<Api["Lane"]> = {
  backlog: "Backlog",
  design: "Design",
  development: "Development",
  release: "Test and publish",
  closed: "Closed",
};

export const MODE: Words<Api["Mode"]> = { ai_native: "With agents", manual: "Manual" };

export const ROLE: Words<Api["Role"]> = {
  analysis: "Analyst",
  coding: "Coder",
  review: "Reviewer",
  testing: "Tester",
  coordinator: "Coordinator",
};

export const JOB: Words<Api["JobKind"]> = {
  analysis: "Analysis",
  analysis_review: "Design review",
  plan: "Planning",
  implement: "Implementation",
  investigate: "Investigation",
  fix: "Fix",
  bugfix: "Bug fix",
  resolve_conflict: "Conflict resolution",
  step_review: "Step review",
  final_review: "Final review",
  infer_test_command: "Finding the test command",
  test: "Test assessment",
  chat: "Chat",
  work_chat: "Work chat",
};

export const ARTIFACT: Words<Api["ArtifactKind"]> = {
  requirement_design: "Requirement design",
  technical_design: "Technical design",
  analysis_review: "Design review",
  implementation_plan: "Plan",
  step_review: "Step review",
  implementation_report: "Coder's report",
  implementation_review: "Final review",
  blocker: "Blocker",
  test_report: "Test report",
  bugfix_report: "Bug fix report",
  delivery_report: "Delivery report",
};

export const APPROVAL: Words<Api["ApprovalKind"]> = {
  requirement_clarification: "Answer questions",
  artifact_finalization: "Choose the final designs",
  implementation_blocker: "Unblock the coder",
  test_command_missing: "Say how to run the tests",
  publish_confirmation: "Confirm the publish",
  provider_permission: "Decide on a permission",
};

export const BLOCK: Words<Api["BlockReason"]> = {
  review_rounds: "The review rounds are used up",
  check_rounds: "The checks keep failing",
  bug_rounds: "The bug fix rounds are used up",
  run_cap: "The limit on agent runs is reached",
  budget: "The budget is spent",
  prerequisite: "A prerequisite was cancelled",
  attempts_used_up: "The agent keeps failing",
  invalid_output: "The agent's answer was not usable",
  job_cancelled: "A job was cancelled",
  declined: "You put it on hold",
  conflict: "A merge conflict",
  secret: "A commit holds a secret",
  conflict_rounds: "The coder could not resolve a conflict",
  broken_target: "The target is broken by itself",
  red_target: "The tests fail on the target too",
  partly_published: "Only some repos are published",
  failure: "Something failed",
};

export const SEVERITY: Words<Api["Severity"]> = {
  low: "Low",
  medium: "Medium",
  high: "High",
  critical: "Critical",
};

export const SOURCE: Words<Api["CommandSource"]> = {
  user_supplied: "your answer",
  explicit: "given for this run",
  release_default: "the release's default",
  repo_default: "the repo's default",
  agent_default: "the agent's default",
  inferred: "inferred",
};

export const VERDICT: Words<Api["Verdict"]> = {
  passed: "Tests passed",
  failed: "Tests failed",
  timed_out: "Tests ran out of time",
  cannot_start: "Tests could not start",
  no_tests: "No test ran",
};

export const PROVIDER: Words<Api["Provider"]> = {
  codex: "Codex",
  claude: "Claude Code",
  acp: "ACP agent",
  command: "Own program",
};

export const SANDBOX: Words<Api["Sandbox"]> = {
  workspace_write: "Writes only its worktrees",
  full_access: "Full access",
};

export const ASKING: Words<Api["ApprovalPolicy"]> = {
  on_request: "When it needs more than the sandbox",
  untrusted: "For every untrusted command",
  never: "Never",
};

export const POLICY: Words<Api["PolicyKind"]> = { analysis: "Design reviews", development: "Code reviews" };

export const DELIVER: Words<Api["Deliver"]> = {
  merge: "Straight onto the target",
  pr: "As a pull request",
  document: "As a report and patches",
};

export const WEAKENING: Words<Api["WeakeningKind"]> = {
  deleted_file: "A test file was deleted",
  removed_tests: "Tests were removed",
  skipped: "Tests are now skipped",
  configuration: "How the tests run was changed",
  fewer_tests: "Fewer tests ran than on the target",
};

/** The values of a table with their names, for a select. */
export function choices<T extends string>(words: Words<T>): [T, string][] {
  return (Object.keys(words) as T[]).map((it) => [it, t(words[it])]);
}
