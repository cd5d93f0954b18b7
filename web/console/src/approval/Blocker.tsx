import { Link } from "wouter";
import type { Api } from "../api/types";
import { ArtifactText, useArtifacts, versionsOf } from "../artifact/parts";
import { t } from "../i18n";
import { Form } from "../ui/Form";
import { Radios, Select, TextArea } from "../ui/fields";
import { type Asked, respond, useAnswerDraft } from "./respond";

export function Blocker({ approval, subject }: Asked<"implementation_blocker">) {
  const designs = versionsOf(useArtifacts({ requirement: approval.requirement ?? "" }), "technical_design");
  const draft = useAnswerDraft(approval, {
    action: "continue" as Api["BlockerResponse"]["action"],
    message: "",
    design: designs[0]?.[0] ?? 0,
  });
  const { action, message, design } = draft.values;
  const submit = () => {
    if (action === "continue") return respond(approval, { action, message });
    const note = { message: message || undefined };
    return respond(
      approval,
      action === "replan" ? { action, technical_design_id: design, ...note } : { action, ...note },
    );
  };
  const confirm = { warning: t("The present cycle becomes read-only."), action: t("Start a new cycle") };
  return (
    <Form
      action={t("Send the decision")}
      draft={draft}
      submit={submit}
      confirm={action === "replan" ? confirm : undefined}
    >
      <div className="quote">
        <ArtifactText id={subject.blocker} />
      </div>
      <Radios
        label={t("How should it go on?")}
        options={[
          ["continue", t("Carry on"), t("The coder goes on with your instructions.")],
          ["replan", t("Plan again"), t("A new cycle starts from a technical design that you choose.")],
          ["block", t("Put on hold"), t("Nothing runs until you unblock it.")],
        ]}
        {...draft.bind("action")}
      />
      {action === "replan" && (
        <div className="row end">
          <Select label={t("Technical design")} options={designs} {...draft.bind("design")} />
          <Link
            href={`/requirements/${approval.requirement}/design?show=${design}&revise=1`}
            className="button"
          >
            {t("Revise")}
          </Link>
        </div>
      )}
      <TextArea
        label={t(action === "continue" ? "Instructions for the coder" : "Note (optional)")}
        required={action === "continue"}
        {...draft.bind("message")}
      />
    </Form>
  );
}
