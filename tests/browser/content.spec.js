import { button, expect, FINALS, link, test } from "./world.js";

const MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';

test("markup in a title, a design, a log and a diff is text, and nothing loads from elsewhere", async ({
  page,
  shop,
}) => {
  await shop.develop("markup", {
    title: MARKUP,
    design: `${MARKUP}\n\n[click](javascript:window.ran=1) ![pixel](http://127.0.0.1:9/pixel.png)`,
    says: [MARKUP],
    holds: ["final_review"],
    steps: [{ id: "s1", title: MARKUP, files: { "page.html": `${MARKUP}\n` } }],
  });
  const origins = new Set();
  page.on("request", (it) => origins.add(new URL(it.url()).origin));
  await shop.open(page, "/requirements/markup");
  await expect(page.locator("h1")).toHaveText(MARKUP);
  await expect(page.getByRole("region", { name: "Transcript" })).toHaveText(MARKUP);
  await link(page, "Design").click();
  await expect(page.locator(".markdown")).toHaveText(`${MARKUP} click [pixel]`);
  await expect(page.locator(".markdown :is(a, img, script)")).toHaveCount(0);
  await link(page, "Changes").click();
  await expect(page.locator(".line .text")).toHaveText(MARKUP);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect([...origins]).toEqual([shop.url]);
});

test("a listener without encryption warns before and after pairing", async ({ page, world }) => {
  const { url } = await world.run("web start --host 0.0.0.0 --port 0 --allow-insecure-http --no-open");
  await page.goto(`http://127.0.0.1:${new URL(url).port}`);
  await expect(page.getByRole("alert")).toContainText("Insecure connection");
  await page.getByLabel("Pairing code").fill(await world.serve());
  await button(page, "Pair").click();
  await link(page, "Dashboard").waitFor();
  await expect(page.getByRole("alert")).toContainText("Insecure connection");
});

test("a huge diff, a huge line and a flood of output keep the page small", async ({ page, shop }) => {
  const lock = Array.from({ length: 100_000 }, (_, index) => `p${index}\n`).join("");
  const files = {
    "a.lock": lock,
    "b.min.js": `${"x".repeat(500_000)}\n`,
    "src/cart.js": "export const total = () => 2990;\n",
  };
  await shop.develop("huge", {
    holds: ["final_review"],
    flood: 20_000,
    says: ["y".repeat(10_000_000), "The end"],
    steps: [{ id: "s1", title: "Grow", files }],
  });
  const elements = () => page.locator("*").count();
  await shop.open(page, "/requirements/huge");
  const transcript = page.getByRole("region", { name: "Transcript" });
  await expect(transcript.getByText("The end")).toBeInViewport();
  expect(await elements()).toBeLessThan(5000);
  expect((await transcript.textContent()).length).toBeLessThan(20_000);
  const oldest = await transcript.getByRole("listitem").first().textContent();
  await button(transcript, "Show earlier lines").click();
  await expect(transcript.getByText(`line ${oldest.split(" ")[1] - 200}`, { exact: true })).toBeAttached();

  await link(page, "Changes").click();
  await expect(page.getByText("498,000 more characters")).toBeVisible();
  await page.getByRole("button", { name: /a\.lock shop/ }).click();
  await page.getByRole("region", { name: "Diff" }).evaluate((it) => it.scrollTo(0, 1_000_000));
  await expect(page.getByText(/^p500\d\d$/).first()).toBeVisible();
  expect(await elements()).toBeLessThan(1500);
  await page.getByLabel("Split").check();
  await page.getByRole("navigation", { name: "Changed files" }).getByText("cart.js").click();
  const pair = page.locator(".lines", { hasText: "() => 2990" });
  await expect(pair.locator(".removed .text")).toHaveText("/** Amounts are in cents. */");
  await expect(pair.locator(".added .hljs-keyword")).toHaveText(["export", "const"]);
});

