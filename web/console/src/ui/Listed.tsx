import type { ReactNode } from "react";
import type { Pages } from "../api/queries";
import { Loaded } from "./layout";
import { More } from "./Table";

type Props<T> = { pages: Pages<T>; empty: ReactNode; children: (items: T[]) => ReactNode };

/** A list that is no table, a page at a time. */
export function Listed<T>({ pages, empty, children }: Props<T>) {
  return (
    <div className="stack tight">
      <Loaded query={pages}>{(items) => (items.length ? children(items) : empty)}</Loaded>
      <More of={pages} />
    </div>
  );
}
