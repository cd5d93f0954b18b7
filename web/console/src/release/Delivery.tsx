import { Download, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { get, post } from "../api/client";
import { useItems } from "../api/queries";
import type { Api, Release } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { download } from "../ui/download";
import { Finding } from "../ui/layout";
import { Notice } from "../ui/notices";
import { Coded, Copyable, Sha } from "../ui/text";

const REQUEST = {
  opening: "Opening the pull request",
  open: "The pull request is open",
  merged: "The pull request is merged",
  closed: "The pull request was closed",
} as const;

/** How far one repo of a release has been delivered. */
export function Delivered({
  repo: { name, target, published_sha: sha, handover },
}: {
  repo: Api["ReleaseRepoView"];
}) {
  const request = handover?.type === "pr" ? handover : undefined;
  const tone = request?.state === "open" ? "plain" : sha && !request?.differs ? "good" : "warn";
  const done = handover?.type === "document" ? "Written as patches. The target is unchanged." : "Published";
  const state = t(request ? REQUEST[request.state] : sha ? done : "Not published");
  return (
    <Finding tone={tone} title={`${name} → ${target}`}>
      <p>
        {request?.url?.startsWith("http") ? (
          <a href={request.url} target="_blank" rel="noreferrer">
            {state}
          </a>
        ) : (
          state
        )}{" "}
        {sha && <Sha of={sha} />}
      </p>
      {request?.differs && <p>{t("What was merged differs from what was tested.")}</p>}
      {handover?.type === "document" && <Copyable>{handover.path}</Copyable>}
    </Finding>
  );
}

/** Where a published release went, its report, and a check of that against the remote. */
export function Delivery({ release: { key, repos } }: { release: Release }) {
  const [report] = useItems("/api/artifacts", { release: key, type: "delivery_report", reverse: true });
  const [verified, setVerified] = useState<Api["Verification"]>();
  const save = async () => download(`${key}.md`, (await get("/api/releases/{key}/report", { key })).markdown);
  return (
    <section className="card stack" aria-label={t("Published")}>
      <h2>{t("Published")}</h2>
      <div className="findings">
        {repos.map((it) => (
          <Delivered key={it.name} repo={it} />
        ))}
      </div>
      <div className="row wrap">
        {report && (
          <Link href={`/artifacts/${report.id}`} className="button primary">
            {t("Read the delivery report")}
          </Link>
        )}
        {report && (
          <Button icon={Download} run={save}>
            {t("Save as Markdown")}
          </Button>
        )}
        {repos.some((it) => it.handover?.type !== "document") && (
          <Button
            icon={ShieldCheck}
            run={() => post("/api/releases/{key}/verify", { key }).then(setVerified)}
          >
            {t("Verify")}
          </Button>
        )}
      </div>
      {verified && (
        <Notice
          alert
          tone={verified.ok ? "good" : "bad"}
          title={t(
            verified.ok
              ? "What is published is what was tested."
              : "What is published could not be verified.",
          )}
        >
          {verified.repos.map(
            (it) =>
              it.problem && (
                <p key={it.repo}>
                  {it.repo}: <Coded>{it.problem}</Coded>
                </p>
              ),
          )}
        </Notice>
      )}
    </section>
  );
}
