import { ArrowDown, ArrowUp, PackageOpen } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { post } from "../api/client";
import { useItems } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { closeDialog, FormDialog } from "../ui/Dialog";
import { type Bound, useDraft } from "../ui/draft";
import { Checkbox, Input, named, Picks, Select } from "../ui/fields";
import { Empty, Rail } from "../ui/layout";
import { Notice } from "../ui/notices";
import { Sha } from "../ui/text";
import { Forecast } from "./Forecast";

type Summary = Api["RequirementSummary"];

/** The finished requirements that the server lets into a release. */
export function useCandidates(): Summary[] {
  return useItems("/api/requirements", { status: "ready", limit: 200, reverse: true }).filter((it) =>
    it.actions.includes("add_to_release"),
  );
}

export function Tester(chosen: Bound<string>) {
  const agents = useItems("/api/agents", {}).filter((it) => it.enabled && it.roles.includes("testing"));
  return <Select label={t("Tester")} options={[["", t("Default")], ...named(agents)]} {...chosen} />;
}

function Order({ members, order }: { members: Summary[]; order: Bound<string[]> }) {
  const keys = members.map((it) => it.key);
  const move = (key: string, to: number) =>
    order.onChange(keys.filter((it) => it !== key).toSpliced(to, 0, key));
  return (
    <ol className="card flush divided" aria-label={t("Merge order")}>
      {members.map(({ key, title, repos }, index) => (
        <li key={key} className="entry row">
          <span className="count">{index + 1}</span>
          <span className="grow">
            <strong className="clip">{title}</strong>
            <small className="muted row wrap">
              {repos.map((it) => (
                <span key={it.name}>
                  {it.name} {it.head_sha && <Sha of={it.head_sha} />} → {it.target}
                </span>
              ))}
            </small>
          </span>
          <Button
            look="ghost small"
            icon={ArrowUp}
            label={t("Merge {name} earlier", { name: key })}
            disabled={index === 0}
            run={() => move(key, index - 1)}
          />
          <Button
            look="ghost small"
            icon={ArrowDown}
            label={t("Merge {name} later", { name: key })}
            disabled={index === keys.length - 1}
            run={() => move(key, index + 1)}
          />
        </li>
      ))}
    </ol>
  );
}

export function Wizard({ members: initial }: { members: string[] }) {
  const candidates = useCandidates();
  const draft = useDraft(`release ${initial}`, {
    members: initial,
    title: "",
    key: "",
    test: "",
    agent: "",
    autopilot: true,
  });
  const [step, setStep] = useState(0);
  const { title, key, test, agent, autopilot } = draft.values;
  const members = draft.values.members.flatMap((key) => candidates.filter((it) => it.key === key));
  const manual = members[0]?.mode === "manual";
  const first = members[0]?.title ?? "";
  const suggested =
    members.length > 1
      ? t("{title} and {n} more", { title: first.slice(0, 80), n: members.length - 1 })
      : first;
  async function create() {
    const testing = manual ? {} : { test: test || undefined, agent: agent || undefined, autopilot };
    const made = await post(
      "/api/releases",
      {},
      {
        requirements: members.map((it) => it.key),
        title: title || suggested,
        key: key || undefined,
        ...testing,
      },
    );
    draft.clear();
    closeDialog();
    navigate(`/releases/${made.key}`);
  }
  return (
    <FormDialog
      look="broad"
      title={t("New release")}
      action={t(step < 2 ? "Next" : "Create the release")}
      disabled={!members.length}
      submit={step < 2 ? async () => setStep(step + 1) : create}
      done={undefined}
      beside={step > 0 && <Button run={() => setStep(step - 1)}>{t("Back")}</Button>}
    >
      <Rail stages={[t("Requirements"), t("Merge order"), t("Name and tests")]} at={step} tone="busy" />
      {step === 0 &&
        (candidates.length ? (
          <Picks
            bare
            look="cards"
            label={t("Requirements")}
            options={candidates.map((it) => [
              it.key,
              it.title,
              `${it.key} · ${it.repos.map((repo) => `${repo.name} → ${repo.target}`).join(", ")}`,
            ])}
            {...draft.bind("members")}
          />
        ) : (
          <Empty
            icon={PackageOpen}
            title={t("No requirement is ready")}
            hint={t("A requirement can join a release once its development is finished.")}
          />
        ))}
      {step === 1 && <Order members={members} order={draft.bind("members")} />}
      {step === 1 && <Forecast members={members.map((it) => it.key)} />}
      {step === 2 && (
        <>
          <div className="columns two">
            <Input label={t("Title")} placeholder={suggested} {...draft.bind("title")} />
            <Input label={t("Key")} hint={t("By default made from the title.")} {...draft.bind("key")} />
            {!manual && (
              <Input
                label={t("Test command")}
                className="mono"
                hint={t("By default each repo's own.")}
                {...draft.bind("test")}
              />
            )}
            {!manual && <Tester {...draft.bind("agent")} />}
          </div>
          {manual ? (
            <Notice
              title={t(
                "A manual release has no test runs and no approvals. You test it, and say so when you publish.",
              )}
            />
          ) : (
            <Checkbox
              label={t("Autopilot")}
              hint={t("It stops only where it needs you.")}
              {...draft.bind("autopilot")}
            />
          )}
        </>
      )}
    </FormDialog>
  );
}
