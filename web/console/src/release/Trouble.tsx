import { navigate } from "wouter/use-browser-location";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { BlockNotice } from "../ui/BlockNotice";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Finding } from "../ui/layout";
import { Notice } from "../ui/notices";
import { Coded, Copyable } from "../ui/text";
import { Culprits } from "./Culprits";
import { Delivered } from "./Delivery";
import { Cancel, ForceIntegrate, RunTests } from "./dialogs";

type Summary = Api["ReleaseSummary"] & { confirmed?: boolean };

function Conflict({ of: { name, conflict, path } }: { of: Api["ReleaseRepoView"] }) {
  if (!conflict) return null;
  const sides = [conflict.requirement, ...conflict.with].filter(Boolean).join(", ");
  return (
    <Finding tone="bad" title={t("Conflict in {repo}: {sides}", { repo: name, sides })}>
      <p className="mono">{conflict.files.join("\n")}</p>
      {conflict.refusal && <p>{conflict.refusal}</p>}
      {path && <p>{t("Resolve the files in this worktree, and mark each with git add.")}</p>}
      {path && <Copyable>{path}</Copyable>}
    </Finding>
  );
}

function PartlyPublished({ release: { key, repos, actions, block, confirmed } }: { release: Summary }) {
  const waits = !block && repos.some((it) => it.handover?.type === "pr");
  const reconciled = confirmed === false;
  const stopped = repos.some((it) => it.published_sha)
    ? "Only some repos are published"
    : "The publish has stopped";
  return (
    <Notice
      tone={waits ? "plain" : "bad"}
      title={t(waits ? "Waiting for the pull requests to be merged" : stopped)}
    >
      {!waits && (
        <p>
          {t(
            reconciled
              ? "The rest is integrated anew, and needs a new confirmation."
              : "The scope is locked. A retry pushes the rest and does not touch what is published. If a target has moved meanwhile, reconcile.",
          )}
        </p>
      )}
      {repos.map((it) => (
        <Delivered key={it.name} repo={it} />
      ))}
      <div className="row wrap">
        {actions.includes("publish") && !reconciled && (
          <Button run={() => post("/api/releases/{key}/publish", { key }, {})}>
            {t(waits ? "Check now" : "Retry the publish")}
          </Button>
        )}
        {actions.includes("reconcile") && (
          <Button run={() => post("/api/releases/{key}/reconcile", { key })}>{t("Reconcile")}</Button>
        )}
      </div>
    </Notice>
  );
}

/** What has stopped a release, and the ways on. */
export function Trouble({ release }: { release: Summary }) {
  const { key, status, health, actions, repos, block } = release;
  const integrate = (how?: Api["Rebuild"]) => post("/api/releases/{key}/integrate", { key }, { how });
  const partly = status === "publish_in_progress" && health !== "running";
  // Then "Retry the publish" is the one way to try again.
  const retried = partly && release.confirmed !== false && actions.includes("publish");
  const conflicts = block ? repos.filter((it) => it.conflict) : [];
  // The user's own checkout can be dirty too, and discarding would not help there.
  const littered = block?.code === "dirty" && repos.some((it) => it.path && block.message.includes(it.path));
  return (
    <>
      {status === "stale" && (
        <Notice tone="warn" title={t("Stale: what was tested is no longer what would be published")}>
          <p className="words">
            <Coded>{release.stale_reason ?? ""}</Coded>
          </p>
          {actions.includes("integrate") && (
            <div>
              <Button run={() => integrate()}>{t("Integrate again")}</Button>
            </div>
          )}
        </Notice>
      )}
      {partly && <PartlyPublished release={release} />}
      <BlockNotice
        kind="release"
        of={retried ? { ...release, ways_on: [] } : release}
        advice={conflicts.length > 0 && conflicts.map((it) => <Conflict key={it.name} of={it} />)}
        commands={{
          "release test": [t("Run the tests"), () => openDialog(<RunTests of={release} />)],
          "release cancel": [t("Cancel the release"), () => openDialog(<Cancel of={release} />)],
          "bug dismiss": [t("Bugs"), () => navigate(`/releases/${key}/bugs`)],
        }}
        unblock={(how) => post("/api/releases/{key}/unblock", { key }, how)}
      >
        {conflicts.length > 0 && (
          <Button run={() => integrate("continue")}>{t("I have resolved it: continue")}</Button>
        )}
        {littered && actions.includes("integrate") && (
          <Button run={() => openDialog(<ForceIntegrate name={key} />)}>
            {t("Discard changes and integrate")}
          </Button>
        )}
      </BlockNotice>
      <Culprits release={release} />
    </>
  );
}
