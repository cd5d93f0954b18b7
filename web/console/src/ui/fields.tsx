import { type ComponentProps, type KeyboardEvent, type ReactNode, useId } from "react";
import type { Bound } from "./draft";
import { Coded } from "./text";

interface Labelled {
  label: string;
  hint?: string;
  /** The label is for screen readers only. */
  bare?: boolean;
}
type Native<Tag extends "input" | "textarea" | "select"> = Omit<ComponentProps<Tag>, "value" | "onChange">;
export type Options<T> = readonly (readonly [value: T, name: string, hint?: string])[];

function Field({ label, hint, bare, children }: Labelled & { children: (names: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={bare ? "unseen" : undefined}>
        {label}
      </label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <small id={`${id}-hint`} className="muted">
          <Coded>{hint}</Coded>
        </small>
      )}
    </div>
  );
}

export function Input({ label, hint, bare, onChange, ...rest }: Labelled & Bound<string> & Native<"input">) {
  return (
    <Field label={label} hint={hint} bare={bare}>
      {(names) => (
        <input autoComplete="off" {...names} {...rest} onChange={(it) => onChange(it.target.value)} />
      )}
    </Field>
  );
}

function submitOnControlEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) event.currentTarget.form?.requestSubmit();
}

export function TextArea({
  label,
  hint,
  bare,
  onChange,
  ...rest
}: Labelled & Bound<string> & Native<"textarea">) {
  return (
    <Field label={label} hint={hint} bare={bare}>
      {(names) => (
        <textarea
          rows={3}
          onKeyDown={submitOnControlEnter}
          {...names}
          {...rest}
          onChange={(it) => onChange(it.target.value)}
        />
      )}
    </Field>
  );
}

export function Select<T extends string | number>({
  label,
  hint,
  bare,
  options,
  onChange,
  ...rest
}: Labelled & Bound<T> & Native<"select"> & { options: Options<T> }) {
  const choose = (index: number) => options[index] && onChange(options[index][0]);
  return (
    <Field label={label} hint={hint} bare={bare}>
      {(names) => (
        <select {...names} {...rest} onChange={(it) => choose(it.target.selectedIndex)}>
          {options.map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

function Option({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <label className="option">
      <input {...input} />
      <span className="words">
        {label}
        {hint && (
          <small className="muted">
            <Coded>{hint}</Coded>
          </small>
        )}
      </span>
    </label>
  );
}

export function Checkbox({ value, onChange, ...rest }: Labelled & Bound<boolean>) {
  return <Option type="checkbox" checked={value} onChange={(it) => onChange(it.target.checked)} {...rest} />;
}

type Group<T> = Labelled & { options: Options<T>; look?: "cards" | "chips" | "segments" };

function Fieldset({
  label,
  bare,
  look = "cards",
  children,
}: Labelled & { look?: string; children: ReactNode }) {
  return (
    <fieldset>
      <legend className={bare ? "unseen" : "words"}>
        <Coded>{label}</Coded>
      </legend>
      <div className={look}>{children}</div>
    </fieldset>
  );
}

export function Radios<T extends string>({ options, value, onChange, ...group }: Group<T> & Bound<T>) {
  const name = useId();
  return (
    <Fieldset {...group}>
      {options.map(([it, label, hint]) => (
        <Option
          key={it}
          type="radio"
          name={name}
          label={label}
          hint={hint}
          checked={it === value}
          onChange={() => onChange(it)}
        />
      ))}
    </Fieldset>
  );
}

/** Several of some options, in the order in which they were picked. */
export function Picks<T extends string>({ options, value, onChange, ...group }: Group<T> & Bound<T[]>) {
  const toggle = (it: T) =>
    onChange(value.includes(it) ? value.filter((other) => other !== it) : [...value, it]);
  return (
    <Fieldset look="chips" {...group}>
      {options.map(([it, label, hint]) => (
        <Option
          key={it}
          type="checkbox"
          label={label}
          hint={hint}
          checked={value.includes(it)}
          onChange={() => toggle(it)}
        />
      ))}
    </Fieldset>
  );
}

export const named = (items: { name: string }[]): [string, string][] => items.map((it) => [it.name, it.name]);
