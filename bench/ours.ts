// `workspace`, reached as the peers are: over TCP, with a paired session.

import { cpSync, existsSync, renameSync } from "node:fs";
import type { BrowserContext } from "playwright-core";
import { folder, launch, run, until, variable } from "./machine.ts";
import { DESCRIPTION, Server } from "./server.ts";

export const BINARY = `${variable("BUILD")}/workspace`;

export interface Requirement {
  key: string;
  status: string;
  release: string | null;
  approval: number | null;
  operation: number | null;
  block: unknown;
  repos: { path: string }[];
}

export class Ours extends Server {
  protected readonly health = "/healthz";
  readonly home = `${this.env.HOME}/.workspace-cli`;

  /** On a home with this many requirements, a fifth as many releases and their history. */
  static async seeded(requirements: number): Promise<Ours> {
    const [ours, seed] = [new Ours(), `${variable("CACHE")}/seed-${requirements}`];
    if (!existsSync(seed)) {
      const draft = folder("seed");
      run(ours.env, "/", `${variable("BUILD")}/examples/seed`, `${draft}/workspace.db`, String(requirements));
      renameSync(draft, seed);
    }
    cpSync(seed, ours.home, { recursive: true });
    return ours.pair();
  }

  protected launch() {
    return launch(this.env, BINARY, "daemon", "start", "--foreground");
  }

  cli<T = Requirement>(...words: string[]): T {
    return JSON.parse(run(this.env, "/", BINARY, "--json", ...words));
  }

  private async pair(): Promise<this> {
    this.cli("web", "start", "--no-open", "--port", String(this.port));
    this.cli("daemon", "stop");
    await this.start();
    const code = this.cli<{ pairing_code: string }>("web", "pair").pairing_code;
    const session = await this.json<{ csrf_token: string }>("/api/pair", { code, label: "bench" });
    this.headers["x-csrf-token"] = session.csrf_token;
    return this;
  }

  async setUp(repo: string): Promise<this> {
    await this.pair();
    this.cli("agent", "add", "fake", "--provider", "command", "--command", "agent");
    this.cli("repo", "add", "app", repo, "--test", "true");
    return this;
  }

  create(title: string) {
    return this.send("POST", "/api/requirements", { title, description: DESCRIPTION, repos: ["app"] });
  }

  list() {
    return "/api/board?limit=12";
  }

  async board(context: BrowserContext) {
    await this.shareCookie(context);
    return "/requirements";
  }

  /** Submits and accepts a requirement that ships by itself. */
  submit(key: string, more: object = {}) {
    return this.json("/api/requirements", {
      title: key,
      key,
      repos: ["app"],
      ship: true,
      accept: {},
      ...more,
    });
  }

  reaches(key: string, done: (it: Requirement) => boolean): Promise<Requirement> {
    return until(
      key,
      async () => {
        const it = await this.json<Requirement>(`/api/requirements/${key}`);
        if (it.block) throw new Error(`${key} is blocked: ${JSON.stringify(it.block)}`);
        return done(it) ? it : undefined;
      },
      100,
    );
  }

  /** Waits until it asks and nothing else runs, and gives the way to say yes. */
  async gate(key: string): Promise<() => Promise<unknown>> {
    const { approval } = await this.reaches(key, (it) => it.approval !== null && it.operation === null);
    const { example } = await this.json<{ example: object }>(`/api/approvals/${approval}`);
    return () => this.json(`/api/approvals/${approval}/respond`, example);
  }
}
