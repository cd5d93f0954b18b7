import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";
import type { Line } from "./rows";

export type Token = [text: string, classes?: string];

/** A longer line is minified or generated. It is cut, and it is not worth the time to highlight. */
export const LONGEST_LINE = 2000;

const lowlight = createLowlight(common);
const highlighted = new WeakMap<string[], Token[][]>();

function highlight(block: string[], language: string): Token[][] {
  const lines: Token[][] = [[]];
  const visit = (node: RootContent, classes?: string) => {
    if (node.type === "element")
      for (const child of node.children) visit(child, [node.properties.className].flat().join(" "));
    if (node.type !== "text") return;
    for (const [index, text] of node.value.split("\n").entries()) {
      if (index) lines.push([]);
      lines.at(-1)?.push([text, classes]);
    }
  };
  for (const node of lowlight.highlight(language, block.join("\n")).children) visit(node);
  return lines;
}

export function tokensOf({ text, block, index }: Line, path: string): Token[] {
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  if (!lowlight.registered(language) || block.some((it) => it.length > LONGEST_LINE))
    return [[text.slice(0, LONGEST_LINE)]];
  const lines = highlighted.get(block) ?? highlight(block, language);
  highlighted.set(block, lines);
  return lines[index] ?? [[text]];
}
