import { Check, Copy, GitPullRequestArrow, MessagesSquare, Package } from "lucide-react";
import { type PointerEvent, useEffect, useState } from "react";
import { Link } from "wouter";
import { t } from "../i18n";
import { ago, duration, moment } from "../i18n/format";
import { store } from "../store";

const minute = store(Date.now());
setInterval(() => minute.set(Date.now()), 30_000);

export function Time({ at }: { at: string }) {
  const now = Math.max(minute.use(), Date.now());
  // The first date that a page formats costs more than drawing a board.
  const explain = (it: PointerEvent) => it.currentTarget.setAttribute("title", `${moment(at)}\n${at}`);
  return (
    <time dateTime={at} onPointerEnter={explain}>
      {ago(at, now)}
    </time>
  );
}

/** A time in the local zone, with its RFC 3339 form to copy. */
export function Moment({ at }: { at: string }) {
  return (
    <span className="row tight">
      <time dateTime={at}>{moment(at)}</time>
      <CopyButton text={at} />
    </span>
  );
}

export function Took({ from, to }: { from: string; to?: string | null }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (to) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [to]);
  const passed = (to ? Date.parse(to) : now) - Date.parse(from);
  return <span className="nowrap">{duration(to ? passed : passed - (passed % 1000))}</span>;
}

/** Plain text, with what stands between backticks set as code. */
export function Coded({ children }: { children: string }) {
  return children.split(/`([^`\n]+)`/).map((it, index) => (index % 2 ? <code key={index}>{it}</code> : it));
}

export function Sha({ of }: { of: string }) {
  return <code title={of}>{of.slice(0, 8)}</code>;
}

export function CopyButton({ text, children }: { text: string; children?: string }) {
  const [copied, setCopied] = useState(false);
  // A page that was not served securely has no clipboard.
  if (!navigator.clipboard) return children && <code>{text}</code>;
  const copy = () => navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <button
      type="button"
      className={`button ghost small ${children ? "" : "icon"}`}
      aria-label={children ?? t("Copy")}
      title={text}
      onClick={copy}
      onBlur={() => setCopied(false)}
    >
      {copied ? <Check /> : <Copy />}
      {children}
    </button>
  );
}

/** A command or a path to take to a terminal. */
export function Copyable({ children }: { children: string }) {
  return (
    <span className="copyable">
      <code>{children}</code>
      <CopyButton text={children} />
    </span>
  );
}

type Owned = { requirement?: string | null; release?: string | null; chat?: number | null };

export function pageOf({ requirement, release, chat }: Owned): string {
  if (chat) return `/chat/${chat}`;
  return requirement ? `/requirements/${requirement}` : `/releases/${release}`;
}

export function OwnerLink({ of }: { of: Owned }) {
  const Icon = of.chat ? MessagesSquare : of.requirement ? GitPullRequestArrow : Package;
  return (
    <Link href={pageOf(of)} className="owner">
      <Icon />
      <span className="clip">{of.requirement ?? of.release ?? t("Chat")}</span>
    </Link>
  );
}

/** The lines of a text area that hold something. */
export const lines = (text: string) =>
  text
    .split("\n")
    .map((it) => it.trim())
    .filter(Boolean);
export const commas = (text: string) => lines(text.replace(/[,，]/g, "\n"));
