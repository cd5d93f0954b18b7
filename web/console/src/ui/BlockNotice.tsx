import type { ReactNode } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { Api } from "../api/types";
import { ArtifactText } from "../artifact/parts";
import { AskAbout } from "../chat/panel";
import { headed, kindOf, t } from "../i18n";
import { BLOCK } from "../i18n/words";
import { Button } from "./Button";
import { FormDialog, openDialog, TextDialog } from "./Dialog";
import { useDraft } from "./draft";
import { Input } from "./fields";
import { Output } from "./layout";
import { NextStep, Notice } from "./notices";
import { Coded } from "./text";

type Unblock = (how: Api["Unblock"]) => Promise<unknown>;
type Commands = Record<string, [label: string, run: () => unknown]>;

/** What these do, the notice offers anyway. "Try again" also retries a confirmed publish. */
const COVERED = ["req unblock", "release unblock", "release publish", "run diagnose", "artifact show"];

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
  /** The buttons that stand for commands which the server suggests, by how each command begins. */
  commands: Commands;
  /** Takes the place of the server's advice. */
  advice?: ReactNode;
  /** More ways on. */
  children?: ReactNode;
}

/** Why the engine has stopped, with the ways on that the server offers. */
export function BlockNotice({
  of: { key, block, ways_on },
  kind,
  unblock,
  commands,
  advice,
  children,
}: Props) {
  if (!block) return null;
  const [cause = "", ...output] = block.message.split("\n");
  const failed = block.reason === "failure";
  const said = <Coded>{headed(kindOf("errors", block.code ?? ""), cause)}</Coded>;
  const waive = (
    <TextDialog
      danger
      name={`waive ${key}`}
      title={t("Waive")}
      about={t("It goes on as it is. The publish gate and the delivery report show your reason.")}
      action={t("Waive")}
      send={(reason) => unblock({ waive: reason })}
    />
  );
  const known: Commands = { ...commands, "agent health": [t("Agents"), () => navigate("/settings/agents")] };
  const buttons = Object.entries(known).filter(([start]) =>
    block.next.some((it) => it.startsWith(`workspace ${start} `)),
  );
  const covered = [...COVERED, ...Object.keys(known)];
  const steps = block.next.filter((it) => !covered.some((start) => it.startsWith(`workspace ${start} `)));
  const review = Number(/^workspace artifact show (\d+)/m.exec(block.next.join("\n"))?.[1]);
  const ways = {
    retry: [t(block.reason === "declined" ? "Carry on" : "Try again"), () => unblock({})],
    rounds: [t("Allow more rounds"), () => openDialog(<Rounds unblock={unblock} />)],
    waive: [t("Waive"), () => openDialog(waive)],
  } as const;
  return (
    <Notice tone="bad" title={failed ? said : t(BLOCK[block.reason])}>
      {!failed && <p className="words">{said}</p>}
      {output.length > 0 && <Output>{output.join("\n").trim()}</Output>}
      {review > 0 && (
        <div className="card">
          <ArtifactText id={review} />
        </div>
      )}
      {advice || steps.map((it) => <NextStep key={it}>{it}</NextStep>)}
      <div className="row wrap">
        {ways_on.map((way, index) => (
          <Button key={way} look={index ? "" : "primary"} run={ways[way][1]}>
            {ways[way][0]}
          </Button>
        ))}
        {buttons.map(([start, [label, run]]) => (
          <Button key={start} run={run}>
            {label}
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
