import { t } from "../i18n";
import { store } from "../store";
import { isSettled, refresh } from "./cache";
import type { Api, Body, Method, Params, Reply, Route } from "./types";

/** Null until the daemon has answered once. */
export const welcome = store<Api["Welcome"] | null>(null);

/** A request that was refused, or that got no answer. */
export class Failure extends Error {
  constructor(readonly detail: Api["Error"]) {
    super(detail.message);
  }
}

export function explain(cause: unknown): Api["Error"] {
  return cause instanceof Failure ? cause.detail : { code: "internal", message: String(cause) };
}

export function address(route: string, params: object = {}): string {
  let path = route;
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (route.includes(`{${name}}`)) path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (value != null && value !== "") query.set(name, value);
  }
  return query.size ? `${path}?${query}` : path;
}

async function request(url: string, init: RequestInit) {
  // Under the page's own referrer policy some browsers would send `Origin: null`.
  const answer = fetch(url, { ...init, referrerPolicy: "same-origin" });
  const reply = await answer.then((it) => it.json().then((body) => ({ ok: it.ok, body }))).catch(() => null);
  if (!reply) {
    const next = t("Check it with `workspace web status`, then try again.");
    throw new Failure({ code: "unavailable", message: t("The daemon did not answer."), next });
  }
  if (reply.ok) return reply.body;
  const known = welcome.get();
  if (reply.body.error.code === "unauthorized" && known?.paired) welcome.set({ ...known, paired: null });
  throw new Failure(reply.body.error);
}

export function get<P extends Route<"get">>(route: P, params: Params<"get", P>): Promise<Reply<"get", P>> {
  return request(address(route, params), {});
}

/** The last write that got no answer. Sent again, it keeps its key, so it cannot happen twice. */
let unanswered: { write: string; key: string } | undefined;

function writer<M extends Method>(method: M) {
  /** With `revision`, the write is refused if its requirement or release has changed since. */
  return async <P extends Route<M>>(
    route: P,
    params: Params<M, P>,
    body?: Body<M, P>,
    revision?: number,
  ): Promise<Reply<M, P>> => {
    const [url, json] = [address(route, params), JSON.stringify(body ?? {})];
    const write = `${method} ${url} ${json}`;
    // `randomUUID` is missing on a page that was not served securely.
    const key =
      unanswered?.write === write ? unanswered.key : crypto.getRandomValues(new Uint32Array(4)).join("-");
    const headers = {
      "Content-Type": "application/json",
      "Idempotency-Key": key,
      "X-CSRF-Token": welcome.get()?.paired?.csrf_token ?? "",
      "If-Match": String(revision ?? "*"),
    };
    unanswered = undefined;
    try {
      return await request(url, { method: method.toUpperCase(), headers, body: json });
    } catch (cause) {
      if (explain(cause).code === "unavailable") unanswered = { write, key };
      throw cause;
    } finally {
      // So that no button stays on offer after it has done its work. What is slow to read is left to the events.
      await refresh(({ queryKey: [route] }) => !isSettled(route as string) && route !== "/api/forecast");
    }
  };
}

export const post = writer("post");
export const patch = writer("patch");
export const remove = writer("delete");
