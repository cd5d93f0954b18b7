import { store } from "../store";
import { cache } from "./cache";
import { explain, get, post, welcome } from "./client";
import type { Api } from "./types";

/** Why the code in the page's address did not pair this device. */
export const refusal = store<Api["Error"] | null>(null);

export async function pair(code: string, label: string) {
  await post("/api/pair", {}, { code: code.trim(), label: label.trim() || deviceName() });
  cache.clear();
  welcome.set(await get("/api/welcome", {}));
}

/** Learns whether this device is paired, and pairs it if the address holds a code. */
export async function enter(read?: Api["Welcome"]) {
  // A fragment reaches no server's log. This keeps it out of the history too.
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) history.replaceState(null, "", location.pathname + location.search);
  try {
    const known = read ?? (await get("/api/welcome", {}));
    welcome.set(known);
    if (code && !known.paired) await pair(code, "");
  } catch (cause) {
    refusal.set(explain(cause));
  }
}

export function deviceName(): string {
  const find = (names: string[]) => names.find((it) => navigator.userAgent.includes(it));
  const browser = find(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge");
  return [browser, find(["iPhone", "iPad", "Android", "Mac", "Windows", "Linux"])]
    .filter(Boolean)
    .join(" · ");
}
