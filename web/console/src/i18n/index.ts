import { preference, store } from "../store";
import type { kinds, zh } from "./zh";

/** An English phrase. It is its own key, so one that lacks a translation does not compile. */
export type Phrase = keyof typeof zh;
export type Language = "en" | "zh-CN";

const chosen = preference<Language>("language", navigator.language.startsWith("zh") ? "zh-CN" : "en");
let loaded: { zh: typeof zh; kinds: Record<keyof typeof kinds, Record<string, string>> } | undefined;

/** The language whose dictionary is loaded. */
export const language = store<Language>("en");

export async function loadLanguage(next?: Language) {
  if (next) chosen.set(next);
  loaded = chosen.get() === "zh-CN" ? await import("./zh") : undefined;
  document.documentElement.lang = chosen.get();
  language.set(chosen.get());
}

/** Fills in each `{name}`. A phrase of the form "one|many" follows `n`. */
export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const forms = (loaded?.zh[phrase] ?? phrase ?? "").split("|");
  const form = (values.n === 1 ? forms[0] : forms.at(-1)) ?? "";
  return form.replace(/\{(\w+)\}/g, (_, name) => written(values[name] ?? ""));
}

/** A page's first use of `Intl` takes 10 ms, so the small numbers of a first screen go without it. */
function written(value: string | number): string {
  return typeof value === "string" || value < 1000 ? String(value) : value.toLocaleString(language.get());
}

/** Names the kind of something that the engine wrote. In English its own words do, and this is empty. */
export const kindOf = (table: keyof typeof kinds, kind: string) => loaded?.kinds[table][kind] ?? "";

/** The engine's words, after the name of their kind. */
export const headed = (kind: string, words: string) => (kind ? `${kind}：${words}` : words);
