import { navigate } from "wouter/use-browser-location";
import { togglePanel } from "../chat/panel";
import { newRequirement } from "../requirement/open";
import { openDialog } from "../ui/Dialog";
import { Palette } from "./Palette";
import { PLACES } from "./places";

export const openPalette = () => openDialog(<Palette />);

function moveAmongRows(step: number) {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const at = rows.findLastIndex((it) => it.contains(document.activeElement));
  rows[at < 0 ? 0 : at + step]?.focus();
}

let previous = "";

export function onKey(event: KeyboardEvent) {
  const { key, target } = event;
  const afterG = previous === "g";
  previous = "";
  const command = event.metaKey || event.ctrlKey;
  const typing =
    target instanceof Element &&
    target.closest("dialog, textarea, select, input:not([type=radio], [type=checkbox])");
  if (command && key === "k") openPalette();
  else if (command || event.altKey || typing) return;
  else if (afterG) navigate(PLACES.find((it) => it.key === key)?.href ?? location.href);
  else if (key === "g") previous = key;
  else if (key === ".") togglePanel();
  else if (key === "c") newRequirement();
  else if (key === "j" || key === "k") moveAmongRows(key === "j" ? 1 : -1);
  else if (key === "/") document.querySelector<HTMLElement>("input[type=search]")?.focus();
  else return;
  event.preventDefault();
}
