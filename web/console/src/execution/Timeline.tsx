import { Link } from "wouter";
import { usePages } from "../api/queries";
import type { Api, Owner } from "../api/types";
import { headed, kindOf, t } from "../i18n";
import { Listed } from "../ui/Listed";
import { Coded, Time } from "../ui/text";

function pageOf({ type, subject, kind, key }: Api["Event"]): string | undefined {
  const noun = type.split(".")[0] ?? "";
  if (subject && ["job", "approval", "artifact"].includes(noun)) return `/${noun}s/${subject}`;
  return kind === "requirement" || kind === "release" ? `/${kind}s/${key}` : undefined;
}

function toneOf({ type }: Api["Event"]): string {
  if (/failed|blocked|bug\.opened/.test(type) && !type.endsWith("unblocked")) return "bad";
  if (/approval\.opened|stale/.test(type)) return "warn";
  return /published|released|finished|finalized|answered/.test(type) ? "good" : "plain";
}

/** With `brief`, events of any entity, each cut to a line. */
export function Events({ events, brief }: { events: Api["Event"][]; brief?: boolean }) {
  return (
    <ol className={`timeline ${brief ? "brief" : ""}`}>
      {events.map((event) => {
        const href = pageOf(event);
        const [noun = "", verb = ""] = event.type.split(".");
        const words = headed(kindOf("nouns", noun) + kindOf("verbs", verb), event.message.slice(0, 600));
        const message = brief ? words.replaceAll("`", "") : <Coded>{words}</Coded>;
        const owned = event.kind === "requirement" || event.kind === "release";
        const who = brief
          ? owned && event.key
          : event.by && (event.by.device ?? (event.by.who === "cli" ? t("Command line") : event.by.who));
        return (
          <li key={event.id}>
            <span className={`dot ${toneOf(event)}`} />
            {href ? (
              <Link href={href} className="what">
                {message}
              </Link>
            ) : (
              <span className="what">{message}</span>
            )}
            <small className="muted clip">
              {who && `${who} · `}
              <Time at={event.at} />
            </small>
          </li>
        );
      })}
    </ol>
  );
}

export function Timeline({ owner }: { owner: Owner }) {
  const pages = usePages("/api/events/list", { ...owner, reverse: true });
  return (
    <Listed pages={pages} empty={null}>
      {(events) => <Events events={events} />}
    </Listed>
  );
}
