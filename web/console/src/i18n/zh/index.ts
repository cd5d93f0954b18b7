import { approval } from "./approval";
import { common } from "./common";
import { execution } from "./execution";
import { refusals } from "./refusals";
import { release } from "./release";
import { requirement } from "./requirement";
import { settings } from "./settings";

export { kinds } from "./engine";

/** Simplified Chinese, by English phrase. */
export const zh = {
  ...approval,
  ...common,
  ...execution,
  ...refusals,
  ...release,
  ...requirement,
  ...settings,
};
