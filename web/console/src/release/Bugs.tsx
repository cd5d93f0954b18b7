import { BugOff } from "lucide-react";
import { Link } from "wouter";
import { post } from "../api/client";
import { usePages } from "../api/queries";
import type { Api, Owner } from "../api/types";
import { Markdown } from "../artifact/parts";
import { t } from "../i18n";
import { SEVERITY } from "../i18n/words";
import { Button } from "../ui/Button";
import { openDialog, TextDialog } from "../ui/Dialog";
import { Listed } from "../ui/Listed";
import { Empty, Facts, Fold } from "../ui/layout";
import { Badge, Status } from "../ui/Status";
import { Moment, OwnerLink } from "../ui/text";

function Bug({ bug }: { bug: Api["BugView"] }) {
  const dismiss = (
    <TextDialog
      name={`dismiss ${bug.id}`}
      title={t("Dismiss the bug")}
      about={t("For a bug that is wrong. The tests must still pass.")}
      action={t("Dismiss")}
      send={(reason) => post("/api/bugs/{id}/dismiss", { id: bug.id }, { reason })}
    />
  );
  const summary = (
    <>
      <strong className="clip grow">{bug.title}</strong>
      <Badge>{t(SEVERITY[bug.severity])}</Badge>
      <Status of={bug.status} />
    </>
  );
  return (
    <Fold look="card" open={bug.status === "open"} summary={summary}>
      <Markdown text={bug.steps} />
      <Facts
        rows={[
          [t("Requirement"), <OwnerLink key="owner" of={{ requirement: bug.requirement }} />],
          [t("Where"), [bug.repo, bug.file].filter(Boolean).join(" · ")],
          [
            t("Found by"),
            <Link key="run" href={`/releases/${bug.release}/tests`}>
              {t("Test run {id}", { id: String(bug.test_run) })}
            </Link>,
          ],
          [t("When"), <Moment key="when" at={bug.created_at} />],
          [t("Dismissed"), bug.dismissal],
        ]}
      />
      {bug.status === "open" && (
        <div>
          <Button run={() => openDialog(dismiss)}>{t("Dismiss the bug")}</Button>
        </div>
      )}
    </Fold>
  );
}

export function Bugs({ owner }: { owner: Owner }) {
  const pages = usePages("/api/bugs", owner);
  return (
    <Listed
      pages={pages}
      empty={
        <Empty
          look="card"
          icon={BugOff}
          title={t("No bugs")}
          hint={t("When a test run fails, the tester files bugs here and the coder fixes them.")}
        />
      }
    >
      {(bugs) => bugs.map((it) => <Bug key={it.id} bug={it} />)}
    </Listed>
  );
}
