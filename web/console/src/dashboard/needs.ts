import type { Api, Approval } from "../api/types";

export type Need = { id: string; since: string } & (
  | { approval: Approval }
  | { requirement: Api["RequirementSummary"] }
  | { release: Api["ReleaseSummary"] }
);

/** Everything that waits for a person, oldest first. */
export function needsOf({ needs_you: { approvals, requirements, releases } }: Api["Dashboard"]): Need[] {
  return [
    ...approvals.map((approval) => ({ id: `approval ${approval.id}`, since: approval.created_at, approval })),
    ...requirements.map((requirement) => ({
      id: `requirement ${requirement.key}`,
      since: requirement.updated_at,
      requirement,
    })),
    ...releases.map((release) => ({ id: `release ${release.key}`, since: release.updated_at, release })),
  ].sort((one, other) => Date.parse(one.since) - Date.parse(other.since));
}
