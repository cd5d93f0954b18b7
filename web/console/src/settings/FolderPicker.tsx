import { CornerLeftUp, Folder, FolderGit2 } from "lucide-react";
import { useState } from "react";
import { useGet } from "../api/queries";
import { t } from "../i18n";
import { Loaded } from "../ui/layout";
import { Copyable } from "../ui/text";

export function FolderPicker({ pick }: { pick: (path: string) => void }) {
  const [path, setPath] = useState<string>();
  return (
    <Loaded query={useGet("/api/folders", { path }, { keep: true, again: (it) => !it.path && 3000 })}>
      {({ folders, parent, truncated }) => (
        <nav className="card flush divided picker" aria-label={t("Folders")}>
          {path && (
            <button
              type="button"
              className="entry row muted"
              aria-label={t("Go up")}
              onClick={() => setPath(parent ?? undefined)}
            >
              <CornerLeftUp />
              <span className="clip">{path}</span>
            </button>
          )}
          {folders.map((it) => (
            <button
              key={it.path}
              type="button"
              className="entry row"
              onClick={() => (it.is_repo ? pick(it.path) : setPath(it.path))}
            >
              {it.is_repo ? <FolderGit2 className="busy" /> : <Folder className="muted" />}
              <span className="clip grow">{it.name}</span>
              {it.is_repo && <small className="busy">{t("Choose")}</small>}
            </button>
          ))}
          {truncated && <p className="entry muted">{t("There are more. Type the path instead.")}</p>}
          {!path && !folders.length && (
            <div className="entry">
              <p className="muted">
                {t("The console lists only the folders that you allow from a terminal:")}
              </p>
              <Copyable>workspace web roots add ~/code</Copyable>
            </div>
          )}
        </nav>
      )}
    </Loaded>
  );
}
