import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { t } from "../i18n";
import { store } from "../store";
import { Button } from "./Button";
import { useDraft } from "./draft";
import { Form, type FormProps } from "./Form";
import { TextArea } from "./fields";
import { Coded } from "./text";

const shown = store<{ content: ReactNode; number: number } | null>(null);
let opened = 0;

export const openDialog = (content: ReactNode) => shown.set({ content, number: ++opened });

/** Through the element, so that the browser gives the focus back. */
export function closeDialog() {
  document.querySelector("dialog")?.close();
  shown.set(null);
}

export function Dialogs() {
  const dialog = shown.use();
  return dialog && <div key={dialog.number}>{dialog.content}</div>;
}

export function Modal({ label, look = "", children }: { label: string; look?: string; children: ReactNode }) {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    element.current?.showModal();
    element.current?.querySelector<HTMLElement>("input:not([hidden]), textarea, select")?.focus();
  }, []);
  return (
    <dialog
      ref={element}
      className={look}
      aria-label={label}
      onCancel={closeDialog}
      onPointerDown={(it) => it.target === element.current && closeDialog()}
    >
      {children}
    </dialog>
  );
}

export function Dialog({ title, look, children }: { title: string; look?: string; children: ReactNode }) {
  return (
    <Modal label={title} look={look}>
      <div className="sheet stack">
        <header className="row">
          <h2 className="grow words">{title}</h2>
          <Button look="ghost small" icon={X} label={t("Close")} run={closeDialog} />
        </header>
        {children}
      </div>
    </Modal>
  );
}

type FormDialogProps = FormProps & { title: string; about?: string; look?: string };

export function FormDialog({ title, about, look, children, ...form }: FormDialogProps) {
  return (
    <Dialog title={title} look={look}>
      <Form done={closeDialog} {...form}>
        {about && (
          <p className="muted">
            <Coded>{about}</Coded>
          </p>
        )}
        {children}
      </Form>
    </Dialog>
  );
}

type TextProps = Omit<FormDialogProps, "submit" | "children"> & {
  name: string;
  label?: string;
  send: (text: string) => Promise<unknown>;
};

/** Asks for one text, by default a reason. */
export function TextDialog({ name, label = t("Reason"), send, ...dialog }: TextProps) {
  const draft = useDraft(name, { text: "" });
  return (
    <FormDialog {...dialog} draft={draft} submit={() => send(draft.values.text)}>
      <TextArea label={label} required {...draft.bind("text")} />
    </FormDialog>
  );
}
