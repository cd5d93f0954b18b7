// The engine's own time between agent runs, and how many runs it spends.

import { setTimeout as sleep } from "node:timers/promises";
import { noted, now } from "../machine.ts";
import { faster, interleaved, quantile, under, within } from "../measure.ts";
import { Ours } from "../ours.ts";
import { VibeKanban } from "../peers.ts";
import { repo, type Size } from "../repos.ts";

/** The time that a person takes, at the least, to read a design. */
const READING = 2_500;

async function firstAgent(size: Size, goal: number): Promise<number[]> {
  const [ours, peer] = [await new Ours().setUp(repo(size)), await new VibeKanban().setUp(repo(size))];
  const handovers: number[] = [];
  const fromFinals = async (round: number) => {
    const key = `${size}-${round}`;
    await ours.submit(key, { ship: false });
    const approve = await ours.gate(key);
    await sleep(READING);
    const began = now();
    await approve();
    const started = await noted(`start plan ${key}`, began);
    handovers.push((await noted(`start implement ${key}`, 0)) - (await noted(`end plan ${key}`, 0)));
    await ours.reaches(key, (it) => it.status === "ready");
    return started - began;
  };
  const fromTask = async (round: number) => {
    const task = await peer.create(`Task ${round}`);
    const began = now();
    await peer.startAgent(task.id);
    const started = await noted("start npx", began);
    await sleep(READING);
    return started - began;
  };
  const figures = await interleaved(9, [fromFinals, fromTask], (it, round) => it(round));
  faster(`Finals chosen to the first agent, ${size} repo`, figures, goal);
  await Promise.all([ours.stop(), peer.stop()]);
  return handovers;
}

async function ship(ours: Ours, key: string, more: object = {}): Promise<number> {
  await ours.submit(key, more);
  await (await ours.gate(key))();
  await (await ours.gate(key))();
  await ours.reaches(key, (it) => it.status === "completed");
  return ours.cli<{ total: { runs: number } }>("usage", "--req", key).total.runs;
}

export async function flow(): Promise<void> {
  const handovers = await firstAgent("small", 2);
  await firstAgent("mid", 5);
  under("One run's result to the next run's start", [quantile(handovers, 0.5)], 25, "ms");

  const ours = await new Ours().setUp(repo("small"));
  under("Agent runs for a small change", [await ship(ours, "usual")], 7, "");
  under("The same with `--quick`", [await ship(ours, "quick", { quick: true })], 3, "");
  ours.cli("pool", "set", "coding", "--parallelism", "6", "--max-workers", "6");
  const plan = await interleaved(3, [ours], async (_, round) => {
    const key = `eight-${round}`;
    await ship(ours, key);
    return (await noted(`start final_review ${key}`, 0)) - (await noted(`end plan ${key}`, 0));
  });
  within("8 steps of 3 s, 6 of them independent, beside the critical path", [...plan, 9_000], 1.2);
  await ours.stop();
}
