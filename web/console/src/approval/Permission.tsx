import type { Api } from "../api/types";
import { t } from "../i18n";
import { Form } from "../ui/Form";
import { Input, Radios } from "../ui/fields";
import { Output } from "../ui/layout";
import { type Asked, respond, useAnswerDraft } from "./respond";

const DECISION = { grant: "Allow once", grant_session: "Allow for this session", deny: "Deny" } as const;

export function Permission({ approval, subject: { tool, summary } }: Asked<"provider_permission">) {
  const draft = useAnswerDraft(approval, { decision: "grant" as Api["Permission"], reason: "" });
  const { decision, reason } = draft.values;
  const words = approval.chat
    ? { ...DECISION, grant_session: "Always allow in this chat" as const }
    : DECISION;
  const confirm = {
    warning: t("The agent will not ask about this again in this session."),
    action: t("Yes, allow it"),
  };
  return (
    <Form
      action={t(words[decision])}
      draft={draft}
      confirm={decision === "grant_session" ? confirm : undefined}
      submit={() => respond(approval, { decision, reason: reason || undefined })}
    >
      <p className="words">
        {t("The agent asks to use {tool}. If you do not answer in time, it is denied and the run goes on.", {
          tool,
        })}
      </p>
      {summary && <Output>{summary}</Output>}
      <Radios
        bare
        look="chips"
        label={t("Decision")}
        options={(["grant", "grant_session", "deny"] as const).map((it) => [it, t(words[it])])}
        {...draft.bind("decision")}
      />
      <Input label={t("Reason (optional)")} {...draft.bind("reason")} />
    </Form>
  );
}
