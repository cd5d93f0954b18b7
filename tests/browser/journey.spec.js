import { readFileSync } from "node:fs";
import { button, expect, link, publish, test } from "./world.js";

const TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { tax } from "../src/tax.js";

test("rounds to whole cents", () => assert.equal(tax(999), 200));
`;
const tax = (body) => ({ "src/tax.js": `export function tax(amount) {\n  return ${body};\n}\n` });

test("from pairing to released in one page load, through a question, a revision, a bug and a line comment", async ({
  page,
  world,
}) => {
  await world.addAgent();
  world.checkout("shop");
  await world.run("web roots add", world.path("code"));
  world.script("add-sales-tax", {
    questions: [{ text: "Which rate applies?", choices: ["20 percent", "7 percent"] }],
    steps: [{ id: "s1", title: "Add the tax", files: { ...tax("amount * 0.2"), "test/tax.test.js": TEST } }],
    bug: { title: "Tax has fractions of a cent", steps: "Run the tests." },
    fixes: {
      "fractions of a cent": tax("Math.round(amount * 0.2)"),
      "Divide by five": tax("Math.round(amount / 5)"),
    },
  });
  let loads = 0;
  page.on("load", () => loads++);
  const code = await world.serve();
  await page.goto(world.url);
  await page.getByLabel("Pairing code").fill(code);
  await page.getByLabel("Name of this device").fill("Dana's laptop");
  await button(page, "Pair").click();

  await button(page, "Add a repo").click();
  await button(page, "Browse").click();
  await page.getByRole("button", { name: "code" }).click();
  await page.getByRole("button", { name: "shop" }).click();
  await page.getByLabel("Test command").fill("node --test");
  await button(page, "Add").click();
  await expect(button(page, "Write it")).toBeEnabled();
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await page.keyboard.press("c");
  await page.keyboard.type("Add sales tax");
  await page.keyboard.press("Enter");
  await page.getByLabel("20 percent").check();
  await button(page, "Send the answer").click();

  await link(page, "Revise").click();
  await page.getByLabel("Markdown").fill("# The change\n\nTax is shown on its own line.\n");
  await button(page, "Save as a new version").click();
  await page.getByLabel("Compare with").selectOption("v1 · scripted");
  await expect(page.locator(".line.removed")).toHaveText("-As the title says.");
  await expect(page.locator(".line.added")).toHaveText("+Tax is shown on its own line.");
  await button(page, "Answer").click();
  await expect(page.getByText("Tax is shown on its own line.")).toBeVisible();
  await button(page, "Approve these designs").click();

  await expect(page.getByText("2 passed, 0 failed").first()).toBeVisible();
  await expect(button(page, "Confirm publish")).toBeVisible();
  const first = await page.getByText("Bound to test run").textContent();
  await button(page, "Comment on line 2 of src/tax.js").click();
  await page.keyboard.type("Divide by five");
  await button(page, "Send 1 comment to the coder").click();
  await expect(page.getByRole("alert")).toContainText("voids the test proof");
  await button(page, "Send and test again").click();
  await expect(page.locator(".line.added", { hasText: "amount / 5" })).toBeVisible();
  await expect(page.getByText("Bound to test run")).not.toHaveText(first);

  await button(page, "Confirm publish").dblclick();
  await expect(page.getByRole("alert")).toContainText("This pushes to shop:main");
  await button(page, "Not yet").click();
  expect(world.git("shop", "log", "--oneline").split("\n")).toHaveLength(1);
  await publish(page);
  await link(page, "Read the delivery report").waitFor();
  await link(page, "Bugs").click();
  await expect(page.locator("summary", { hasText: "Tax has fractions of a cent" })).toContainText("Fixed");
  await expect(page.locator(".page-title")).toContainText("Released");
  await link(page, "Overview").click();
  await link(page, "Read the delivery report").click();
  await expect(page.locator(".markdown")).toContainText("Dana's laptop");

  expect(loads).toBe(1);
  expect(readFileSync(world.path("code/shop/src/tax.js"), "utf8")).toContain("Math.round(amount / 5)");
  for (const words of ["20 percent", "Tax is shown on its own line."])
    expect(world.prompts("add-sales-tax")).toContain(words);
});

test("a manual requirement is created, finished, released through the wizard and published", async ({
  page,
  shop,
}) => {
  await shop.open(page, "/requirements");
  await button(page, "New").click();
  await page.getByLabel("Title").fill("Add a licence");
  await page.getByLabel("I write the code").check();
  await button(page, "Create the worktrees").click();
  await button(page, "Finish development").waitFor();
  shop.write({ LICENCE: "MIT\n" }, "home/work/requirements/add-a-licence/shop");
  await button(page, "Finish development").click();
  await button(page, "Commit and push").click();
  await button(page, "Add to a release").click();
  await button(page, "Next").click();
  await expect(page.getByRole("list", { name: "Merge order" })).toContainText("Add a licence");
  await button(page, "Next").click();
  await button(page, "Create the release").click();
  await button(page, "Integrate").click();
  await button(page, "Publish").click();
  await expect(button(page, "Confirm publish")).toBeDisabled();
  await page.getByLabel("I have tested this release").check();
  await publish(page);
  await expect(page.locator(".page-title")).toContainText("Published");
  expect(shop.git("shop", "show", "main:LICENCE")).toBe("MIT");
});

test("the demo opens on requirements at different stages, and a visitor can publish", async ({
  page,
  world,
}) => {
  const demo = await world.run("demo --no-open");
  world.env.WORKSPACE_CLI_HOME = demo.home;
  await page.goto(demo.link);
  const needs = page.getByRole("region", { name: "Needs you" });
  for (const gate of ["Confirm the publish", "Choose the final designs", "Answer questions"])
    await expect(needs).toContainText(gate);
  await link(page, "Requirements").click();
  await expect(page.getByRole("region", { name: "Backlog" })).toContainText("Print a receipt");

  await page.getByRole("link", { name: "Split the bill" }).click();
  await publish(page);
  await link(page, "Read the delivery report").waitFor();
  await link(page.getByRole("navigation", { name: "Main" }), "Requirements").click();
  await page.getByRole("link", { name: "Show the total with its currency" }).click();
  await page.getByLabel("After the amount").check();
  await button(page, "Send the answer").click();
  await button(page, "Approve these designs").click();
  await world.until("req show currency", (it) => it.status === "ready");
  expect(readFileSync(`${demo.repo}/bill.sh`, "utf8")).toContain("split()");
});
