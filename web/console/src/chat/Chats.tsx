import { Archive, ArchiveRestore, List, Maximize2, Pencil, Plus, X } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { patch } from "../api/client";
import { useGet, usePages } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { useParam } from "../ui/Filters";
import { Checkbox, Input } from "../ui/fields";
import { Page } from "../ui/layout";
import { Health } from "../ui/Status";
import { More, Named } from "../ui/Table";
import { Time } from "../ui/text";
import { Conversation } from "./Conversation";
import { panel, togglePanel } from "./panel";

const useChat = (id?: number) => useGet("/api/chats/{id}", id ? { id } : null).data;

function Rename({ chat: { id, title } }: { chat: Api["ChatView"] }) {
  const draft = useDraft(null, { title });
  return (
    <FormDialog
      title={t("Rename")}
      action={t("Save")}
      submit={() => patch("/api/chats/{id}", { id }, draft.values)}
    >
      <Input label={t("Title")} required {...draft.bind("title")} />
    </FormDialog>
  );
}

export function ChatPanel() {
  const { chat: id } = panel.use();
  const chat = useChat(id);
  const show = (chat?: number) => panel.set({ open: true, chat });
  function leaveFor(address: string) {
    togglePanel();
    navigate(address);
  }
  return (
    <aside className="panel" aria-label={t("Coordinator")}>
      <header className="row tight">
        <h2 className="clip grow">{chat?.title ?? t("Coordinator")}</h2>
        <Button look="ghost" icon={Plus} label={t("New chat")} run={() => show()} />
        <Button look="ghost" icon={List} label={t("All chats")} run={() => leaveFor("/chat")} />
        <Button
          look="ghost wide"
          icon={Maximize2}
          label={t("Open as a page")}
          run={() => leaveFor(`/chat/${id ?? "new"}`)}
        />
        <Button look="ghost" icon={X} label={t("Close")} run={togglePanel} />
      </header>
      <Conversation id={id} begun={show} />
    </aside>
  );
}

/** `name` is a chat's id, or `new`. */
export function ChatPage({ name }: { name?: string }) {
  const id = Number(name) || undefined;
  const chat = useChat(id);
  const all = useParam("all");
  const pages = usePages("/api/chats", { all: Boolean(all.value) });
  const actions = (
    <>
      {chat && <Button icon={Pencil} label={t("Rename")} run={() => openDialog(<Rename chat={chat} />)} />}
      {chat && (
        <Button
          icon={chat.archived ? ArchiveRestore : Archive}
          label={t(chat.archived ? "Take out of the archive" : "Archive")}
          run={() => patch("/api/chats/{id}", { id: chat.id }, { archived: !chat.archived })}
        />
      )}
      <Button icon={Plus} run={() => navigate("/chat/new")}>
        {t("New chat")}
      </Button>
    </>
  );
  return (
    <Page fill title={t("Coordinator")} actions={actions}>
      <div className={`inbox chats ${name ? "chosen" : ""}`}>
        <nav aria-label={t("All chats")}>
          {pages.data?.map((it) => (
            <Link
              key={it.id}
              href={`/chat/${it.id}${location.search}`}
              data-row=""
              aria-current={it.id === id || undefined}
            >
              <span className="grow">
                <Named name={it.title}>
                  <Time at={it.updated_at} />
                  {it.archived && ` · ${t("Archived")}`}
                </Named>
              </span>
              <Health of={it.health} />
            </Link>
          ))}
          <More of={pages} />
          <div className="entry muted">
            <Checkbox
              label={t("Show archived chats")}
              value={Boolean(all.value)}
              onChange={(it) => all.onChange(it ? "true" : "")}
            />
          </div>
        </nav>
        <div className="reading">
          <Conversation id={id} begun={(it) => navigate(`/chat/${it}`)} />
        </div>
      </div>
    </Page>
  );
}
