// Every read on a home of the usual size and on one ten times that, and a large repo's commands.

import { writeFileSync } from "node:fs";
import { Mcp } from "../mcp.ts";
import { figure, header, interleaved, line, timed } from "../measure.ts";
import { Ours } from "../ours.ts";
import { repo } from "../repos.ts";

const [REQUIREMENT, RELEASE] = ["item-number-502", "release-100"];

const FILTERS = `requirements?q=number%20502 requirements?q=nowhere requirements?status=ready requirements?blocked=true
  requirements?label=none requirements?due_by=2020-01-01 requirements?agent=nobody requirements?repo=app
  requirements?health=failed requirements?open=true requirements?updated_after=2099-01-01T00:00:00Z
  board?limit=12 board?limit=12&q=nowhere board?limit=12&repo=app releases?q=nowhere releases?open=true
  releases?repo=app jobs?status=failed jobs?type=fix jobs?agent=nobody jobs?requirement=${REQUIREMENT}
  approvals?all=true artifacts?q=nowhere artifacts?type=blocker artifacts?requirement=${REQUIREMENT}
  events/list?requirement=${REQUIREMENT} usage?by=agent usage?by=requirement usage?by=run`;

const COMMANDS = `status, req list, req show ${REQUIREMENT}, release list, release show ${RELEASE}, job list,
  approval list, artifact list --req ${REQUIREMENT}, events, usage, daemon status`;

/** Every `GET` of the OpenAPI document that this home has something for, streams apart. */
async function routes(ours: Ours): Promise<string[]> {
  type Document = { paths: Record<string, { get?: object }> };
  const found: string[] = [];
  for (const [route, { get }] of Object.entries((await ours.json<Document>("/api/openapi.json")).paths)) {
    if (!get || JSON.stringify(get).includes("text/event-stream")) continue;
    const path = route
      .replace("{key}", route.includes("releases") ? RELEASE : REQUIREMENT)
      .replace(/{\w+}/g, "1");
    await ours.send("GET", path).then(
      () => found.push(path),
      () => console.error(`Left out: ${path}`),
    );
  }
  return found;
}

const TOOLS: [string, object][] = [
  ["overview", {}],
  ["list", { kind: "requirement" }],
  ["list", { kind: "job" }],
  ["show", { target: `requirement:${REQUIREMENT}` }],
  ["events", { target: `requirement:${REQUIREMENT}` }],
  ["diagnose", { target: "run:1" }],
  ["follow", { requirement: REQUIREMENT, seconds: 1 }],
  ["submit", { title: "From an agent", repos: ["app"], start: false }],
];

export async function wide(): Promise<void> {
  const homes = [await Ours.seeded(1_000), await Ours.seeded(10_000)] as const;
  const compare = async (name: string, read: (it: Ours) => unknown) => {
    const [usual = 0, large = 0] = await interleaved(9, [...homes], (it) => timed(() => read(it)));
    line(name, `${figure(usual)} ms`, `${figure(large)} ms`, `${figure(large / usual)}x`);
  };
  header("Read", "1,000 requirements", "10,000", "Growth");
  for (const path of [...(await routes(homes[0])), ...FILTERS.split(/\s+/).map((it) => `/api/${it}`)]) {
    await compare(`GET ${path}`, (it) => it.send("GET", path));
  }
  for (const command of COMMANDS.split(/,\s+/)) await compare(command, (it) => it.cli(...command.split(" ")));
  const servers = new Map(await Promise.all(homes.map(async (it) => [it, await Mcp.start(it)] as const)));
  for (const [name, input] of TOOLS) {
    await compare(`MCP ${name} ${JSON.stringify(input)}`, (it) => servers.get(it)?.call(name, input));
  }
  for (const it of servers.values()) it.stop();
  for (const it of homes) await it.stop();

  header("On a repo of 30,000 files", "Time");
  const ours = await new Ours().setUp(repo("large"));
  const time = async (command: string) =>
    line(command, `${figure(await timed(() => ours.cli(...command.split(" "))))} ms`);
  for (const key of ["first", "second"]) {
    await time(`req create ${key} --repo app`);
    writeFileSync(`${ours.cli("req", "show", key).repos[0]?.path}/${key}.txt`, key);
    for (const verb of ["finish", "diff"]) await time(`req ${verb} ${key}`);
  }
  await time("release create both --req first --req second");
  for (const verb of ["integrate", "status", "publish --tested"]) await time(`release ${verb} both`);
  await ours.stop();
}
