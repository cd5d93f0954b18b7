import { navigate } from "wouter/use-browser-location";
import { get } from "../api/client";
import { lastEvent, watchman } from "../api/live";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { APPROVAL } from "../i18n/words";
import { preference } from "../store";

export const notifying = preference("notifications", false);

/** Browsers offer notifications only to a page on this machine or behind TLS. */
export const canNotify = () => isSecureContext && "Notification" in window;

async function describe(event: Api["Event"]) {
  if (event.type === "approval.opened" && event.subject) {
    const approval = await get("/api/approvals/{id}", { id: event.subject });
    if (approval.status !== "pending") return null;
    return { title: t(APPROVAL[approval.type]), body: approval.about, href: `/approvals/${approval.id}` };
  }
  if (!event.type.endsWith(".blocked")) return null;
  return {
    title: `${t("Blocked")}: ${event.key}`,
    body: event.message,
    href: `/${event.kind}s/${event.key}`,
  };
}

/** Of all open tabs only the watchman notifies, so that each thing is announced once. */
export function notifyOfEvents() {
  return lastEvent.subscribe(async () => {
    const event = lastEvent.get();
    if (
      !event ||
      !watchman.get() ||
      !notifying.get() ||
      !canNotify() ||
      Notification.permission !== "granted"
    )
      return;
    const note = await describe(event).catch(() => null);
    if (!note) return;
    try {
      new Notification(note.title, { body: note.body, tag: `event-${event.id}` }).onclick = () => {
        focus();
        navigate(note.href);
      };
    } catch {
      // Phones allow notifications only from a service worker. The webhook is for them.
    }
  });
}
