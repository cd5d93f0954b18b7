import { FileText, Image, Paperclip, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { explain, Failure, get, post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { download } from "../ui/download";
import type { Bound } from "../ui/draft";
import { Problem } from "../ui/notices";

type Attachment = Api["Attachment"];

/** The server's limit. A larger file is refused here, before it is read into memory. */
const MEBIBYTES = 25;

export const idsOf = (files: Attachment[]) => files.map((it) => it.id);

async function upload(file: File): Promise<Attachment> {
  if (file.size > MEBIBYTES * 2 ** 20) {
    throw new Failure({
      code: "too_large",
      message: t("{name} is over the limit of {n} MiB.", { name: file.name, n: MEBIBYTES }),
      next: t("Attach a smaller file, or put it in the repo."),
    });
  }
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  return post("/api/attachments", {}, { name: file.name, content: url.split(",")[1] ?? "" });
}

export function Attached({ file: { id, name, type } }: { file: Attachment }) {
  async function save() {
    const { content } = await get("/api/attachments/{id}", { id });
    download(
      name,
      Uint8Array.from(atob(content), (it) => it.charCodeAt(0)),
    );
  }
  return (
    <Button look="small" icon={["text", "pdf", "docx"].includes(type) ? FileText : Image} run={save}>
      <span className="clip">{name}</span>
    </Button>
  );
}

/** Takes files that are chosen, or dropped or pasted anywhere in its form. */
export function Attachments({ value, onChange }: Bound<Attachment[]>) {
  const input = useRef<HTMLInputElement>(null);
  const [uploads, setUploads] = useState(0);
  const busy = uploads > 0;
  // Files may be added or removed while others are on their way.
  const latest = useRef(value);
  latest.current = value;
  const [error, setError] = useState<Api["Error"]>();
  async function add(files: File[]) {
    setError(undefined);
    setUploads((it) => it + 1);
    for (const file of files) {
      await upload(file).then(
        (it) => {
          latest.current = [...latest.current.filter(({ id }) => id !== it.id), it];
          onChange(latest.current);
        },
        (cause) => setError(explain(cause)),
      );
    }
    setUploads((it) => it - 1);
  }
  useEffect(() => {
    const listening = new AbortController();
    const [form, options] = [input.current?.form, { signal: listening.signal }];
    const take = (event: Event, data: DataTransfer | null) => {
      if (!data?.files.length) return;
      event.preventDefault();
      add([...data.files]);
    };
    form?.addEventListener("paste", (it) => take(it, it.clipboardData), options);
    form?.addEventListener("drop", (it) => take(it, it.dataTransfer), options);
    form?.addEventListener(
      "dragover",
      (it) => it.dataTransfer?.types.includes("Files") && it.preventDefault(),
      options,
    );
    // The form must not go without a file that is still on its way.
    const hold = (event: Event) => {
      event.preventDefault();
      event.stopPropagation();
    };
    if (busy) form?.addEventListener("submit", hold, options);
    return () => listening.abort();
  });
  return (
    <div className="stack tight">
      <div className="row wrap">
        <input
          ref={input}
          type="file"
          multiple
          hidden
          onChange={({ target }) =>
            add([...(target.files ?? [])]).then(() => Object.assign(target, { value: "" }))
          }
        />
        <Button look="ghost small" icon={Paperclip} busy={busy} run={() => input.current?.click()}>
          {t("Attach, drop or paste files")}
        </Button>
        {value.map((file) => (
          <span key={file.id} className="row tight">
            <Attached file={file} />
            <Button
              look="ghost small"
              icon={X}
              label={t("Remove {name}", { name: file.name })}
              run={() => onChange(value.filter((it) => it !== file))}
            />
          </span>
        ))}
      </div>
      {error && <Problem error={error} />}
    </div>
  );
}
