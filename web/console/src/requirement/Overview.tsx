import { GitBranch } from "lucide-react";
import { useGet } from "../api/queries";
import type { Requirement } from "../api/types";
import { Gate } from "../approval/Answer";
import { ArtifactText, Markdown } from "../artifact/parts";
import { Progress } from "../execution/Progress";
import { t } from "../i18n";
import { compact, dollars, spent } from "../i18n/format";
import { ROLE } from "../i18n/words";
import { Delivery } from "../release/Delivery";
import { ConflictsOf } from "../release/Forecast";
import { Trouble as ReleaseTrouble } from "../release/Trouble";
import { Facts, Finding, Fold, Section } from "../ui/layout";
import { Copyable, Moment, OwnerLink, Sha } from "../ui/text";
import { Attached } from "./Attachments";
import { Due } from "./marks";
import { Trouble } from "./Trouble";

function Brief({ of: { description, acceptance_criteria: criteria, clarifications } }: { of: Requirement }) {
  return (
    <>
      {description && (
        <Section title={t("Description")}>
          <Markdown text={description} />
        </Section>
      )}
      {criteria.length > 0 && (
        <Section title={t("Acceptance criteria")}>
          <ol className="numbered">
            {criteria.map((it) => (
              <li key={it} className="words">
                {it}
              </li>
            ))}
          </ol>
        </Section>
      )}
      {clarifications.length > 0 && (
        <Section title={t("Clarifications")}>
          {clarifications.map(({ questions, answer }) => (
            <div key={answer} className="quote words">
              {questions.length === 1 && <p className="muted">{questions[0]?.text}</p>}
              <p>{answer}</p>
            </div>
          ))}
        </Section>
      )}
    </>
  );
}

function Repos({ of }: { of: Requirement }) {
  return (
    <Section title={t("Repos")}>
      {of.mode === "manual" && of.status === "active" && (
        <p className="muted">{t("Make your change in these worktrees, then finish development.")}</p>
      )}
      <ul className="card flush divided">
        {of.repos.map(({ name, branch, target, head_sha, path }) => (
          <li key={name} className="entry">
            <span className="row wrap">
              <strong className="grow">{name}</strong>
              <span className="tag">
                <GitBranch />
                <span className="clip">
                  {branch ?? t("No branch yet")} → {target}
                </span>
              </span>
              {head_sha && <Sha of={head_sha} />}
            </span>
            {path && <Copyable>{path}</Copyable>}
          </li>
        ))}
      </ul>
      {of.folder && (
        <div className="row wrap">
          <Copyable>{`workspace dev ${of.key}`}</Copyable>
          <Copyable>{`workspace ide ${of.key}`}</Copyable>
        </div>
      )}
    </Section>
  );
}

function Properties({ of }: { of: Requirement }) {
  const { tokens, cost_usd } = of.budget;
  const agents = of.mode !== "manual";
  const ways = [of.autopilot && t("Autopilot"), of.ship && t("Ship"), of.quick && t("Quick")];
  return (
    <Facts
      rows={[
        [t("Release"), of.release && <OwnerLink of={{ release: of.release }} />],
        [t("Priority"), of.priority],
        [t("Labels"), of.labels.join(", ")],
        [t("Due date"), of.due && <Due of={of} />],
        [
          t("Start after"),
          of.after.length > 0 && of.after.map((it) => <OwnerLink key={it} of={{ requirement: it }} />),
        ],
        [t("Mode"), agents ? ways.filter(Boolean).join(" · ") || t("Step by step") : t("Manual")],
        ...(["analysis", "coding", "review", "testing"] as const).map((role): [string, string] => [
          t(ROLE[role]),
          of.assigned[`${role}_agent`] ?? "",
        ]),
        [t("Agent runs"), agents && of.runs.used],
        [t("Usage"), agents && spent(of.usage)],
        [
          t("Budget"),
          [tokens && t("{count} tokens", { count: compact(tokens) }), cost_usd && dollars(cost_usd)]
            .filter(Boolean)
            .join(" · "),
        ],
        [t("Created"), <Moment key="created" at={of.created_at} />],
      ]}
    />
  );
}

export function Overview({ of }: { of: Requirement }) {
  const release = useGet("/api/releases/{key}", of.release ? { key: of.release } : null).data;
  const approval = of.approval ?? release?.approval;
  const design = of.design?.finals?.requirement_design_id;
  return (
    <div className="with-aside">
      <div className="stack loose">
        <Trouble requirement={of} />
        {release && <ReleaseTrouble release={release} />}
        {approval ? <Gate id={approval} /> : <Progress of={of.job || of.operation ? of : (release ?? of)} />}
        {release?.status === "published" && <Delivery release={release} />}
        <ConflictsOf name={of.key} />
        <Brief of={of} />
        {of.attachments.length > 0 && (
          <Section title={t("Attachments")}>
            <div className="row wrap">
              {of.attachments.map((it) => (
                <Attached key={it.id} file={it} />
              ))}
            </div>
          </Section>
        )}
        {of.waivers.map((it) => (
          <Finding key={it.at} tone="warn" title={t("Waived: {what}", { what: it.what })}>
            {it.reason}
          </Finding>
        ))}
        {design && (
          <Fold look="card" open={!approval} summary={<strong>{t("Requirement design")}</strong>}>
            <ArtifactText id={design} />
          </Fold>
        )}
        <Repos of={of} />
      </div>
      <Properties of={of} />
    </div>
  );
}
