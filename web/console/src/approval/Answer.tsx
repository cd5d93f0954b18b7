import { Link } from "wouter";
import { useGet } from "../api/queries";
import type { Approval } from "../api/types";
import { t } from "../i18n";
import { APPROVAL } from "../i18n/words";
import { OwnerLink } from "../ui/text";
import { Blocker } from "./Blocker";
import { Clarification } from "./Clarification";
import { Finals } from "./Finals";
import { APPROVAL_ICON } from "./Heading";
import { Outcome } from "./Outcome";
import { Permission } from "./Permission";
import { Publish } from "./Publish";
import { TestCommand } from "./TestCommand";

function Typed({ approval }: { approval: Approval }) {
  const { subject } = approval;
  switch (subject.type) {
    case "requirement_clarification":
      return <Clarification approval={approval} subject={subject} />;
    case "artifact_finalization":
      return <Finals approval={approval} subject={subject} />;
    case "implementation_blocker":
      return <Blocker approval={approval} subject={subject} />;
    case "test_command_missing":
      return <TestCommand approval={approval} subject={subject} />;
    case "publish_confirmation":
      return <Publish approval={approval} subject={subject} />;
    case "provider_permission":
      return <Permission approval={approval} subject={subject} />;
  }
}

/** An approval's evidence and form, or how it ended. With `linked` it also says where it comes from. */
export function Answer({ approval, linked }: { approval: Approval; linked?: boolean }) {
  return (
    <div className="answer stack">
      {linked && (
        <small className="row origin">
          <OwnerLink of={approval} />
          {approval.job && (
            <Link href={`/jobs/${approval.job}`} className="owner">
              {t("Job {id}", { id: String(approval.job) })}
            </Link>
          )}
        </small>
      )}
      {approval.status === "pending" ? (
        <Typed key={approval.id} approval={approval} />
      ) : (
        <Outcome approval={approval} />
      )}
    </div>
  );
}

/** The question that a requirement or a release waits on. */
export function Gate({ id }: { id: number }) {
  const approval = useGet("/api/approvals/{id}", { id }).data;
  if (approval?.status !== "pending") return null;
  const [Icon, title] = [APPROVAL_ICON[approval.type], t(APPROVAL[approval.type])];
  return (
    <section className="card gate stack" aria-label={title}>
      <header className="row">
        <span className="tile warn">
          <Icon />
        </span>
        <h2>{title}</h2>
      </header>
      <Answer approval={approval} />
    </section>
  );
}
