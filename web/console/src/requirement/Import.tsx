import { navigate } from "wouter/use-browser-location";
import { Failure, post } from "../api/client";
import { t } from "../i18n";
import { FormDialog } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { TextArea } from "../ui/fields";

/** Reads UTF-8 and UTF-16, with or without a byte order mark in the first. */
async function read(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0] ?? 0]).decode(bytes);
}

function parse(json: string) {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new Failure({ code: "invalid", message: t("That is not JSON."), next: String(cause) });
  }
}

export function Import() {
  const draft = useDraft("import", { json: "" });
  async function submit() {
    const made = await post("/api/imports", {}, parse(draft.values.json));
    navigate(`/requirements/${made.key}`);
  }
  return (
    <FormDialog
      look="broad"
      title={t("Import a requirement")}
      about={t(
        "Designs and a plan that you have already agreed, in the format of `workspace req import`. You still choose the finals.",
      )}
      action={t("Import")}
      draft={draft}
      submit={submit}
    >
      <input
        type="file"
        accept=".json"
        aria-label={t("Choose a file")}
        onChange={async ({ target }) => target.files?.[0] && draft.set({ json: await read(target.files[0]) })}
      />
      <TextArea label="JSON" className="mono" rows={12} required spellCheck={false} {...draft.bind("json")} />
    </FormDialog>
  );
}
