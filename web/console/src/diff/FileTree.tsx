import { FileDiff, FileMinus, FilePlus, FileSymlink, Folder } from "lucide-react";
import { useMemo, useState } from "react";
import { t } from "../i18n";
import { More } from "../ui/Table";
import { type File, idOf } from "./rows";

const MARKS = {
  added: [FilePlus, "good", "Added"],
  modified: [FileDiff, "plain", "Modified"],
  deleted: [FileMinus, "bad", "Deleted"],
  renamed: [FileSymlink, "plain", "Renamed"],
} as const;

export function FileMark({ file }: { file: File }) {
  const [Icon, tone, word] = MARKS[file.status];
  return <Icon className={tone} role="img" aria-label={t(word)} />;
}

export function FileTree({
  files,
  current,
  go,
}: {
  files: File[];
  current?: File;
  go: (file: File) => void;
}) {
  const [limit, setLimit] = useState(300);
  const folders = useMemo(
    () => [...Map.groupBy(files.slice(0, limit), (it) => idOf(it).replace(/\/[^/]*$/, ""))],
    [files, limit],
  );
  return (
    <nav className="file-tree" aria-label={t("Changed files")}>
      {folders.map(([folder, inside]) => (
        <div key={folder}>
          <p className="row tight muted" title={folder}>
            <Folder />
            <span className="clip">{folder}</span>
          </p>
          {inside.map((file) => (
            <button
              key={file.path}
              type="button"
              title={file.path}
              aria-current={file === current || undefined}
              onClick={() => go(file)}
            >
              <FileMark file={file} />
              <span className="clip">{file.path.split("/").at(-1)}</span>
            </button>
          ))}
        </div>
      ))}
      <More of={{ more: files.length > limit ? () => setLimit(limit + 300) : undefined }} />
    </nav>
  );
}
