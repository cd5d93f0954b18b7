import { Check, ChevronRight, type LucideIcon } from "lucide-react";
import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { explain } from "../api/client";
import { t } from "../i18n";
import { store } from "../store";
import { Button } from "./Button";
import { Notice, Problem, TONE_ICON } from "./notices";
import type { Tone } from "./Status";
import { Coded } from "./text";

export const pageTitle = store("");

/** Agrees with `styles/phone.css`. */
export const isPhone = () => innerWidth <= 760;

interface PageProps {
  title: string;
  /** The list that it belongs to, and its own short name there. */
  parent?: [href: string, list: string, name: string];
  badges?: ReactNode;
  actions?: ReactNode;
  /** What stands between the title and the content, such as tabs. */
  below?: ReactNode;
  /** The content takes the window's whole width and height. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, parent, badges, actions, below, fill, children }: PageProps) {
  useEffect(() => pageTitle.set(title), [title]);
  return (
    <div className={`page ${fill ? "fill" : ""}`}>
      <header className="page-head">
        {parent && (
          <p className="crumbs">
            <Link href={parent[0]}>{parent[1]}</Link>
            <ChevronRight />
            <span className="clip">{parent[2]}</span>
          </p>
        )}
        <div className="page-title">
          <div className="row wrap grow">
            <h1 className="words">{title}</h1>
            {badges && <span className="badges">{badges}</span>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </div>
        {below}
      </header>
      <div className="page-body">{children}</div>
    </div>
  );
}

export type Tab = [path: string, name: string, count?: number];

export function Tabs({ base, tabs }: { base: string; tabs: Tab[] }) {
  const [location] = useLocation();
  return (
    <nav className="tabs" aria-label={t("Sections")}>
      {tabs.map(([path, name, count]) => {
        const href = path ? `${base}/${path}` : base;
        const current = location === href;
        return (
          <Link
            key={path}
            href={href}
            aria-current={current ? "page" : undefined}
            ref={current ? centre : undefined}
          >
            {name}
            {Boolean(count) && <span className="count">{count}</span>}
          </Link>
        );
      })}
    </nav>
  );
}

function centre(tab: HTMLElement | null) {
  tab?.parentElement?.scrollTo({ left: tab.offsetLeft - innerWidth / 2 + tab.offsetWidth / 2 });
}

/** The stages of a flow. `at` counts those that are behind it. */
export function Rail({ stages, at, tone }: { stages: string[]; at: number; tone: Tone }) {
  return (
    <ol className={`rail ${tone}`} aria-label={t("Stages")}>
      {stages.map((name, index) => (
        <li
          key={name}
          className={index < at ? "past" : undefined}
          aria-current={index === at ? "step" : undefined}
        >
          <span className="dot">{index < at && <Check />}</span>
          <span className="name">{name}</span>
        </li>
      ))}
    </ol>
  );
}

export function Section({
  title,
  count,
  aside,
  children,
}: {
  title: string;
  count?: number;
  aside?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="stack tight" aria-label={title}>
      <header className="section-head">
        <h2>{title}</h2>
        {Boolean(count) && <span className="count">{count}</span>}
        <span className="grow" />
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Names and values. A row with no value is left out. */
export function Facts({ rows }: { rows: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {rows
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** One piece of evidence: whether it holds, and the details. */
export function Finding({
  tone,
  title,
  aside,
  children,
}: {
  tone: Tone;
  title: ReactNode;
  aside?: ReactNode;
  children?: ReactNode;
}) {
  const Icon = TONE_ICON[tone];
  return (
    <div className={`finding ${tone}`}>
      <Icon />
      <div className="grow">
        <strong className="words">{title}</strong>
        {children && <div className="muted words detail">{children}</div>}
      </div>
      {aside}
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; hint?: string; look?: "card"; children?: ReactNode };

export function Empty({ icon: Icon, title, hint, look, children }: EmptyProps) {
  return (
    <div className={`empty ${look ?? ""}`}>
      <span className="tile">
        <Icon />
      </span>
      <strong>{title}</strong>
      {hint && (
        <p className="muted">
          <Coded>{hint}</Coded>
        </p>
      )}
      {children}
    </div>
  );
}

/** Its content is made only while it is open. */
export function Fold({
  summary,
  open: initially = false,
  look = "",
  children,
}: {
  summary: ReactNode;
  open?: boolean;
  look?: string;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(initially);
  return (
    <details
      className={`fold ${look}`}
      open={open}
      onToggle={(it) => it.target === it.currentTarget && setOpen(it.currentTarget.open)}
    >
      <summary data-row={look.includes("card") ? "" : undefined}>
        <ChevronRight className="chevron" />
        {summary}
      </summary>
      {open && <div className="fold-body stack">{children}</div>}
    </details>
  );
}

/** A program's output. */
export function Output({ children }: { children: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it.
    <pre className="output" tabIndex={0}>
      {children}
    </pre>
  );
}

const Waiting = () => <div className="skeleton" role="progressbar" aria-label={t("Loading")} />;

/** What was read stays on the page when a later read fails. */
export function Loaded<T>({
  query,
  children,
}: {
  query: { data: T | undefined; error: Error | null };
  children: (data: T) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Problem error={explain(query.error)} /> : <Waiting />;
}

/** A component whose code is fetched when it is first shown. Unlike `lazy`, it adds no delay of its own. */
export function later<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let Ready: ComponentType<Props> | undefined;
  return function Later(props: Props) {
    const [outcome, setOutcome] = useState<"loaded" | "failed">();
    useEffect(() => {
      if (Ready) return setOutcome("loaded");
      load().then(
        (it) => {
          Ready = it;
          setOutcome("loaded");
        },
        () => setOutcome("failed"),
      );
    }, []);
    if (Ready) return <Ready {...props} />;
    return outcome === "failed" ? <Broken /> : <Waiting />;
  };
}

export function Broken() {
  return (
    <Notice tone="warn" title={t("This part of the page could not be shown.")} alert>
      <p>{t("The daemon may be away, or may have been updated. What you typed is kept.")}</p>
      <div>
        <Button run={() => location.reload()}>{t("Reload")}</Button>
      </div>
    </Notice>
  );
}
