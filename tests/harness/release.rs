//! Moves for tests of releases, and what other people do to a remote meanwhile.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Job, Repo, Value, World, json, text};

impl World {
    /// With the scripted agent, and a registered bare remote for each name.
    pub fn with_remotes<const N: usize>(names: [&str; N]) -> (Self, [Repo; N]) {
        let world = Self::new();
        let remotes = names.map(|name| world.registered_remote(name));
        (world, remotes)
    }

    pub fn registered_remote(&self, name: &str) -> Repo {
        let remote = self.remote(name);
        self.add_repo(name, &remote);
        remote
    }

    /// Takes a new requirement with these flags as far as `ready`.
    #[track_caller]
    pub fn developed(&self, key: &str, flags: &str) {
        self.start_with(key, flags);
        self.approve_designs(key);
        self.finished(key);
    }

    #[track_caller]
    pub fn finished(&self, key: &str) -> Value {
        self.until(format!("req show {key}"), |it| it["status"] == "ready")
    }

    /// A finished requirement whose coder writes these files in its first repo.
    #[track_caller]
    pub fn coded(&self, key: &str, flags: &str, files: &[(&str, &str)]) {
        self.agent.once("implement", writes(files));
        self.developed(key, flags);
    }

    /// Waits until a release has nothing running, and gives it.
    #[track_caller]
    pub fn at_rest(&self, key: &str) -> Value {
        let rests = |it: &Value| it["health"] != "running" && it["health"] != "queued";
        self.until(format!("release show {key}"), rests)
    }

    /// Oldest first.
    #[track_caller]
    pub fn test_runs(&self, key: &str) -> Vec<Value> {
        let page = self.ok(format!("api GET /api/releases/{key}/test-runs")).json();
        page["items"].as_array().unwrap().iter().rev().cloned().collect()
    }

    /// The text of an approval, as a person at the terminal gets it.
    #[track_caller]
    pub fn shown(&self, approval: &Value) -> String {
        self.ok(format!("approval show {}", approval["id"])).stdout
    }

    /// A finished manual requirement that writes one file in each of its repos.
    #[track_caller]
    pub fn by_hand(&self, key: &str, repos: &[&str], file: &str, content: &str) {
        let flags: String = repos.iter().map(|repo| format!(" --repo {repo}")).collect();
        let created = self.json(format!("req create 'Add {key}' --key {key}{flags}"));
        repos.iter().for_each(|repo| self.worktree_of(&created, repo).write(file, content));
        self.ok(format!("req finish {key}"));
    }

    #[track_caller]
    pub fn release(&self, key: &str) -> Value {
        self.json(format!("release show {key}"))
    }

    /// The worktree that a requirement or a release, as shown, has for a repo.
    #[track_caller]
    pub fn worktree_of(&self, entity: &Value, repo: &str) -> Repo {
        self.repo_at(part(entity, "name", repo)["path"].as_str().expect("a worktree"))
    }

    /// A colleague commits a file on a branch of a remote. Gives the commit.
    #[track_caller]
    pub fn push_to(&self, remote: &Repo, branch: &str, file: &str, content: &str) -> String {
        let clone = self.clone_of(remote, &unique("colleague"));
        clone.git(format!("switch {branch}"));
        let commit = clone.commit(file, content);
        clone.git(format!("push origin {branch}"));
        commit
    }

    /// Makes a shell script a git hook. `path` ends in the hook's name.
    pub fn hook(&self, path: impl AsRef<Path>, body: &str) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.script(&unique("hook"), body), &path).unwrap();
        path
    }

    /// Makes a remote refuse pushes to `main`, until the hook that this gives is removed.
    pub fn protect(&self, remote: &Repo) -> PathBuf {
        let refusal = "if [ $1 = refs/heads/main ]; then echo main is protected; exit 1; fi";
        self.hook(remote.path.join("hooks/update"), refusal)
    }
}

impl Repo {
    /// A file as `main` has it, without its last line break.
    #[track_caller]
    pub fn on_main(&self, file: &str) -> String {
        self.git(format!("show main:{file}"))
    }

    /// The paths on `main`, joined by spaces.
    pub fn files(&self) -> String {
        self.git("ls-tree -r --name-only main").replace('\n', " ")
    }

    /// The subjects of the commits that `main` itself went through, oldest first.
    pub fn history(&self) -> Vec<String> {
        let log = self.git("log --first-parent --reverse --format=%s main");
        log.lines().map(str::to_owned).collect()
    }
}

/// A coder's script that writes these files in its first repo.
pub fn writes(files: &[(&str, &str)]) -> impl Fn(&mut Job) -> Value + Send + Sync + use<> {
    let files: Vec<_> = files.iter().map(|it| (it.0.to_owned(), it.1.to_owned())).collect();
    move |job| {
        files.iter().for_each(|(file, content)| job.write(file, content));
        json!({"summary": "Wrote the files."})
    }
}

/// The entry of `whole["repos"]` whose `field` names a repo.
#[track_caller]
pub fn part<'a>(whole: &'a Value, field: &str, repo: &str) -> &'a Value {
    let found = whole["repos"].as_array().and_then(|all| all.iter().find(|it| it[field] == repo));
    found.unwrap_or_else(|| panic!("no repo {repo} in {whole:#}"))
}

/// The release's one commit on a target has the tree that its test run passed on.
#[track_caller]
pub fn assert_published_as_tested(release: &Value, name: &str, target: &Repo) {
    assert_eq!(release["status"], "published");
    assert_eq!(release["test_run"]["status"], "passed");
    let tested = &part(&release["test_run"], "repo", name)["integration"];
    let published = text(&part(release, "name", name)["published_sha"]);
    assert_eq!(tested["release"]["tree"], target.tree(&published));
    assert_eq!(tested["target"]["commit"], target.git(format!("rev-parse {published}^")));
    let merge = format!("Merge branch 'release/{}'", text(&release["key"]));
    let history = target.history();
    assert_eq!(history.iter().filter(|it| it.starts_with(&merge)).count(), 1, "{history:?}");
    target.git(format!("merge-base --is-ancestor {published} main"));
}

fn unique(stem: &str) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    format!("{stem}-{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
