import { Stethoscope } from "lucide-react";
import { useState } from "react";
import { post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { Finding } from "../ui/layout";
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
            <Finding key={name + message} tone={TONE[status]} title={name}>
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
