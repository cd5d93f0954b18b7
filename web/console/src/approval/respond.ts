import { post } from "../api/client";
import type { Api, Approval } from "../api/types";
import { t } from "../i18n";
import { useDraft } from "../ui/draft";
import { announce } from "../ui/notices";
import { pageOf } from "../ui/text";

export type Asked<Kind extends Api["ApprovalKind"]> = {
  approval: Approval;
  subject: Extract<Api["Subject"], { type: Kind }>;
};

/** An approval is withdrawn when what it asks about changes, so its id is all the guard that an answer needs. */
export async function respond(approval: Approval, response: Api["ApprovalResponse"]) {
  await post("/api/approvals/{id}/respond", { id: approval.id }, response);
  announce(t("Answered: {about}", { about: approval.about }), pageOf(approval));
}

export function useAnswerDraft<T extends object>(approval: Approval, initial: T) {
  return useDraft(`approval ${approval.id} ${approval.created_at}`, initial);
}