test("the board is paged, filtered from its address, live, and silent when idle", async ({ page, shop }) => {
  for (let number = 1; number <= 14; number++)
    await shop.run(`req submit --repo shop --label ${number % 7 ? "later" : "soon"}`, `Idea ${number}`);
  const sizes = [];
  page.on(
    "response",
    (it) => /\.(js|css)$/.test(it.url()) && sizes.push(Number(it.headers()["content-length"])),
  );
  await page.clock.install();
  await shop.open(page, "/requirements");
  const cards = page.getByRole("region", { name: "Backlog" }).getByRole("link");
  await expect(cards).toHaveCount(12);
  expect.soft(sizes.reduce((sum, it) => sum + it)).toBeLessThan(200 * 1024);
  await button(page, "Show more").click();
  await expect(cards).toHaveCount(14);

  await button(page, "Filter").click();
  await page.getByLabel("Label").fill("soon");
  await page.getByLabel("Table").check();
  await page.reload();
  await expect(page.locator("tbody tr")).toHaveText([/Idea 14/, /Idea 7/]);
  const asked = [];
  page.on("request", (it) => asked.push(new URL(it.url()).pathname));
  await page.clock.runFor("10:00");
  expect(asked).toEqual([]);
  await shop.run("req submit --repo shop --label soon Fresh");
  await expect(page.locator("tbody tr").first()).toContainText("Fresh");
  expect(new Set(asked)).toEqual(new Set(["/api/dashboard", "/api/requirements"]));
});

test("an attachment, labels and a budget go in with a requirement, and usage is charted", async ({
  page,
  shop,
}) => {
  await shop.open(page);
  await page.keyboard.press("c");
  await page.getByLabel("Title").fill("Follow the notes");
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "notes.md", mimeType: "text/markdown", buffer: Buffer.from("Use teal") });
  await button(page, "notes.md").waitFor();
  await page.getByText("More options").click();
  await page.getByLabel("Labels").fill("brand, ui");
  await page.getByLabel("Budget in tokens").fill("5000");
  await button(page, "Submit and start").click();
  await expect(page.getByText("The budget is spent").first()).toBeVisible();
  await expect(page.getByText("brand, ui")).toBeVisible();
  expect(shop.prompts("follow-the-notes")).toContain("Use teal");
  const saved = page.waitForEvent("download");
  await button(page, "notes.md").click();
  expect((await saved).suggestedFilename()).toBe("notes.md");
  await button(page, "Allow more rounds").click();
  await button(page, "Allow them").click();
  await shop.gate("follow-the-notes", FINALS);
  await link(page, "Execution").click();
  await link(page, "Usage").click();
  await expect(page.locator("tbody tr")).toContainText("$0.12");
});

test("an imported plan is run, steered and waived step by step on its live graph, and then changed", async ({
  page,
  shop,
}) => {
  const steps = ["a", "b", "c"].map((id) => ({
    id,
    title: `Step ${id}`,
    depends_on: id === "b" ? ["a"] : [],
  }));
  shop.script("plan", {
    holds: ["b"],
    revised: "Also in blue.\n",
    steps: steps.map((it) => ({ ...it, files: { [it.id]: "x\n" } })),
  });
  const agreed = {
    requirement: { key: "plan", title: "Agreed", repos: ["shop"], autopilot: false },
    requirement_design: "# Agreed\n",
    technical_design: "# How\n",
    steps,
  };
  await shop.open(page, "/requirements");
  await button(page, "Import").click();
  const buffer = Buffer.from(`\ufeff${JSON.stringify(agreed)}`, "utf16le");
  await page
    .getByLabel("Choose a file")
    .setInputFiles({ name: "plan.json", mimeType: "application/json", buffer });
  await expect(page.getByLabel("JSON")).toHaveValue(JSON.stringify(agreed));
  await button(page.getByRole("dialog"), "Import").click();
  await button(page, "Approve these designs").click();
  await link(page, "Development").click();

  const node = (id) =>
    page.getByRole("region", { name: "Step graph" }).getByRole("button", { name: `Step ${id}` });
  await expect(node("b")).toContainText("Waits for others");
  await node("b").click();
  await button(page, "Run this step").click();
  await expect(node("a")).toContainText("Passed");
  await page.getByLabel("Tell the agent something").fill("Keep it short");
  await button(page, "Steer").click();
  await expect(page.getByText("Heard: Keep it short")).toBeVisible();
  shop.letGo("plan");
  await expect(node("b")).toContainText("Passed");
  await expect(node("c")).toContainText("Ready");
  await node("c").click();
  await button(page, "Waive this step").click();
  await page.getByLabel("Reason").fill("Not needed");
  await button(page, "Waive").click();
  await expect(node("c")).toContainText("Waived");

  await button(page, "More actions").click();
  await button(page, "Change what is wanted").click();
  await page.getByLabel("What should be different?").fill("Make it blue");
  await button(page, "Send to the analyst").click();
  await button(page, "Answer").click();
  await expect(page.locator(".line.removed")).toHaveText("-# Agreed");
});
