import { Check } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useGet } from "../api/queries";
import type { Api, Artifact } from "../api/types";
import { ArtifactText, Comparison, type DesignKind, useArtifacts, versionsOf } from "../artifact/parts";
import { t } from "../i18n";
import { TestResult } from "../release/TestResult";
import { Button } from "../ui/Button";
import { openDialog, TextDialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { Checkbox, Select } from "../ui/fields";
import { Finding, Fold } from "../ui/layout";
import { Segments } from "../ui/Segments";
import { Sha } from "../ui/text";
import { type Asked, respond, useAnswerDraft } from "./respond";

const DESIGNS = { requirement_design: "Requirement design", technical_design: "Technical design" } as const;

function Baseline({ of: { repo, baseline } }: { of: Api["Evidence"] }) {
  if (!baseline) return null;
  const where = t("{repo}, before any change", { repo });
  if (baseline.result) return <TestResult where={where} result={baseline.result} />;
  return (
    <Finding tone="warn" title={where}>
      {baseline.error ?? t("It has no test command yet.")}
    </Finding>
  );
}

/** The review that judged these versions: the first one after both, unless an author came between. */
function reviewOf(artifacts: Artifact[], chosen: number[]): Artifact | undefined {
  const after = artifacts.filter((it) => it.id > Math.max(...chosen));
  const end = after.findIndex((it) => it.type !== "analysis_review");
  return (end < 0 ? after : after.slice(0, end)).at(-1);
}

export function Finals({ approval, subject: { latest } }: Asked<"artifact_finalization">) {
  const key = approval.requirement ?? "";
  const requirement = useGet("/api/requirements/{key}", { key }).data;
  const artifacts = useArtifacts({ requirement: key });
  const newest = requirement?.design?.latest ?? latest;
  const draft = useAnswerDraft(approval, {
    requirement_design: newest.requirement_design_id,
    technical_design: newest.technical_design_id,
    quick: false,
  });
  const [kind, setKind] = useState<DesignKind>("requirement_design");
  const { requirement_design, technical_design, quick } = draft.values;
  const shown = artifacts.find((it) => it.id === draft.values[kind]);
  const previous = requirement?.design?.previous?.[`${kind}_id`];
  const review = reviewOf(artifacts, [requirement_design, technical_design]);
  const unboxed = requirement?.evidence.flatMap((it) => (it.sandboxed ? [] : it.repo)).join(", ");
  const sendBack = (
    <TextDialog
      name={`changes ${approval.id}`}
      title={t("Request changes")}
      about={t("The analyst writes another round, and it is reviewed again.")}
      label={t("What should be different?")}
      action={t("Send to the analyst")}
      send={(request_changes) => respond(approval, { request_changes })}
    />
  );
  return (
    <Form
      action={t("Approve these designs")}
      icon={Check}
      draft={draft}
      submit={() =>
        respond(approval, {
          requirement_design_id: requirement_design,
          technical_design_id: technical_design,
          quick: quick || undefined,
        })
      }
      beside={<Button run={() => openDialog(sendBack)}>{t("Request changes")}</Button>}
    >
      <div className="card flush">
        <div className="toolbar">
          <Segments label="Document" of={DESIGNS} value={kind} onChange={setKind} />
          <span className="grow" />
          <Select bare label={t("Version")} options={versionsOf(artifacts, kind)} {...draft.bind(kind)} />
          <Link
            href={`/requirements/${key}/design?show=${draft.values[kind]}&revise=1`}
            className="button ghost"
          >
            {t("Revise")}
          </Link>
        </div>
        <div className="padded">
          <ArtifactText id={draft.values[kind]} />
        </div>
        {shown && (
          <small className="padded muted foot">
            SHA-256 <Sha of={shown.sha256} />
          </small>
        )}
      </div>
      {previous && (
        <Fold open summary={t("What differs from the design that was built")}>
          <Comparison from={previous} to={draft.values[kind]} />
        </Fold>
      )}
      <div className="findings">
        {review ? (
          <Finding
            tone={review.passed ? "good" : "bad"}
            title={t(review.passed ? "The design review passed" : "The design review failed")}
            aside={<Link href={`/artifacts/${review.id}`}>{t("Read")}</Link>}
          >
            {t("By {name}, in a fresh session", { name: review.created_by })}
          </Finding>
        ) : (
          <Finding tone="plain" title={t("No agent has reviewed these versions")} />
        )}
        {requirement?.evidence.map((it) => (
          <Baseline key={it.repo} of={it} />
        ))}
        {unboxed && (
          <Finding tone="warn" title={t("No sandbox")}>
            {t("The commands of {repos} can write wherever you can.", { repos: unboxed })}
          </Finding>
        )}
      </div>
      {Boolean(requirement?.design?.imported_plan.length) && (
        <Fold summary={t("The imported plan")}>
          <ol className="numbered">
            {requirement?.design?.imported_plan.map((it) => (
              <li key={it.id}>{it.title}</li>
            ))}
          </ol>
        </Fold>
      )}
      {requirement?.design?.small && (
        <Checkbox
          label={t("Go the quick way")}
          hint={t("The analyst found this change small: no planning run, one step and one review.")}
          {...draft.bind("quick")}
        />
      )}
    </Form>
  );
}
