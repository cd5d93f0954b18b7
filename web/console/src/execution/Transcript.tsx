import { CornerDownRight, type LucideIcon, MessageSquare, ScrollText, User, Wrench } from "lucide-react";
import { memo, useEffect, useLayoutEffect, useRef, useState } from "react";
import { address, get } from "../api/client";
import { connection, visible } from "../api/live";
import type { Api } from "../api/types";
import { type Phrase, t } from "../i18n";
import { moment } from "../i18n/format";
import { Button } from "../ui/Button";
import { Coded } from "../ui/text";

type Line = Api["RunEvent"];

const PAGE = 200;
/** The most lines that the page holds, however long the run. */
const WINDOW = 600;
const FOLDED = 700;

const KINDS: Record<Api["RunEventKind"], [LucideIcon, Phrase]> = {
  message: [MessageSquare, "Message"],
  tool: [Wrench, "Tool"],
  tool_result: [CornerDownRight, "Result"],
  log: [ScrollText, "Log"],
  steer: [User, "You"],
};

export const TranscriptLine = memo(function TranscriptLine({ line: { type, text, at } }: { line: Line }) {
  const [whole, setWhole] = useState(false);
  const [Icon, kind] = KINDS[type];
  const shown = whole ? text : text.slice(0, FOLDED);
  return (
    <li className={type} title={moment(at)}>
      <Icon role="img" aria-label={t(kind)} />
      <div className="words grow">
        {type === "message" ? <Coded>{shown}</Coded> : shown}
        {shown.length < text.length && (
          <Button look="ghost small" run={() => setWhole(true)}>
            {t("… and {n} more characters", { n: text.length - FOLDED })}
          </Button>
        )}
      </div>
    </li>
  );
});

/** The end of a transcript, which grows while `live`. `earlier` pages back, and leaves the end behind. */
function useLines(id: number, live: boolean) {
  const [view, setView] = useState<{ lines: Line[]; start: boolean }>();
  const [atEnd, setAtEnd] = useState(true);
  const online = [connection.use() === "live", visible.use()].every(Boolean);
  const pageBefore = (cursor?: number) =>
    get("/api/runs/{id}/events", { id, reverse: true, limit: PAGE, cursor });

  useEffect(() => {
    if (!atEnd || !online) return;
    let source: EventSource | undefined;
    let arrived: Line[] = [];
    let ended = false;
    // A flood of lines is drawn a few times a second, not line by line.
    const timer = setInterval(() => {
      const more = arrived;
      arrived = [];
      if (more.length)
        setView(
          (it) =>
            it && {
              lines: [...it.lines, ...more].slice(-WINDOW),
              start: it.start && it.lines.length + more.length <= WINDOW,
            },
        );
    }, 120);
    pageBefore().then(
      ({ items, next }) => {
        if (ended) return;
        setView({ lines: items.toReversed(), start: !next });
        if (!live) return clearInterval(timer);
        source = new EventSource(address("/api/runs/{id}/stream", { id, after: items[0]?.id }));
        source.onmessage = ({ data }) => arrived.push(JSON.parse(data));
        source.addEventListener("end", () => source?.close());
      },
      () => clearInterval(timer),
    );
    return () => {
      ended = true;
      clearInterval(timer);
      source?.close();
    };
  }, [id, live, atEnd, online]);

  async function earlier() {
    setAtEnd(false);
    const { items, next } = await pageBefore(view?.lines[0]?.id);
    setView({ lines: [...items.toReversed(), ...(view?.lines ?? [])].slice(0, WINDOW), start: !next });
  }
  return { view, earlier, atEnd, toEnd: () => setAtEnd(true) };
}

export function Transcript({ run, short }: { run: Api["RunView"]; short?: boolean }) {
  const { view, earlier, atEnd, toEnd } = useLines(run.id, run.status === "running");
  const box = useRef<HTMLElement>(null);
  const pinned = useRef(true);
  useLayoutEffect(() => {
    if (view && atEnd && pinned.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [view, atEnd]);
  return (
    <section
      ref={box}
      className={`transcript ${short ? "short" : ""}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
      tabIndex={0}
      aria-label={t("Transcript")}
      onScroll={({ currentTarget: it }) => {
        pinned.current = it.scrollHeight - it.scrollTop - it.clientHeight < 40;
      }}
    >
      {view && !view.start && (
        <Button look="ghost more" run={earlier}>
          {t("Show earlier lines")}
        </Button>
      )}
      <ol className="spoken">
        {view?.lines.map((it) => (
          <TranscriptLine key={it.id} line={it} />
        ))}
      </ol>
      {view?.lines.length === 0 && <p className="muted">{t("The agent has printed nothing.")}</p>}
      {!atEnd && (
        <Button look="ghost more" run={toEnd}>
          {t("Go to the end")}
        </Button>
      )}
    </section>
  );
}
