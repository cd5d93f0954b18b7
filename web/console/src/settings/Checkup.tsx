import { Plug, Stethoscope } from "lucide-react";
import { useState } from "react";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { kindOf, t } from "../i18n";
import { Button } from "../ui/Button";
import { Facts, Finding } from "../ui/layout";
import { NextStep } from "../ui/notices";
import { Coded } from "../ui/text";
import { Intro } from "./parts";

const TONE = { ok: "good", warning: "warn", failed: "bad" } as const;

/** What `workspace doctor` finds. It starts the agents' programs, so it runs only when asked. */
export function Checkup() {
  const [found, setFound] = useState<Api["Checkup"]>();
  return (
    <>
      <Intro text={t("Check git, the agents, the sandbox and the database from inside the daemon.")}>
        <Button icon={Stethoscope} run={() => post("/api/doctor", {}).then(setFound)}>
          {t("Check now")}
        </Button>
      </Intro>
      {found && (
        <div className="card findings">
          {found.checks.map(({ name, status, message, remedy }) => (
            <Finding key={name + message} tone={TONE[status]} title={kindOf("checks", name) || name}>
              <p>
                <Coded>{message}</Coded>
              </p>
              {remedy && <NextStep>{remedy}</NextStep>}
            </Finding>
          ))}
        </div>
      )}
    </>
  );
}

/** What `workspace mcp health` finds. */
export function Mcp() {
  const [health, setHealth] = useState<Api["McpHealth"]>();
  return (
    <>
      <Intro text={t("Start the MCP server that your own agent uses, list its tools and call one.")}>
        <Button icon={Plug} run={() => post("/api/mcp/health", {}).then(setHealth)}>
          {t("Check MCP")}
        </Button>
      </Intro>
      {health && (
        <section className="card" aria-label="MCP">
          <Facts
            rows={[
              [t("Transport"), health.transport],
              [t("Tools ({n})", { n: health.tool_count }), health.tools.join(", ")],
              [t("Command"), <code key="command">{health.command.join(" ")}</code>],
            ]}
          />
        </section>
      )}
    </>
  );
}
