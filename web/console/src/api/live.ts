import { store } from "../store";
import { refresh, refreshFor } from "./cache";
import { address, get, welcome } from "./client";
import type { Api } from "./types";

export const connection = store<"live" | "reconnecting" | "offline">("live");
export const lastEvent = store<Api["Event"] | null>(null);

/** Whether this is the one tab that goes on listening while it is hidden, and so notifies. */
export const watchman = store(false);
navigator.locks?.request("watchman", () => new Promise(() => watchman.set(true)));

export const visible = store(!document.hidden);
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));

/** Browsers allow six connections to a host, so hidden tabs give theirs back. */
const isWanted = () => visible.get() || watchman.get();

/** Follows the daemon's events until the returned function is called. */
export function follow(): () => void {
  let cursor = welcome.get()?.cursor;
  let source: EventSource | undefined;
  let timer: number | undefined;
  let failures = 0;
  let ended = false;

  function hangUp() {
    clearTimeout(timer);
    source?.close();
    source = undefined;
  }

  function listen() {
    hangUp();
    if (ended || !isWanted()) return;
    source = new EventSource(address("/api/events", { after: cursor }));
    source.onopen = () => {
      failures = 0;
      connection.set("live");
    };
    source.onmessage = ({ data }) => {
      const event: Api["Event"] = JSON.parse(data);
      cursor = event.id;
      refreshFor(event);
      lastEvent.set(event);
    };
    source.onerror = retry;
  }

  function retry() {
    hangUp();
    connection.set(failures < 4 ? "reconnecting" : "offline");
    timer = window.setTimeout(reconnect, Math.min(250 * 2 ** failures++, 4000));
  }

  /** The session may have ended, and the events that were missed may be gone, so all is read anew. */
  async function reconnect() {
    const known = await get("/api/welcome", {}).catch(() => null);
    if (ended) return;
    if (!known) return retry();
    welcome.set(known);
    if (!known.paired) return;
    cursor = Math.max(cursor ?? 0, (known.cursor ?? 0) - 200);
    refresh();
    listen();
  }

  function reconsider() {
    if (!isWanted()) hangUp();
    else if (!source) reconnect();
  }

  listen();
  const subscriptions = [watchman, visible].map((it) => it.subscribe(reconsider));
  return () => {
    ended = true;
    hangUp();
    for (const end of subscriptions) end();
  };
}
