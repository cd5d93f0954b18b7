import { navigate } from "wouter/use-browser-location";
import { get } from "../api/client";
import { lastEvent, watchman } from "../api/live";
import { preference } from "../store";

export const notifying = preference("notifications", false);
// The tab that notifies may not be the one in which this was switched.
addEventListener("storage", (it) => it.key === "notifications" && notifying.set(it.newValue === "true"));

/** Browsers offer notifications only to a page on this machine or behind TLS. */
export const canNotify = () => isSecureContext && "Notification" in window;

/** Of all open tabs only the watchman notifies, so that each thing is announced once. */
export function notifyOfEvents() {
  return lastEvent.subscribe(async () => {
    const event = lastEvent.get();
    if (event?.type !== "notification.raised" || !event.subject || !watchman.get()) return;
    if (!notifying.get() || !canNotify() || Notification.permission !== "granted") return;
    try {
      const { id, title, message, path } = await get("/api/notifications/{id}", { id: event.subject });
      new Notification(title, { body: message, tag: `notification-${id}` }).onclick = () => {
        focus();
        navigate(path);
      };
    } catch {
      // Phones allow notifications only from a service worker. The webhook is for them.
    }
  });
}
