// The manual flow over three mid repos, beside the same git work done one repo after another.

import { writeFileSync } from "node:fs";
import { folder } from "../machine.ts";
import { faster, quantile, timed } from "../measure.ts";
import { Ours } from "../ours.ts";
import { git, repo } from "../repos.ts";

interface Flow {
  /** Gives the worktrees. */
  create(key: string): string[];
  finish(key: string): void;
  integrate(release: string, members: string[]): void;
  publish(release: string): void;
}

const remotes = () => [1, 2, 3].map(() => repo("mid", "--bare"));

function byHand(): Flow {
  const clones = remotes().map((remote) => {
    const top = folder("plain");
    git(top, "clone", "--no-checkout", remote, "clone");
    return top;
  });
  const begin = (top: string, name: string) => {
    git(`${top}/clone`, "fetch");
    git(`${top}/clone`, "worktree", "add", "-b", name, `${top}/${name}`, "origin/main");
    return `${top}/${name}`;
  };
  return {
    create: (key) => clones.map((top) => begin(top, key)),
    finish(key) {
      for (const top of clones) {
        git(`${top}/${key}`, "add", "--all");
        git(`${top}/${key}`, "commit", "-m", key);
        git(`${top}/${key}`, "push", "origin", key);
        git(`${top}/clone`, "worktree", "remove", `${top}/${key}`);
      }
    },
    integrate(release, members) {
      for (const top of clones) {
        const path = begin(top, release);
        for (const member of members) git(path, "merge", "--no-ff", "--no-edit", member);
        git(path, "push", "origin", release);
      }
    },
    publish(release) {
      for (const top of clones) {
        const path = begin(top, `${release}-publish`);
        git(path, "merge", "--no-ff", "--no-edit", release);
        git(path, "push", "origin", "HEAD:main");
      }
    },
  };
}

function through(ours: Ours): Flow {
  const repos = remotes().flatMap((remote, place) => {
    ours.cli("repo", "add", `r${place}`, remote);
    return ["--repo", `r${place}`];
  });
  return {
    create: (key) => ours.cli("req", "create", key, ...repos).repos.map((it) => it.path),
    finish: (key) => ours.cli("req", "finish", key),
    integrate(release, members) {
      ours.cli("release", "create", release, ...members.flatMap((it) => ["--req", it]));
      ours.cli("release", "integrate", release);
    },
    publish: (release) => ours.cli("release", "publish", release, "--tested"),
  };
}

export async function manual(): Promise<void> {
  const ours = await new Ours().setUp(repo("small"));
  const sides = [through(ours), byHand()].map((flow) => ({ flow, times: [] as [string, number][] }));
  for (const release of ["one", "two", "three"]) {
    const members = [1, 2, 3, 4, 5].map((it) => `${release}-${it}`);
    for (const { flow, times } of sides) {
      const began = times.length;
      for (const key of members) {
        let paths: string[] = [];
        times.push([
          "create",
          await timed(() => {
            paths = flow.create(key);
          }),
        ]);
        for (const path of paths) writeFileSync(`${path}/${key}.txt`, key);
        times.push(["finish", await timed(() => flow.finish(key))]);
      }
      times.push(["integrate", await timed(() => flow.integrate(release, members))]);
      times.push(["publish", await timed(() => flow.publish(release))]);
      times.push(["whole", times.slice(began).reduce((sum, [, it]) => sum + it, 0)]);
    }
  }
  const median = (step: string) =>
    sides.map(({ times }) =>
      quantile(
        times.filter(([name]) => name === step).map(([, it]) => it),
        0.5,
      ),
    );
  faster(
    "Manual create, the first in its repos",
    sides.map(({ times }) => Number(times[0]?.[1])),
    2,
  );
  for (const step of ["create", "finish", "integrate", "publish"]) faster(`Manual ${step}`, median(step), 2);
  faster("Manual flow as a whole", median("whole"), 4);
  await ours.stop();
}
