import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useCallback, useMemo, useRef, useState } from "react";
import { t } from "../i18n";
import { preference } from "../store";
import { isPhone } from "../ui/layout";
import { Segments } from "../ui/Segments";
import { FileMark, FileTree } from "./FileTree";
import { type Comments, Lines } from "./Lines";
import { type File, idOf, type Row, rowsOf } from "./rows";

const layout = preference<"unified" | "split">("diff", "unified");

/** A file with more changed lines, such as a lock file, starts folded. */
const LARGE = 1500;
const HEIGHT = { file: 38, hunk: 26, lines: 20, binary: 40, cut: 40 };

function Totals({ added, removed }: { added: number; removed: number }) {
  return (
    <small className="totals">
      <span className="good">+{added.toLocaleString()}</span>{" "}
      <span className="bad">−{removed.toLocaleString()}</span>
    </small>
  );
}

/** Only the rows in view exist in the page, so a diff of any size scrolls alike. */
export function DiffView({ files, comments }: { files: File[]; comments?: Comments }) {
  const chosen = layout.use();
  const split = chosen === "split" && !isPhone();
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const isFolded = useCallback((it: File) => toggled[idOf(it)] ?? it.added + it.removed > LARGE, [toggled]);
  const rows = useMemo(
    () => files.flatMap((it) => rowsOf(it, split, isFolded(it))),
    [files, split, isFolded],
  );
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => HEIGHT[rows[index]?.kind ?? "lines"],
    getItemKey: useCallback((index: number) => rows[index]?.key ?? index, [rows]),
    overscan: 20,
    useAnimationFrameWithResizeObserver: true,
  });
  const sum = (of: "added" | "removed") => files.reduce((total, it) => total + it[of], 0);
  const current = rows[list.range?.startIndex ?? 0]?.file;

  function show(row: Row) {
    const { file } = row;
    switch (row.kind) {
      case "file":
        return (
          <button
            type="button"
            className="file"
            aria-expanded={!isFolded(file)}
            onClick={() => setToggled({ ...toggled, [idOf(file)]: !isFolded(file) })}
          >
            {isFolded(file) ? <ChevronRight /> : <ChevronDown />}
            <FileMark file={file} />
            <strong className="clip">{file.old_path ? `${file.old_path} → ${file.path}` : file.path}</strong>
            <small className="muted grow clip">{file.repo}</small>
            <Totals {...file} />
          </button>
        );
      case "hunk":
        return <div className="hunk clip">{row.text}</div>;
      case "lines":
        return <Lines file={file} cells={row.cells} comments={comments} />;
      case "binary":
        return <p className="entry muted">{t("A binary file is not shown.")}</p>;
      case "cut":
        return <p className="entry muted">{t("The rest is too large to show. Read it in your editor.")}</p>;
    }
  }

  return (
    <div className="diff card flush">
      <div className="toolbar">
        <strong>{t("{n} file|{n} files", { n: files.length })}</strong>
        <Totals added={sum("added")} removed={sum("removed")} />
        <small className="muted grow clip">{comments && t("Click a line number to comment.")}</small>
        <div className="wide">
          <Segments
            label="Layout"
            of={{ unified: "Unified", split: "Split" }}
            value={chosen}
            onChange={layout.set}
          />
        </div>
      </div>
      <div className="diff-body">
        {files.length > 1 && (
          <FileTree
            files={files}
            current={current}
            go={(file) =>
              list.scrollToIndex(
                rows.findIndex((it) => it.file === file),
                { align: "start" },
              )
            }
          />
        )}
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
        <section ref={scroller} className="diff-rows" tabIndex={0} aria-label={t("Diff")}>
          <div style={{ height: list.getTotalSize() }}>
            {list.getVirtualItems().map(({ key, index, start }) => (
              <div key={key} ref={list.measureElement} data-index={index} style={{ top: start }}>
                {rows[index] && show(rows[index])}
              </div>
            ))}
          </div>
        </section>
      </div>
    </div>
  );
}
