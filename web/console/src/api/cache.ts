import { type Query, QueryClient } from "@tanstack/react-query";
import type { Api, Owner } from "./types";

/** Keyed by route and parameters. Nothing expires: events say what has changed. */
export const cache = new QueryClient({
  defaultOptions: { queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" } },
});

/** An artifact never changes, and a diff only when the engine has moved a branch. */
export function isSettled(route: string): boolean {
  return route.startsWith("/api/artifacts/") || route.endsWith("/diff");
}

/** The routes that only some events change, by their noun, with how those events' types begin. */
const CHANGED_BY: Record<string, string[]> = {
  agents: ["agent.", "job.waiting"],
  artifacts: ["artifact."],
  attachments: [],
  bugs: ["bug."],
  daemon: ["daemon.", "web."],
  folders: [],
  forecast: ["operation.succeeded", "requirement.cancelled", "release.stale", "repo."],
  jobs: ["job.", "approval."],
  notifications: ["notification."],
  operations: ["operation."],
  policies: ["policy."],
  pools: ["pool.", "job."],
  repos: ["repo."],
  runs: ["job.", "run."],
  sessions: ["session."],
  usage: ["job."],
};

function touches(event: Api["Event"], route: string, params: Owner & { key?: string }): boolean {
  if (isSettled(route) && !(params.key && /^operation\.(succeeded|failed)/.test(event.type))) return false;
  const noun = route.split("/")[2] ?? "";
  if (noun === "chats") return event.kind === "chat";
  if (CHANGED_BY[noun]?.every((it) => !event.type.startsWith(it))) return false;
  // A release and its members show each other, so only another entity of the same kind is passed by.
  const owner = noun === `${event.kind}s` ? params.key : params[event.kind as keyof Owner];
  return owner === undefined || owner === event.key;
}

/** A read that is under way may have missed the change, so it is finished and then made again. */
export async function refresh(predicate: (query: Query) => boolean = () => true) {
  const again = async (query: Query) => {
    if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => {});
    await cache.invalidateQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch: false });
  };
  await Promise.all(cache.getQueryCache().findAll({ predicate }).map(again));
}

let waiting: Api["Event"][] = [];
let refreshing = false;

/** Refreshes what an event touches. Events that arrive meanwhile share the next refresh. */
export async function refreshFor(event: Api["Event"]) {
  waiting.push(event);
  if (refreshing) return;
  refreshing = true;
  // The events of one transaction arrive together.
  await pause(0);
  while (waiting.length) {
    const events = waiting;
    waiting = [];
    const done = refresh(({ queryKey: [route, params] }) =>
      events.some((it) => touches(it, route as string, params as Owner)),
    );
    // One slow diff must not hold back everything else.
    await Promise.all([Promise.race([done, pause(1000)]), pause(100)]);
  }
  refreshing = false;
}

export function pause(milliseconds: number) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
