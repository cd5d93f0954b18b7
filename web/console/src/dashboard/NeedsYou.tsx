import { CircleCheck, OctagonAlert } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { ApprovalHeading, Heading } from "../approval/Heading";
import { t } from "../i18n";
import { BLOCK } from "../i18n/words";
import { Empty, Fold, later, Section } from "../ui/layout";
import { More } from "../ui/Table";
import { pageOf } from "../ui/text";
import type { Need } from "./needs";

const Answer = later(async () => (await import("../approval/Answer")).Answer);
const RequirementTrouble = later(async () => (await import("../requirement/Trouble")).Trouble);
const ReleaseTrouble = later(async () => (await import("../release/Trouble")).Trouble);

/** With more than this, an open form would push the rest off the first screen. */
const FEW = 3;

function Entry({ need, open }: { need: Need; open: boolean }) {
  if ("approval" in need) {
    return (
      <Fold look="card need" open={open} summary={<ApprovalHeading approval={need.approval} />}>
        <Answer approval={need.approval} linked />
      </Fold>
    );
  }
  const it = "release" in need ? need.release : need.requirement;
  const otherwise = {
    stale: "Stale",
    publish_in_progress: "Partly published",
    cleanup_pending: "Clean-up pending",
  } as const;
  const state = otherwise[it.status as keyof typeof otherwise];
  const what = t(
    it.block && !(state && it.block.reason === "failure") ? BLOCK[it.block.reason] : (state ?? "Blocked"),
  );
  return (
    <Fold
      look="card need"
      open={open}
      summary={
        <Heading
          icon={OctagonAlert}
          tone={it.block ? "bad" : "warn"}
          title={it.title}
          what={what}
          since={need.since}
        />
      }
    >
      {"release" in need ? (
        <ReleaseTrouble release={need.release} />
      ) : (
        <RequirementTrouble requirement={need.requirement} />
      )}
      <Link href={pageOf("release" in need ? { release: it.key } : { requirement: it.key })}>
        {t("Open {name}", { name: it.key })}
      </Link>
    </Fold>
  );
}

export function NeedsYou({ needs }: { needs: Need[] }) {
  const [limit, setLimit] = useState(20);
  return (
    <Section title={t("Needs you")} count={needs.length}>
      {needs.slice(0, limit).map((need, index) => (
        <Entry key={need.id} need={need} open={index === 0 && needs.length <= FEW} />
      ))}
      <More of={{ more: needs.length > limit ? () => setLimit(limit + 50) : undefined }} />
      {!needs.length && (
        <Empty
          look="card"
          icon={CircleCheck}
          title={t("Nothing needs you")}
          hint={t(
            "Questions, designs to approve and publishes to confirm appear here. Press `C` to start something new.",
          )}
        />
      )}
    </Section>
  );
}
