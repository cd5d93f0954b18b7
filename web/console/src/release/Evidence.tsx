import { RefreshCw } from "lucide-react";
import { Link } from "wouter";
import { post } from "../api/client";
import { useGet, useItems } from "../api/queries";
import type { Api, Release } from "../api/types";
import { Changes } from "../diff/Changes";
import { t } from "../i18n";
import { WEAKENING } from "../i18n/words";
import { Button } from "../ui/Button";
import { Finding, Loaded } from "../ui/layout";
import { announce } from "../ui/notices";
import { Coded, CopyButton, Time } from "../ui/text";
import { Snapshot } from "./Snapshot";
import { RepoResult } from "./TestResult";

export const targetsOf = (release: Pick<Release, "repos">) =>
  release.repos.map((it) => `${it.name}:${it.target}`).join(", ");

/** What a publish does that cannot be undone, repo by repo. */
export function useWarning(release: Release): string {
  const settings = useItems("/api/repos", {});
  const sentences = {
    push: "This pushes to {targets}, and cannot be undone.",
    write: "This changes the files of {targets}, and cannot be undone.",
    pr: "This opens a pull request against {targets}.",
    document: "This writes a report and patches for {targets}.",
  } as const;
  const ways = Map.groupBy(release.repos, ({ name }) => {
    const { deliver = "merge", kind = "git" } = settings.find((it) => it.name === name) ?? {};
    return deliver === "merge" ? (kind === "git" ? "push" : "write") : deliver;
  });
  return [...ways].map(([way, repos]) => t(sentences[way], { targets: targetsOf({ repos }) })).join(" ");
}

function Review({ member }: { member: string }) {
  const title = useGet("/api/requirements/{key}", { key: member }).data?.title ?? member;
  const review = useItems("/api/artifacts", { requirement: member, reverse: true, limit: 20 }).find((it) =>
    it.type.endsWith("_review"),
  );
  if (!review) return <Finding tone="plain" title={title} />;
  return (
    <Finding
      tone={review.passed ? "good" : "warn"}
      title={t(review.passed ? "Review passed: {title}" : "Review not passed: {title}", { title })}
      aside={<Link href={`/artifacts/${review.id}`}>{t("Read")}</Link>}
    >
      {t("By {name}, in a fresh session", { name: review.created_by })} · <Time at={review.created_at} />
    </Finding>
  );
}

function Freshness({ release: { key, status, stale_reason } }: { release: Release }) {
  async function check() {
    const now = await post("/api/releases/{key}/refresh", { key });
    if (now.status !== "stale") announce(t("Fetched: nothing has moved."));
  }
  const again = (
    <Button look="ghost small" icon={RefreshCw} run={check}>
      {t("Check now")}
    </Button>
  );
  if (status === "stale")
    return (
      <Finding tone="bad" title={t("Stale")}>
        {stale_reason}
      </Finding>
    );
  return (
    <Finding tone="good" title={t("Nothing has changed since the tests")} aside={again}>
      {t("Each push carries exactly the tested tree, and is refused if its target has moved.")}
    </Finding>
  );
}

/** What a publish would push, and the proof that it has. */
export function Evidence({ release, run }: { release: Release; run: Api["TestRunView"] }) {
  const bugs = release.open_bugs;
  const worktree = release.repos.find((it) => it.path)?.path;
  return (
    <>
      <div className="card flush divided">
        {run.repos.map((it) => (
          <Snapshot key={it.repo} {...it} />
        ))}
      </div>
      <div className="findings">
        {run.repos.map((it) => (
          <RepoResult key={it.repo} of={it} />
        ))}
        {release.weakened.map((it) => (
          <Finding key={it.repo + it.message} tone="warn" title={`${t(WEAKENING[it.kind])}: ${it.repo}`}>
            <p>
              <Coded>{it.message}</Coded>
            </p>
          </Finding>
        ))}
        {release.requirements.map((it) => (
          <Review key={it} member={it} />
        ))}
        {release.waivers.map((it) => (
          <Finding key={it.at + it.what} tone="warn" title={t("Waived: {what}", { what: it.what })}>
            {it.reason}
          </Finding>
        ))}
        <Finding
          tone={bugs.length ? "bad" : "good"}
          title={bugs.length ? t("{n} open bug|{n} open bugs", { n: bugs.length }) : t("No open bugs")}
        >
          {bugs.map((it) => it.title).join("\n")}
        </Finding>
        <Freshness release={release} />
      </div>
      <small className="row wrap muted">
        <Link href={`/releases/${release.key}/tests`}>
          {t("Bound to test run {id}", { id: String(run.id) })}
        </Link>
        <span className="grow" />
        {worktree && <CopyButton text={worktree}>{t("Path of the tested worktree")}</CopyButton>}
      </small>
    </>
  );
}

export function ReleaseChanges({
  release: { key, mode, requirements, actions, repos },
}: {
  release: Release;
}) {
  const coders = mode !== "manual" && actions.includes("add_requirement") ? requirements : [];
  const { data, error } = useGet("/api/releases/{key}/diff", { key });
  // The diff of an earlier integration must not stand beside the evidence of this one.
  const same = data?.items.every(({ head }) => repos.some((it) => it.integration?.release.commit === head));
  return (
    <Loaded query={{ data: same ? data : undefined, error }}>
      {({ items }) => <Changes name={`release ${key}`} diffs={items} coders={coders} tested />}
    </Loaded>
  );
}
