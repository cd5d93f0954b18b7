import {
  Construction,
  FileCheck,
  FlaskConical,
  KeyRound,
  type LucideIcon,
  MessageCircleQuestion,
  Rocket,
} from "lucide-react";
import type { Api, Approval } from "../api/types";
import { t } from "../i18n";
import { APPROVAL } from "../i18n/words";
import type { Tone } from "../ui/Status";
import { Time } from "../ui/text";

export const APPROVAL_ICON: Record<Api["ApprovalKind"], LucideIcon> = {
  requirement_clarification: MessageCircleQuestion,
  artifact_finalization: FileCheck,
  implementation_blocker: Construction,
  test_command_missing: FlaskConical,
  publish_confirmation: Rocket,
  provider_permission: KeyRound,
};

export function Heading({
  icon: Icon,
  tone,
  title,
  what,
  since,
}: {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  what: string;
  since: string;
}) {
  return (
    <span className="heading">
      <span className={`tile ${tone}`}>
        <Icon />
      </span>
      <span className="grow">
        <strong className="clip">{title}</strong>
        <span className="clip muted">{what}</span>
      </span>
      <small className="muted">
        <Time at={since} />
      </small>
    </span>
  );
}

export function ApprovalHeading({ approval: { type, status, about, created_at } }: { approval: Approval }) {
  return (
    <Heading
      icon={APPROVAL_ICON[type]}
      tone={status === "pending" ? "warn" : "plain"}
      title={about}
      what={t(APPROVAL[type])}
      since={created_at}
    />
  );
}
