import { button, expect, FINALS, link, PUBLISH, publish, test } from "./world.js";

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true });

  test("all six approvals are answered from the inbox", async ({ page, world }) => {
    await world.addAgent();
    await world.run("repo add docs", world.commit("docs", { "README.md": "# Help\n" }));
    await world.start("guide", {
      repo: "docs",
      questions: [{ text: "For whom?", choices: ["Customers"] }, { text: "How long?" }],
      blocker: "There is **no** folder for guides.",
      permission: "mkdir /guides",
    });
    await world.open(page);
    async function open(what) {
      await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Approvals" }).tap();
      await page.getByRole("link", { name: what }).tap();
    }

    await open("Answer questions");
    await page.getByLabel("Or in your own words").fill("Support staff");
    await page.getByLabel("How long?").fill("One page");
    await button(page, "Send the answer").tap();
    await open("Choose the final designs");
    await page.getByLabel("Technical design").tap();
    await expect(page.getByText("One small module.")).toBeVisible();
    await button(page, "Approve these designs").tap();
    await open("Unblock the coder");
    await page.getByLabel("Instructions for the coder").fill("Make the folder");
    await button(page, "Send the decision").tap();
    await open("Decide on a permission");
    await expect(page.getByText("mkdir /guides")).toBeVisible();
    await page.getByLabel("Deny").tap();
    await button(page, "Deny").tap();
    await open("Say how to run the tests");
    await page.getByLabel("Test command").fill("grep done src/guide.js");
    await button(page, "Send the decision").tap();
    await open("Confirm the publish");
    await expect(page.getByText("export const done")).toBeVisible();
    await publish(page);

    await world.until("req show guide", (it) => it.workflow_status === "released");
    const { items } = await world.run("approval list --all");
    expect(items.map((it) => it.response)).toMatchObject([
      { message: "For whom?\nSupport staff\n\nHow long?\nOne page" },
      { requirement_design_id: expect.any(Number), technical_design_id: expect.any(Number) },
      { action: "continue", message: "Make the folder" },
      { decision: "deny" },
      { action: "provide", command: "grep done src/guide.js" },
      { confirm: true },
    ]);
    await link(page, "All approvals").tap();
    await page.getByLabel("History").tap();
    await expect(page.getByRole("navigation", { name: "Approvals" }).getByRole("link")).toHaveCount(6);
  });
});

test("designs are approved by keyboard alone, and the palette finds the requirement", async ({
  page,
  shop,
}) => {
  await shop.start("pay", { title: "Pay by invoice", flags: [] });
  const { id } = await shop.gate("pay", FINALS);
  await shop.open(page, "/settings");
  await page.keyboard.type("ga");
  const approve = button(page, "Approve these designs");
  await approve.waitFor();
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(new RegExp(`/approvals/${id}$`));
  for (let presses = 0; !(await approve.evaluate((it) => it === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(20);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await shop.until(`approval show ${id}`, (it) => it.status === "answered");

  await page.keyboard.press("Control+k");
  await page.keyboard.type("by invoice");
  await expect(page.getByRole("option")).toHaveText(["Pay by invoicepay"]);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Pay by invoice");
});

test("a half-made yes dies with its test proof, and a no parks the release", async ({ page, shop }) => {
  await shop.develop("pay");
  const { release } = await shop.gate("pay", PUBLISH);
  await shop.open(page, `/releases/${release}/publish`);
  await button(page, "Confirm publish").click();
  await button(page, "Publish for good").waitFor();
  const moved = shop.git("shop", "rev-parse", "HEAD");
  shop.commit("shop", { "NEWS.md": "Moved\n" });
  await button(page, "Check now").click();
  await expect(page.locator(".snapshot")).toContainText(shop.git("shop", "rev-parse", "HEAD").slice(0, 8));
  await expect(page.locator(".snapshot")).not.toContainText(moved.slice(0, 8));
  await expect(button(page, "Publish for good")).toHaveCount(0);

  await button(page, "Do not publish").click();
  await page.getByLabel("Park the release").check();
  await button(page, "Park the release").click();
  await button(page, "Request the publish").click();
  await publish(page);
  await expect(page.locator(".page-title")).toContainText("Published");
});
