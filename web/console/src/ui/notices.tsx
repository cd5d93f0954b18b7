import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { explain } from "../api/client";
import type { Api } from "../api/types";
import { headed, kindOf, t } from "../i18n";
import { store } from "../store";
import type { Tone } from "./Status";
import { Coded, Copyable } from "./text";

export const TONE_ICON: Record<Tone, LucideIcon> = {
  plain: Info,
  busy: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

export function Notice({
  tone = "plain",
  title,
  alert,
  children,
}: {
  tone?: Tone;
  title: ReactNode;
  alert?: boolean;
  children?: ReactNode;
}) {
  const Icon = TONE_ICON[tone];
  return (
    <div className={`notice ${tone}`} role={alert ? "alert" : undefined}>
      <Icon />
      <div className="stack tight grow">
        <strong className="words">{title}</strong>
        {children}
      </div>
    </div>
  );
}

export function NextStep({ children }: { children: string }) {
  return children.startsWith("workspace ") ? (
    <Copyable>{children}</Copyable>
  ) : (
    <p>
      <Coded>{children}</Coded>
    </p>
  );
}

/** A failure's cause, next step and code. */
export function Problem({ error, children }: { error: Api["Error"]; children?: ReactNode }) {
  const stale = error.code === "stale_revision";
  const title = stale ? (
    t("This changed while you were looking. Nothing was done.")
  ) : (
    <Coded>{headed(kindOf("errors", error.code), error.message)}</Coded>
  );
  const next = stale ? t("The page now shows the latest. Check it, then try again.") : error.next;
  return (
    <Notice tone={stale ? "warn" : "bad"} title={title} alert>
      {next && <NextStep>{next}</NextStep>}
      <small className="muted mono">
        {[error.code, error.entity, error.state].filter(Boolean).join(" · ")}
      </small>
      {children}
    </Notice>
  );
}

type Toast = { error: Api["Error"] } | { text: string; href?: string };
const toast = store<Toast | null>(null);

export function announce(text: string, href?: string) {
  const shown = { text, href };
  toast.set(shown);
  setTimeout(() => toast.get() === shown && toast.set(null), 5000);
}

/** Runs an action that has no form to show its failure in. */
export async function attempt(action: () => unknown) {
  toast.set(null);
  try {
    await action();
  } catch (cause) {
    toast.set({ error: explain(cause) });
  }
}

export function Toasts() {
  const shown = toast.use();
  return (
    <div className="toasts" role="status">
      {shown && (
        <div className="toast">
          {"error" in shown ? (
            <Problem error={shown.error} />
          ) : (
            <Notice
              tone="good"
              title={shown.href ? <Link href={shown.href}>{shown.text}</Link> : shown.text}
            />
          )}
          <button
            type="button"
            className="button ghost icon small"
            aria-label={t("Dismiss")}
            onClick={() => toast.set(null)}
          >
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
