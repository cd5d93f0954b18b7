import { rmSync } from "node:fs";
import { button, expect, FINALS, link, PUBLISH, publishByHand, test } from "./world.js";

// The browser reports each refused or unanswered request by itself.
test.use({ provoked: /^Failed to load resource/ });

test("an open tab keeps its data and its draft through a killed daemon, and recovers by itself", async ({
  page,
  shop,
}) => {
  await shop.run("req submit --repo shop Before");
  await shop.open(page, "/requirements");
  await link(page, "Dashboard").waitFor();
  await page.getByText("Before", { exact: true }).waitFor();
  await page.evaluate(() => Object.assign(window, { sameLoad: true }));
  await page.keyboard.press("c");
  await page.getByLabel("Title").fill("Typed meanwhile");
  await page.getByLabel("Keep for later").check();
  await page.getByLabel("shop").waitFor();

  process.kill((await shop.run("daemon status")).pid, "SIGKILL");
  await expect(page.getByText("The daemon is away")).toBeVisible();
  await expect(page.getByText("Before", { exact: true })).toBeVisible();
  await button(page, "Add to the backlog").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("The daemon did not answer");

  await shop.run("req submit --repo shop After");
  await expect(page.getByText("After", { exact: true })).toBeVisible();
  await expect(page.getByText("The daemon is away")).toHaveCount(0);
  await button(page, "Add to the backlog").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Typed meanwhile");
  expect(await page.evaluate(() => window.sameLoad)).toBe(true);
});

test("a refusal shows its code, cause and next step, and what was typed survives it and a reload", async ({
  page,
  shop,
}) => {
  await shop.run("req submit --repo shop --key taken First");
  await shop.open(page);
  await page.keyboard.press("c");
  await page.getByLabel("Title").fill("Second");
  await page.getByText("More options").click();
  await page.getByLabel("Key", { exact: true }).fill("taken");
  await button(page, "Submit and start").click();
  const alert = page.getByRole("alert");
  await expect(alert).toContainText("duplicate");
  await expect(alert.locator("strong")).toContainText("taken");
  await expect(alert.locator("p, .copyable")).toHaveCount(1);
  await page.reload();
  await button(page, "New requirement").click();
  await expect(page.getByLabel("Title")).toHaveValue("Second");
});

test("a dangerous action on what has changed is refused once, and an edit is not overwritten", async ({
  page,
  shop,
}) => {
  await shop.run("req submit --repo shop --key pay Pay");
  await shop.open(page, "/requirements/pay");
  await button(page, "More actions").click();
  await button(page, "Edit").click();
  await page.getByLabel("Description").fill("Mine");
  await shop.run("req update pay --title", "Pay now");
  await expect(page.locator("h1")).toHaveText("Pay now");
  await button(page, "Save").click();
  await shop.until("req show pay", (it) => it.title === "Pay now" && it.description === "Mine");

  await button(page, "More actions").click();
  await button(page, "Edit").click();
  await page.getByRole("textbox", { name: "Description" }).fill("Mine again");
  await shop.run("req update pay --description Theirs");
  await expect(page.getByRole("dialog")).toContainText("changed meanwhile:Theirs");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("This changed");
  expect((await shop.run("req show pay")).description).toBe("Theirs");
  await button(page, "Save").click();
  await shop.until("req show pay", (it) => it.description === "Mine again");

  await button(page, "More actions").click();
  await button(page, "Cancel the requirement").click();
  await page.getByLabel("Reason").fill("Not needed");
  await shop.run("req update pay --title", "Pay urgently");
  await expect(page.locator("h1")).toHaveText("Pay urgently");
  await button(page, "Cancel it").click();
  await expect(page.getByRole("alert")).toContainText("This changed");
  expect((await shop.run("req show pay")).status).toBe("active");
  await button(page, "Cancel it").click();
  await expect(page.locator(".page-title")).toContainText("Cancelled");
});

test("a wrong code is refused, and a revoked device is sent back to pairing at once", async ({
  page,
  shop,
}) => {
  await shop.serve();
  await page.goto(`${shop.url}/#code=0000-0000`);
  await expect(page.getByRole("alert")).toContainText("workspace web pair");
  await shop.open(page);
  expect(page.url()).not.toContain("code=");
  await shop.run("web sessions revoke --all");
  await expect(page.getByRole("heading", { name: "Pair this device" })).toBeVisible();
});

test("a stale release is integrated again, and a partial publish is finished by a retry", async ({
  page,
  world,
}) => {
  await world.addAgent();
  for (const name of ["api", "web"]) await world.addRemote(name);
  await world.finish("both", ["api", "web"], { "both.txt": "x\n" });
  await world.run("release create Both --key both --req both");
  await world.run("release integrate both");
  world.commit("api", { "NEWS.md": "Moved\n" });
  world.git("api", "push", "-q", "../api.git", "main");
  await world.open(page, "/releases/both");
  await publishByHand(page);
  await expect(page.getByText("Stale: what was tested")).toBeVisible();
  await button(page.locator(".notice"), "Integrate again").click();

  await button(page, "Publish").waitFor();
  const hook = world.hook("code/web.git/hooks/pre-receive", "! grep -q refs/heads/main");
  await publishByHand(page);
  await expect(page.locator(".finding", { hasText: "api → main" })).toContainText("Published");
  await expect(page.locator(".finding", { hasText: "web → main" })).toContainText("Not published");
  await expect(page.locator("[aria-current=step]")).toHaveText("Publish");
  await expect(button(page, "Try again")).toHaveCount(0);
  rmSync(hook);
  await button(page.locator(".notice"), "Retry the publish").click();
  await expect(page.locator(".page-title .badges")).toHaveText(/^Published/);
  expect(world.git("web.git", "show", "main:both.txt")).toBe("x");
});

