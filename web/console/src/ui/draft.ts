import { useRef, useState } from "react";
import { recall, remember } from "../store";

export interface Bound<T> {
  value: T;
  onChange: (value: T) => void;
}

export interface Draft<T> {
  values: T;
  set: (changes: Partial<T>) => void;
  bind: <K extends keyof T>(name: K) => Bound<T[K]>;
  /** Only the fields that a person has touched. */
  edits: Partial<T>;
  clear: () => void;
}

/**
 * A form's values, which survive a reload unless `name` is null. Only edits are kept, so a field that
 * nobody touched follows `initial`, and one that somebody did is never overwritten.
 */
export function useDraft<T extends object>(name: string | null, initial: T): Draft<T> {
  const key = `draft:${name}`;
  const [edits, setEdits] = useState<Partial<T>>(() => (name ? recall(key, {}) : {}));
  const latest = useRef(edits);
  const keep = (next?: Partial<T>) => {
    latest.current = next ?? {};
    setEdits(latest.current);
    if (name) remember(key, next);
  };
  const values = { ...initial, ...edits };
  const set = (changes: Partial<T>) => keep({ ...latest.current, ...changes });
  return {
    values,
    set,
    bind: (field) => ({
      value: values[field],
      onChange: (value) => keep({ ...latest.current, [field]: value }),
    }),
    edits,
    clear: () => keep(),
  };
}

/** An edit in the form that the API takes, if there is one. */
export const read = <T>(edit: string | undefined, as: (text: string) => T) =>
  edit === undefined ? undefined : as(edit);
