// The board in a real browser.

import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { type Browser, chromium, type Page, type Response } from "playwright-core";
import { now, variable } from "../machine.ts";
import { faster, interleaved, under, within } from "../measure.ts";
import { Ours } from "../ours.ts";
import type { Server } from "../server.ts";
import { contenders, fill } from "./server.ts";

const SETTLING = 500;

/** Runs in the page: the time, two frames after a text first shows. */
function shown(text: string): Promise<number> {
  return new Promise((resolve) => {
    // Data that comes inside the page's own source is not yet shown.
    const has = (node: Node): boolean =>
      node instanceof Text
        ? node.data.includes(text) && node.parentNode?.nodeName !== "SCRIPT"
        : [...node.childNodes].some(has);
    const done = () => {
      watch.disconnect();
      requestAnimationFrame(() =>
        requestAnimationFrame(() => resolve(performance.timeOrigin + performance.now())),
      );
    };
    const watch = new MutationObserver((changes) => {
      if (changes.some((it) => (it.type === "childList" ? [...it.addedNodes].some(has) : has(it.target))))
        done();
    });
    watch.observe(document, { subtree: true, childList: true, characterData: true });
  });
}

/** With a cold cache. Gives the time from navigation to the first card. */
async function open(
  browser: Browser,
  it: Server,
): Promise<{ page: Page; took: number; scripts: Response[] }> {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  const path = await it.board(context);
  await context.addInitScript(`window.firstCard = (${shown})("Item number")`);
  const [page, scripts] = [await context.newPage(), [] as Response[]];
  page.on("response", (reply) => {
    if (["script", "stylesheet"].includes(reply.request().resourceType())) scripts.push(reply);
  });
  // Closing the last window and opening this one keeps both cores busy for a while.
  await sleep(SETTLING);
  await page.goto(it.origin + path, { waitUntil: "commit" });
  const took = await page.evaluate<number>("window.firstCard.then((at) => at - performance.timeOrigin)");
  return { page, took, scripts };
}

async function idleBytesPerSecond(page: Page): Promise<number> {
  const session = await page.context().newCDPSession(page);
  let bytes = 0;
  session.on("Network.dataReceived", (it) => {
    bytes += it.dataLength;
  });
  await session.send("Network.enable");
  await sleep(20_000);
  return bytes / 20;
}

export async function browser(): Promise<void> {
  const env = { HOME: variable("HOME"), PATH: variable("TOOLS") };
  const browser = await chromium.launch({ executablePath: variable("CHROMIUM"), env });
  const load = async (it: Server) => {
    const { page, took } = await open(browser, it);
    await page.context().close();
    return took;
  };
  const all = await contenders();
  await fill(all, 0, 1_000);
  faster("Board interactive, 1,000 items", await interleaved(7, all, load), 5);

  const [sizes, writes, traffic]: [number[], number[], number[]] = [[], [], []];
  for (const it of all) {
    const { page, scripts } = await open(browser, it);
    const bodies = await Promise.all(scripts.map((it) => it.body().catch(() => Buffer.of())));
    sizes.push(bodies.reduce((sum, body) => sum + gzipSync(body).length, 0) / 1024);
    await sleep(2_000);
    traffic.push(await idleBytesPerSecond(page));
    const write = async (_: Server, round: number) => {
      await page.evaluate(`void (window.newCard = (${shown})("Fresh ${round}"))`);
      // Spread over the peers' two seconds between polls.
      await sleep(300 + ((round * 700) % 2_000));
      const began = now();
      await it.create(`Fresh ${round}`);
      return (await page.evaluate<number>("window.newCard")) - began;
    };
    writes.push(...(await interleaved(9, [it], write)));
    await page.context().close();
    await it.stop();
  }
  faster("A write shows in an open tab", writes, 10);
  under("Scripts and styles of the board, gzipped", sizes, 200, "KiB");
  under("An idle tab", traffic, 10, "B/s");

  const homes = [await Ours.seeded(10_000), await Ours.seeded(1_000)];
  within("Board interactive, the large home beside a tenth of it", await interleaved(9, homes, load), 1.3);
  for (const it of homes) await it.stop();
  await browser.close();
}
