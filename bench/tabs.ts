// Stands for open tabs, in a process of its own as a browser is. Usage: node tabs.ts COOKIE URL...

import { get } from "node:http";

const [cookie, ...urls] = process.argv.slice(2);
for (const url of urls) {
  get(url, { headers: { cookie } }, (reply) => {
    if (reply.statusCode !== 200) throw new Error(`${url}: ${reply.statusCode}`);
    reply.resume();
  });
}
