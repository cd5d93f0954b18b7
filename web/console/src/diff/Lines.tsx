import { Trash2 } from "lucide-react";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import type { Bound } from "../ui/draft";
import { TextArea } from "../ui/fields";
import { LONGEST_LINE, tokensOf } from "./highlight";
import type { File, Line } from "./rows";

export type Comments = Bound<Api["LineComment"][]>;

const LOOK = { " ": "", "+": "added", "-": "removed" };

/** A removed line is named by its old number, and any other by its new one. */
function placeOf(file: File, line: Line) {
  return {
    repo: file.repo,
    path: file.path,
    side: line.new ? ("new" as const) : ("old" as const),
    line: line.new ?? line.old ?? 0,
  };
}

function commentOn(comments: Comments | undefined, file: File, line: Line) {
  const at = placeOf(file, line);
  return comments?.value.find(
    (it) => it.line === at.line && it.side === at.side && it.path === at.path && it.repo === at.repo,
  );
}

function Cell({
  file,
  line,
  numbers,
  comments,
}: {
  file: File;
  line: Line;
  numbers: Api["Side"][];
  comments?: Comments;
}) {
  const at = placeOf(file, line);
  const gutter = numbers.map((side) => <span key={side} data-number={line[side]} />);
  const begin = () =>
    commentOn(comments, file, line) ||
    comments?.onChange([...comments.value, { ...at, code: line.text.slice(0, 200), text: "" }]);
  const label = t(
    at.side === "new" ? "Comment on line {line} of {path}" : "Comment on removed line {line} of {path}",
    { line: String(at.line), path: file.path },
  );
  return (
    <div className={`line ${LOOK[line.sign]}`}>
      {comments ? (
        <button type="button" className="gutter" aria-label={label} onClick={begin}>
          {gutter}
        </button>
      ) : (
        <span className="gutter">{gutter}</span>
      )}
      <span className="sign">{line.sign}</span>
      <span className="text">
        {tokensOf(line, file.path).map(([text, classes], index) => (
          <span key={index} className={classes}>
            {text}
          </span>
        ))}
        {line.text.length > LONGEST_LINE && (
          <em> {t("… and {n} more characters", { n: line.text.length - LONGEST_LINE })}</em>
        )}
      </span>
    </div>
  );
}

/** One line of a unified diff, or a pair of a split one, with the comments on it. */
export function Lines({
  file,
  cells,
  comments,
}: {
  file: File;
  cells: (Line | undefined)[];
  comments?: Comments;
}) {
  const sides: Api["Side"][][] = cells.length === 1 ? [["old", "new"]] : [["old"], ["new"]];
  const written = new Set(cells.map((it) => it && commentOn(comments, file, it)));
  return (
    <>
      <div className="lines">
        {sides.map((numbers, index) => {
          const line = cells[index];
          return line ? (
            <Cell key={numbers[0]} file={file} line={line} numbers={numbers} comments={comments} />
          ) : (
            <div key={numbers[0]} className="line gap" />
          );
        })}
      </div>
      {[...written].map(
        (comment) =>
          comment &&
          comments && (
            <div key={comment.side} className="comment">
              <TextArea
                bare
                rows={2}
                autoFocus={!comment.text}
                label={t("Your comment")}
                placeholder={t("What should the coder change here?")}
                value={comment.text}
                onChange={(text) =>
                  comments.onChange(comments.value.map((it) => (it === comment ? { ...it, text } : it)))
                }
              />
              <Button
                look="ghost small"
                icon={Trash2}
                label={t("Delete the comment")}
                run={() => comments.onChange(comments.value.filter((it) => it !== comment))}
              />
            </div>
          ),
      )}
    </>
  );
}
