import { Ellipsis, type LucideIcon } from "lucide-react";
import { useEffect, useId, useRef } from "react";
import { type Phrase, t } from "../i18n";
import { Button } from "./Button";
import { Fold } from "./layout";
import { attempt } from "./notices";

export interface Action {
  label: string;
  icon: LucideIcon;
  run: () => unknown;
  danger?: boolean;
  /** The server's reason why it cannot be done now. */
  locked?: string;
}

/** The server's reason, in words that follow "it". One that has no translation stays English. */
export const whyLocked = (why: string) => t(`It ${why}.` as Phrase);

/** The offers that the server allows, and after them those that it has locked, with its reason. */
export function offered<Name extends string>(
  offers: [name: Name, label: Phrase, icon: LucideIcon, run: () => unknown][],
  entity: { actions: Name[]; locked: { action: Name; why: string }[] },
): (Action & { name: Name })[] {
  const all = offers.map(([name, label, icon, run]) => {
    const why = entity.locked.find((it) => it.action === name)?.why;
    return { name, label: t(label), icon, run, danger: name === "cancel", locked: why && whyLocked(why) };
  });
  return [...all.filter((it) => entity.actions.includes(it.name)), ...all.filter((it) => it.locked)];
}

/** The actions of the page that is open, for the command palette. */
export const pageActions: { current: Action[] } = { current: [] };

/** The one main action as a button, and every other in a menu. */
export function Actions({ main, others }: { main?: Action; others: Action[] }) {
  useEffect(() => {
    pageActions.current = [...(main ? [main] : []), ...others].filter((it) => !it.locked);
    return () => {
      pageActions.current = [];
    };
  });
  return (
    <>
      {main && (
        <Button look="primary" icon={main.icon} run={main.run}>
          {main.label}
        </Button>
      )}
      <Menu label={t("More actions")} actions={others} />
    </>
  );
}

function Menu({ label, actions }: { label: string; actions: Action[] }) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  function place() {
    const [at, style] = [button.current?.getBoundingClientRect(), menu.current?.style];
    if (!at || !style) return;
    const below = at.bottom < innerHeight * 0.6;
    style.inset = below
      ? `${at.bottom + 6}px auto auto auto`
      : `auto auto ${innerHeight - at.top + 6}px auto`;
    style.right = `${Math.max(8, Math.min(innerWidth - at.right, innerWidth - 296))}px`;
    style.maxHeight = `${(below ? innerHeight - at.bottom : at.top) - 16}px`;
  }
  const locked = actions.filter((it) => it.locked);
  return (
    <>
      <Button ref={button} icon={Ellipsis} label={label} popoverTarget={id} run={place} />
      <div ref={menu} id={id} popover="auto" className="menu">
        {actions
          .filter((it) => !it.locked)
          .map(({ label, icon: Icon, run, danger }) => (
            <button
              key={label}
              type="button"
              className={danger ? "destroys" : undefined}
              popoverTarget={id}
              popoverTargetAction="hide"
              onClick={() => attempt(run)}
            >
              <Icon />
              {label}
            </button>
          ))}
        {locked.length > 0 && (
          <Fold summary={t("Not possible now")}>
            {locked.map((it) => (
              <p key={it.label}>
                {it.label}
                <small className="muted">{it.locked}</small>
              </p>
            ))}
          </Fold>
        )}
      </div>
    </>
  );
}
