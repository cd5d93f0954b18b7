import { type Phrase, t } from "../i18n";
import { choices } from "../i18n/words";
import type { Bound } from "./draft";
import { Radios } from "./fields";

/** Switches between the views of one thing. */
export function Segments<T extends string>({
  label = "View",
  of,
  ...chosen
}: Bound<T> & { label?: Phrase; of: Record<T, Phrase> }) {
  return <Radios bare look="segments" label={t(label)} options={choices(of)} {...chosen} />;
}
