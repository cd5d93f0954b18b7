import type { Api } from "../api/types";

export type File = Api["FileDiff"] & { repo?: string };

export interface Line {
  sign: " " | "+" | "-";
  text: string;
  old?: number;
  new?: number;
  /** Its neighbours on the same side, which are highlighted together, and its place among them. */
  block: string[];
  index: number;
}

export type Row = { file: File; key: string } & (
  | { kind: "file" | "binary" | "cut" }
  | { kind: "hunk"; text: string }
  | { kind: "lines"; cells: (Line | undefined)[] }
);

/** Bounds the work of highlighting any one line. */
const BLOCK_LINES = 200;

export const idOf = (file: File) => `${file.repo ?? ""}/${file.path}`;

/** Reads a unified diff. The server may have cut it short, so a hunk's stated length is not relied on. */
function hunksOf(patch: string) {
  const hunks: { header: string; lines: Line[] }[] = [];
  let numbers = { old: 0, new: 0 };
  let blocks: Record<Api["Side"], string[]> = { old: [], new: [] };
  for (const raw of patch.split("\n")) {
    const [sign, start] = [raw[0], /^@@ -(\d+)\S* \+(\d+)/.exec(raw)];
    if (start) {
      hunks.push({ header: raw, lines: [] });
      numbers = { old: Number(start[1]), new: Number(start[2]) };
      blocks = { old: [], new: [] };
    } else if (hunks.length && (sign === " " || sign === "+" || sign === "-")) {
      const line: Line = { sign, text: raw.slice(1).replace(/\r$/, ""), block: [], index: 0 };
      for (const side of ["old", "new"] as const) {
        if (sign === (side === "old" ? "+" : "-")) continue;
        if (blocks[side].length === BLOCK_LINES) blocks[side] = [];
        line[side] = numbers[side]++;
        line.block = blocks[side];
        line.index = blocks[side].push(line.text) - 1;
      }
      hunks.at(-1)?.lines.push(line);
    }
  }
  return hunks;
}

/** Sets each run of removed lines beside the added lines that follow it. */
function paired(lines: Line[]) {
  const pairs: (Line | undefined)[][] = [];
  let free = 0;
  for (const line of lines) {
    const beside = line.sign === "+" && pairs[free];
    if (beside) beside[1] = line;
    else pairs.push([line.sign === "+" ? undefined : line, line.sign === "-" ? undefined : line]);
    if (line.sign === "+") free++;
    if (line.sign === " ") free = pairs.length;
  }
  return pairs;
}

export function rowsOf(file: File, split: boolean, folded: boolean): Row[] {
  const id = idOf(file);
  const rows: Row[] = [{ kind: "file", file, key: id }];
  if (folded) return rows;
  const key = () => `${id} ${split} ${rows.length}`;
  for (const { header, lines } of hunksOf(file.patch)) {
    rows.push({ kind: "hunk", file, key: key(), text: header });
    for (const cells of split ? paired(lines) : lines.map((it) => [it]))
      rows.push({ kind: "lines", file, key: key(), cells });
  }
  if (file.binary || file.truncated) rows.push({ kind: file.binary ? "binary" : "cut", file, key: key() });
  return rows;
}
