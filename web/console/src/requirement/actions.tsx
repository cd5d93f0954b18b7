import {
  Archive,
  ArchiveRestore,
  Ban,
  CheckCheck,
  FolderGit2,
  FolderPlus,
  Hand,
  ListTree,
  type LucideIcon,
  MessagesSquare,
  PackagePlus,
  Pause,
  Pencil,
  Play,
  Replace,
  RotateCcw,
  Users,
} from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { post } from "../api/client";
import type { Api, Requirement } from "../api/types";
import { openChat } from "../chat/panel";
import { type Phrase, t } from "../i18n";
import { newRelease } from "../release/open";
import { Actions, offered } from "../ui/actions";
import { openDialog } from "../ui/Dialog";
import { AddRepo, Assign, Cancel, Change, Edit, Finish, Reopen } from "./dialogs";

type Offer = [Api["RequirementAction"], Phrase, LucideIcon, () => unknown];

/** The other actions are offered where their evidence is: a block, a design, a diff or a step. */
function offers(of: Requirement): Offer[] {
  const { key } = of;
  const planned = Boolean(of.design?.finals && of.cycles.at(-1)?.steps.length);
  const develop = (how: Api["Develop"]) => () => post("/api/requirements/{key}/develop", { key }, how);
  const planOnly: Offer[] = planned
    ? []
    : [["develop", "Only make the plan", ListTree, develop({ plan_only: true })]];
  const plain = (action: "pause" | "resume" | "prepare-workspace" | "archive" | "unarchive") => () =>
    post(`/api/requirements/{key}/${action}`, { key });
  return [
    ["accept", "Accept and start analysis", Play, () => openDialog(<Assign of={of} accept />)],
    ["resume", "Resume", Play, plain("resume")],
    ["develop", planned ? "Run the whole plan" : "Start development", Play, develop({})],
    ["finish", "Finish development", CheckCheck, () => openDialog(<Finish of={of} />)],
    ["add_to_release", "Add to a release", PackagePlus, () => newRelease([key])],
    ["update", "Edit", Pencil, () => openDialog(<Edit name={key} />)],
    ["change", "Change what is wanted", Replace, () => openDialog(<Change of={of} />)],
    ["assign", "Agents and review policies", Users, () => openDialog(<Assign of={of} />)],
    ["add_repo", "Add a repo", FolderPlus, () => openDialog(<AddRepo of={of} />)],
    ...planOnly,
    ["prepare_workspace", "Prepare the worktrees", FolderGit2, plain("prepare-workspace")],
    ["reopen", "Reopen", RotateCcw, () => openDialog(<Reopen of={of} />)],
    ["pause", "Pause", Pause, plain("pause")],
    ["archive", "Archive", Archive, plain("archive")],
    ["unarchive", "Take out of the archive", ArchiveRestore, plain("unarchive")],
    ["cancel", "Cancel the requirement", Ban, () => openDialog(<Cancel of={of} />)],
  ];
}

export function RequirementActions({ of, atGate }: { of: Requirement; atGate: boolean }) {
  const others = offered(offers(of), of);
  const resting = (of.health === "idle" || of.health === "paused") && !of.waiting_for.length;
  // Of the ways forward the furthest is meant: a requirement that may finish may also still develop.
  const next =
    others.findLast(
      (it) => !it.locked && ["accept", "resume", "finish", "add_to_release"].includes(it.name),
    ) ?? others.find((it) => !it.locked && it.name === "develop");
  const answer = { label: t("Answer"), icon: Hand, run: () => navigate(`/requirements/${of.key}`) };
  const main = of.approval && !atGate ? answer : resting ? next : undefined;
  const chat = {
    label: t("Work with the coder"),
    icon: MessagesSquare,
    run: () => openChat({ requirement: of.key }),
  };
  const byHand = of.folder && (of.mode === "manual" || of.health === "paused");
  return <Actions main={main} others={[...(byHand ? [chat] : []), ...others.filter((it) => it !== main)]} />;
}
