import { Check, Eye, RotateCcw, Square } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { Answer } from "../approval/Answer";
import { Markdown } from "../artifact/parts";
import { TranscriptLine } from "../execution/Transcript";
import { headed, kindOf, t } from "../i18n";
import { Button } from "../ui/Button";
import { Problem } from "../ui/notices";
import { Badge, Status } from "../ui/Status";
import { Coded } from "../ui/text";
import { nameOf, Reference } from "./references";
import type { Turn } from "./stream";

/** What the message could read. It was fixed when the message was sent. */
function Scope({ of: { workspace, attached, related }, work }: { of: Api["ChatScope"]; work: boolean }) {
  return (
    <div className="row tight wrap scope">
      {workspace && <Badge icon={Eye}>{t("Whole workspace, read-only")}</Badge>}
      {attached.map((it) => (
        <Reference key={it} to={it} look="badge plain" />
      ))}
      {related.length > 0 && (
        <small className="muted" title={related.map(nameOf).join("\n")}>
          {t("and {n} related", { n: related.length })}
        </small>
      )}
      {!workspace && !attached.length && <Badge>{t(work ? "Its worktrees" : "Reads nothing")}</Badge>}
    </div>
  );
}

/** A proposal. Nothing happens until a person confirms it. */
function Card({
  id,
  card: { id: card, title, why, status, action, target, result },
}: {
  id: number;
  card: Api["CardView"];
}) {
  const decide = (how: "confirm" | "dismiss") => () =>
    post(`/api/messages/{id}/actions/{card}/${how}`, { id, card });
  const [open, about] = [status === "proposed" && action.type !== "open", result ?? target];
  return (
    <fieldset className="card stack tight proposal" aria-label={title}>
      <strong className="words">
        <Coded>{headed(kindOf("cards", action.type), title)}</Coded>
      </strong>
      {why && <p className="muted words">{why}</p>}
      {action.description && <p className="quote words">{action.description}</p>}
      <div className="row wrap">
        {open && (
          <Button look="primary" icon={Check} run={decide("confirm")}>
            {t("Confirm")}
          </Button>
        )}
        {open && <Button run={decide("dismiss")}>{t("Dismiss")}</Button>}
        {status !== "proposed" && <Status of={status === "done" ? "succeeded" : status} />}
        {about && <Reference to={about} />}
      </div>
    </fieldset>
  );
}

export const Message = memo(function Message({
  turn: { message, lines, draft },
  work,
}: {
  turn: Turn;
  work: boolean;
}) {
  const { id, text, scope, status, reply, error, allowed, runs } = message;
  return (
    <li className="stack tight">
      <p className="said words">{text}</p>
      <Scope of={scope} work={work} />
      {lines.length > 0 && (
        <ol className="spoken">
          {lines.map((it) => (
            <TranscriptLine key={it.id} line={it} />
          ))}
        </ol>
      )}
      {(reply || draft) && <Markdown text={reply ?? draft} />}
      {message.approvals
        .filter((it) => it.status === "pending")
        .map((it) => (
          <div key={it.id} className="card">
            <Answer approval={it} />
          </div>
        ))}
      {message.actions.map((it) => (
        <Card key={it.id} id={id} card={it} />
      ))}
      {error && status !== "cancelled" && <Problem error={error} />}
      <div className="row wrap">
        {status !== "succeeded" && <Status of={status} />}
        {allowed.includes("cancel") && (
          <Button look="ghost small" icon={Square} run={() => post("/api/messages/{id}/cancel", { id })}>
            {t("Stop")}
          </Button>
        )}
        {allowed.includes("retry") && (
          <Button look="ghost small" icon={RotateCcw} run={() => post("/api/messages/{id}/retry", { id })}>
            {t("Try again")}
          </Button>
        )}
        {runs.length > 0 && (
          <Link href={`/jobs/${id}`} className="aside">
            {t("Transcript")}
          </Link>
        )}
      </div>
    </li>
  );
});
