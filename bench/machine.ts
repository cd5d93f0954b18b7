// The scratch folder, child processes, and what Linux says of them.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export function variable(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`${name} is not set. Start this with bench/run.`);
  return value;
}

export const folder = (name: string): string => mkdtempSync(`${variable("SCRATCH")}/${name}-`);

/** A fresh home folder with a git identity, as the variables that name it. */
export function user(): NodeJS.ProcessEnv {
  const HOME = folder("user");
  const identity = "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n";
  writeFileSync(`${HOME}/.gitconfig`, identity);
  return { PATH: variable("PATH"), SCRATCH: variable("SCRATCH"), HOME };
}

export function run(env: NodeJS.ProcessEnv, cwd: string, program: string, ...words: string[]): string {
  return execFileSync(program, words, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

const children = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

export function launch(env: NodeJS.ProcessEnv, program: string, ...words: string[]): ChildProcess {
  const child = spawn(program, words, { env, cwd: env.HOME, stdio: "ignore" });
  children.add(child);
  return child.on("exit", () => children.delete(child));
}

export async function end(child: ChildProcess): Promise<void> {
  if (!children.has(child)) return;
  child.kill();
  await once(child, "exit");
}

export async function until<T>(what: string, ask: () => Promise<T | undefined> | T | undefined, pause = 20) {
  for (const began = Date.now(); Date.now() - began < 120_000; await sleep(pause)) {
    const answer = await ask();
    if (answer !== undefined) return answer;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

export function residentMiB({ pid }: ChildProcess): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

export function processorMs({ pid }: ChildProcess): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  const used = threads.map((id) =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8"), 10),
  );
  return used.reduce((sum, it) => sum + it) / 1e6;
}

/** In milliseconds since 1970, as the fake agents note it. */
export const now = (): number => performance.timeOrigin + performance.now();

/** When a fake agent noted an event, such as `start plan KEY`, after a given time. */
export function noted(event: string, after: number): Promise<number> {
  return until(event, () => {
    const lines = readFileSync(`${variable("SCRATCH")}/times`, { encoding: "utf8", flag: "a+" }).split("\n");
    const times = lines
      .filter((it) => it.startsWith(`${event} `))
      .map((it) => 1000 * Number(it.split(" ")[3]));
    return times.find((it) => it > after);
  });
}
