import { type LucideIcon, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Coded } from "../ui/text";

export function Intro({ text, children }: { text: string; children?: ReactNode }) {
  return (
    <div className="row wrap">
      <p className="muted intro">
        <Coded>{text}</Coded>
      </p>
      {children}
    </div>
  );
}

interface Props {
  icon: LucideIcon;
  name: string;
  /** One line below the name. */
  about: ReactNode;
  aside?: ReactNode;
  /** The dialog that edits it. */
  edit?: ReactNode;
  remove?: { about: string; run: () => Promise<unknown> };
  children?: ReactNode;
}

/** One repo, agent, pool, policy or device. */
export function Setting({ icon: Icon, name, about, aside, edit, remove, children }: Props) {
  const removal = t("Remove {name}", { name });
  return (
    <li className="setting stack">
      <div className="row wrap">
        <span className="tile">
          <Icon />
        </span>
        <div className="name">
          <strong className="clip">{name}</strong>
          <small className="muted words">{about}</small>
        </div>
        <div className="row tight">
          {aside}
          {edit && (
            <Button
              look="ghost"
              icon={Pencil}
              label={t("Edit {name}", { name })}
              run={() => openDialog(edit)}
            />
          )}
          {remove && (
            <Button
              look="ghost"
              icon={Trash2}
              label={removal}
              run={() =>
                openDialog(
                  <FormDialog
                    danger
                    title={removal}
                    about={remove.about}
                    action={t("Remove")}
                    submit={remove.run}
                  />,
                )
              }
            />
          )}
        </div>
      </div>
      {children}
    </li>
  );
}
