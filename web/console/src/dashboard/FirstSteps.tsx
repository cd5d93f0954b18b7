import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useItems } from "../api/queries";
import { t } from "../i18n";
import { newRequirement } from "../requirement/open";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { later } from "../ui/layout";

const RepoDialog = later(async () => (await import("../settings/RepoDialog")).RepoDialog);

function Step({
  number,
  done,
  title,
  hint,
  children,
}: {
  number: number;
  done: boolean;
  title: string;
  hint: string;
  children: ReactNode;
}) {
  return (
    <li className="row">
      <span className={`tile ${done ? "good" : ""}`}>{done ? <Check aria-label={t("Done")} /> : number}</span>
      <div className="grow">
        <strong>{title}</strong>
        <p className="muted">{hint}</p>
      </div>
      {children}
    </li>
  );
}

/** Leads a new home to its first requirement. */
export function FirstSteps() {
  const repo = useItems("/api/repos", {}).length > 0;
  const agent = useItems("/api/agents", {}).some((it) => it.enabled);
  return (
    <section className="first-steps stack">
      <h2>{t("From one sentence to a published commit")}</h2>
      <p className="muted">
        {t(
          "Agents design, build and review the change. You approve the design, and confirm the publish of exactly what was tested.",
        )}
      </p>
      <ol className="card flush divided">
        <Step
          number={1}
          done={repo}
          title={t("Add a repo")}
          hint={t("A checkout on this machine, or a git URL.")}
        >
          <Button look={repo ? "" : "primary"} run={() => openDialog(<RepoDialog />)}>
            {t("Add a repo")}
          </Button>
        </Step>
        <Step
          number={2}
          done={agent}
          title={t("Check your agent")}
          hint={t("Codex or Claude Code, installed and signed in.")}
        >
          <Link href="/settings/agents" className={`button ${repo && !agent ? "primary" : ""}`}>
            {t("Agents")}
          </Link>
        </Step>
        <Step
          number={3}
          done={false}
          title={t("Say what you want changed")}
          hint={t("One sentence is enough. The agent asks if it needs more.")}
        >
          <Button look={repo && agent ? "primary" : ""} disabled={!repo} run={() => newRequirement()}>
            {t("Write it")}
          </Button>
        </Step>
      </ol>
    </section>
  );
}
