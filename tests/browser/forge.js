// GitHub's API for pull requests. The real `gh` reaches it through a socket, and has no network.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { which } from "./world.js";

/** Serves `http://github.localhost/code/NAME.git` from the world's `code`, and gives the requests that are opened. */
export async function forge(world) {
  const requests = [];
  async function answer(call) {
    const [, number] = /\/pulls(?:\/(\d+))?/.exec(call.url) ?? [];
    if (number) return requests[number - 1];
    if (call.method === "GET")
      return call.url.includes("/pulls") ? requests.filter((it) => it.state === "open") : {};
    const { head, base } = await json(call);
    const made = { number: requests.length + 1, state: "open", head: { ref: head }, base: { ref: base } };
    requests.push({ ...made, html_url: `http://github.localhost/code/pull/${made.number}` });
    return requests.at(-1);
  }
  const server = createServer(async (call, reply) =>
    reply.setHeader("content-type", "application/json").end(JSON.stringify(await answer(call))),
  );
  await once(server.listen(world.path("forge")).unref(), "listening");
  world.write({
    "user/.config/gh/config.yml": `http_unix_socket: ${world.path("forge")}\n`,
    "user/.config/gh/hosts.yml": "github.localhost:\n  user: dana\n  oauth_token: dummy\n",
  });
  const [unshare, gh] = which("unshare gh");
  world.hook("bin/gh", `exec ${unshare} -rn ${gh} "$@"`);
  world.git("", "config", "--global", `url.${world.root}/.insteadOf`, "http://github.localhost/");
  return requests;
}
