// OpenWorkshop and vibe-kanban, through their own APIs.

import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import type { BrowserContext } from "playwright-core";
import { launch, variable } from "./machine.ts";
import { DESCRIPTION, Server } from "./server.ts";

const PEERS = `${variable("CACHE")}/peers`;

export class OpenWorkshop extends Server {
  protected readonly health = "/api/system/status";
  private project = "";
  private commission = "";

  protected launch() {
    const program = `${PEERS}/node_modules/openworkshop/apps/server/dist/cli.js`;
    return launch(this.env, "node", program, "start", "--foreground", "--port", String(this.port));
  }

  async setUp(path: string): Promise<this> {
    await this.start();
    await this.send("POST", "/api/auth/initialize", { pin: "123456" });
    appendFileSync(`${path}/.git/info/exclude`, ".openworkshop/\n");
    const root = await this.json("/api/roots", { path: dirname(path) });
    this.project = (await this.json("/api/projects", { name: "app", path, rootPathId: root.id })).id;
    return this;
  }

  /** Its tasks come ten to a requirement. */
  override async group() {
    const { id } = await this.json(`/api/projects/${this.project}/commissions`, { title: "Work" });
    this.commission = `/api/commissions/${id}`;
    const agreed = { contentMarkdown: DESCRIPTION, acceptanceCriteria: ["It works."] };
    await this.json(`${this.commission}/requirements/approved`, agreed);
  }

  create(title: string) {
    return this.send("POST", `${this.commission}/tasks`, { title, description: DESCRIPTION });
  }

  list() {
    return `/api/projects/${this.project}/tasks?includeArchived=true`;
  }

  async board(context: BrowserContext) {
    await this.shareCookie(context);
    await context.addInitScript(() => localStorage.setItem("workshop:selected-workspace-view", "board"));
    return "/";
  }
}

export class VibeKanban extends Server {
  protected readonly health = "/api/health";
  private project = "";

  protected launch() {
    return launch({ ...this.env, PORT: String(this.port) }, `${PEERS}/vibe-kanban`);
  }

  private async data<T = { id: string }>(path: string, body?: unknown): Promise<T> {
    return (await this.json<{ data: T }>(path, body)).data;
  }

  async setUp(repo: string): Promise<this> {
    await this.start();
    const { config } = await this.data<{ config: object }>("/api/info");
    const seen = ["disclaimer", "onboarding", "github_login", "telemetry"].map((it) => [
      `${it}_acknowledged`,
      true,
    ]);
    const quiet = { analytics_enabled: false, show_release_notes: false };
    await this.send("PUT", "/api/config", { ...config, ...Object.fromEntries(seen), ...quiet });
    const project = { name: "app", git_repo_path: repo, use_existing_repo: true };
    this.project = (await this.data("/api/projects", project)).id;
    return this;
  }

  create(title: string) {
    return this.data("/api/tasks", { project_id: this.project, title, description: DESCRIPTION });
  }

  startAgent(task: string) {
    const attempt = { task_id: task, executor_profile_id: { executor: "CLAUDE_CODE" }, base_branch: "main" };
    return this.data("/api/task-attempts", attempt);
  }

  list() {
    return `/api/tasks?project_id=${this.project}`;
  }

  async board() {
    return `/projects/${this.project}/tasks`;
  }
}
