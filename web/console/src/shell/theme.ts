import { preference } from "../store";

export const theme = preference<"system" | "light" | "dark">("theme", "system");

export function followTheme() {
  const apply = () => document.documentElement.setAttribute("data-theme", theme.get());
  theme.subscribe(apply);
  apply();
}
