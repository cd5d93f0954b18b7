import { type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { explain } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "./Button";
import { Problem } from "./notices";

export interface FormProps {
  /** What the button says. */
  action: string;
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  /** Asks for a second click, with what cannot be undone. */
  confirm?: { warning: string; action: string };
  /** Is cleared once `submit` has succeeded. */
  draft?: { clear: () => void };
  submit: () => Promise<unknown>;
  done?: () => void;
  /** Other buttons. */
  beside?: ReactNode;
  children?: ReactNode;
}

/** A failure is shown above the button, and what was typed stays. */
export function Form({
  action,
  icon,
  danger,
  disabled,
  confirm,
  draft,
  submit,
  done,
  beside,
  children,
}: FormProps) {
  const [error, setError] = useState<Api["Error"]>();
  const [busy, setBusy] = useState(false);
  // Holds the warning that was shown, so that a second click never covers a different one.
  const [armed, setArmed] = useState<string>();
  const second = confirm && armed === confirm.warning ? confirm : undefined;

  async function send(event: SyntheticEvent) {
    event.preventDefault();
    if (busy || disabled) return;
    if (confirm && !second) return setArmed(confirm.warning);
    setBusy(true);
    setError(undefined);
    try {
      await submit();
      draft?.clear();
      done?.();
    } catch (cause) {
      setError(explain(cause));
    }
    setBusy(false);
    setArmed(undefined);
  }

  return (
    <form className="stack" onSubmit={send}>
      {children}
      {error && <Problem error={error} />}
      <div className="actions">
        {second && (
          <p className="warning" role="alert">
            <TriangleAlert />
            {second.warning}
          </p>
        )}
        {second ? <Button run={() => setArmed(undefined)}>{t("Not yet")}</Button> : beside}
        <Button
          type="submit"
          look={danger || second ? "danger" : "primary"}
          icon={icon}
          busy={busy}
          disabled={disabled}
          // A double click or a held key is one decision: it neither confirms, nor answers what comes next.
          onClickCapture={(it) => it.detail > 1 && it.preventDefault()}
          onKeyDown={(it) => it.repeat && it.preventDefault()}
        >
          {second?.action ?? action}
        </Button>
      </div>
    </form>
  );
}
