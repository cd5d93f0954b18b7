// A product as a server on loopback, with one keep-alive client.

import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { buffer } from "node:stream/consumers";
import type { BrowserContext } from "playwright-core";
import { end, until, user } from "./machine.ts";

export const DESCRIPTION = "A description of the usual length, in plain words. ".repeat(4).slice(0, 200);

let lastPort = 9000;

export abstract class Server {
  readonly env = user();
  readonly port = ++lastPort;
  readonly origin = `http://127.0.0.1:${this.port}`;
  protected headers: Record<string, string> = {};
  private readonly agent = new Agent({ keepAlive: true });
  private child?: ChildProcess;

  protected abstract readonly health: string;
  protected abstract launch(): ChildProcess;
  /** Signs in, and registers a checkout. */
  abstract setUp(repo: string): Promise<this>;
  /** Comes before each ten `create`s, and is not timed. */
  async group(): Promise<void> {}
  abstract create(title: string): Promise<unknown>;
  /** What its board reads. */
  abstract list(): string;
  /** Readies a browser, and gives the board's path. */
  abstract board(context: BrowserContext): Promise<string>;

  get process(): ChildProcess {
    if (!this.child) throw new Error("The server was never started.");
    return this.child;
  }

  get cookie(): string {
    return String(this.headers.cookie);
  }

  async start(): Promise<void> {
    this.child = this.launch();
    await until(this.health, () => this.send("GET", this.health).catch(() => undefined), 1);
  }

  async stop(): Promise<void> {
    this.agent.destroy();
    await end(this.process);
  }

  private async open(method: string, path: string, body?: unknown): Promise<IncomingMessage> {
    const write = {
      "content-type": "application/json",
      origin: this.origin,
      "idempotency-key": crypto.randomUUID(),
    };
    const headers = { ...this.headers, ...(body === undefined ? {} : write) };
    const sent = request(this.origin + path, { method, headers, agent: this.agent }).end(
      JSON.stringify(body),
    );
    const [reply] = (await once(sent, "response")) as [IncomingMessage];
    const cookie = reply.headers["set-cookie"]?.[0]?.split(";")[0];
    if (cookie) this.headers.cookie = cookie;
    if (Number(reply.statusCode) < 300) return reply;
    throw new Error(`${method} ${path}: ${reply.statusCode} ${await buffer(reply)}`);
  }

  async send(method: string, path: string, body?: unknown): Promise<Buffer> {
    return buffer(await this.open(method, path, body));
  }

  async json<T = { id: string }>(path: string, body?: unknown): Promise<T> {
    return JSON.parse(String(await this.send(body === undefined ? "GET" : "POST", path, body)));
  }

  protected async shareCookie(context: BrowserContext): Promise<void> {
    const [name = "", value = ""] = this.cookie.split("=");
    await context.addCookies([{ name, value, url: this.origin }]);
  }
}
