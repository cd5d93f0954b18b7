// `workspace mcp serve`, as an agent talks to it.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface, type Interface } from "node:readline";
import { BINARY, type Ours } from "./ours.ts";

export class Mcp {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly lines: Interface;

  private constructor({ env }: Ours) {
    this.child = spawn(BINARY, ["mcp", "serve"], { env });
    this.lines = createInterface(this.child.stdout);
  }

  static async start(ours: Ours): Promise<Mcp> {
    const it = new Mcp(ours);
    const clientInfo = { name: "bench", version: "1" };
    await it.ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    it.send({ method: "notifications/initialized" });
    return it;
  }

  call(name: string, input: object): Promise<void> {
    return this.ask("tools/call", { name, arguments: input });
  }

  stop(): void {
    this.child.stdin.end();
  }

  private send(message: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  private async ask(method: string, params: object): Promise<void> {
    this.send({ id: crypto.randomUUID(), method, params });
    const [line] = (await once(this.lines, "line")) as [string];
    const { result } = JSON.parse(line) as { result?: { isError?: boolean } };
    if (!result || result.isError) throw new Error(line);
  }
}
