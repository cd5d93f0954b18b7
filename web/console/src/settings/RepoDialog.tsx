import { FolderOpen, ScanSearch } from "lucide-react";
import { useState } from "react";
import { patch, post } from "../api/client";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { choices, DELIVER } from "../i18n/words";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { read, useDraft } from "../ui/draft";
import { Checkbox, Input, Select } from "../ui/fields";
import { Fold } from "../ui/layout";
import { announce } from "../ui/notices";
import { commas } from "../ui/text";
import { FolderPicker } from "./FolderPicker";

const nameFrom = (url: string) =>
  url
    .replace(/(\.git)?\/*$/, "")
    .split(/[/:]/)
    .at(-1) ?? "";

export function RepoDialog({ repo }: { repo?: Api["RepoView"] }) {
  const [picking, setPicking] = useState(false);
  // Only a default, so that a slow scan overwrites nothing that was typed meanwhile.
  const [scanned, suggest] = useState<Api["Scan"]>();
  const draft = useDraft(`repo ${repo?.name ?? ""}`, {
    url: repo?.url ?? "",
    name: "",
    base: repo?.base ?? "",
    setup: repo?.setup ?? scanned?.setup ?? "",
    check: repo?.check ?? "",
    test: repo?.test ?? scanned?.test ?? "",
    copy: repo?.copy.join(", ") ?? "",
    parallel: String(repo?.parallel_tests ?? 1),
    squash: repo?.squash ?? false,
    deliver: repo?.deliver ?? "merge",
    plain: false,
    sandbox: repo?.sandbox ?? true,
    writable: repo?.writable.join(", ") ?? "",
  });
  const { url, name, sandbox } = draft.values;
  async function pick(path: string) {
    setPicking(false);
    draft.set({ url: path });
    // Only suggestions come of this. A folder that cannot be read fails again on saving, in the form.
    await post("/api/inspect", {}, { path }).then(
      (it) => suggest(it.scan),
      () => {},
    );
  }
  async function submit() {
    // A repo's commands are shown without their secrets, so only what was edited goes back.
    const {
      url: moved,
      name: _name,
      base,
      copy,
      parallel,
      writable,
      ...edits
    } = repo ? draft.edits : draft.values;
    const settings = {
      ...edits,
      base: base || undefined,
      copy: read(copy, commas),
      parallel_tests: read(parallel, Number),
      writable: read(writable, commas),
      plain: edits.plain || undefined,
    };
    const saved = repo
      ? await patch("/api/repos/{name}", { name: repo.name }, { url: moved, settings })
      : await post("/api/repos", {}, { name: name || nameFrom(url.trim()), url: url.trim(), settings });
    announce(t("Saved {name}", { name: saved.name }));
  }
  async function rescan(name: string) {
    const { setup, test } = await post("/api/repos/{name}/scan", { name });
    draft.set({ ...(setup && { setup }), ...(test && { test }) });
  }
  const scan = repo && (
    <Button icon={ScanSearch} run={() => rescan(repo.name)}>
      {t("Suggest commands")}
    </Button>
  );
  return (
    <FormDialog
      look="broad"
      title={repo?.name ?? t("Add a repo")}
      action={t(repo ? "Save" : "Add")}
      draft={draft}
      submit={submit}
      beside={scan}
    >
      <div className="row end">
        <Input
          label={t("Path or URL")}
          placeholder="/home/me/code/app"
          required
          autoCapitalize="off"
          {...draft.bind("url")}
        />
        <Button icon={FolderOpen} aria-expanded={picking} run={() => setPicking(!picking)}>
          {t("Browse")}
        </Button>
      </div>
      {picking && <FolderPicker pick={pick} />}
      <div className="columns two">
        {!repo && <Input label={t("Name")} placeholder={nameFrom(url)} {...draft.bind("name")} />}
        <Input label={t("Target branch")} placeholder={t("Default")} {...draft.bind("base")} />
      </div>
      <Input
        label={t("Test command")}
        className="mono"
        hint={t("Runs on every release. Left empty, it is inferred.")}
        {...draft.bind("test")}
      />
      <Input
        label={t("Setup command")}
        className="mono"
        hint={t("Runs once in each new worktree, such as `npm ci`.")}
        {...draft.bind("setup")}
      />
      <Fold summary={t("More options")}>
        <Input
          label={t("Check command")}
          className="mono"
          hint={t("Runs after each step, before its review.")}
          {...draft.bind("check")}
        />
        <div className="columns two">
          <Input
            label={t("Files to copy")}
            className="mono"
            hint={t("Ignored files that the tests need, such as `.env`.")}
            {...draft.bind("copy")}
          />
          <Input label={t("Test runs at once")} type="number" min={1} required {...draft.bind("parallel")} />
        </div>
        <Checkbox label={t("Run its commands in a sandbox")} {...draft.bind("sandbox")} />
        {sandbox && (
          <Input
            label={t("More folders that they may write")}
            className="mono"
            hint={t("Separated by commas.")}
            {...draft.bind("writable")}
          />
        )}
        <Select label={t("Delivery")} options={choices(DELIVER)} {...draft.bind("deliver")} />
        {!repo && <Checkbox label={t("It is a plain folder, without git")} {...draft.bind("plain")} />}
        <Checkbox label={t("Publish as one commit, without a merge")} {...draft.bind("squash")} />
      </Fold>
    </FormDialog>
  );
}
