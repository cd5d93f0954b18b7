import { useState } from "react";
import { patch, post } from "../api/client";
import { useGet, useItems } from "../api/queries";
import type { Api, Requirement } from "../api/types";
import { t } from "../i18n";
import { POLICY, PROVIDER, ROLE } from "../i18n/words";
import { AgentHealth } from "../settings/AgentHealth";
import { Button } from "../ui/Button";
import { closeDialog, FormDialog, TextDialog } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { Input, named, Select, TextArea } from "../ui/fields";
import { useGuard } from "../ui/guard";
import { Loaded } from "../ui/layout";
import { Notice } from "../ui/notices";
import { Attachments, idsOf } from "./Attachments";
import { changesOf, Details, detailsOf } from "./Details";

type Of = { of: Requirement };

export function Assign({ of, accept }: Of & { accept?: boolean }) {
  const agents = useItems("/api/agents", {}).filter((it) => it.enabled);
  const policies = useItems("/api/policies", {});
  const pools = useItems("/api/pools", {});
  const draft = useDraft(`assign ${of.key}`, of.assigned);
  const bind = (name: keyof Api["Assigned"]) => ({
    value: draft.values[name] ?? "",
    onChange: (it: string) => draft.set({ [name]: it || null }),
  });
  const send = (action: "accept" | "assign") =>
    post(`/api/requirements/{key}/${action}`, { key: of.key }, draft.values);
  const saveOnly = () => send("assign").then(draft.clear).then(closeDialog);
  const usual = ["", t("Default")] as const;
  return (
    <FormDialog
      title={t("Agents and review policies")}
      action={t(accept ? "Accept and start analysis" : "Save")}
      draft={draft}
      submit={() => send(accept ? "accept" : "assign")}
      beside={accept && <Button run={saveOnly}>{t("Only save")}</Button>}
    >
      <div className="columns two">
        {(["analysis", "coding", "review", "testing"] as const).map((role) => {
          const pool = pools.find((it) => it.role === role);
          const hint = pool && t("{busy} of {all} workers busy", { busy: pool.running, all: pool.capacity });
          return (
            <Select
              key={role}
              label={t(ROLE[role])}
              hint={hint}
              options={[usual, ...named(agents.filter((it) => it.roles.includes(role)))]}
              {...bind(`${role}_agent`)}
            />
          );
        })}
        {(["analysis", "development"] as const).map((kind) => (
          <Select
            key={kind}
            label={t(POLICY[kind])}
            options={[usual, ...named(policies.filter((it) => it.kind === kind))]}
            {...bind(`${kind}_policy`)}
          />
        ))}
      </div>
      <ul className="card flush divided">
        {agents.map((it) => (
          <li key={it.name} className="entry row">
            <strong>{it.name}</strong>
            <small className="muted grow clip">
              {[t(PROVIDER[it.provider]), it.model].filter(Boolean).join(" · ")}
            </small>
            <AgentHealth agent={it} />
          </li>
        ))}
      </ul>
    </FormDialog>
  );
}

export function Edit({ name: key }: { name: string }) {
  return <Loaded query={useGet("/api/requirements/{key}", { key })}>{(it) => <EditForm of={it} />}</Loaded>;
}

function EditForm({ of }: Of) {
  const [now, guard] = [detailsOf(of), useGuard("requirements", of.key)];
  const [seen] = useState(now);
  const draft = useDraft(`edit ${of.key}`, now);
  // A running requirement gets new revisions all the time, so only a field edited on both sides is refused.
  const contested = (Object.keys(draft.edits) as (keyof typeof now)[]).filter(
    (it) => JSON.stringify(now[it]) !== JSON.stringify(seen[it]),
  );
  const save = (revision?: number) =>
    patch("/api/requirements/{key}", { key: of.key }, { ...changesOf(draft), ...files }, revision);
  const [had, has] = [idsOf(of.attachments), idsOf(draft.values.attachments)];
  const files = {
    attachments: has.filter((it) => !had.includes(it)),
    detach: had.filter((it) => !has.includes(it)),
  };
  return (
    <FormDialog
      look="broad"
      title={t("Edit")}
      action={t("Save")}
      draft={draft}
      submit={() => (contested.length ? guard(save) : save())}
    >
      <Input label={t("Title")} required {...draft.bind("title")} />
      <TextArea label={t("Description")} rows={5} {...draft.bind("description")} />
      <Attachments {...draft.bind("attachments")} />
      <Details draft={draft} />
      {contested.length > 0 && (
        <Notice tone="warn" title={t("Saving replaces what was changed meanwhile:")}>
          {contested.map((it) => (
            <p key={it} className="quote words">
              {it === "attachments" ? now[it].map((file) => file.name).join(", ") : now[it]}
            </p>
          ))}
        </Notice>
      )}
    </FormDialog>
  );
}

export function AddRepo({ of }: Of) {
  const others = useItems("/api/repos", {}).filter(({ name }) => !of.repos.some((it) => it.name === name));
  const draft = useDraft(null, { repo: others[0]?.name ?? "", target: "" });
  const { repo, target } = draft.values;
  return (
    <FormDialog
      title={t("Add a repo")}
      action={t("Add")}
      disabled={!repo}
      about={others.length ? undefined : t("It already has every repo.")}
      submit={() =>
        post("/api/requirements/{key}/repos", { key: of.key }, { repo, target: target || undefined })
      }
    >
      <Select label={t("Repo")} options={named(others)} {...draft.bind("repo")} />
      <Input label={t("Target branch")} hint={t("By default each repo's own.")} {...draft.bind("target")} />
    </FormDialog>
  );
}

export function Finish({ of }: Of) {
  const draft = useDraft(`finish ${of.key}`, { message: "" });
  const submit = () =>
    post("/api/requirements/{key}/finish", { key: of.key }, { message: draft.values.message || undefined });
  return (
    <FormDialog
      title={t("Finish development")}
      about={t("What is in the worktrees is committed and pushed, and the worktrees are removed.")}
      action={t("Commit and push")}
      draft={draft}
      submit={submit}
    >
      <Input label={t("Commit message (optional)")} placeholder={of.title} {...draft.bind("message")} />
    </FormDialog>
  );
}

export function Reopen({ of: { key } }: Of) {
  const guard = useGuard("requirements", key);
  return (
    <FormDialog
      title={t("Reopen")}
      about={t("Its worktrees come back. A release that holds it becomes stale, and must be tested again.")}
      action={t("Reopen")}
      submit={() => guard((revision) => post("/api/requirements/{key}/reopen", { key }, undefined, revision))}
    />
  );
}

export function Change({ of: { key } }: Of) {
  return (
    <TextDialog
      name={`change ${key}`}
      title={t("Change what is wanted")}
      about={t(
        "It goes back to the analysis and keeps the commits that still hold. You choose finals again, and earlier approvals and tests are void.",
      )}
      label={t("What should be different?")}
      action={t("Send to the analyst")}
      send={(text) => post("/api/requirements/{key}/change", { key }, { text })}
    />
  );
}

export function Cancel({ of: { key } }: Of) {
  const guard = useGuard("requirements", key);
  return (
    <TextDialog
      danger
      name={`cancel ${key}`}
      title={t("Cancel the requirement")}
      about={t("Its agents stop for good. Its branches are kept, with any uncommitted work saved on them.")}
      action={t("Cancel it")}
      send={(reason) =>
        guard((revision) => post("/api/requirements/{key}/cancel", { key }, { reason }, revision))
      }
    />
  );
}
