import { readdirSync } from "node:fs";
import { forge } from "./forge.js";
import { button, expect, link, PUBLISH, publishByHand, test } from "./world.js";

test("a conflict resolved by hand is continued, and a forced integration lists what it discards", async ({
  page,
  shop,
}) => {
  for (const key of ["red", "blue"]) await shop.finish(key, ["shop"], { "colour.txt": `${key}\n` });
  await shop.run("release create Both --key both --req red --req blue");
  await shop.open(page, "/releases/both");
  await button(page, "Integrate").click();
  const conflict = page.locator(".finding", { hasText: "Conflict in shop: blue, red" });
  await expect(conflict).toContainText("colour.txt");
  const worktree = "home/work/releases/both/shop";
  await expect(conflict).toContainText(shop.path(worktree));
  shop.write({ "colour.txt": "purple\n" }, worktree);
  await expect(page.getByText("The merge stopped at blue")).toBeVisible();
  await button(page, "I have resolved it: continue").click();
  await expect(page.getByText("Files are still unmerged: colour.txt")).toBeVisible();
  shop.git(`../${worktree}`, "add", "colour.txt");
  await button(page, "I have resolved it: continue").click();
  await button(page, "Publish").waitFor();
  await link(page.getByRole("main"), "Publish").click();
  await expect(page.getByText("purple")).toBeVisible();

  shop.write({ "notes.txt": "Mine\n" }, worktree);
  await button(page, "More actions").click();
  await button(page, "Discard changes and integrate").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("notes.txt");
  await expect(dialog).toContainText("the resolution of the conflict of blue");
  await button(dialog, "Discard changes and integrate").click();
  await expect(conflict).toBeVisible();
  expect(readdirSync(shop.path(worktree))).not.toContain("notes.txt");
});

test("a partial publish whose other target has moved is reconciled", async ({ page, world }) => {
  for (const name of ["api", "web"]) await world.addRemote(name);
  await world.finish("both", ["api", "web"], { "both.txt": "x\n" });
  await world.run("release create Both --key both --req both");
  await world.run("release integrate both");
  world.hook("code/web.git/hooks/pre-receive", "! grep -q refs/heads/main");
  await world.open(page, "/releases/both");
  await publishByHand(page);
  await expect(page.locator(".finding", { hasText: "web → main" })).toContainText("Not published");
  const published = world.git("api.git", "rev-parse", "main");

  world.hook("code/web.git/hooks/pre-receive", "true");
  world.commit("web", { "NEWS.md": "Moved\n" });
  world.git("web", "push", "-q", "../web.git", "main");
  await button(page.locator(".notice"), "Retry the publish").click();
  await expect(page.getByText("the target of web got new commits")).toBeVisible();
  await button(page, "Reconcile").click();
  await button(page, "Publish").waitFor();
  await expect(page.getByText("needs a new confirmation")).toBeVisible();
  await expect(button(page, "Retry the publish")).toHaveCount(0);
  await publishByHand(page);
  await expect(page.locator(".page-title .badges")).toHaveText(/^Published/);
  expect(world.git("web.git", "ls-tree", "--name-only", "main")).toMatch(/NEWS\.md\nboth\.txt/);
  expect(world.git("api.git", "rev-parse", "main")).toBe(published);
});

test("a delivery by document says so at the gate, and shows where its patches are", async ({
  page,
  world,
}) => {
  await world.addAgent();
  await world.run("repo add shop --deliver document --test true", world.checkout("shop"));
  const before = world.git("shop", "show-ref");
  await world.develop("pay");
  const { release } = await world.gate("pay", PUBLISH);
  await world.open(page, `/releases/${release}`);
  await button(page, "Confirm publish").click();
  await expect(page.getByRole("alert")).toContainText("This writes a report and patches");
  await button(page, "Publish for good").click();
  const delivery = page.getByRole("region", { name: "Published" });
  const folder = world.path("home/deliveries", release, "shop");
  await expect(delivery).toContainText(folder);
  expect(readdirSync(folder)).toEqual([expect.stringMatching(/^0001-.*\.patch$/)]);
  expect(world.git("shop", "show-ref")).toBe(before);
  await expect(delivery).toContainText("The target is unchanged");
  await expect(button(delivery, "Verify")).toHaveCount(0);
  await link(delivery, "Read the delivery report").click();
  await expect(page.getByRole("main")).toContainText("Change pay");
});

test("a pull request is opened, opened anew after it was closed, and released by its merge", async ({
  page,
  world,
}) => {
  // Only a click asks the forge, so no button goes away under the test.
  world.write({ "home/config.toml": "watch_interval = '1h'\n" });
  const requests = await forge(world);
  await world.addAgent();
  world.git("", "clone", "-q", "--bare", world.checkout("shop"), "shop.git");
  await world.run("repo add shop http://github.localhost/code/shop.git --deliver pr --test true");
  await world.develop("pay");
  await world.open(page, "/requirements/pay");
  await button(page, "Confirm publish").click();
  await expect(page.getByRole("alert")).toContainText("This opens a pull request against shop:main");
  await button(page, "Publish for good").click();
  const open = link(page, "The pull request is open");
  await expect(open).toHaveAttribute("href", /pull\/1$/);
  await expect(page.getByText("Waiting for the pull requests")).toBeVisible();

  requests[0].state = "closed";
  await button(page, "Check now").click();
  await expect(page.getByText("pull/1 was closed without a merge")).toBeVisible();
  await button(page, "Try again").click();
  await expect(open).toHaveAttribute("href", /pull\/2$/);

  const commit = world.git("shop.git", "rev-parse", requests[1].head.ref);
  world.git("shop.git", "update-ref", "refs/heads/main", commit);
  Object.assign(requests[1], {
    state: "closed",
    merged_at: "2027-01-02T12:00:00Z",
    merge_commit_sha: commit,
  });
  await button(page, "Check now").click();
  await expect(page.getByRole("region", { name: "Published" })).toContainText(
    `The pull request is merged ${commit.slice(0, 8)}`,
  );
});
