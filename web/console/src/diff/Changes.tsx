import { FileDiff, MessageSquare } from "lucide-react";
import { useMemo } from "react";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { DiffView } from "../artifact/parts";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/draft";
import { Form } from "../ui/Form";
import { Select } from "../ui/fields";
import { Empty, Fold } from "../ui/layout";
import { announce } from "../ui/notices";
import { Sha, Time } from "../ui/text";

interface Props {
  /** Names the draft of the comments. */
  name: string;
  diffs: Api["RepoDiff"][];
  /** The requirements whose coder can take comments. With none, the diff is only read. */
  coders: string[];
  /** There is a test proof, which a fix voids. */
  tested: boolean;
}

/** Commits and their diff, with line comments that go back to the coder as one fix. */
export function Changes({ name, diffs, coders, tested }: Props) {
  const files = useMemo(
    () => diffs.flatMap(({ repo, files }) => files.map((it) => ({ ...it, repo }))),
    [diffs],
  );
  const draft = useDraft(`comments ${name}`, {
    comments: [] as Api["LineComment"][],
    coder: coders[0] ?? "",
  });
  const comments = draft.values.comments.filter((it) => it.text.trim());
  const commits = diffs.flatMap(({ repo, commits }) => commits.map((it) => ({ ...it, repo })));
  async function send() {
    await post("/api/requirements/{key}/comments", { key: draft.values.coder }, { comments });
    announce(t("The comments are with the coder."), `/requirements/${draft.values.coder}`);
  }
  if (!files.length) {
    return (
      <Empty
        look="card"
        icon={FileDiff}
        title={t("No changes yet")}
        hint={t("Each commit appears here as soon as it is made.")}
      />
    );
  }
  return (
    <div className="stack">
      <Fold summary={t("{n} commit|{n} commits", { n: commits.length })}>
        <ul className="card flush divided">
          {commits.map((it) => (
            <li key={it.repo + it.sha} className="entry row">
              <Sha of={it.sha} />
              <span className="clip grow">{it.subject}</span>
              <small className="muted wide">
                {it.repo} · {it.author} · <Time at={it.at} />
              </small>
            </li>
          ))}
        </ul>
      </Fold>
      <DiffView files={files} comments={coders.length ? draft.bind("comments") : undefined} />
      {comments.length > 0 && coders.length > 0 && (
        <div className="card review-bar">
          <Form
            action={t("Send {n} comment to the coder|Send {n} comments to the coder", { n: comments.length })}
            icon={MessageSquare}
            draft={draft}
            submit={send}
            confirm={
              tested
                ? {
                    warning: t(
                      "This voids the test proof. The fix is reviewed, and everything is tested again.",
                    ),
                    action: t("Send and test again"),
                  }
                : undefined
            }
            beside={
              <>
                {coders.length > 1 && (
                  <Select
                    bare
                    label={t("Requirement")}
                    options={coders.map((it) => [it, it])}
                    {...draft.bind("coder")}
                  />
                )}
                <Button look="ghost" run={draft.clear}>
                  {t("Discard")}
                </Button>
              </>
            }
          />
        </div>
      )}
    </div>
  );
}
