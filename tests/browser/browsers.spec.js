// Debian's Firefox and WebKit, which Playwright cannot drive: it needs its own builds of them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import puppeteer from "puppeteer-core";
import { expect, FINALS, test } from "./world.js";

const environment = (world) => ({ PATH: process.env.PATH, HOME: world.path("user"), LANG: "C.UTF-8" });

async function firefox(world) {
  const executablePath = process.env.FIREFOX ?? "/usr/bin/firefox-esr";
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    env: environment(world),
    timeout: 120_000,
  });
  const page = await browser.newPage();
  return {
    go: (url) => page.goto(url),
    read: (script) => page.evaluate(script),
    type: (css, text) => page.type(css, text),
    click: (css) => page.click(css),
    close: () => browser.close(),
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function webkit(world) {
  const port = await freePort();
  const env = { ...environment(world), WEBKIT_DISABLE_COMPOSITING_MODE: "1" };
  // In a group of its own, so that the display and the browser end with it.
  const driver = spawn("xvfb-run", ["-a", "WebKitWebDriver", `--port=${port}`], {
    env,
    detached: true,
    stdio: "ignore",
  });
  const close = () => process.kill(-driver.pid);
  let url = `http://127.0.0.1:${port}`;
  async function send(path, body = {}) {
    const { value } = await (await fetch(url + path, { method: "POST", body: JSON.stringify(body) })).json();
    if (value?.error) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  }
  try {
    await expect(() => fetch(`${url}/status`)).toPass({ timeout: 60_000 });
    url += `/session/${(await send("/session", { capabilities: {} })).sessionId}`;
  } catch (cause) {
    close();
    throw cause;
  }
  const find = async (css) =>
    `/element/${Object.values(await send("/element", { using: "css selector", value: css }))[0]}`;
  return {
    go: (to) => send("/url", { url: to }),
    read: (script) => send("/execute/sync", { script: `return ${script}`, args: [] }),
    type: async (css, text) => send(`${await find(css)}/value`, { text }),
    click: async (css) => send(`${await find(css)}/click`),
    close,
  };
}

for (const launch of [firefox, webkit]) {
  test(`in ${launch.name}, a device pairs, a question arrives live, and it is answered`, async ({ shop }) => {
    const browser = await launch(shop);
    const shows = (text) => expect.poll(() => browser.read("document.body.innerText")).toContain(text);
    try {
      const code = await shop.serve();
      await browser.go(`${shop.url}/approvals`);
      await shows("Pairing code");
      await browser.type("input.code", code);
      await browser.click("button[type=submit]");
      await shows("Nothing needs you");

      await shop.start("pay", { flags: [] });
      const { id } = await shop.gate("pay", FINALS);
      await shows("Choose the final designs");
      await browser.click("[data-row]");
      await shows("As the title says.");
      await shows("The design review passed");
      await browser.click(".answer button[type=submit]");
      const answered = await shop.until(`approval show ${id}`, (it) => it.status === "answered");
      expect(answered.answered_by.device).toContain(launch === firefox ? "Firefox" : "Safari");
    } finally {
      await browser.close();
    }
  });
}
