import { FolderGit2, Plus, RefreshCw } from "lucide-react";
import { post, remove } from "../api/client";
import { usePages } from "../api/queries";
import { t } from "../i18n";
import { DELIVER } from "../i18n/words";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Empty, Facts, Loaded } from "../ui/layout";
import { announce } from "../ui/notices";
import { More } from "../ui/Table";
import { Intro, Setting } from "./parts";
import { RepoDialog } from "./RepoDialog";

async function sync(name: string) {
  const { base, tip } = await post("/api/repos/{name}/sync", { name });
  announce(t("{name}: {branch} is at {commit}", { name, branch: base, commit: tip.commit.slice(0, 8) }));
}

export function Repos() {
  const pages = usePages("/api/repos", {});
  const command = (it?: string | null) => it && <code>{it}</code>;
  return (
    <>
      <Intro text={t("Agents work in worktrees of their own. Your checkout changes only when you publish.")}>
        <Button look="primary" icon={Plus} run={() => openDialog(<RepoDialog />)}>
          {t("Add a repo")}
        </Button>
      </Intro>
      <Loaded query={pages}>
        {(repos) => (
          <ul className="card flush divided">
            {repos.map(({ name, ...it }) => (
              <Setting
                key={name}
                icon={FolderGit2}
                name={name}
                about={it.url}
                aside={
                  <Button
                    look="ghost"
                    icon={RefreshCw}
                    label={t("Fetch {name}", { name })}
                    run={() => sync(name)}
                  />
                }
                edit={<RepoDialog repo={{ name, ...it }} />}
                remove={{
                  about: t("Only workspace's own copy is removed. The repo itself is not touched."),
                  run: () => remove("/api/repos/{name}", { name }),
                }}
              >
                <Facts
                  rows={[
                    [t("Target branch"), it.base],
                    [t("Sandbox"), !it.sandboxed && t("None")],
                    [t("Delivery"), it.deliver !== "merge" && t(DELIVER[it.deliver])],
                    [t("Setup command"), command(it.setup)],
                    [t("Check command"), command(it.check)],
                    [t("Test command"), command(it.test)],
                  ]}
                />
              </Setting>
            ))}
            {!repos.length && (
              <li>
                <Empty
                  icon={FolderGit2}
                  title={t("No repos yet")}
                  hint={t("A checkout on this machine, or a git URL.")}
                />
              </li>
            )}
          </ul>
        )}
      </Loaded>
      <More of={pages} />
    </>
  );
}
