import type { Approval } from "../api/types";
import { ArtifactLink } from "../artifact/parts";
import { type Phrase, t } from "../i18n";
import { Facts } from "../ui/layout";
import { Status } from "../ui/Status";
import { Moment } from "../ui/text";

const DECISIONS: Record<string, Phrase> = {
  continue: "Carry on",
  replan: "Plan again",
  block: "Put on hold",
  provide: "Use this command",
  waive: "Go on untested",
  grant: "Allow once",
  grant_session: "Allow for this session",
  deny: "Deny",
  true: "Confirm publish",
  false: "Do not publish",
};

/** How a closed approval ended, and who ended it. */
export function Outcome({
  approval: { status, subject, response, answered_by: by, closed_at },
}: {
  approval: Approval;
}) {
  const answer = (response ?? {}) as Record<string, string | number | boolean | undefined>;
  const decision = DECISIONS[String(answer.action ?? answer.decision ?? answer.confirm)];
  const artifact = (id: unknown) => typeof id === "number" && <ArtifactLink id={id} />;
  const asked =
    "questions" in subject
      ? subject.questions.map((it) => it.text).join("\n")
      : "summary" in subject && subject.summary;
  return (
    <Facts
      rows={[
        [t("Status"), <Status key="status" of={status} />],
        [t("Asked"), asked],
        [t("Decision"), decision && t(decision)],
        [t("Answer"), answer.message ?? answer.command],
        [t("Reason"), answer.reason],
        [t("Changes asked for"), answer.request_changes],
        [t("Requirement design"), artifact(answer.requirement_design_id)],
        [t("Technical design"), artifact(answer.technical_design_id)],
        [
          t("By"),
          by
            ? [by.device ?? by.who, by.address].filter(Boolean).join(" · ")
            : status === "answered" && t("The time limit"),
        ],
        [t("When"), closed_at && <Moment key="when" at={closed_at} />],
      ]}
    />
  );
}
