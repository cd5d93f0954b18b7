import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { button, expect, FINALS, link, test } from "./world.js";

test("asked about a failed run, the coordinator proposes a retry that a click runs, and a terminal shows the same chat", async ({
  page,
  shop,
}) => {
  await shop.start("pay", { crashes: "analysis" });
  const { job } = (await shop.until("req show pay", (it) => it.block)).block;
  const reply = "The endpoint refused the connection. It is back now.";
  shop.script("chat", {
    reply,
    actions: [{ type: "retry", target: `job:${job}`, why: "The cause has gone." }],
  });
  await shop.open(page, `/jobs/${job}`);
  await button(page, "Ask").click();
  const panel = page.getByRole("complementary", { name: "Coordinator" });
  await expect(panel.getByLabel(/^Run \d+$/)).toBeChecked();
  await expect(panel.getByLabel("Whole workspace")).not.toBeChecked();

  const [{ id }] = (await shop.run("chat list")).items;
  const terminal = spawn("workspace", ["chat", "show", String(id), "--follow"], { env: shop.env });
  let printed = "";
  for (const stream of [terminal.stdout, terminal.stderr]) stream.on("data", (it) => (printed += it));
  try {
    await panel.getByLabel("Ask the coordinator").fill("Why did this fail?");
    await page.keyboard.press("Enter");
    await expect(panel.getByText(reply)).toBeVisible();
    await expect(panel.locator(".scope")).toContainText(/Run \d+/);
    await expect.poll(() => printed).toMatch(/Why did this fail\?.*It is back now/s);
  } finally {
    terminal.kill();
  }

  shop.script("pay", { holds: ["analysis"] });
  expect((await shop.run(`job show ${job}`)).status).toBe("failed");
  await button(panel, "Confirm").click();
  await expect(page.locator(".page-title")).toContainText("Running");
  await expect(panel.locator(".proposal")).toContainText("Done");
  shop.letGo("pay");
  await shop.gate("pay", FINALS);

  await button(panel, "Open as a page").click();
  await page.reload();
  await expect(page.getByText(reply)).toBeVisible();
});

test("a message reads nothing unless it is ticked, and can be stopped and tried again", async ({
  page,
  shop,
}) => {
  await shop.run("req submit --repo shop --key pay Pay");
  shop.script("chat", { holds: ["chat"], says: ["Looking"] });
  await shop.open(page, "/requirements/pay");
  await page.keyboard.press(".");
  await expect(page.getByLabel("Requirement pay")).not.toBeChecked();
  await page.getByLabel("Ask the coordinator").fill("Hello");
  await button(page, "Send").click();
  await expect(page.locator(".scope")).toHaveText("Reads nothing");
  await page.getByText("Looking").waitFor();
  await button(page, "Stop").click();
  await button(page, "Try again").waitFor();
  shop.letGo("chat");
  await button(page, "Try again").click();
  await expect(page.getByText("All is well.")).toBeVisible();
  await page.getByLabel("Whole workspace").check();
  await page.getByLabel("Ask the coordinator").fill("And now?");
  await button(page, "Send").click();
  await expect(page.locator(".scope")).toHaveText(["Reads nothing", "Whole workspace, read-only"]);
});

test("a browser notification is raised once for two tabs, and leads to the approval", async ({
  page,
  context,
  shop,
}) => {
  await context.grantPermissions(["notifications"]);
  // A headless browser has no desktop, so what it would show is recorded.
  await context.addInitScript(() => {
    window.raised = [];
    window.Notification = new Proxy(Notification, {
      get: (real, name) => (name === "permission" ? "granted" : real[name]),
      construct: (_, [title, options]) => window.raised[window.raised.push({ title, ...options }) - 1],
    });
  });
  await shop.open(page);
  const second = await context.newPage();
  await second.goto(`${shop.url}/settings`);
  await link(second, "Notifications").click();
  await second.getByLabel("In this browser").click();
  await expect(second.getByLabel("In this browser")).toBeChecked();
  await shop.start("pay");
  const { id } = await shop.gate("pay", FINALS);
  await expect(second.locator("tbody tr")).toHaveCount(1);
  await expect.poll(() => page.evaluate(() => window.raised.length)).toBe(1);
  expect(await second.evaluate(() => window.raised)).toEqual([]);
  await page.evaluate(() => window.raised[0].onclick());
  await expect(page).toHaveURL(`${shop.url}/approvals/${id}`);
});

test("in a work chat a request is allowed once, always allowed or denied", async ({ page, shop }) => {
  await shop.run("req create --key pay --repo shop Pay");
  shop.script("any", { commands: ["make", "make", "make", "deploy"] });
  await shop.open(page, "/requirements/pay");
  await button(page, "More actions").click();
  await button(page, "Work with the coder").click();
  await page.getByLabel("Tell the coder what to do").fill("Build it");
  await page.keyboard.press("Enter");
  const turns = page.getByRole("region", { name: "Conversation" });
  const first = await button(turns, "Allow once").elementHandle();
  await first.click();
  await first.waitForElementState("hidden");
  await turns.getByLabel("Always allow in this chat").check();
  await button(turns, "Always allow in this chat").click();
  await button(turns, "Yes, allow it").click();
  await expect(turns.locator(".answer")).toContainText("deploy");
  await turns.getByLabel("Deny").check();
  await button(turns, "Deny").click();
  await expect(turns).toContainText("make: grant, make: grant, make: grant, deploy: deny");
  expect(existsSync(shop.path("home/work/requirements/pay/shop/src/pay.js"))).toBe(true);
});

test("a webhook is saved, tested and removed, and only its origin is shown", async ({ page, world }) => {
  const heard = [];
  const mock = createServer(async (request, response) => {
    heard.push({ path: request.url, ...(await json(request)) });
    response.writeHead(heard.length === 1 ? 200 : 404).end();
  });
  await once(mock.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${mock.address().port}`;
  await world.open(page, "/settings/notifications");
  const webhook = page.getByLabel("Webhook");
  await page.getByLabel("On the desktop").uncheck();
  await webhook.fill(`${origin}/secret`);
  await button(page, "Save").click();
  await expect(webhook).not.toHaveValue(/secret/);
  await page.getByLabel("Format").selectOption("Slack");
  await button(page, "Save").click();
  await world.until("notify show", (it) => it.format === "slack");
  await expect(webhook).toHaveValue(new RegExp(`^${origin}`));
  await button(page, "Send a test").click();
  await expect(page.getByText("The test was sent.")).toBeVisible();
  expect(heard).toMatchObject([{ path: "/secret", text: expect.any(String) }]);
  await button(page, "Send a test").click();
  await expect(page.getByRole("alert")).toContainText("404");
  await expect(page.getByRole("alert")).not.toContainText("secret");
  await webhook.clear();
  await button(page, "Save").click();
  await world.until("notify show", (it) => !it.webhook);
  mock.close();
});
