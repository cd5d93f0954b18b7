// Made-up repos of three sizes.

import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { folder, run, user } from "./machine.ts";

/** Files, and the bytes in each. */
const SIZES = { small: [20, 2_000], mid: [2_000, 40_000], large: [30_000, 2_000] } as const;
export type Size = keyof typeof SIZES;

const env = user();
const made = new Map<Size, string>();

export const git = (cwd: string, ...words: string[]): string => run(env, cwd, "git", ...words);

function original(size: Size): string {
  const [path, [files, bytes]] = [folder(size), SIZES[size]];
  for (let file = 0; file < files; file++) {
    const place = `${path}/part${file % 10}/module${Math.floor(file / 100)}`;
    mkdirSync(place, { recursive: true });
    // About as compressible as source code.
    const text = randomBytes(bytes / 10)
      .toString("hex")
      .replace(/.{8}/g, "    let value = compute(input, 0x$&);\n");
    writeFileSync(`${place}/file${file}.rs`, text.slice(0, bytes));
  }
  git(path, "init");
  git(path, "add", ".");
  git(path, "-c", "gc.auto=0", "commit", "-m", "Begin");
  git(path, "gc");
  return path;
}

export function repo(size: Size, ...flags: string[]): string {
  const source = made.get(size) ?? original(size);
  made.set(size, source);
  const path = `${folder("repo")}/app`;
  git("/", "clone", ...flags, source, path);
  return path;
}
