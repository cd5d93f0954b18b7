import { Code, Play } from "lucide-react";
import { Fragment } from "react";
import { post } from "../api/client";
import { useItems } from "../api/queries";
import type { Api, Artifact, Requirement } from "../api/types";
import { ArtifactFold, ArtifactLink, Markdown, useArtifacts } from "../artifact/parts";
import { Progress } from "../execution/Progress";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { openDialog, TextDialog } from "../ui/Dialog";
import { useParam } from "../ui/Filters";
import { Empty, Facts, Fold, isPhone, Section } from "../ui/layout";
import { Segments } from "../ui/Segments";
import { Badge } from "../ui/Status";
import { StepGraph } from "./StepGraph";
import { isCurrent, isDone, type Step, stateOf } from "./steps";
import { Trouble } from "./Trouble";

type Props = { of: Requirement; cycle: Api["CycleView"]; artifacts: Artifact[] };

function StepBadge({ step, cycle, of }: Props & { step: Step }) {
  const { word, tone, icon } = stateOf(step, cycle, of);
  return (
    <Badge tone={tone} icon={icon}>
      {t(word)}
    </Badge>
  );
}

function StepDetail({ step, ...props }: Props & { step: Step }) {
  const { of, cycle, artifacts } = props;
  const { key } = of;
  const open = isCurrent(cycle, of) && !isDone(step);
  const job = useItems("/api/jobs", open ? { requirement: key, status: "running" } : null).find(
    (it) => it.step === step.id,
  );
  const waive = (
    <TextDialog
      danger
      name={`waive ${key} ${step.id}`}
      title={t("Waive this step")}
      about={t("The plan goes on without it. The publish gate shows your reason.")}
      action={t("Waive")}
      send={(reason) => post("/api/requirements/{key}/waive-step", { key }, { step: step.id, reason })}
    />
  );
  return (
    <section className="card stack" aria-label={step.title}>
      <header className="row wrap">
        <h3 className="words">{step.title}</h3>
        <StepBadge step={step} {...props} />
        {step.read_only && <Badge>{t("Read-only")}</Badge>}
        <span className="grow" />
        {open && !step.started && of.actions.includes("develop") && (
          <Button icon={Play} run={() => post("/api/requirements/{key}/develop", { key }, { step: step.id })}>
            {t("Run this step")}
          </Button>
        )}
        {open && of.actions.includes("waive_step") && (
          <Button run={() => openDialog(waive)}>{t("Waive this step")}</Button>
        )}
      </header>
      {step.instructions && <Markdown text={step.instructions} />}
      <Facts
        rows={[
          [
            t("Start after"),
            cycle.steps
              .filter((it) => step.depends_on.includes(it.id))
              .map((it) => it.title)
              .join("\n"),
          ],
          [t("Coder"), step.work.author],
          [t("The coder says"), step.work.summary],
          [t("Failed checks"), step.work.failed_checks.used || null],
        ]}
      />
      <Progress of={{ job: job?.id }} />
      {artifacts
        .filter((it) => it.step === step.id)
        .map((it) => (
          <ArtifactFold key={it.id} artifact={it} />
        ))}
    </section>
  );
}

function Cycle(props: Props) {
  const { of, cycle } = props;
  const { steps } = cycle;
  const artifacts = props.artifacts.filter((it) => it.cycle === cycle.number);
  const view = useParam<string>("view", isPhone() ? "list" : "graph");
  const param = useParam("step");
  const step = steps.find((it) => it.id === param.value) ?? steps.find((it) => !isDone(it)) ?? steps[0];
  const closing = artifacts.filter((it) => !it.step && it.type !== "implementation_plan");
  return (
    <div className="stack loose">
      <div className="stack">
        <div className="row wrap">
          <strong>
            {t("{done} of {all} steps done", { done: steps.filter(isDone).length, all: steps.length })}
          </strong>
          <ArtifactLink id={cycle.designs.technical_design_id} />
          {cycle.plan && <ArtifactLink id={cycle.plan} />}
          <span className="grow" />
          <Segments of={{ graph: "Graph", list: "List" }} {...view} />
        </div>
        {cycle.note && <p className="quote words">{cycle.note}</p>}
        {!step && <p className="muted">{t("The plan is not made yet.")}</p>}
        {step && view.value === "graph" && (
          <StepGraph
            steps={steps}
            state={(it) => stateOf(it, cycle, of)}
            chosen={{ ...param, value: step.id }}
          />
        )}
        {step && view.value === "list" && (
          <div className="card flush divided">
            {steps.map((it, index) => (
              <Fragment key={it.id}>
                {it.headings.length > 0 && it.headings.join() !== steps[index - 1]?.headings.join() && (
                  <h3 className="toolbar">{it.headings.join(" › ")}</h3>
                )}
                <button
                  type="button"
                  className="entry row"
                  data-row=""
                  aria-pressed={it === step}
                  onClick={() => param.onChange(it.id)}
                >
                  <code>{it.id}</code>
                  <span className="clip grow">{it.title}</span>
                  <StepBadge step={it} {...props} />
                </button>
              </Fragment>
            ))}
          </div>
        )}
        {step && <StepDetail step={step} {...props} artifacts={artifacts} />}
      </div>
      {closing.length > 0 && (
        <Section title={t("The whole change")}>
          {closing.map((it) => (
            <ArtifactFold key={it.id} artifact={it} />
          ))}
        </Section>
      )}
    </div>
  );
}

export function Development({ of }: { of: Requirement }) {
  const artifacts = useArtifacts({ requirement: of.key });
  const [newest, ...earlier] = of.cycles.toReversed();
  if (!newest) {
    return (
      <Empty
        look="card"
        icon={Code}
        title={t("Development has not started")}
        hint={t("It starts once you have chosen the final designs.")}
      />
    );
  }
  return (
    <>
      <Trouble requirement={of} />
      <Cycle of={of} cycle={newest} artifacts={artifacts} />
      {earlier.map((it) => (
        <Fold
          key={it.number}
          look="card"
          summary={
            <>
              <strong>{t("Cycle {n}", { n: it.number })}</strong>
              <Badge>{t("Read-only")}</Badge>
            </>
          }
        >
          <Cycle of={of} cycle={it} artifacts={artifacts} />
        </Fold>
      ))}
    </>
  );
}
