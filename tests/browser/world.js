import { execFile, execFileSync } from "node:child_process";
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { test as base, expect } from "@playwright/test";

const BINARY = resolve(
  process.env.WORKSPACE_BINARY ?? join(import.meta.dirname, "../../target/debug/workspace"),
);

/** All that is on the PATH, so that no test can find a real agent. */
const TOOLS = [
  process.execPath,
  ...which("git sh basename cat chmod cp dirname env grep ls mkdir mv rm sed sleep touch tr uname wc"),
];

export function which(programs) {
  return execFileSync("which", programs.split(" "), { encoding: "utf8" }).trim().split("\n");
}

const SHOP = {
  "package.json": '{ "type": "module" }\n',
  "src/cart.js": `/** Amounts are in cents. */
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function total(cart) {
  return subtotal(cart.items) + cart.shipping;
}
`,
  "test/cart.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../src/cart.js";

test("adds shipping to the items", () => {
  assert.equal(total({ items: [{ price: 1250, quantity: 2 }], shipping: 490 }), 2990);
});
`,
};

/** A temporary folder that is the whole machine, as far as the binary can tell. */
export class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), "browser-")));
  env = {
    PATH: this.path("bin"),
    HOME: this.path("user"),
    TMPDIR: this.path("tmp"),
    WORKSPACE_CLI_HOME: this.path("home"),
    GIT_CONFIG_NOSYSTEM: "1",
  };

  constructor() {
    for (const folder of ["bin", "tmp", "scripts", "code"]) mkdirSync(this.path(folder));
    for (const tool of TOOLS) symlinkSync(tool, this.path("bin", basename(tool)));
    symlinkSync(BINARY, this.path("bin", "workspace"));
    this.write({
      "user/.gitconfig": "[user]\nname = Dana Park\nemail = dana@example.com\n[init]\ndefaultBranch = main\n",
    });
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  write(files, under = "") {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(under, name)), { recursive: true });
      writeFileSync(this.path(under, name), content);
    }
  }

  hook(name, script) {
    this.write({ [name]: `#!/bin/sh\n${script}\n` });
    chmodSync(this.path(name), 0o755);
    return this.path(name);
  }

  /** Runs the binary with `--json`. The first argument is split at spaces, and the others are not. */
  run(words, ...more) {
    return new Promise((resolve, reject) => {
      execFile(
        BINARY,
        ["--json", ...words.split(" "), ...more],
        { env: this.env, cwd: this.root },
        (error, stdout, stderr) =>
          // 3 is "it waits for a person".
          error && error.code !== 3
            ? reject(new Error(`workspace ${words}: ${stdout}${stderr}`))
            : resolve(JSON.parse(stdout)),
      );
    });
  }

  git(repo, ...words) {
    return execFileSync("git", words, {
      env: this.env,
      cwd: this.path("code", repo),
      encoding: "utf8",
    }).trim();
  }

  commit(repo, files) {
    this.write(files, join("code", repo));
    this.git(repo, "init", "-q");
    this.git(repo, "add", "-A");
    this.git(repo, "commit", "-qm", `Write ${Object.keys(files)[0]}`);
    return this.path("code", repo);
  }

  /** A small shop with a test. */
  checkout(name) {
    return this.commit(name, SHOP);
  }

  addRepo(name) {
    return this.run(`repo add ${name}`, this.checkout(name), "--test", "node --test");
  }

  /** A repo whose remote is the bare `NAME.git`. */
  addRemote(name) {
    this.git("", "clone", "-q", "--bare", this.checkout(name), `${name}.git`);
    return this.run(`repo add ${name}`, this.path("code", `${name}.git`));
  }

  addAgent(name = "scripted") {
    return this.run(
      `agent add ${name} --provider command --command`,
      `node '${import.meta.dirname}/agent.js' '${this.path("scripts")}'`,
    );
  }

  /** Tells `agent.js` what to do for a requirement, or with `any` for all of them. */
  script(key, script) {
    this.write({ [`${key}.json`]: JSON.stringify(script) }, "scripts");
  }

  letGo(key) {
    this.write({ [`${key}.go`]: "" }, "scripts");
  }

  prompts(key) {
    return readFileSync(this.path("scripts", `${key}.prompts`), "utf8");
  }

  async start(key, { title = `Change ${key}`, repo = "shop", flags = ["--ship"], ...script } = {}) {
    this.script(key, script);
    await this.run(`req submit --key ${key} --repo ${repo}`, title, ...flags);
    await this.run(`req accept ${key}`);
  }

  async until(words, holds) {
    let found;
    const look = async () => {
      found = await this.run(words);
      return holds(found) ? "holds" : JSON.stringify(found);
    };
    await expect.poll(look, { message: words, intervals: [100, 200, 300], timeout: 120_000 }).toBe("holds");
    return found;
  }

  /** Waits for the question of a requirement, or of its release. */
  async gate(key, type) {
    const isIt = (it) => it.type === type && (it.requirement === key || it.release?.includes(key));
    return (await this.until("approval list", ({ items }) => items.some(isIt))).items.find(isIt);
  }

  async answer(key, type, response) {
    const approval = await this.gate(key, type);
    await this.run(`approval respond ${approval.id} --data`, JSON.stringify(response ?? approval.example));
  }

  /** Starts a requirement, and approves its designs. */
  async develop(key, script) {
    await this.start(key, script);
    await this.answer(key, FINALS);
  }

  /** Finishes a manual requirement that writes the same files in each repo. */
  async finish(key, repos, files) {
    await this.run(`req create ${key} --key ${key}`, ...repos.flatMap((it) => ["--repo", it]));
    for (const repo of repos) this.write(files, `home/work/requirements/${key}/${repo}`);
    await this.run(`req finish ${key}`);
  }

  /** Gives a new pairing code. */
  async serve() {
    const { url, pairing_code } = await this.run("web start --port 0 --no-open");
    this.url = url;
    return pairing_code;
  }

  async open(page, path = "/") {
    const code = await this.serve();
    await page.goto(`${this.url}${path}#code=${code}`);
    await expect(page.getByRole("status", { name: "Connection" })).toHaveText("Live");
  }

  async end() {
    await this.run("daemon stop");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const FINALS = "artifact_finalization";
export const PUBLISH = "publish_confirmation";

/** Collects what the browser's console calls an error. */
export function errorsOf(page) {
  const errors = [];
  page.on("console", (it) => it.type() === "error" && errors.push(`${it.text()} ${it.location().url}`));
  page.on("pageerror", (it) => errors.push(String(it.stack)));
  return errors;
}

export const test = base.extend({
  /** The errors that a test provokes. Any other fails it. */
  provoked: [/^$/, { option: true }],
  world: async ({ provoked, page }, use) => {
    const [world, errors] = [new World(), errorsOf(page)];
    await use(world);
    const unexpected = errors.filter((it) => !provoked.test(it));
    await world.end();
    expect(unexpected).toEqual([]);
  },
  /** A world with the scripted agent and the repo `shop`. */
  shop: async ({ world }, use) => {
    await world.addAgent();
    await world.addRepo("shop");
    await use(world);
  },
});

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });

/** The second click of a publish, which a double click does not count as. */
export async function publish(page) {
  await button(page, "Confirm publish").click();
  await expect(page.getByRole("alert")).toContainText("cannot be undone");
  await button(page, "Publish for good").click();
}

export async function publishByHand(page) {
  await button(page, "Publish").click();
  await page.getByLabel("I have tested this release").check();
  await publish(page);
}

export { expect };
