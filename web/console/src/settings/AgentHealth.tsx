import { Ban, CircleAlert, CircleCheck, Clock, RefreshCw } from "lucide-react";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { ago } from "../i18n/format";
import { store } from "../store";
import { Button } from "../ui/Button";
import { Badge } from "../ui/Status";

/** What each agent's last check found. A check starts its program, so it is made only when asked for. */
export const checked = store<Record<string, Api["AgentHealthView"] | undefined>>({});

export function AgentHealth({ agent: { name, enabled, paused_until } }: { agent: Api["AgentView"] }) {
  const health = checked.use()[name];
  async function check() {
    const found = await post("/api/agents/{name}/health", { name }, {});
    checked.set({ ...checked.get(), [name]: found });
  }
  if (!enabled) return <Badge icon={Ban}>{t("Off")}</Badge>;
  if (paused_until && Date.parse(paused_until) > Date.now()) {
    return (
      <Badge tone="warn" icon={Clock}>
        {t("Usage limit ends {when}", { when: ago(paused_until, Date.now()) })}
      </Badge>
    );
  }
  return (
    <span className="row tight">
      {health &&
        (health.usable ? (
          <Badge tone="good" icon={CircleCheck}>
            {t("Ready")}
          </Badge>
        ) : (
          <Badge tone="bad" icon={CircleAlert}>
            {t("Not usable")}
          </Badge>
        ))}
      <Button look="ghost small" icon={RefreshCw} aria-label={t("Check {name}", { name })} run={check}>
        {!health && t("Check")}
      </Button>
    </span>
  );
}
