import { Bot, Plus, ScanSearch } from "lucide-react";
import { Failure, patch, post, remove } from "../api/client";
import { useItems, usePages } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { ASKING, choices, PROVIDER, ROLE, SANDBOX } from "../i18n/words";
import { Button } from "../ui/Button";
import { FormDialog, openDialog } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { Checkbox, Input, named, Picks, Select, TextArea } from "../ui/fields";
import { Listed } from "../ui/Listed";
import { Empty, Facts, Fold } from "../ui/layout";
import { announce, Problem } from "../ui/notices";
import { AgentHealth, checked } from "./AgentHealth";
import { Intro, Setting } from "./parts";

type Agent = Api["AgentView"];

function AgentDialog({ agent }: { agent?: Agent }) {
  const others = useItems("/api/agents", {}).filter((it) => it.name !== agent?.name);
  const draft = useDraft(`agent ${agent?.name ?? ""}`, {
    name: "",
    provider: agent?.provider ?? "codex",
    roles: agent?.roles ?? choices(ROLE).map(([role]) => role),
    command: agent?.command ?? "",
    model: agent?.model ?? "",
    sandbox: agent?.sandbox ?? "workspace_write",
    approval_policy: agent?.approval_policy ?? "on_request",
    network: agent?.network ?? false,
    test: agent?.test ?? "",
    system_prompt: agent?.system_prompt ?? "",
    fallback: agent?.fallback ?? "",
    enabled: agent?.enabled ?? true,
  });
  const { name, provider } = draft.values;
  const { name: _name, provider: _provider, ...settings } = draft.edits;
  const submit = () =>
    agent
      ? patch("/api/agents/{name}", { name: agent.name }, settings)
      : post("/api/agents", {}, { name, provider, settings });
  const own = provider !== "codex" && provider !== "claude";
  return (
    <FormDialog
      look="broad"
      title={agent?.name ?? t("Add an agent")}
      action={t(agent ? "Save" : "Add")}
      draft={draft}
      submit={submit}
    >
      <div className="columns">
        {!agent && <Input label={t("Name")} required {...draft.bind("name")} />}
        {!agent && <Select label={t("Provider")} options={choices(PROVIDER)} {...draft.bind("provider")} />}
        <Input label={t("Model")} placeholder={t("Default")} {...draft.bind("model")} />
      </div>
      <Input
        label={t("Command")}
        className="mono"
        required={own}
        placeholder={own ? undefined : provider}
        hint={
          own ? t("Your own program is not sandboxed, and inherits the daemon's environment.") : undefined
        }
        {...draft.bind("command")}
      />
      <Picks label={t("Roles")} options={choices(ROLE)} {...draft.bind("roles")} />
      {!own && (
        <>
          <div className="columns two">
            <Select label={t("Sandbox")} options={choices(SANDBOX)} {...draft.bind("sandbox")} />
            <Select
              label={t("Asks for permission")}
              options={choices(ASKING)}
              {...draft.bind("approval_policy")}
            />
          </div>
          <Checkbox label={t("Its commands may use the network")} {...draft.bind("network")} />
        </>
      )}
      <Checkbox label={t("Takes new jobs")} {...draft.bind("enabled")} />
      <Fold summary={t("More options")}>
        <TextArea label={t("System prompt")} {...draft.bind("system_prompt")} />
        <div className="columns two">
          <Input label={t("Test command")} className="mono" {...draft.bind("test")} />
          <Select
            label={t("During a usage limit, use")}
            options={[["", t("None")], ...named(others)]}
            {...draft.bind("fallback")}
          />
        </div>
      </Fold>
    </FormDialog>
  );
}

async function detect() {
  const { agents, problems } = await post("/api/detect-agents", {}, {});
  if (!agents.length && problems[0]) throw new Failure(problems[0]);
  announce(t("Found {n} agent|Found {n} agents", { n: agents.length }));
}

function One({ agent }: { agent: Agent }) {
  const { name, provider, model, roles, sandbox, command } = agent;
  const health = checked.use()[name];
  const boxed = provider === "codex" || provider === "claude";
  return (
    <Setting
      icon={Bot}
      name={name}
      about={[t(PROVIDER[provider]), model, health?.version].filter(Boolean).join(" · ")}
      aside={<AgentHealth agent={agent} />}
      edit={<AgentDialog agent={agent} />}
      remove={{
        about: t("Its past runs stay on record."),
        run: () => remove("/api/agents/{name}", { name }),
      }}
    >
      <Facts
        rows={[
          [t("Roles"), roles.map((it) => t(ROLE[it])).join(", ")],
          [t("Sandbox"), t(boxed ? SANDBOX[sandbox] : "None")],
          [t("Command"), command && <code>{command}</code>],
        ]}
      />
      {health?.problem && <Problem error={health.problem} />}
    </Setting>
  );
}

export function Agents() {
  return (
    <>
      <Intro text={t("Agents use your own sign-in. workspace never stores or sees a model key.")}>
        <Button icon={ScanSearch} run={detect}>
          {t("Find installed agents")}
        </Button>
        <Button look="primary" icon={Plus} run={() => openDialog(<AgentDialog />)}>
          {t("Add an agent")}
        </Button>
      </Intro>
      <Listed
        pages={usePages("/api/agents", {})}
        empty={
          <Empty
            look="card"
            icon={Bot}
            title={t("No agent is set up.")}
            hint={t("Codex or Claude Code, installed and signed in.")}
          />
        }
      >
        {(agents) => (
          <ul className="card flush divided">
            {agents.map((it) => (
              <One key={it.name} agent={it} />
            ))}
          </ul>
        )}
      </Listed>
    </>
  );
}
