// Start-up, memory, writes and lists.

import { setTimeout as sleep } from "node:timers/promises";
import { processorMs, residentMiB, run } from "../machine.ts";
import { faster, interleaved, timed, under, within } from "../measure.ts";
import { BINARY, Ours } from "../ours.ts";
import { OpenWorkshop, VibeKanban } from "../peers.ts";
import { repo } from "../repos.ts";
import type { Server } from "../server.ts";

export async function contenders(): Promise<[Ours, OpenWorkshop, VibeKanban]> {
  return [
    await new Ours().setUp(repo("small")),
    await new OpenWorkshop().setUp(repo("small")),
    await new VibeKanban().setUp(repo("small")),
  ];
}

/** Creates items ten at a time in turns, and gives each one's median time for a create. */
export function fill(all: Server[], from: number, to: number): Promise<number[]> {
  return interleaved((to - from) / 10, all, async (it, round) => {
    await it.group();
    const ten = await timed(async () => {
      for (let one = 0; one < 10; one++) await it.create(`Item number ${from + round * 10 + one}`);
    });
    return ten / 10;
  });
}

export async function server(): Promise<void> {
  const all = await contenders();
  const [ours] = all;
  const restart = async (it: Server) => {
    await it.stop();
    return timed(() => it.start());
  };
  faster("Restart to healthy", await interleaved(11, all, restart), 2);
  await sleep(12_000);
  const before = all.map((it) => processorMs(it.process));
  await sleep(10_000);
  under(
    "Idle memory",
    all.map((it) => residentMiB(it.process)),
    12,
    "MiB",
  );
  const idle = all.map((it, place) => Math.max(0, processorMs(it.process) - Number(before[place])));
  under("Idle processor time in 10 s", idle, 1, "ms");

  const lists = () => interleaved(21, all, (it) => timed(() => it.send("GET", it.list())));
  faster("A durable create", await fill(all, 0, 1_000), 3);
  faster("The board's list, 1,000 items", await lists(), 10);
  const commands = [
    [BINARY, "req", "show", "item-number-1"],
    ["git", "--version"],
  ];
  const once = ([program = "", ...words]: string[]) => timed(() => run(ours.env, "/", program, ...words));
  within("`req show`, beside `git --version`", await interleaved(201, commands, once), 2.5);
  await fill(all, 1_000, 10_000);
  faster("The board's list, 10,000 items", await lists(), 50);
  under(
    "Memory after serving 10,000 items",
    all.map((it) => residentMiB(it.process)),
    45,
    "MiB",
  );
  for (const it of all) await it.stop();
}
