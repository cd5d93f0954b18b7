import { type Phrase, t } from "../i18n";
import type { Tab } from "../ui/layout";

type Sections = [path: string, name: Phrase][];

export const EXECUTION_TABS: Sections = [
  ["", "Jobs"],
  ["runs", "Runs"],
  ["workers", "Workers"],
  ["operations", "Operations"],
  ["artifacts", "Artifacts"],
  ["usage", "Usage"],
];

export const SETTINGS_TABS: Sections = [
  ["", "Repos"],
  ["agents", "Agents"],
  ["pools", "Pools"],
  ["policies", "Review policies"],
  ["notifications", "Notifications"],
  ["system", "System"],
  ["devices", "Devices"],
  ["preferences", "Preferences"],
];

export const tabsOf = (sections: Sections): Tab[] => sections.map(([path, name]) => [path, t(name)]);
