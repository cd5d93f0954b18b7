import { readFileSync } from "node:fs";
import { button, expect, link, publish, test } from "./world.js";

const writing = (files) => ({ flags: [], steps: [{ id: "s1", title: "Write", files }] });
const testThat = (body) =>
  `import fs from "node:fs";\nimport test from "node:test";\ntest("it", () => { ${body} });\n`;

async function finish(world, scripts) {
  await Promise.all(Object.entries(scripts).map(([key, script]) => world.develop(key, script)));
  for (const key of Object.keys(scripts)) await world.until(`req show ${key}`, (it) => it.status === "ready");
}

test("a conflict is forecast on the board and in the wizard", async ({ page, shop }) => {
  await finish(shop, { one: writing({ "same.txt": "1\n" }), two: writing({ "same.txt": "2\n" }) });
  await shop.open(page, "/requirements");
  await expect(page.getByRole("link", { name: "Change one" })).toContainText("Conflicts with two");
  await link(page, "Releases").click();
  await button(page, "New release").click();
  await page.getByLabel("Change one").check();
  await button(page, "Next").click();
  await expect(page.getByText("No conflict is expected")).toBeVisible();
  await button(page, "Back").click();
  await page.getByLabel("Change two").check();
  await button(page, "Next").click();
  await expect(page.locator(".finding")).toContainText(/will conflict with .* in shop.*same\.txt/);
  await button(page, "Merge two earlier").click();
  await button(page, "Next").click();
  await page.getByLabel("Key").fill("both");
  await button(page, "Create the release").click();
  await expect(page).toHaveURL(/releases\/both$/);
  expect((await shop.run("release show both")).requirements).toEqual(["two", "one"]);
});

test("a culprit is dropped, the gate shows a weakened and a flaky test, and the publish is verified", async ({
  page,
  shop,
}) => {
  const armed = shop.path("tmp", "flake");
  await finish(shop, {
    good: writing({
      "test/cart.test.js":
        'import test from "node:test";\ntest.skip("adds shipping to the items", () => {});\n',
      "test/flaky.test.js": testThat(
        `if (fs.existsSync("${armed}")) { fs.rmSync("${armed}"); throw new Error("flake"); }`,
      ),
    }),
    bad: {
      ...writing({ "test/bad.test.js": testThat('throw new Error("bad");').replace('"it"', '"bad"') }),
      holds: ["bugfix"],
    },
  });
  shop.script("good", { bug: { requirement: "bad", title: "It throws", steps: "Run the tests." } });
  await shop.run("release create Both --key both --req good --req bad");
  await shop.open(page, "/releases/both");
  await expect(page.getByText("bad breaks the tests")).toBeVisible();
  await shop.until(
    "job list --req bad",
    ({ items }) => items[0].type === "bugfix" && items[0].status === "running",
  );
  shop.write({ flake: "" }, "tmp");
  await button(page, "Ship the rest").click();
  await button(page, "Take them out").click();

  await expect(page.locator(".finding.warn", { hasText: "Tests are now skipped" })).toContainText(
    "cart.test.js",
  );
  await expect(page.getByText("Flaky: it failed once")).toBeVisible();
  await publish(page);
  await button(page, "Verify").click();
  await expect(page.getByRole("alert")).toHaveText("What is published is what was tested.");
  expect(shop.git("shop", "ls-files", "test")).toBe("test/cart.test.js\ntest/flaky.test.js");
  const saved = page.waitForEvent("download");
  await button(page, "Save as Markdown").click();
  expect(readFileSync(await (await saved).path(), "utf8")).toContain("Change good");
});
