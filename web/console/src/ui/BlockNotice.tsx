import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Api } from "../api/types";
import { AskAbout } from "../chat/panel";
import { t } from "../i18n";
import { BLOCK } from "../i18n/words";
import { Button } from "./Button";
import { FormDialog, openDialog, TextDialog } from "./Dialog";
import { useDraft } from "./draft";
import { Input } from "./fields";
import { Output } from "./layout";
import { NextStep, Notice } from "./notices";
import { Coded } from "./text";

type Unblock = (how: Api["Unblock"]) => Promise<unknown>;

function Rounds({ unblock }: { unblock: Unblock }) {
  const draft = useDraft(null, { rounds: "2" });
  return (
    <FormDialog
      title={t("Allow more rounds")}
      action={t("Allow them")}
      submit={() => unblock({ rounds: Number(draft.values.rounds) })}
    >
      <Input label={t("How many more")} type="number" min={1} required {...draft.bind("rounds")} />
    </FormDialog>
  );
}

interface Props {
  of: { key: string; block?: Api["Block"] | null; ways_on: Api["WayOn"][] };
  kind: "requirement" | "release";
  unblock: Unblock;
  /** More ways on. */
  children?: ReactNode;
}

/** Why the engine has stopped, with the ways on that the server offers. */
export function BlockNotice({ of: { key, block, ways_on }, kind, unblock, children }: Props) {
  if (!block) return null;
  const [cause = "", ...output] = block.message.split("\n");
  const waive = (
    <TextDialog
      danger
      name={`waive ${key}`}
      title={t("Waive")}
      about={t("It goes on as it is. The publish gate and the delivery report show your reason.")}
      label={t("Reason")}
      action={t("Waive")}
      send={(reason) => unblock({ waive: reason })}
    />
  );
  const ways = {
    retry: [t("Try again"), () => unblock({})],
    rounds: [t("Allow more rounds"), () => openDialog(<Rounds unblock={unblock} />)],
    waive: [t("Waive"), () => openDialog(waive)],
  } as const;
  return (
    <Notice tone="bad" title={t(BLOCK[block.reason])}>
      <p className="words">
        <Coded>{cause}</Coded>
      </p>
      {output.length > 0 && <Output>{output.join("\n").trim()}</Output>}
      {/* The commands that unblock or diagnose are the buttons below. */}
      <div className="row wrap">
        {block.next
          .filter((it) => !/^workspace \w+ (unblock|diagnose)/.test(it))
          .map((it) => (
            <NextStep key={it}>{it}</NextStep>
          ))}
      </div>
      <div className="row wrap">
        {ways_on.map((way, index) => (
          <Button key={way} look={index ? "" : "primary"} run={ways[way][1]}>
            {ways[way][0]}
          </Button>
        ))}
        {children}
        <AskAbout about={`${kind}:${key}`} />
        {block.job && (
          <Link href={`/jobs/${block.job}`} className="button ghost">
            {t("See the job")}
          </Link>
        )}
        {block.code && <small className="muted mono">{block.code}</small>}
      </div>
    </Notice>
  );
}
