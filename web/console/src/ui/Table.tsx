import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Pages } from "../api/queries";
import { t } from "../i18n";
import { Button } from "./Button";
import { Loaded } from "./layout";

/** `wide` leaves the column out on a phone. The first column takes the spare width. */
export type Column<T> = [name: string, cell: (item: T) => ReactNode, look?: "wide"];

interface Props<T> {
  pages: Pages<T>;
  columns: Column<T>[];
  id: (item: T) => string | number;
  /** Where a click on the row leads. */
  href?: (item: T) => string;
  empty: ReactNode;
}

export function Table<T>({ pages, columns, id, href, empty }: Props<T>) {
  const row = (item: T) => (
    <tr key={id(item)}>
      {columns.map(([name, cell, look], index) => (
        <td key={name} className={look}>
          {index === 0 && href ? (
            <Link href={href(item)} className="cover" data-row="">
              {cell(item)}
            </Link>
          ) : (
            cell(item)
          )}
        </td>
      ))}
    </tr>
  );
  return (
    <Loaded query={pages}>
      {(items) => (
        <div className="card flush">
          {items.length ? (
            <table className="table">
              <thead>
                <tr>
                  {columns.map(([name, , look]) => (
                    <th key={name} className={look}>
                      {name}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>{items.map(row)}</tbody>
            </table>
          ) : (
            empty
          )}
          <More of={pages} />
        </div>
      )}
    </Loaded>
  );
}

export function More({ of }: { of: { more?: () => unknown } }) {
  return (
    of.more && (
      <Button look="ghost more" run={of.more}>
        {t("Show more")}
      </Button>
    )
  );
}

/** A row's name, with a quieter line below it. */
export function Named({ name, children }: { name: ReactNode; children?: ReactNode }) {
  return (
    <>
      <span className="clip strong">{name}</span>
      {children && <small className="clip muted">{children}</small>}
    </>
  );
}