test("a clean-up that failed is shown on the dashboard, and retried there", async ({ page, shop }) => {
  await shop.run("req create --key tidy --repo shop Tidy");
  const worktree = "home/work/requirements/tidy/shop";
  shop.write({ "tidy.txt": "x\n" }, worktree);
  shop.hook("hooks/pre-push", "echo late > late.txt");
  shop.git("shop", "config", "--global", "core.hooksPath", shop.path("hooks"));
  await expect(shop.run("req finish tidy")).rejects.toThrow("late.txt");
  await shop.open(page);
  await expect(page.getByText("Pushed, but not cleaned up")).toBeVisible();
  await expect(page.locator(".need summary")).toContainText("Clean-up pending");
  rmSync(shop.path(worktree, "late.txt"));
  await button(page, "Retry the clean-up").click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  expect((await shop.run("req show tidy")).status).toBe("ready");
});

test("review rounds that are used up can be waived, and the publish gate says so", async ({ page, shop }) => {
  await shop.start("pay", { findings: { analysis_review: { title: "Too vague", always: true } } });
  await shop.open(page);
  await expect(page.getByText("The review rounds are used up").first()).toBeVisible();
  await expect(page.locator(".notice .markdown")).toContainText("Too vague");
  await expect(page.locator(".notice")).not.toContainText("workspace ");
  await button(page, "Waive").click();
  await page.getByLabel("Reason").fill("It is only a trial");
  await button(page.getByRole("dialog"), "Waive").click();
  await shop.answer("pay", FINALS);
  await shop.gate("pay", PUBLISH);
  await expect(page.locator(".finding.warn")).toContainText("It is only a trial");
});

/** Holds back the daemon's first answer to a route until `meanwhile` has happened. */
function delay(page, route, meanwhile) {
  const hold = async (request) => {
    const response = await request.fetch();
    await meanwhile();
    await request.fulfill({ response });
  };
  return page.route(route, hold, { times: 1 });
}

test("a slow answer neither hides a newer event nor overwrites what was typed", async ({ page, shop }) => {
  await shop.run("web roots add", shop.path("code"));
  shop.commit("site", { Makefile: "test:\n\ttrue\n" });
  await shop.open(page, "/settings");
  await delay(page, "**/api/board?*", async () => {
    const heard = page.waitForRequest("**/api/dashboard");
    await shop.run("req submit --repo shop Meanwhile");
    await heard;
  });
  await link(page, "Requirements").click();
  await expect(page.getByText("Meanwhile", { exact: true })).toBeVisible();

  await link(page, "Settings").click();
  await button(page, "Add a repo").click();
  await delay(page, "**/api/inspect", () => page.getByLabel("Test command").fill("sh mine.sh"));
  await button(page, "Browse").click();
  await page.getByRole("navigation", { name: "Folders" }).getByText("code").click();
  const inspected = page.waitForResponse("**/api/inspect");
  await page.getByRole("button", { name: "site" }).click();
  await inspected;
  await button(page, "Add").click();
  await expect(page.getByRole("listitem").filter({ hasText: "code/site" })).toContainText("sh mine.sh");
});

test("a tab from before an upgrade says so where its code is gone, and a reload mends it", async ({
  page,
  world,
}) => {
  await world.open(page);
  await page.route("**/assets/Settings-*", (it) => it.fulfill({ status: 404 }), { times: 1 });
  await link(page, "Settings").click();
  await expect(page.getByRole("alert")).toContainText("may have been updated");
  await button(page, "Reload").click();
  await expect(button(page, "Add a repo")).toBeVisible();
});

test("a cancelled prerequisite is taken off from the block itself", async ({ page, shop }) => {
  await shop.run("req submit --repo shop --key first First");
  await shop.develop("pay", { flags: ["--after", "first"] });
  await shop.run("req cancel first --reason Enough");
  await shop.open(page);
  await expect(page.locator(".notice")).toContainText("A prerequisite was cancelled");
  await expect(page.locator(".notice")).not.toContainText("workspace req");
  await button(page, "Edit").click();
  await page.getByLabel("Start after").clear();
  await button(page, "Save").click();
  await shop.until("req show pay", (it) => it.status === "ready");
});

test("what a tester changes in the release is not taken, and is discarded from the block itself", async ({
  page,
  shop,
}) => {
  await shop.develop("pay", { litters: "test" });
  await shop.until("release list", ({ items }) => items[0]?.block);
  await shop.open(page, "/releases/pay/tests");
  await expect(page.locator(".notice")).toContainText("src/cart.js");
  await expect(page.locator("summary", { hasText: "Test run" })).toContainText("Void");
  await button(page, "Discard changes and integrate").click();
  await expect(page.getByRole("dialog")).toContainText("src/cart.js");
  await button(page.getByRole("dialog"), "Discard changes and integrate").click();
  await expect(page.locator("summary", { hasText: "The proof" })).toContainText("Passed");
  const run = page.locator("details", { hasText: "The proof" });
  await expect(run).toContainText("node --test the repo's default");
  const [{ head_sha }] = (await shop.run("req show pay")).repos;
  await expect(run.locator(".snapshot")).toContainText(new RegExp(`shop.*pay ${head_sha.slice(0, 8)}`));
});
