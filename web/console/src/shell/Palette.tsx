import {
  GitPullRequestArrow,
  Hand,
  Languages,
  MessagesSquare,
  Package,
  Plus,
  Search,
  SunMoon,
  Terminal,
} from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useGet, useItems } from "../api/queries";
import { language, loadLanguage, t } from "../i18n";
import { APPROVAL, JOB } from "../i18n/words";
import { newRelease } from "../release/open";
import { newRequirement } from "../requirement/open";
import { type Action, pageActions } from "../ui/actions";
import { closeDialog, Modal } from "../ui/Dialog";
import { attempt } from "../ui/notices";
import { PLACES } from "./places";
import { EXECUTION_TABS, SETTINGS_TABS } from "./sections";
import { theme } from "./theme";

type Entry = Action & { note: string };

function commands(): Entry[] {
  const go = (href: string) => () => navigate(href);
  const sections = { "/execution": EXECUTION_TABS, "/settings": SETTINGS_TABS };
  const note = t("Action");
  return [
    ...pageActions.current.map((it) => ({ ...it, note: t("On this page") })),
    { label: t("New requirement"), icon: Plus, run: () => newRequirement(), note },
    { label: t("New release"), icon: Plus, run: () => newRelease(), note },
    { label: t("Coordinator"), icon: MessagesSquare, run: go("/chat"), note: t("All chats") },
    ...PLACES.map(({ name, icon, href, key }) => ({ label: t(name), icon, run: go(href), note: `g ${key}` })),
    ...PLACES.flatMap(({ name, icon, href }) =>
      (sections[href as keyof typeof sections] ?? []).map(([path, tab]) => ({
        label: t(tab),
        icon,
        run: go(path ? `${href}/${path}` : href),
        note: t(name),
      })),
    ),
    { label: t("Light theme"), icon: SunMoon, run: () => theme.set("light"), note },
    { label: t("Dark theme"), icon: SunMoon, run: () => theme.set("dark"), note },
    language.get() === "en"
      ? { label: "简体中文", icon: Languages, run: () => loadLanguage("zh-CN"), note }
      : { label: "English", icon: Languages, run: () => loadLanguage("en"), note },
  ];
}

function useEntries(text: string): Entry[] {
  const search = text ? { q: text, limit: 6 } : null;
  const approvals = useGet("/api/dashboard", {}).data?.needs_you.approvals ?? [];
  const requirements = useItems("/api/requirements", search && { ...search, all: true });
  const releases = useItems("/api/releases", search);
  const number = Number(/^#?(\d{1,9})$/.exec(text)?.[1]);
  const jobs = useItems("/api/jobs", number ? { cursor: number + 1, limit: 1 } : null).filter(
    (it) => it.id === number,
  );
  const entry = (label: string, note: string, icon: Entry["icon"], href: string) => ({
    label,
    note,
    icon,
    run: () => navigate(href),
  });
  const known = [
    ...commands(),
    ...approvals.map((it) => entry(it.about, t(APPROVAL[it.type]), Hand, `/approvals/${it.id}`)),
  ];
  const words = text.toLowerCase().split(/\s+/);
  return [
    ...known.filter((it) => words.every((word) => `${it.label} ${it.note}`.toLowerCase().includes(word))),
    ...requirements.map((it) => entry(it.title, it.key, GitPullRequestArrow, `/requirements/${it.key}`)),
    ...releases.map((it) => entry(it.title, t("Release"), Package, `/releases/${it.key}`)),
    ...jobs.map((it) =>
      entry(t(JOB[it.type]), t("Job {id}", { id: String(it.id) }), Terminal, `/jobs/${it.id}`),
    ),
  ];
}

const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

export function Palette() {
  const [text, setText] = useState("");
  const [wanted, setWanted] = useState(0);
  const entries = useEntries(text.trim());
  const at = Math.min(wanted, entries.length - 1);
  function choose(entry?: Entry) {
    if (!entry) return;
    closeDialog();
    attempt(entry.run);
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setWanted((at + step + entries.length) % (entries.length || 1));
    else if (event.key === "Enter" && !event.nativeEvent.isComposing) choose(entries[at]);
    else return;
    event.preventDefault();
  }
  return (
    <Modal label={t("Search and commands")} look="palette">
      <div className="row">
        <Search />
        <input
          role="combobox"
          aria-expanded
          aria-controls="entries"
          aria-activedescendant={at < 0 ? undefined : `entry-${at}`}
          aria-label={t("Search and commands")}
          placeholder={t("Find a requirement, a release, a page or an action")}
          value={text}
          onChange={(it) => {
            setText(it.target.value);
            setWanted(0);
          }}
          onKeyDown={onKeyDown}
        />
        <kbd>esc</kbd>
      </div>
      <div id="entries" role="listbox" aria-label={t("Results")}>
        {entries.map((entry, index) => (
          <button
            key={index}
            id={`entry-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === at}
            ref={index === at ? reveal : undefined}
            onPointerMove={() => setWanted(index)}
            onClick={() => choose(entry)}
          >
            <entry.icon />
            <span className="clip grow">{entry.label}</span>
            <small className="muted clip">{entry.note}</small>
          </button>
        ))}
      </div>
      {!entries.length && <p className="empty muted">{t("Nothing matches")}</p>}
    </Modal>
  );
}
