import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache";
import { enter } from "./api/session";
import { loadLanguage } from "./i18n";
import { App } from "./shell/App";
import { followTheme } from "./shell/theme";
import "./styles/index.css";

followTheme();
await Promise.all([loadLanguage(), enter()]);
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
