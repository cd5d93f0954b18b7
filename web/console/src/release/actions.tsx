import {
  Ban,
  Combine,
  Eraser,
  FlaskConical,
  GitMerge,
  ListChecks,
  type LucideIcon,
  Plus,
  Rocket,
} from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { post } from "../api/client";
import type { Api, Release } from "../api/types";
import { type Phrase, t } from "../i18n";
import { Actions, offered } from "../ui/actions";
import { openDialog } from "../ui/Dialog";
import { announce } from "../ui/notices";
import { AddMember, Cancel, ForceIntegrate, PublishByHand, RunTests } from "./dialogs";

type Offer = [Api["ReleaseAction"], Phrase, LucideIcon, () => unknown];

function publishing(of: Release): Offer {
  const send = () => post("/api/releases/{key}/publish", { key: of.key }, {});
  const toGate = () => navigate(`/releases/${of.key}/publish`);
  if (of.confirmed) return ["publish", of.block ? "Retry the publish" : "Check now", Rocket, send];
  if (of.mode === "manual")
    return ["publish", "Publish", Rocket, () => openDialog(<PublishByHand of={of} />)];
  if (of.approval) return ["publish", "Review and publish", Rocket, toGate];
  return ["publish", "Request the publish", Rocket, () => send().then(toGate)];
}

/** Those that move the release on come first, as the server lists them. */
function offers(of: Release): Offer[] {
  const { key } = of;
  async function dryRun() {
    await post("/api/releases/{key}/publish", { key }, { dry_run: true });
    announce(t("The dry run has started. Its result goes to the timeline."), `/releases/${key}/timeline`);
  }
  return [
    publishing(of),
    ["test", "Run the tests", FlaskConical, () => openDialog(<RunTests of={of} />)],
    [
      "integrate",
      of.status === "draft" ? "Integrate" : "Integrate again",
      GitMerge,
      () => post("/api/releases/{key}/integrate", { key }, {}),
    ],
    ["dry_run", "Try the publish without pushing", ListChecks, dryRun],
    ["add_requirement", "Add a requirement", Plus, () => openDialog(<AddMember of={of} />)],
    ["fold", "Fold in the releases that wait", Combine, () => post("/api/releases/{key}/fold", { key })],
    ["integrate", "Discard changes and integrate", Eraser, () => openDialog(<ForceIntegrate name={key} />)],
    ["cancel", "Cancel the release", Ban, () => openDialog(<Cancel of={of} />)],
  ];
}

export function ReleaseActions({ of, atGate }: { of: Release; atGate: boolean }) {
  const others = offered(offers(of), of);
  const resting = of.approval
    ? of.workflow_status === "pending_release" && !atGate
    : of.health === "idle" && !of.behind && !of.confirmed;
  const main = resting
    ? others.find((it) => !it.locked && ["publish", "test", "integrate"].includes(it.name))
    : undefined;
  return <Actions main={main} others={others.filter((it) => it !== main)} />;
}
