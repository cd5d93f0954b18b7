import { MessagesSquare, Search, SquarePen, Wifi, WifiOff } from "lucide-react";
import { useEffect, useLayoutEffect } from "react";
import { Link, useLocation } from "wouter";
import { connection, follow } from "../api/live";
import { useGet } from "../api/queries";
import { panel, togglePanel } from "../chat/panel";
import { needsOf } from "../dashboard/needs";
import { t } from "../i18n";
import icon from "../icon.svg";
import { newRequirement } from "../requirement/open";
import { Button } from "../ui/Button";
import { closeDialog, Dialogs } from "../ui/Dialog";
import { isPhone, later, pageTitle } from "../ui/layout";
import { Toasts } from "../ui/notices";
import { onKey, openPalette } from "./keys";
import { notifyOfEvents } from "./notifications";
import { PLACES } from "./places";
import { Routes } from "./Routes";

const ChatPanel = later(async () => (await import("../chat/Chats")).ChatPanel);

const CONNECTION = { live: "Live", reconnecting: "Reconnecting", offline: "Offline" } as const;

export function Shell() {
  const [location] = useLocation();
  useEffect(follow, []);
  useEffect(notifyOfEvents, []);
  // Before the first paint, so that a key pressed at once is heard and its dialog stays.
  useLayoutEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useLayoutEffect(() => {
    if (location) document.querySelector("main")?.scrollTo(0, 0);
    closeDialog();
    // On a phone the panel covers the page that a link in it leads to.
    if (isPhone() && panel.get().open) togglePanel();
  }, [location]);
  return (
    <div className="shell">
      <a href="#main" className="skip button">
        {t("Skip to the content")}
      </a>
      <Sidebar />
      <div className="stage">
        <Outage />
        <main id="main" tabIndex={-1}>
          <Routes />
        </main>
      </div>
      {panel.use().open && <ChatPanel />}
      <Dialogs />
      <Toasts />
    </div>
  );
}

function Outage() {
  return connection.use() === "live" ? null : (
    <p className="banner warn" role="alert">
      <WifiOff />
      {t("The daemon is away. This is what was last known, and the page will catch up by itself.")}
    </p>
  );
}

function Sidebar() {
  const [location] = useLocation();
  const state = connection.use();
  const dashboard = useGet("/api/dashboard", {}).data;
  const needs = dashboard ? needsOf(dashboard).length : 0;
  const title = pageTitle.use();
  useEffect(() => {
    document.title = `${needs ? `(${needs}) ` : ""}${title ? `${title} · ` : ""}workspace`;
  }, [needs, title]);
  const counts: Record<string, number | undefined> = {
    "/approvals": dashboard?.needs_you.approvals.length,
    "/execution": dashboard?.running.length,
  };
  return (
    <header className="sidebar">
      <Link href="/" className="brand">
        <img src={icon} alt="" width={22} height={22} />
        <span>workspace</span>
      </Link>
      <div className="tools">
        <Button icon={SquarePen} data-key="C" run={newRequirement}>
          <span className="grow">{t("New requirement")}</span>
        </Button>
        <Button
          look="ghost"
          icon={Search}
          data-key={navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}
          run={openPalette}
        >
          <span className="grow">{t("Search")}</span>
        </Button>
        <Button
          look="ghost"
          icon={MessagesSquare}
          data-key="."
          aria-expanded={panel.use().open}
          run={togglePanel}
        >
          <span className="grow">{t("Coordinator")}</span>
        </Button>
      </div>
      <nav aria-label={t("Main")}>
        {PLACES.map(({ href, name, icon: Icon, holds }) => (
          <Link key={href} href={href} aria-current={holds.test(location) ? "page" : undefined}>
            <Icon />
            <span className="name">{t(name)}</span>
            {Boolean(counts[href]) && (
              <span className={`count ${href === "/approvals" ? "urgent" : ""}`}>{counts[href]}</span>
            )}
          </Link>
        ))}
      </nav>
      <p
        className={`connection ${state === "live" ? "good" : "warn"}`}
        role="status"
        aria-label={t("Connection")}
      >
        {state === "live" ? <Wifi /> : <WifiOff />}
        {t(CONNECTION[state])}
      </p>
    </header>
  );
}
