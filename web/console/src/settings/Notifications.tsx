import { BellOff } from "lucide-react";
import { Failure, patch, post } from "../api/client";
import { useGet, usePages } from "../api/queries";
import type { Api } from "../api/types";
import { headed, kindOf, t } from "../i18n";
import { canNotify, notifying } from "../shell/notifications";
import { Button } from "../ui/Button";
import { useDraft } from "../ui/draft";
import { Form } from "../ui/Form";
import { Checkbox, Input, Select } from "../ui/fields";
import { Loaded, Section } from "../ui/layout";
import { announce, attempt } from "../ui/notices";
import { Badge } from "../ui/Status";
import { Named, Table } from "../ui/Table";
import { Time } from "../ui/text";
import { Intro } from "./parts";

const UNDELIVERED = {
  desktop: "Not shown on the desktop",
  webhook: "The webhook failed",
  diagnosis: "Not diagnosed",
} as const;

async function notifyHere(wanted: boolean) {
  if (wanted && !(canNotify() && (await Notification.requestPermission()) === "granted")) {
    const next = t(
      "Allow notifications for this site. On another machine than the daemon's, the page also needs TLS.",
    );
    throw new Failure({ code: "forbidden", message: t("The browser does not allow notifications."), next });
  }
  notifying.set(wanted);
}

async function sendTest() {
  const { failed, sent } = await post("/api/notification-settings/test", {});
  if (failed.length) throw new Failure({ code: "remote", message: failed.map((it) => it.why).join("\n") });
  announce(t(sent.length ? "The test was sent." : "Neither the desktop nor a webhook is set."));
}

function Channels({ saved }: { saved: Api["NotificationSettingsView"] }) {
  // A webhook's address is a secret, so it is kept in no draft, and the server gives back only its origin.
  const draft = useDraft(null, { ...saved, webhook: saved.webhook ?? "" });
  const submit = () => patch("/api/notification-settings", {}, draft.edits);
  return (
    <Form
      action={t("Save")}
      draft={draft}
      submit={submit}
      done={() => announce(t("Saved"))}
      beside={<Button run={sendTest}>{t("Send a test")}</Button>}
    >
      <Checkbox label={t("On the desktop of the daemon's machine")} {...draft.bind("desktop")} />
      <div className="columns two">
        <Input label={t("Webhook")} type="url" placeholder="https://ntfy.sh/…" {...draft.bind("webhook")} />
        <Select
          label={t("Format")}
          options={[
            ["json", "JSON"],
            ["ntfy", "ntfy"],
            ["slack", "Slack"],
          ]}
          {...draft.bind("format")}
        />
      </div>
      <Checkbox
        label={t("Diagnose failures by itself")}
        hint={t("Each diagnosis is an agent run, and costs money.")}
        {...draft.bind("auto_diagnose")}
      />
    </Form>
  );
}

export function Notifications() {
  return (
    <>
      <Intro text={t("You are told once about each thing that needs you.")} />
      <div className="card">
        <Checkbox
          label={t("In this browser")}
          hint={t("While a tab of the console is open.")}
          value={notifying.use()}
          onChange={(it) => attempt(() => notifyHere(it))}
        />
      </div>
      <div className="card">
        <Loaded query={useGet("/api/notification-settings", {})}>{(it) => <Channels saved={it} />}</Loaded>
      </div>
      <Section title={t("History")}>
        <Table
          pages={usePages("/api/notifications", { limit: 10 })}
          id={(it) => it.id}
          href={(it) => it.path}
          empty={<p className="entry muted">{t("Nothing needs you")}</p>}
          columns={[
            [
              t("Message"),
              (it) => <Named name={headed(kindOf("notices", it.type), it.title)}>{it.message}</Named>,
            ],
            [
              t("When"),
              (it) => (
                <span className="badges">
                  {it.failed.map(({ channel, why }) => (
                    <span key={channel} className="wide" title={why}>
                      <Badge icon={BellOff}>{t(UNDELIVERED[channel])}</Badge>
                    </span>
                  ))}
                  <Time at={it.created_at} />
                </span>
              ),
            ],
          ]}
        />
      </Section>
    </>
  );
}
