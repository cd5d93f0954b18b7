import { FolderGit2 } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { post } from "../api/client";
import { useGet } from "../api/queries";
import { t } from "../i18n";
import { preference } from "../store";
import { closeDialog, Dialog, FormDialog } from "../ui/Dialog";
import { useDraft } from "../ui/draft";
import { Checkbox, Input, named, Picks, Radios, TextArea } from "../ui/fields";
import { Empty, Fold } from "../ui/layout";
import { Attachments, idsOf } from "./Attachments";
import { changesOf, Details, detailsOf } from "./Details";

const lastRepos = preference<string[]>("repos", []);

const ACTION = {
  start: "Submit and start",
  backlog: "Add to the backlog",
  manual: "Create the worktrees",
} as const;

export function Submit() {
  const repos = useGet("/api/repos", {}).data?.items;
  const names = repos?.map((it) => it.name) ?? [];
  const usual = lastRepos.get().filter((it) => names.includes(it));
  const draft = useDraft("submit", {
    ...detailsOf(),
    repos: usual.length ? usual : names.slice(0, 1),
    how: "start" as keyof typeof ACTION,
    key: "",
    target: "",
    quick: false,
    ship: true,
    autopilot: true,
  });
  const { title, how, key, target, quick, ship, autopilot } = draft.values;
  async function submit() {
    const chosen = draft.values.repos.filter((it) => names.includes(it));
    const { due, ...details } = changesOf(draft);
    const made = await post(
      "/api/requirements",
      {},
      {
        ...details,
        title,
        due: due || undefined,
        repos: chosen,
        attachments: idsOf(draft.values.attachments),
        key: key || undefined,
        target: target || undefined,
        ...(how === "manual"
          ? { mode: "manual" }
          : { quick, ship, autopilot, accept: how === "start" ? {} : undefined }),
      },
    );
    lastRepos.set(chosen);
    navigate(`/requirements/${made.key}`);
  }
  if (repos?.length === 0) {
    return (
      <Dialog title={t("New requirement")}>
        <Empty
          icon={FolderGit2}
          title={t("Add a repo first")}
          hint={t("A requirement is a change to one or more repos.")}
        >
          <Link href="/settings" className="button primary" onClick={closeDialog}>
            {t("Repos")}
          </Link>
        </Empty>
      </Dialog>
    );
  }
  return (
    <FormDialog
      look="broad"
      title={t("New requirement")}
      action={t(ACTION[how])}
      draft={draft}
      submit={submit}
    >
      <Input
        bare
        className="headline"
        label={t("Title")}
        placeholder={t("What do you want changed?")}
        required
        {...draft.bind("title")}
      />
      <TextArea
        bare
        label={t("Description")}
        placeholder={t("Anything that helps: context, examples, limits (optional)")}
        {...draft.bind("description")}
      />
      <Attachments {...draft.bind("attachments")} />
      <Picks label={t("Repos")} options={named(repos ?? [])} {...draft.bind("repos")} />
      <Radios
        look="segments"
        label={t("Then")}
        options={[
          ["start", t("Start now")],
          ["backlog", t("Keep for later")],
          ["manual", t("I write the code")],
        ]}
        {...draft.bind("how")}
      />
      {how !== "manual" && (
        <div className="columns">
          <Checkbox
            label={t("Quick")}
            hint={t("Three agent runs, for a small change.")}
            {...draft.bind("quick")}
          />
          <Checkbox label={t("Ship")} hint={t("It gets a release of its own.")} {...draft.bind("ship")} />
          <Checkbox
            label={t("Autopilot")}
            hint={t("It stops only where it needs you.")}
            {...draft.bind("autopilot")}
          />
        </div>
      )}
      <Fold summary={t("More options")}>
        <Details draft={draft} />
        <div className="columns">
          <Input label={t("Key")} hint={t("By default made from the title.")} {...draft.bind("key")} />
          <Input
            label={t("Target branch")}
            hint={t("By default each repo's own.")}
            {...draft.bind("target")}
          />
        </div>
      </Fold>
    </FormDialog>
  );
}
