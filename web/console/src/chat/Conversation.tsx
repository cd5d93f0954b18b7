import { ArrowUp, MessagesSquare } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { post } from "../api/client";
import { useGet } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { useDraft } from "../ui/draft";
import { Form } from "../ui/Form";
import { Picks, TextArea } from "../ui/fields";
import { Empty, Loaded } from "../ui/layout";
import { More } from "../ui/Table";
import { Message } from "./Message";
import { nameOf, referenceAt } from "./references";
import { useTurns } from "./stream";

const EVERYTHING = "workspace";

function sendOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

/** The page that is open is offered as scope, but never taken without a click. */
function Composer({ chat, begun }: { chat?: Api["ChatView"]; begun: (id: number) => void }) {
  const draft = useDraft(`chat ${chat?.id} ${chat?.created_at}`, {
    text: "",
    scope: chat?.about ? [chat.about] : [],
  });
  const { text, scope } = draft.values;
  const offers = new Set(
    [...scope, chat?.about, referenceAt(useLocation()[0]), EVERYTHING].filter((it) => it != null),
  );
  const made = useRef(chat?.id);
  async function submit() {
    const id = made.current ?? (await post("/api/chats", {}, {})).id;
    made.current = id;
    const workspace = scope.includes(EVERYTHING);
    await post("/api/chats/{id}/messages", { id }, { text, workspace, context: workspace ? [] : scope });
    if (!chat) begun(id);
  }
  const label = t(chat?.requirement ? "Tell the coder what to do" : "Ask the coordinator");
  return (
    <div className="composer">
      <Form
        action={t("Send")}
        icon={ArrowUp}
        disabled={!text.trim()}
        draft={draft}
        submit={submit}
        beside={
          !chat?.requirement && (
            <Picks
              bare
              label={t("What it may read")}
              options={[...offers]
                .sort()
                .map((it) => [it, it === EVERYTHING ? t("Whole workspace, read-only") : nameOf(it)])}
              {...draft.bind("scope")}
            />
          )
        }
      >
        <TextArea
          bare
          rows={2}
          label={label}
          placeholder={label}
          onKeyDown={sendOnEnter}
          {...draft.bind("text")}
        />
      </Form>
    </div>
  );
}

function Turns({ id, work }: { id?: number; work: boolean }) {
  const turns = useTurns(id);
  const [limit, setLimit] = useState(30);
  const box = useRef<HTMLElement>(null);
  const pinned = useRef(true);
  useEffect(() => {
    // A reply grows as it streams, and again when its Markdown has loaded.
    const observer = new ResizeObserver(
      () => pinned.current && box.current?.scrollTo(0, box.current.scrollHeight),
    );
    observer.observe(box.current?.lastElementChild as Element);
    return () => observer.disconnect();
  }, []);
  const hint = work
    ? t(
        "The coder edits this requirement's worktrees, and asks before it does more. Its edits pass the same gates as any other.",
      )
    : t("It reads only what you tick below, and changes nothing. What it proposes waits for your click.");
  return (
    <section
      ref={box}
      className="turns"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
      tabIndex={0}
      aria-label={t("Conversation")}
      onScroll={({ currentTarget: it }) => {
        pinned.current = it.scrollHeight - it.scrollTop - it.clientHeight < 60;
      }}
    >
      {(!id || turns?.length === 0) && (
        <Empty
          icon={MessagesSquare}
          title={t(work ? "Work with the coder" : "Ask why something is stuck")}
          hint={hint}
        />
      )}
      <More of={{ more: turns && turns.length > limit ? () => setLimit(limit + 30) : undefined }} />
      <ol className="stack loose">
        {turns?.slice(-limit).map((it) => (
          <Message key={it.message.id} turn={it} work={work} />
        ))}
      </ol>
    </section>
  );
}

/** With no `id`, the first message makes the chat. */
export function Conversation({ id, begun }: { id?: number; begun: (id: number) => void }) {
  const query = useGet("/api/chats/{id}", id ? { id } : null);
  return (
    <Loaded query={id ? query : { data: null, error: null }}>
      {(chat) => (
        <div className="conversation" key={id}>
          <Turns id={id} work={Boolean(chat?.requirement)} />
          {!chat?.archived && <Composer chat={chat ?? undefined} begun={begun} />}
        </div>
      )}
    </Loaded>
  );
}
