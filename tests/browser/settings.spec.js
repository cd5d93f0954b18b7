import { readFileSync } from "node:fs";
import { button, expect, FINALS, link, test } from "./world.js";

// The browser reports each refused request by itself.
test.use({ provoked: /^Failed to load resource.* 409/ });

const row = (page, name) => page.getByRole("listitem").filter({ has: button(page, `Edit ${name}`) });

async function remove(page, name) {
  await button(page, `Remove ${name}`).click();
  await button(page, "Remove").click();
}

test("settings are added, edited and removed, and the language and the theme last", async ({
  page,
  shop,
}) => {
  await shop.open(page, "/settings/policies");
  await button(page, "Add a policy").click();
  await page.getByLabel("Name").fill("strict");
  await page.getByLabel("Passing reviews needed").fill("2");
  await button(page, "Add").click();
  await expect(page.getByRole("listitem").filter({ hasText: "strict" })).toContainText("passes needed: 2");
  await button(page, "Remove strict").click();
  await button(page, "Remove").click();
  await expect(page.getByText("strict")).toHaveCount(0);

  await link(page, "Pools").click();
  await button(page, "Edit Coder").click();
  await page.getByLabel("Most workers").fill("2");
  await button(page, "Save").click();
  await expect(page.getByText("0 of 2 workers busy")).toBeVisible();

  await link(page, "Agents").click();
  await button(page, "Check scripted").click();
  await expect(page.getByText("Ready", { exact: true })).toBeVisible();
  await button(page, "Edit scripted").click();
  await page.getByLabel("Model").fill("large");
  await button(page, "Save").click();
  await shop.until("agent show scripted", (it) => it.model === "large" && it.command.includes("agent.js"));

  await link(page, "System").click();
  await button(page, "Check now").click();
  await expect(page.locator(".finding.good", { hasText: "scripted" })).toBeVisible();

  await button(page, "Check MCP").click();
  const { transport, tools } = await shop.run("mcp health");
  await expect(page.getByRole("region", { name: "MCP" }).getByRole("definition")).toContainText([
    transport,
    tools.join(", "),
  ]);
  await expect(page.getByText(`Tools (${tools.length})`)).toBeVisible();

  await link(page, "Preferences").click();
  await page.getByLabel("Dark").check();
  await page.getByLabel("简体中文").click();
  await page.getByRole("heading", { name: "设置" }).waitFor();
  await page.reload();
  await expect(page.getByRole("heading", { name: "设置" })).toBeVisible();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(11, 12, 15)");
});

test("a repo is fetched, edited without losing a hidden secret or another edit, and removed once it is unused", async ({
  page,
  shop,
}) => {
  const secret = `ghp_${"aB3".repeat(12)}`;
  await shop.run("repo update shop --setup", `echo ${secret} > '${shop.path("tmp/setup")}'`);
  await shop.open(page, "/settings");
  shop.commit("shop", { "NEWS.md": "Moved\n" });
  await button(page, "Fetch shop").click();
  await expect(
    page.getByText(`main is at ${shop.git("shop", "rev-parse", "HEAD").slice(0, 8)}`),
  ).toBeVisible();
  await expect(row(page, "shop")).not.toContainText(secret);

  await button(page, "Edit shop").click();
  await page.getByLabel("Test command").fill("node --test test");
  await shop.run("repo update shop --check true");
  await button(page, "Save").click();
  await expect(row(page, "shop")).toContainText(/Check commandtrueTest commandnode --test test/);
  await shop.run("req create Pay --key pay --repo shop");
  expect(readFileSync(shop.path("tmp/setup"), "utf8")).toContain(secret);

  await remove(page, "shop");
  await expect(page.getByRole("alert")).toContainText(/pay.*in_use/);
  await shop.run("req cancel pay --reason Enough");
  await shop.until("req show pay", (it) => it.health === "idle" && !it.folder);
  await button(page, "Remove").click();
  await expect(page.getByText("No repos yet")).toBeVisible();
});

test("a requirement is submitted, and accepted with its own agents and policies, which then cannot be removed", async ({
  page,
  shop,
}) => {
  for (const kind of ["analysis", "development"]) await shop.run(`policy add own-${kind} --kind ${kind}`);
  await shop.open(page, "/settings/agents");
  await button(page, "Add an agent").click();
  await page.getByLabel("Name").fill("second");
  await page.getByLabel("Provider").selectOption("Own program");
  await page.getByLabel("Command", { exact: true }).fill((await shop.run("agent show scripted")).command);
  await button(page, "Add").click();
  await row(page, "second").waitFor();
  for (const enabled of [false, true]) {
    await button(page, "Edit scripted").click();
    await page.getByLabel("Takes new jobs").setChecked(enabled);
    await button(page, "Save").click();
    await expect(row(page, "scripted").getByText("Off")).toHaveCount(enabled ? 0 : 1);
  }

  await button(page, "New requirement").click();
  await page.getByLabel("Title").fill("Pay");
  await page.getByLabel("Description").fill("By invoice");
  await page.getByLabel("Keep for later").check();
  await page.getByText("More options").click();
  await page.getByLabel("Acceptance criteria").fill("It is paid\nIt is booked");
  await page.getByLabel("Priority").fill("7");
  await button(page, "Add to the backlog").click();
  await link(page, "Timeline").click();
  await expect(page.locator(".timeline")).toContainText(/submitted/i);
  await button(page, "Accept and start analysis").click();
  const dialog = page.getByRole("dialog");
  for (const role of ["Analyst", "Coder", "Reviewer"]) await dialog.getByLabel(role).selectOption("second");
  await dialog.getByLabel("Design reviews").selectOption("own-analysis");
  await dialog.getByLabel("Code reviews").selectOption("own-development");
  await button(dialog, "Accept and start analysis").click();
  await shop.gate("pay", FINALS);
  expect(await shop.run("req show pay")).toMatchObject({
    description: "By invoice",
    acceptance_criteria: ["It is paid", "It is booked"],
    priority: 7,
    assigned: {
      analysis_agent: "second",
      coding_agent: "second",
      review_agent: "second",
      analysis_policy: "own-analysis",
      development_policy: "own-development",
    },
  });

  await link(page, "Settings").click();
  await link(page, "Review policies").click();
  await remove(page, "own-analysis");
  await expect(page.getByRole("alert")).toContainText(/pay.*in_use/);
  await button(page, "Close").click();
  await link(page, "Agents").click();
  await remove(page, "scripted");
  await expect(row(page, "scripted")).toHaveCount(0);
});

test("a pool that is turned off lets its job finish, and the next job says why it waits", async ({
  page,
  shop,
}) => {
  await shop.start("first", { holds: ["analysis"] });
  await shop.until("job list --req first", ({ items }) => items[0]?.status === "running");
  await shop.open(page, "/settings/pools");
  await button(page, "Edit Analyst").click();
  await page.getByLabel("Parallelism").fill("5");
  await page.getByLabel("Most workers").fill("3");
  await page.getByLabel("Takes new jobs").uncheck();
  await button(page, "Save").click();
  await expect(row(page, "Analyst")).toContainText(/min\(5, 3\).*Off/);
  await shop.start("second");
  shop.letGo("first");
  await shop.gate("first", FINALS);

  await page.goto(`${shop.url}/requirements/second`);
  await expect(page.getByText("This pool takes no new jobs: Analyst")).toBeVisible();
  expect((await shop.run("job list --req second")).items).toMatchObject([{ status: "queued", runs: [] }]);
  await button(page, "Turn it on").click();
  await expect(button(page, "Approve these designs")).toBeVisible();
});
