import { header } from "./measure.ts";
import { browser } from "./rows/browser.ts";
import { flow } from "./rows/flow.ts";
import { forecast } from "./rows/forecast.ts";
import { load } from "./rows/load.ts";
import { manual } from "./rows/manual.ts";
import { server } from "./rows/server.ts";
import { wide } from "./rows/wide.ts";

const groups = new Map(Object.entries({ browser, server, flow, manual, forecast, load, wide }));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...groups.keys()];

header("Measure", "workspace", "Peers or baseline", "Ratio", "Goal", "");
for (const name of wanted) {
  const group = groups.get(name);
  if (!group) throw new Error(`There is no group ${name}. Choose from: ${[...groups.keys()].join(", ")}`);
  await group();
}
