// The forecast for 20 requirements on a mid repo, beside one `git worktree add` there.

import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { folder } from "../machine.ts";
import { faster, interleaved, timed } from "../measure.ts";
import { Ours } from "../ours.ts";
import { git, repo } from "../repos.ts";

export async function forecast(): Promise<void> {
  const app = repo("mid");
  const ours = await new Ours().setUp(app);
  const file = (top: string, number: number) =>
    `${top}/part${number % 10}/module${Math.floor(number / 100)}/file${number}.rs`;
  // Each changes five files of its own. The worst case is added: all 190 pairs meet in one more.
  for (let number = 1; number <= 20; number++) {
    const path = String(ours.cli("req", "create", `r${number}`, "--repo", "app").repos[0]?.path);
    for (let own = 0; own < 5; own++) appendFileSync(file(path, number * 90 + own), "// More\n");
    writeFileSync(`${path}/CHANGES`, `Change ${number}\n`);
    ours.cli("req", "finish", `r${number}`);
  }
  const ask = () =>
    assert.equal(ours.cli<{ conflicts: unknown[] }>("release", "forecast").conflicts.length, 190);
  const [cold = 0, cached = 0, checkout = 0] = await interleaved(
    5,
    ["cold", "cached", "checkout"],
    (what, round) => {
      if (what === "cold") {
        // A new target leaves nothing of use in the cache.
        appendFileSync(file(app, round), "// On the target\n");
        git(app, "commit", "--all", "-m", "Move");
        ours.cli("repo", "sync", "app");
      }
      return timed(
        what === "checkout" ? () => git(app, "worktree", "add", "--detach", `${folder("plain")}/app`) : ask,
      );
    },
  );
  faster(
    "Forecast of 20 requirements that all conflict, against one `git worktree add`",
    [cold, checkout],
    1,
  );
  faster("The same forecast again", [cached, checkout], 1);
  await ours.stop();
}
