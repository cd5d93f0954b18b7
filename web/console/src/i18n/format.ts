import type { Api } from "../api/types";
import { language, t } from ".";

const UNITS = [
  [86400, "{n}d ago", "in {n}d"],
  [3600, "{n}h ago", "in {n}h"],
  [60, "{n}m ago", "in {n}m"],
] as const;

/** Making a formatter costs far more than using one, and a board has many times to show. */
function perLanguage<T>(make: (language: string) => T): () => T {
  const made = new Map<string, T>();
  return () => {
    const formatter = made.get(language.get()) ?? make(language.get());
    made.set(language.get(), formatter);
    return formatter;
  };
}

const moments = perLanguage(
  (it) => new Intl.DateTimeFormat(it, { dateStyle: "medium", timeStyle: "medium" }),
);
const days = perLanguage((it) => new Intl.DateTimeFormat(it, { month: "short", day: "numeric" }));
const dates = perLanguage((it) => new Intl.DateTimeFormat(it, { dateStyle: "medium" }));
const numbers = perLanguage((it) => new Intl.NumberFormat(it, { notation: "compact" }));

export function ago(time: string, now: number): string {
  const seconds = (Date.parse(time) - now) / 1000;
  const [size, past, future] = UNITS.find(([size]) => Math.abs(seconds) >= size) ?? [];
  return size ? t(seconds < 0 ? past : future, { n: Math.round(Math.abs(seconds) / size) }) : t("just now");
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 60) return t("{n}s", { n: Number(seconds.toFixed(seconds < 10 ? 1 : 0)) });
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return t("{m}m {s}s", { m: minutes, s: Math.floor(seconds % 60) });
  return t("{h}h {m}m", { h: Math.floor(minutes / 60), m: minutes % 60 });
}

export const moment = (time: string) => moments().format(new Date(time));
/** It names the year unless that is this one. */
export const day = (date: string) =>
  (date.slice(0, 4) === today().slice(0, 4) ? days : dates)().format(new Date(`${date}T00:00`));
export const compact = (count: number) => numbers().format(count);
export const dollars = (amount: number) => `$${amount.toFixed(2)}`;
export const tokensOf = (usage: Api["Usage"]) => (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0);

/** Today in this browser's zone, as `YYYY-MM-DD`. */
export const today = () =>
  new Date(Date.now() - new Date().getTimezoneOffset() * 60000).toISOString().slice(0, 10);

export function spent(usage: Api["Usage"]): string {
  const tokens = t("{count} tokens", { count: compact(tokensOf(usage)) });
  return usage.cost_usd == null ? tokens : `${tokens} · ${dollars(usage.cost_usd)}`;
}
