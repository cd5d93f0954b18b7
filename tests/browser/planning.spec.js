import { button, expect, FINALS, link, PUBLISH, test } from "./world.js";

/** Gives a field a text file, as a drop or a paste does. */
function hand(field, how, name) {
  const send = (target, [how, name]) => {
    const data = new DataTransfer();
    data.items.add(new File([`The words of ${name}`], name));
    const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    target.dispatchEvent(how === "drop" ? new DragEvent(how, init) : new ClipboardEvent(how, init));
  };
  return field.evaluate(send, [how, name]);
}

test("the form takes quick, files, labels, a due date and an order, and the filters find them", async ({
  page,
  shop,
}) => {
  await shop.run("req submit --repo shop --key first --due 2099-06-01 First");
  await shop.open(page);
  await page.keyboard.press("c");
  await page.getByLabel("Title").fill("Pay");
  // The second file comes while the first is on its way.
  let letThrough;
  const held = new Promise((resolve) => {
    letThrough = resolve;
  });
  await page.route("**/api/attachments", (it) => held.then(() => it.continue()));
  await hand(page.getByLabel("Title"), "drop", "dropped.txt");
  await hand(page.getByLabel("Description"), "paste", "pasted.txt");
  letThrough();
  await button(page, "dropped.txt").waitFor();
  await button(page, "pasted.txt").waitFor();
  await page.getByLabel("Quick").check();
  await page.getByText("More options").click();
  await page.getByLabel("Labels").fill("money, urgent");
  await page.getByLabel("Due date").fill("2020-03-01");
  await page.getByLabel("Start after").fill("first");
  await page.getByLabel("Key", { exact: true }).fill("pay");
  await button(page, "Submit and start").click();
  await button(page, "Approve these designs").click();
  await expect(page.locator(".page-title")).toContainText("After first");
  await expect(page.getByText("Autopilot · Ship · Quick")).toBeVisible();
  for (const name of ["dropped", "pasted"]) expect(shop.prompts("pay")).toContain(`The words of ${name}.txt`);

  await link(page.getByRole("navigation", { name: "Main" }), "Requirements").click();
  const titles = page.locator(".ticket .title");
  await expect(titles).toHaveText(["First", "Pay"]);
  await expect(page.locator(".ticket").last()).toContainText(
    /After first.*#money#urgentOverdue: Mar 1, 2020/,
  );
  await button(page, "Filter").click();
  await page.getByLabel("Label").pressSequentially("Urgent");
  await expect(titles).toHaveText(["Pay"]);
  await button(page, "Clear").click();
  await expect(titles).toHaveCount(2);
  await page.getByLabel("Due by").pressSequentially("03012020");
  await expect(page).toHaveURL(/due_by=2020-03-01/);
  await expect(titles).toHaveText(["Pay"]);

  await titles.click();
  await button(page, "More actions").click();
  await button(page, "Edit").click();
  for (const field of ["Labels", "Due date", "Start after"]) await page.getByLabel(field).clear();
  await button(page, "Save").click();
  await shop.gate("pay", PUBLISH);
  expect(await shop.run("req show pay")).toMatchObject({
    labels: [],
    due: null,
    after: [],
    runs: { used: 3 },
  });
});

test("a small change goes the quick way, is planned again at a blocker, and its job is paused and cancelled", async ({
  page,
  shop,
}) => {
  await shop.start("pay", { small: true, blocker: "The design cannot work." });
  await shop.gate("pay", FINALS);
  await shop.open(page, "/requirements/pay");
  await page.getByLabel("Go the quick way").check();
  await button(page, "Approve these designs").click();
  await page.getByLabel("Plan again").check();
  await expect(page.getByText("Autopilot · Ship · Quick")).toBeVisible();
  expect((await shop.run("job list --req pay")).items.map((it) => it.type)).not.toContain("plan");
  shop.script("pay", { holds: ["s2"], says: ["At work"] });
  await page.getByLabel("Note (optional)").fill("Use tokens");
  await button(page, "Send the decision").click();
  await button(page, "Start a new cycle").click();
  await page.getByText("At work").waitFor();
  const { cycles, job } = await shop.run("req show pay");
  expect(cycles.map((it) => it.note)).toEqual([null, "Use tokens"]);
  await link(page, "Development").click();
  await expect(page.getByText("Use tokens", { exact: true })).toBeVisible();
  await page.locator("summary", { hasText: "Cycle 1Read-only" }).click();
  await expect(page.locator("details[open]")).toContainText("Not done");
  await expect(page.locator("details[open]")).not.toContainText(/Use tokens|At work|Waive this step/);

  await page.goto(`${shop.url}/jobs/${job}`);
  const [status, runs] = [page.locator(".page-title"), page.getByRole("navigation", { name: "Runs" })];
  await button(page, "Pause").click();
  await expect(runs).not.toContainText("Running");
  await button(page, "Resume").click();
  await expect(runs.getByRole("link").nth(1)).toContainText("Running");
  await button(page, "Cancel the job").click();
  await page.getByLabel("Reason").fill("Wrong way");
  await button(page, "Cancel it").click();
  await expect(status).toContainText("Cancelled");
  expect((await shop.run(`job show ${job}`)).status).toBe("cancelled");
});
