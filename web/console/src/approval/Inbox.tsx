import { ArrowLeft, Inbox as InboxIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { Link } from "wouter";
import { useGet, usePages } from "../api/queries";
import { t } from "../i18n";
import { APPROVAL } from "../i18n/words";
import { useParam } from "../ui/Filters";
import { Empty, Loaded, Page } from "../ui/layout";
import { Segments } from "../ui/Segments";
import { More } from "../ui/Table";
import { Answer } from "./Answer";
import { ApprovalHeading } from "./Heading";

function Detail({ id }: { id: number }) {
  return (
    <Loaded query={useGet("/api/approvals/{id}", { id })}>
      {(approval) => (
        <section className="stack" aria-label={t(APPROVAL[approval.type])}>
          <header>
            <p className="muted">{t(APPROVAL[approval.type])}</p>
            <h2 className="large words">{approval.about}</h2>
          </header>
          <Answer approval={approval} linked />
        </section>
      )}
    </Loaded>
  );
}

export function Inbox({ id }: { id?: number }) {
  const view = useParam<string>("view", "waiting");
  const history = view.value === "history";
  const pages = usePages("/api/approvals", history ? { all: true, reverse: true } : {});
  // With none chosen the oldest is shown, and it stays while it waits.
  const [first, setFirst] = useState<number>();
  const oldest = pages.data?.find((it) => !history && it.id === first)?.id ?? pages.data?.[0]?.id;
  useEffect(() => setFirst(oldest), [oldest]);
  const shown = id ?? oldest;
  const search = history ? "?view=history" : "";
  return (
    <Page
      fill
      title={t("Approvals")}
      actions={<Segments of={{ waiting: "Waiting", history: "History" }} {...view} />}
    >
      <Loaded query={pages}>
        {(approvals) =>
          shown ? (
            <div className={`inbox ${id ? "chosen" : ""}`}>
              <nav aria-label={t("Approvals")}>
                {approvals.map((it) => (
                  <Link
                    key={it.id}
                    href={`/approvals/${it.id}${search}`}
                    data-row=""
                    aria-current={it.id === shown || undefined}
                  >
                    <ApprovalHeading approval={it} />
                  </Link>
                ))}
                {!approvals.length && <p className="padded muted">{t("Nothing needs you")}</p>}
                <More of={pages} />
              </nav>
              <div className="reading stack" key={shown}>
                <Link href={`/approvals${search}`} className="back row tight">
                  <ArrowLeft />
                  {t("All approvals")}
                </Link>
                <Detail id={shown} />
              </div>
            </div>
          ) : (
            <Empty
              icon={InboxIcon}
              title={t("Nothing needs you")}
              hint={t(
                "Questions, designs to approve and publishes to confirm appear here. Press `C` to start something new.",
              )}
            />
          )
        }
      </Loaded>
    </Page>
  );
}
