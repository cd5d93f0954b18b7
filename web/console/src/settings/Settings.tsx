import { MonitorSmartphone } from "lucide-react";
import { remove, welcome } from "../api/client";
import { useGet, useItems } from "../api/queries";
import { language, loadLanguage, t } from "../i18n";
import { moment } from "../i18n/format";
import { PLACES } from "../shell/places";
import { SETTINGS_TABS, tabsOf } from "../shell/sections";
import { theme } from "../shell/theme";
import { Radios } from "../ui/fields";
import { Facts, Loaded, Page, Section, Tabs } from "../ui/layout";
import { attempt } from "../ui/notices";
import { Badge } from "../ui/Status";
import { Copyable, Moment } from "../ui/text";
import { Agents } from "./Agents";
import { Checkup, Mcp } from "./Checkup";
import { Notifications } from "./Notifications";
import { Policies } from "./Policies";
import { Pools } from "./Pools";
import { Intro, Setting } from "./parts";
import { Repos } from "./Repos";

function System() {
  const encryption =
    location.protocol === "https:"
      ? "Encrypted"
      : welcome.get()?.insecure
        ? "Not encrypted"
        : "This machine only";
  return (
    <Loaded query={useGet("/api/daemon", {})}>
      {(it) => (
        <>
          <Checkup />
          <Mcp />
          <div className="card">
            <Facts
              rows={[
                [t("Daemon"), t(it.dispatch ? "Running" : "Jobs only queue")],
                [t("Version"), it.version],
                [t("Process"), String(it.pid)],
                [t("Started"), <Moment key="started" at={it.started_at} />],
                [t("Address"), `${location.origin} · ${t(encryption)}`],
                [t("Home"), <Copyable key="home">{it.home}</Copyable>],
                [t("Log"), <Copyable key="log">{it.log}</Copyable>],
              ]}
            />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Devices() {
  const own = welcome.get()?.paired?.session.id;
  return (
    <>
      <Intro text={t("To add a phone or another browser, run `workspace web pair`.")} />
      <ul className="card flush divided">
        {useItems("/api/sessions", {}).map(({ id, label, address, expires_at, insecure }) => (
          <Setting
            key={id}
            icon={MonitorSmartphone}
            name={label}
            about={t("Paired from {address}, until {time}", { address, time: moment(expires_at) })}
            aside={
              <>
                {insecure && <Badge tone="bad">{t("Not encrypted")}</Badge>}
                {id === own && <Badge tone="busy">{t("This device")}</Badge>}
              </>
            }
            remove={{
              about: t("It loses access at once, and needs a new code to pair again."),
              run: () => remove("/api/sessions/{id}", { id }),
            }}
          />
        ))}
      </ul>
    </>
  );
}

function Preferences() {
  const keys = [
    ["C", t("New requirement")],
    ["Ctrl K", t("Search and commands")],
    ["/", t("Search")],
    [".", t("Coordinator")],
    ["J K", t("Next and previous row")],
    ...PLACES.map((it) => [`G ${it.key.toUpperCase()}`, t(it.name)]),
  ];
  return (
    <>
      <div className="card stack">
        <Radios
          look="segments"
          label={t("Theme")}
          value={theme.use()}
          onChange={theme.set}
          options={[
            ["system", t("System")],
            ["light", t("Light")],
            ["dark", t("Dark")],
          ]}
        />
        <Radios
          look="segments"
          label={t("Language")}
          value={language.get()}
          onChange={(it) => attempt(() => loadLanguage(it))}
          options={[
            ["en", "English"],
            ["zh-CN", "简体中文"],
          ]}
        />
      </div>
      <Section title={t("Keyboard")}>
        <ul className="card flush divided">
          {keys.map(([key, what]) => (
            <li key={key} className="entry row">
              <span className="grow">{what}</span>
              <kbd>{key}</kbd>
            </li>
          ))}
        </ul>
      </Section>
    </>
  );
}

export function Settings({ tab = "" }: { tab?: string }) {
  const content = {
    agents: <Agents />,
    pools: <Pools />,
    policies: <Policies />,
    notifications: <Notifications />,
    system: <System />,
    devices: <Devices />,
    preferences: <Preferences />,
  }[tab];
  return (
    <Page title={t("Settings")} below={<Tabs base="/settings" tabs={tabsOf(SETTINGS_TABS)} />}>
      <div className="stack narrow">{content ?? <Repos />}</div>
    </Page>
  );
}
