// Every page, in both themes and at both sizes. With SCREENSHOTS set to a folder, each is saved there too.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { kinds } from "../../web/console/src/i18n/zh/engine.ts";
import { tell } from "./stories.js";
import { button, expect, test } from "./world.js";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const WCAG = {
  runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
  resultTypes: ["violations"],
  preload: false,
};
const [DESK, PHONE] = [
  { width: 1440, height: 900 },
  { width: 390, height: 844 },
];

async function settle(page) {
  await expect(page.locator(".skeleton")).toHaveCount(0);
  await expect.poll(() => page.pending.size, { intervals: [50] }).toBe(0);
  await expect(page.locator(".skeleton")).toHaveCount(0);
}

async function check(page, name) {
  await page.locator("main h1").waitFor();
  await settle(page);
  await page.evaluate(`window.axe || (() => {${AXE}})(); 0`);
  for (const [size, colorScheme] of [
    [DESK, "light"],
    [DESK, "dark"],
    [PHONE, "light"],
  ]) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const where = `${name}-${size.width}-${colorScheme}`;
    // A theme changes only colours.
    const rules =
      colorScheme === "dark" ? { ...WCAG, runOnly: ["color-contrast", "link-in-text-block"] } : WCAG;
    const violations = await page.evaluate(async (it) => (await window.axe.run(it)).violations, rules);
    const found = violations.flatMap((it) =>
      it.nodes.map((node) => `${it.id}: ${node.html} ${node.failureSummary}`),
    );
    expect.soft(found, where).toEqual([]);
    const spill = await page.evaluate(() =>
      [...document.querySelectorAll("html, main, dialog, .reading")].map(
        (it) => it.scrollWidth - it.clientWidth,
      ),
    );
    expect.soft(Math.max(...spill), `${where} scrolls sideways`).toBe(0);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${where}.png`) });
  }
  await page.setViewportSize(DESK);
}

/** As a link does, so that the console is not loaded again. */
async function go(page, path) {
  await page.evaluate((it) => history.pushState(null, "", it), path);
}

test.beforeEach(({ page }) => {
  page.pending = new Set();
  page.on("request", (it) => it.resourceType() === "eventsource" || page.pending.add(it));
  for (const end of ["requestfinished", "requestfailed"]) page.on(end, (it) => page.pending.delete(it));
});

test("the pages of a new home are accessible", async ({ page, world }) => {
  await world.serve();
  await page.goto(world.url);
  await check(page, "pairing");
  await world.open(page);
  for (const path of [
    "",
    "requirements",
    "releases",
    "approvals",
    "execution",
    "settings",
    "settings/agents",
    "jobs",
  ]) {
    await go(page, `/${path}`);
    await check(page, `empty-${path.replace("/", "-")}`);
  }
});

test("every page and form of a busy home is accessible, and fits a phone", async ({ page, world }) => {
  const gates = await tell(world);
  const show = (key) => world.run(`req show ${key}`);
  const [release, failed] = [`/releases/${gates.publish.release}`, (await show("stock-alerts")).block.job];
  const actions = [{ type: "retry", target: `job:${failed}`, why: "The cause was outside the requirement." }];
  world.script("chat", {
    reply: "The analyst could not reach its **model** three times. Nothing is lost.",
    actions,
  });
  const chat = await world.run(
    "api POST /api/chats --data",
    JSON.stringify({ about: "requirement:stock-alerts", intent: "diagnose" }),
  );
  const pages = {
    dashboard: "/",
    ...Object.fromEntries(
      Object.entries(gates).map(([name, it]) => [`approval-${name}`, `/approvals/${it.id}`]),
    ),
    history: "/approvals?view=history",
    board: "/requirements",
    table: "/requirements?view=table&mode=ai_native",
    overview: "/requirements/pdf-invoices",
    blocked: "/requirements/stock-alerts",
    released: "/requirements/free-shipping",
    manual: "/requirements/upgrade-node",
    design: "/requirements/discount-codes/design",
    revise: "/requirements/partial-refunds/design?revise=1",
    development: "/requirements/pdf-invoices/development",
    changes: "/requirements/discount-codes/changes",
    bugs: "/requirements/tracking-links/bugs",
    timeline: "/requirements/discount-codes/timeline",
    releases: "/releases",
    stale: `/releases/${(await show("tracking-links")).release}`,
    ...Object.fromEntries(
      ["integration", "tests", "publish"].map((it) => [`release-${it}`, `${release}/${it}`]),
    ),
    jobs: "/execution",
    ...Object.fromEntries(
      ["runs", "workers", "operations", "artifacts", "usage"].map((it) => [it, `/execution/${it}`]),
    ),
    job: `/jobs/${failed}`,
    artifact: `/artifacts/${gates.finals.subject.latest.requirement_design_id}`,
    chat: `/chat/${chat.id}`,
    repos: "/settings",
    ...Object.fromEntries(
      ["agents", "pools", "policies", "notifications", "system", "devices", "preferences"].map((it) => [
        it,
        `/settings/${it}`,
      ]),
    ),
  };
  await world.open(page);
  // Six gates and the failure. The stale release waits for its coder, not for a person.
  await expect(page.locator(".need")).toHaveCount(7);
  for (const [name, path] of Object.entries(pages)) {
    await go(page, path);
    await check(page, name);
  }

  const forms = [
    ["submit", "/", "New requirement"],
    ["palette", "/", "Search"],
    ["accept", "/requirements/wishlist", "Accept and start analysis"],
    ["menu", "/requirements/pdf-invoices", "More actions"],
    ["wizard", "/requirements/order-search", "Add to a release"],
    ["repo", "/settings", "Edit shop"],
    ["agent", "/settings/agents", "Add an agent"],
  ];
  for (const [name, path, opener] of forms) {
    await go(page, path);
    await button(page, opener).click();
    await page.locator("dialog, :popover-open").waitFor();
    await check(page, `form-${name}`);
    await page.keyboard.press("Escape");
  }

  await go(page, pages.blocked);
  await button(page, "Repair").click();
  await button(page, "Confirm").waitFor();
  await check(page, "panel");
  await button(page, "Close").click();

  await go(page, "/settings/preferences");
  await page.getByLabel("简体中文").click();
  await expect(page.getByRole("heading", { name: "设置" })).toBeVisible();
  for (const name of ["dashboard", "board", "release-publish"]) {
    await go(page, pages[name]);
    await check(page, `zh-${name}`);
  }
  await go(page, pages.job);
  await expect(page.getByRole("alert")).toContainText("Agent 运行失败：");
  await go(page, pages.operations);
  await expect(page.locator("tbody")).toContainText("准备工作树");
  await go(page, pages.timeline);
  await expect(page.locator(".timeline")).toContainText("任务已完成：");
  for (let cursor = 0; cursor !== null; ) {
    const { items, next } = await world.run("api GET", `events/list?cursor=${cursor}`);
    const parts = items.map((it) => it.type.split("."));
    expect(parts.filter(([noun, verb]) => !kinds.nouns[noun] || !kinds.verbs[verb])).toEqual([]);
    cursor = next;
  }
});
