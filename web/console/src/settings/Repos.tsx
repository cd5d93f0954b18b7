import { FolderGit2, Plus, RefreshCw } from "lucide-react";
import { post, remove } from "../api/client";
import { usePages } from "../api/queries";
import type { Api } from "../api/types";
import { t } from "../i18n";
import { DELIVER } from "../i18n/words";
import { Button } from "../ui/Button";
import { openDialog } from "../ui/Dialog";
import { Listed } from "../ui/Listed";
import { Empty, Facts } from "../ui/layout";
import { announce } from "../ui/notices";
import { Intro, Setting } from "./parts";
import { RepoDialog } from "./RepoDialog";

async function sync(name: string) {
  const { base, tip } = await post("/api/repos/{name}/sync", { name });
  announce(t("{name}: {branch} is at {commit}", { name, branch: base, commit: tip.commit.slice(0, 8) }));
}

const command = (it?: string | null) => it && <code>{it}</code>;

function One({ repo: it }: { repo: Api["RepoView"] }) {
  const { name } = it;
  return (
    <Setting
      icon={FolderGit2}
      name={name}
      about={it.url}
      aside={
        <Button look="ghost" icon={RefreshCw} label={t("Fetch {name}", { name })} run={() => sync(name)} />
      }
      edit={<RepoDialog repo={it} />}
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
  );
}

export function Repos() {
  return (
    <>
      <Intro text={t("Agents work in worktrees of their own. Your checkout changes only when you publish.")}>
        <Button look="primary" icon={Plus} run={() => openDialog(<RepoDialog />)}>
          {t("Add a repo")}
        </Button>
      </Intro>
      <Listed
        pages={usePages("/api/repos", {})}
        empty={
          <Empty
            look="card"
            icon={FolderGit2}
            title={t("No repos yet")}
            hint={t("A checkout on this machine, or a git URL.")}
          />
        }
      >
        {(repos) => (
          <ul className="card flush divided">
            {repos.map((it) => (
              <One key={it.name} repo={it} />
            ))}
          </ul>
        )}
      </Listed>
    </>
  );
}
