import { post } from "../api/client";
import { useGet } from "../api/queries";
import type { Api, Release } from "../api/types";
import { t } from "../i18n";
import { FormDialog, TextDialog } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { Checkbox, Input, named, Select } from "../ui/fields";
import { useGuard } from "../ui/guard";
import { Loaded, Output } from "../ui/layout";
import { useWarning } from "./Evidence";
import { Tester, useCandidates } from "./Wizard";

type Of = { of: Release };

export function RunTests({ of }: { of: Api["ReleaseSummary"] & Partial<Release> }) {
  const draft = useDraft(`test ${of.key}`, { command: "", repo: "", agent: "" });
  const { command, repo, agent } = draft.values;
  const submit = () =>
    post(
      "/api/releases/{key}/test",
      { key: of.key },
      { command: command || undefined, repo: (command && repo) || undefined, agent: agent || undefined },
    );
  return (
    <FormDialog
      title={t("Run the tests")}
      about={t("The new run takes the place of any earlier one as the proof for publishing.")}
      action={t("Run the tests")}
      draft={draft}
      submit={submit}
    >
      <Input
        label={t("Test command")}
        className="mono"
        placeholder={of.test ?? undefined}
        hint={t("By default each repo's own.")}
        {...draft.bind("command")}
      />
      {command && of.repos.length > 1 && (
        <Select
          label={t("Repo")}
          options={[["", t("All of them")], ...named(of.repos)]}
          {...draft.bind("repo")}
        />
      )}
      <Tester {...draft.bind("agent")} />
    </FormDialog>
  );
}

export function ForceIntegrate({ name: key }: { name: string }) {
  const guard = useGuard("releases", key);
  const losses = useGet("/api/releases/{key}/losses", { key }, { again: () => 3000 });
  return (
    <FormDialog
      danger
      title={t("Discard changes and integrate")}
      action={t("Discard changes and integrate")}
      disabled={!losses.isFetchedAfterMount || losses.isError}
      submit={() =>
        guard((revision) => post("/api/releases/{key}/integrate", { key }, { how: "force" }, revision))
      }
    >
      <Loaded query={losses}>
        {({ items }) =>
          items.length ? (
            <>
              <p>{t("These paths in the release's worktrees will be lost for good:")}</p>
              <Output>{items.join("\n")}</Output>
            </>
          ) : (
            <p>{t("The release's worktrees hold nothing that would be lost.")}</p>
          )
        }
      </Loaded>
    </FormDialog>
  );
}

export function AddMember({ of }: Of) {
  const candidates = useCandidates().filter((it) => it.mode === of.mode);
  const draft = useDraft(null, { requirement: candidates[0]?.key ?? "" });
  const about = t(
    candidates.length
      ? "It is merged last. The release must then be integrated and tested again."
      : "No requirement is ready",
  );
  return (
    <FormDialog
      title={t("Add a requirement")}
      about={about}
      action={t("Add")}
      disabled={!candidates.length}
      submit={() => post("/api/releases/{key}/requirements", { key: of.key }, draft.values)}
    >
      <Select
        label={t("Requirement")}
        options={candidates.map((it) => [it.key, it.title])}
        {...draft.bind("requirement")}
      />
    </FormDialog>
  );
}

export function PublishByHand({ of }: Of) {
  const guard = useGuard("releases", of.key);
  const draft = useDraft(null, { tested: false, message: "" });
  const { tested, message } = draft.values;
  const warning = useWarning(of);
  return (
    <FormDialog
      title={t("Publish")}
      action={t("Confirm publish")}
      disabled={!tested}
      confirm={{
        warning,
        action: t("Publish for good"),
      }}
      submit={() =>
        guard((revision) =>
          post(
            "/api/releases/{key}/publish",
            { key: of.key },
            { tested, message: message || undefined },
            revision,
          ),
        )
      }
    >
      <Checkbox label={t("I have tested this release as it is integrated")} {...draft.bind("tested")} />
      <Input label={t("Commit message (optional)")} {...draft.bind("message")} />
    </FormDialog>
  );
}

export function Cancel({ of: { key } }: { of: { key: string } }) {
  const guard = useGuard("releases", key);
  return (
    <TextDialog
      danger
      name={`cancel release ${key}`}
      title={t("Cancel the release")}
      about={t("Its requirements stay finished, and can join another release.")}
      action={t("Cancel it")}
      send={(reason) =>
        guard((revision) => post("/api/releases/{key}/cancel", { key }, { reason }, revision))
      }
    />
  );
}
