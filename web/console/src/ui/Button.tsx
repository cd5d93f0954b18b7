import { LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { attempt } from "./notices";

interface Props extends Omit<ComponentProps<"button">, "onClick"> {
  /** Any of `primary`, `danger`, `ghost` and `small`. */
  look?: string;
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  busy?: boolean;
  /** While its promise is open the button is busy, and a failure is shown. */
  run?: () => unknown;
}

export function Button({ look = "", icon, label, busy, run, children, ...rest }: Props) {
  const [running, setRunning] = useState(false);
  const waiting = busy || running;
  const Icon = waiting ? LoaderCircle : icon;
  async function click() {
    const outcome = waiting ? undefined : run?.();
    if (!(outcome instanceof Promise)) return;
    setRunning(true);
    await attempt(() => outcome);
    setRunning(false);
  }
  return (
    <button
      type="button"
      className={`button ${look} ${label ? "icon" : ""}`}
      aria-label={label}
      title={label}
      aria-busy={waiting || undefined}
      onClick={click}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}
