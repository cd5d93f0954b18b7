import { useSyncExternalStore } from "react";

/** A value outside React that components can follow. */
export function store<T>(initial: T) {
  let value = initial;
  const listeners = new Set<() => void>();
  const get = () => value;
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  const set = (next: T) => {
    value = next;
    for (const listener of listeners) listener();
  };
  return { get, set, subscribe, use: () => useSyncExternalStore(subscribe, get) };
}

/** A store that this browser keeps between visits. */
export function preference<T>(name: string, initial: T) {
  const kept = store(recall(name, initial));
  kept.subscribe(() => remember(name, kept.get()));
  return kept;
}

export function recall<T>(name: string, otherwise: T): T {
  try {
    return JSON.parse(localStorage.getItem(name) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** `undefined` forgets it. */
export function remember(name: string, value: unknown) {
  try {
    if (value === undefined) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
  } catch {
    // Storage is full or switched off, so the value lasts only as long as the page.
  }
}
