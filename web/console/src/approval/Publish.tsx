import { Rocket } from "lucide-react";
import { useGet } from "../api/queries";
import type { Approval, Release } from "../api/types";
import { t } from "../i18n";
import { Evidence, ReleaseChanges, useWarning } from "../release/Evidence";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Radios, Select, TextArea } from "../ui/fields";
import { Loaded } from "../ui/layout";
import { type Asked, respond, useAnswerDraft } from "./respond";

function Refusal({ approval, release }: { approval: Approval; release: Release }) {
  const draft = useAnswerDraft(approval, { how: "changes", text: "", requirement: "" });
  const { how, text, requirement } = draft.values;
  const changes = how === "changes";
  const submit = () =>
    respond(
      approval,
      changes
        ? { confirm: false, request_changes: text, requirement: requirement || undefined }
        : { confirm: false, reason: text || undefined },
    );
  return (
    <FormDialog
      title={t("Do not publish")}
      action={t(changes ? "Send to the coder" : "Park the release")}
      draft={draft}
      submit={submit}
    >
      <Radios
        bare
        label={t("How should it go on?")}
        options={[
          [
            "changes",
            t("Request changes"),
            t("The fix is reviewed, everything is tested again, and you are asked anew."),
          ],
          ["park", t("Park the release"), t("Nothing happens until you ask for the confirmation again.")],
        ]}
        {...draft.bind("how")}
      />
      {changes && release.requirements.length > 1 && (
        <Select
          label={t("Requirement")}
          options={[["", t("All of them")], ...release.requirements.map((it) => [it, it] as const)]}
          {...draft.bind("requirement")}
        />
      )}
      <TextArea
        label={t(changes ? "What should be different?" : "Reason (optional)")}
        required={changes}
        {...draft.bind("text")}
      />
    </FormDialog>
  );
}

function Decision({ approval, release }: { approval: Approval; release: Release }) {
  return (
    <Form
      action={t("Confirm publish")}
      icon={Rocket}
      confirm={{ warning: useWarning(release), action: t("Publish for good") }}
      submit={() => respond(approval, { confirm: true })}
      beside={
        <Button run={() => openDialog(<Refusal approval={approval} release={release} />)}>
          {t("Do not publish")}
        </Button>
      }
    />
  );
}

/** The last gate: everything that the "yes" covers, and then the button. */
export function Publish({ approval, subject }: Asked<"publish_confirmation">) {
  const release = useGet("/api/releases/{key}", { key: approval.release ?? "" });
  const run = useGet("/api/test-runs/{id}", { id: subject.test_run });
  const both = release.data && run.data && { release: release.data, run: run.data };
  return (
    <Loaded query={{ data: both, error: release.error ?? run.error }}>
      {({ release, run }) => (
        <div className="publish">
          <div className="stack">
            <Evidence release={release} run={run} />
            <Decision approval={approval} release={release} />
          </div>
          <ReleaseChanges release={release} />
        </div>
      )}
    </Loaded>
  );
}
