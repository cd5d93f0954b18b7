import { Compass } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { Dashboard } from "../dashboard/Dashboard";
import { t } from "../i18n";
import { Requirements } from "../requirement/Requirements";
import { Broken, Empty, later, Page } from "../ui/layout";

const Requirement = later(async () => (await import("../requirement/RequirementPage")).RequirementPage);
const Releases = later(async () => (await import("../release/Releases")).Releases);
const Release = later(async () => (await import("../release/ReleasePage")).ReleasePage);
const Approvals = later(async () => (await import("../approval/Inbox")).Inbox);
const Execution = later(async () => (await import("../execution/Execution")).Execution);
const Job = later(async () => (await import("../execution/JobPage")).JobPage);
const Run = later(async () => (await import("../execution/JobPage")).RunPage);
const Artifact = later(async () => (await import("../artifact/ArtifactPage")).ArtifactPage);
const Chat = later(async () => (await import("../chat/Chats")).ChatPage);
const Settings = later(async () => (await import("../settings/Settings")).Settings);

/** Keeps a page that fails to render from taking the navigation with it. */
class Boundary extends Component<{ children: ReactNode }> {
  state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  render = () => (this.state.failed ? <Broken /> : this.props.children);
}

/** The daemon serves the console at these first segments: see `PAGES` in web/src/network/page.rs. */
export function Routes() {
  const [, place, entity] = useLocation()[0].split("/");
  return (
    <Boundary key={place === "requirements" || place === "releases" ? `${place}/${entity}` : place}>
      <Switch>
        <Route path="/">
          <Dashboard />
        </Route>
        <Route path="/requirements">
          <Requirements />
        </Route>
        <Route path="/requirements/:key/:tab?">{(it) => <Requirement name={it.key} tab={it.tab} />}</Route>
        <Route path="/releases">
          <Releases />
        </Route>
        <Route path="/releases/:key/:tab?">{(it) => <Release name={it.key} tab={it.tab} />}</Route>
        <Route path="/approvals/:id?">{(it) => <Approvals id={Number(it.id) || undefined} />}</Route>
        <Route path="/execution/:tab?">{(it) => <Execution tab={it.tab} />}</Route>
        <Route path="/jobs/:id">{(it) => <Job key={it.id} id={Number(it.id)} />}</Route>
        <Route path="/runs/:id">{(it) => <Run key={it.id} id={Number(it.id)} />}</Route>
        <Route path="/artifacts/:id">{(it) => <Artifact key={it.id} id={Number(it.id)} />}</Route>
        <Route path="/chat/:id?">{(it) => <Chat name={it.id} />}</Route>
        <Route path="/settings/:tab?">{(it) => <Settings tab={it.tab} />}</Route>
        <Route>
          <Page title={t("Not found")}>
            <Empty icon={Compass} title={t("There is no page at this address")}>
              <Link href="/" className="button">
                {t("Dashboard")}
              </Link>
            </Empty>
          </Page>
        </Route>
      </Switch>
    </Boundary>
  );
}
