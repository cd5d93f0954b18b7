import { Search, SquarePen, Wifi, WifiOff } from "lucide-react";
import { useEffect } from "react";
import { Link, useLocation } from "wouter";
import { connection, follow } from "../api/live";
import { useGet } from "../api/queries";
import { needsOf } from "../dashboard/needs";
import { t } from "../i18n";
import icon from "../icon.svg";
import { newRequirement } from "../requirement/open";
import { Button } from "../ui/Button";
import { closeDialog, Dialogs } from "../ui/Dialog";
import { pageTitle } from "../ui/layout";
import { Toasts } from "../ui/notices";
import { onKey, openPalette } from "./keys";
import { notifyOfEvents } from "./notifications";
import { PLACES } from "./places";
import { Routes } from "./Routes";

const CONNECTION = { live: "Live", reconnecting: "Reconnecting", offline: "Offline" } as const;

export function Shell() {
  const [location] = useLocation();
  useEffect(follow, []);
  useEffect(notifyOfEvents, []);
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useEffect(() => {
    if (location) document.querySelector("main")?.scrollTo(0, 0);
    closeDialog();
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
        <Button icon={SquarePen} aria-label={t("New requirement")} run={() => newRequirement()}>
          <span className="grow">{t("New requirement")}</span>
          <kbd>C</kbd>
        </Button>
        <Button look="ghost" icon={Search} aria-label={t("Search")} run={openPalette}>
          <span className="grow">{t("Search")}</span>
          <kbd>{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}</kbd>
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
