import type { Api } from "../api/types";
import { t } from "../i18n";
import { Form } from "../ui/Form";
import { Input, Radios, Select } from "../ui/fields";
import { Finding } from "../ui/layout";
import { Coded } from "../ui/text";
import { type Asked, respond, useAnswerDraft } from "./respond";

export function TestCommand({ approval, subject: { repos } }: Asked<"test_command_missing">) {
  const draft = useAnswerDraft(approval, {
    action: "provide" as Api["TestCommandResponse"]["action"],
    command: "",
    reason: "",
    repo: "",
  });
  const { action, command, reason } = draft.values;
  const repo = draft.values.repo || undefined;
  const submit = () => {
    if (action === "provide") return respond(approval, { action, command, repo });
    return respond(
      approval,
      action === "waive" ? { action, reason, repo } : { action, reason: reason || undefined },
    );
  };
  const confirm = { warning: t("Nothing will have tested this code."), action: t("Go on untested") };
  return (
    <Form
      action={t("Send the decision")}
      draft={draft}
      submit={submit}
      confirm={action === "waive" ? confirm : undefined}
    >
      <div className="findings">
        {repos.map((it) => (
          <Finding key={it.repo} tone="warn" title={it.repo}>
            <Coded>{it.why}</Coded>
          </Finding>
        ))}
      </div>
      <Radios
        label={t("How should it go on?")}
        options={[
          ["provide", t("Use this command"), t("The same test run goes on with it.")],
          ["waive", t("Go on untested"), t("For a repo with no tests. The publish gate will say so.")],
          ["block", t("Put on hold"), t("Nothing runs until you unblock it.")],
        ]}
        {...draft.bind("action")}
      />
      {repos.length > 1 && action !== "block" && (
        <Select
          label={t("Repo")}
          options={[["", t("Every repo that lacks one")], ...repos.map((it) => [it.repo, it.repo] as const)]}
          {...draft.bind("repo")}
        />
      )}
      {action === "provide" ? (
        <Input
          label={t("Test command")}
          className="mono"
          placeholder="npm test"
          required
          autoCapitalize="off"
          {...draft.bind("command")}
        />
      ) : (
        <Input label={t("Reason")} required={action === "waive"} {...draft.bind("reason")} />
      )}
    </Form>
  );
}
