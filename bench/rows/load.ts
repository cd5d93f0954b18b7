// The API while 50 agents each print 1,000 lines a second and 20 tabs listen.

import { setTimeout as sleep } from "node:timers/promises";
import { end, launch, noted, residentMiB } from "../machine.ts";
import { quantile, timed, within } from "../measure.ts";
import { Ours } from "../ours.ts";
import { repo } from "../repos.ts";

export async function load(): Promise<void> {
  const ours = await new Ours().setUp(repo("small"));
  ours.cli("pool", "set", "analysis", "--parallelism", "50", "--max-workers", "50");
  ours.cli("pool", "disable", "analysis");
  for (let agent = 0; agent < 50; agent++) await ours.submit(`flood-${agent}`);
  await ours.reaches("flood-49", (it) => it.operation === null);
  await sleep(5_000);
  const p99 = async () => {
    const times: number[] = [];
    for (const last = Date.now() + 4_000; Date.now() < last; await sleep(4)) {
      times.push(await timed(() => ours.send("GET", ours.list())));
    }
    return quantile(times, 0.99);
  };
  const idle = await p99();

  ours.cli("pool", "enable", "analysis");
  for (let agent = 0; agent < 50; agent++) await noted(`start analysis flood-${agent}`, 0);
  const streams = Array.from({ length: 20 }, (_, tab) => ["/api/events", `/api/runs/${tab + 1}/stream`]);
  const urls = streams.flat().map((it) => ours.origin + it);
  const tabs = launch(ours.env, "node", `${import.meta.dirname}/../tabs.ts`, ours.cookie, ...urls);
  await sleep(2_000);
  const [early, busy] = [residentMiB(ours.process), await p99()];
  await sleep(4_000);
  if (tabs.exitCode !== null) throw new Error("The tabs did not stay open.");
  within("API p99 under 50 agents and 20 tabs, beside idle", [busy, idle], 3);
  within("Memory 8 s on in that load", [residentMiB(ours.process), early], 1.1, "MiB");
  await end(tabs);
  await ours.stop();
}
