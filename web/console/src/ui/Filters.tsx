import { Search, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { useSearchParams } from "wouter";
import { t } from "../i18n";
import { Button } from "./Button";
import type { Bound } from "./draft";
import { Input, type Options, Select } from "./fields";

/** One part of the view's state, kept in the address. */
export function useParam<T extends string = string>(name: string, otherwise = "" as T): Bound<T> {
  const [params, setParams] = useSearchParams();
  const onChange = (value: T) => {
    const next = new URLSearchParams(location.search);
    if (value === otherwise) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  };
  return { value: (params.get(name) as T | null) ?? otherwise, onChange };
}

/** A query parameter of the API, with its choices or the type of its input. */
export type Filter = [name: string, label: string, values: Options<string> | "text" | "number" | "date"];

export const yes = (name: string): Options<string> => [["true", name]];

/** The filters that are set, as the API takes them. It refuses a value that it does not know. */
export function useFilters(filters: Filter[]): object {
  const [params] = useSearchParams();
  const names = ["q", ...filters.map(([name]) => name)].join();
  return useMemo(() => {
    const set = [...params].filter(([name]) => names.split(",").includes(name));
    // A day in the address means its first moment, here.
    const sent = (name: string, value: string) =>
      name.endsWith("_after") ? new Date(`${value}T00:00`).toJSON() : value;
    return Object.fromEntries(set.map(([name, value]) => [name, sent(name, value)]));
  }, [params, names]);
}

function One({ filter: [name, label, values] }: { filter: Filter }) {
  const param = useParam(name);
  if (typeof values === "string") return <Input label={label} type={values} {...param} />;
  return <Select label={label} options={[["", t("Any")], ...values]} {...param} />;
}

export function Filters({
  filters,
  search,
  children,
}: {
  filters: Filter[];
  search?: string;
  children?: ReactNode;
}) {
  const [params, setParams] = useSearchParams();
  const set = filters.filter(([name]) => params.has(name)).length;
  const [open, setOpen] = useState(set > 0);
  const text = useParam("q");
  const clear = () =>
    setParams(
      [...params].filter(([name]) => !filters.some(([it]) => it === name)),
      { replace: true },
    );
  return (
    <div className="stack tight">
      <div className="row wrap">
        {search && (
          <div className="search">
            <Search />
            <Input bare type="search" label={search} placeholder={search} {...text} />
          </div>
        )}
        <Button icon={SlidersHorizontal} aria-expanded={open} run={() => setOpen(!open)}>
          {t("Filter")}
          {set > 0 && <span className="count">{set}</span>}
        </Button>
        {set > 0 && (
          <Button look="ghost" run={clear}>
            {t("Clear")}
          </Button>
        )}
        <span className="grow" />
        {children}
      </div>
      {open && (
        <div className="filters">
          {filters.map((it) => (
            <One key={it[0]} filter={it} />
          ))}
        </div>
      )}
    </div>
  );
}
