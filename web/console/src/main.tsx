import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache";
import { enter } from "./api/session";
import type { Api } from "./api/types";
import { loadLanguage } from "./i18n";
import { App } from "./shell/App";
import { followTheme } from "./shell/theme";
import "./styles/index.css";

/** What the daemon sends a paired device along with the page: see web/src/routes/opening.rs. */
interface Opening {
  welcome?: Api["Welcome"];
  answers?: [route: string, params: object, data: unknown][];
}

const { welcome, answers = [] }: Opening = JSON.parse(
  document.getElementById("opening")?.textContent ?? "{}",
);
for (const [route, params, data] of answers) cache.setQueryData([route, params], data);
followTheme();
Promise.all([loadLanguage(), enter(welcome)]).then(() =>
  createRoot(document.getElementById("root") as HTMLElement).render(
    <QueryClientProvider client={cache}>
      <App />
    </QueryClientProvider>,
  ),
);
