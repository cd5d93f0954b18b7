//! A home, some repos, and just enough of the rules to carry one task's outcome to the next.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tokio::sync::Semaphore;
use workspace_core::config::Config;
use workspace_core::home::Home;
pub use workspace_core::model::*;
use workspace_core::process::{Environment, Launcher};
use workspace_core::work::{self, Context, Host, Lane, Scope, Turn};
pub use workspace_core::{Code, Error, Machine, Result};

/// The key of the one release.
pub const RELEASE: &str = "rel";

pub struct World {
    pub root: PathBuf,
    pub machine: Machine,
    pub mode: Mode,
    state: Arc<Mutex<State>>,
    _folder: tempfile::TempDir,
}

#[derive(Default)]
pub struct State {
    pub repos: Vec<Repo>,
    pub requirements: BTreeMap<String, Requirement>,
    pub release: Option<Release>,
    pub test_run: Option<TestRun>,
    /// Notes for which this says yes fail, as if the daemon had died just before them.
    pub crash_at: Option<fn(&Note) -> bool>,
    lanes: HashMap<(RepoName, Lane), Arc<Semaphore>>,
}

struct TestHost {
    state: Arc<Mutex<State>>,
    key: String,
}

impl Host for TestHost {
    fn turn(&self, repo: &RepoName, lane: Lane) -> BoxFuture<'static, Result<Turn>> {
        let lanes = &mut self.state.lock().unwrap().lanes;
        let lane = lanes.entry((repo.clone(), lane)).or_insert(Arc::new(Semaphore::new(1))).clone();
        Box::pin(async move { Ok(Box::new(lane.acquire_owned().await.unwrap()) as Turn) })
    }

    fn note(&self, repo: &RepoName, note: Note) -> BoxFuture<'static, Result<()>> {
        let state = &mut *self.state.lock().unwrap();
        if state.crash_at.is_some_and(|crashes| crashes(&note)) {
            return Box::pin(async { Err(Error::new(Code::Unavailable, "crashed")) });
        }
        let entry =
            state.release.iter_mut().flat_map(|it| &mut it.repos).find(|it| it.repo == *repo);
        match (note, state.requirements.get_mut(&self.key)) {
            (Note::Progress(_), _) => {}
            (Note::Branch(branch), Some(it)) => feature(it, repo).branch = Some(branch),
            (Note::Branch(branch), None) => entry.unwrap().branch = Some(branch),
            (Note::Pushing(commit), _) => entry.unwrap().pushing = Some(commit),
            (Note::HandedOver(handover), _) => entry.unwrap().handover = handover,
            (Note::NotPushed, _) => entry.unwrap().pushing = None,
            (Note::Published(commit), _) => {
                let entry = entry.unwrap();
                (entry.pushing, entry.published) = (None, Some(commit));
            }
        }
        Box::pin(async { Ok(()) })
    }
}

fn feature<'a>(requirement: &'a mut Requirement, repo: &RepoName) -> &'a mut Feature {
    requirement.repos.iter_mut().find(|it| it.repo == *repo).unwrap()
}

pub fn id<T: std::str::FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

/// Asserts that a result is this error, and gives the error.
#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, code: Code, words: &str) -> Error {
    let error = result.unwrap_err();
    assert!(error.code == code && error.message.contains(words), "{error:#?}");
    assert!(error.next.is_some() || code == Code::Unavailable, "no next step: {error:#?}");
    error
}

pub fn script(path: impl AsRef<Path>, body: &str) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(&path, format!("#!/bin/sh\n{body}\n")).unwrap();
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

impl World {
    pub fn new(mode: Mode) -> Self {
        let folder = tempfile::Builder::new().prefix("it's é ").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let config =
            "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n";
        std::fs::write(root.join(".gitconfig"), config).unwrap();
        let environment = Environment::default()
            .with("PATH", std::env::var_os("PATH").unwrap())
            .with("HOME", &root)
            .with("GIT_CONFIG_NOSYSTEM", "1");
        let machine = Machine {
            home: Home::new(root.join("home")),
            config: Arc::new(Config::default()),
            launcher: Launcher::new(env!("CARGO_BIN_EXE_workspace")),
            environment: Arc::new(environment),
        };
        machine.home.create().unwrap();
        Self { root, machine, mode, state: Arc::default(), _folder: folder }
    }

    /// A world with the checkout `app` registered.
    pub fn with_checkout(mode: Mode) -> Self {
        let world = Self::new(mode);
        world.checkout("app");
        world
    }

    pub fn limit_git(&mut self, git_timeout: std::time::Duration) {
        self.machine.config = Arc::new(Config { git_timeout, ..Config::default() });
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn try_sh(&self, folder: impl AsRef<Path>, script: &str) -> Output {
        let mut command = Command::new("sh");
        command.args(["-ec", script]).current_dir(self.root.join(folder));
        command.env_clear().envs(self.machine.environment.variables()).output().unwrap()
    }

    /// Runs a script in a folder, which may be relative to the root, and gives what it printed.
    #[track_caller]
    pub fn sh(&self, folder: impl AsRef<Path>, script: &str) -> String {
        let Output { status, stdout, stderr } = self.try_sh(folder, script);
        let [stdout, stderr] = [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        assert!(status.success(), "{script}\n{stdout}\n{stderr}");
        stdout.trim_end().to_owned()
    }

    /// Makes and registers a checkout whose `main` has `a.txt`, `b.txt` and a `.gitignore`.
    pub fn checkout(&self, name: &str) {
        self.sh(".", &format!("git init -q {name}"));
        let files = "seq 1 9 > a.txt; echo b > b.txt; echo '*.log' > .gitignore";
        self.sh(name, &format!("{files}; git add .; git commit -qm First"));
        self.register(name, self.root.join(name), true);
    }

    /// The same, but what is registered is the bare `<name>.git`, of which `<name>` is a clone.
    pub fn remote(&self, name: &str) {
        self.checkout(name);
        self.sh(".", &format!("git clone -q --bare {name} {name}.git"));
        self.sh(name, &format!("git remote add origin ../{name}.git; git fetch -q"));
        self.register(name, self.root.join(format!("{name}.git")), false);
    }

    pub fn register(&self, name: &str, path: PathBuf, checkout: bool) {
        let repo = Repo::new(id(name), path.display().to_string(), id("main"));
        let repos = &mut self.state().repos;
        repos.retain(|it| it.name != repo.name);
        repos.push(Repo { checkout, ..repo });
    }

    pub fn repo(&self, name: &str) -> Repo {
        self.state().repos.iter().find(|it| it.name == id(name)).unwrap().clone()
    }

    pub fn configure(&self, name: &str, change: impl FnOnce(&mut Repo)) {
        change(self.state().repos.iter_mut().find(|it| it.name == id(name)).unwrap());
    }

    pub fn mirror(&self, repo: &str) -> PathBuf {
        self.machine.home.mirror(&id(repo))
    }

    pub fn worktree(&self, key: &str, repo: &str) -> PathBuf {
        let owner = if key == RELEASE { Owner::Release } else { Owner::Requirement };
        self.machine.home.worktree(&owner(id(key)), &id(repo))
    }

    pub fn requirement(&self, key: &str, repos: &[&str]) {
        let requirement = Requirement {
            repos: repos.iter().map(|repo| Feature::new(id(repo), id("main"))).collect(),
            ..Requirement::new(
                RequirementId(1),
                id(key),
                format!("Title of {key}"),
                self.mode,
                Timestamp::UNIX_EPOCH,
            )
        };
        self.state().requirements.insert(key.into(), requirement);
    }

    pub fn feature(&self, key: &str, repo: &str) -> Feature {
        self.state().requirements[key].feature(&id(repo)).unwrap().clone()
    }

    /// Makes the release, or changes its members.
    pub fn release(&self, members: &[&str]) {
        let state = &mut *self.state();
        let release = state.release.get_or_insert_with(|| Release {
            id: ReleaseId(1),
            key: id(RELEASE),
            title: "The release".into(),
            mode: self.mode,
            status: ReleaseStatus::Draft,
            build: ReleaseStatus::Draft,
            stage: None,
            members: Vec::new(),
            members_ready: true,
            priority: 100,
            repos: Vec::new(),
            autopilot: true,
            goal: None,
            queue: QueuePlace::Head,
            behind: None,
            test: None,
            agent: None,
            test_run: None,
            accepted: Vec::new(),
            review: Work::new(Phase::Passed),
            bug_rounds: Rounds::default(),
            resolving: Resolving::default(),
            blamed: Vec::new(),
            culprits: Vec::new(),
            confirmation: None,
            message: None,
            stale_reason: None,
            waivers: Vec::new(),
            block: None,
            standing: Standing::new(Timestamp::UNIX_EPOCH),
        });
        release.members = members.iter().map(|key| id(key)).collect();
        let features = members.iter().flat_map(|key| &state.requirements[*key].repos);
        let entry = |it: &Feature| {
            let new = || ReleaseRepo::new(it.repo.clone(), it.target.clone());
            (it.repo.clone(), release.repo(&it.repo).cloned().unwrap_or_else(new))
        };
        release.repos = features.map(entry).collect::<BTreeMap<_, _>>().into_values().collect();
    }

    pub fn entry(&self, repo: &str) -> ReleaseRepo {
        self.state().release.as_ref().unwrap().repo(&id(repo)).unwrap().clone()
    }

    pub fn context(&self, key: &str) -> Context {
        let settings = Settings {
            repos: self.state().repos.clone(),
            ..workspace_core::rules::settings::defaults()
        };
        let host = Arc::new(TestHost { state: self.state.clone(), key: key.into() });
        Context { machine: self.machine.clone(), settings: Arc::new(settings), host }
    }

    pub fn scope(&self, key: &str) -> Scope {
        let state = self.state();
        if key != RELEASE {
            return Scope::Requirement(state.requirements[key].clone().into());
        }
        let release = Box::new(state.release.clone().unwrap());
        let members = release.members.iter().map(|it| state.requirements[it.as_str()].clone());
        Scope::Release {
            members: members.collect(),
            release,
            test_run: state.test_run.clone().map(Box::new),
        }
    }

    /// Performs a task, and records its outcome.
    pub async fn run(&self, key: &str, task: Task) -> Result<Outcome> {
        let outcome = work::perform(&self.context(key), &self.scope(key), &task).await?;
        let state = &mut *self.state();
        let features = state.requirements.get_mut(key).into_iter().flat_map(|it| &mut it.repos);
        match &outcome {
            Outcome::Prepared(all) => {
                features.for_each(|it| it.change = Some(all[&it.repo].clone()))
            }
            Outcome::Committed(all) => {
                features.for_each(|it| it.change = Some(all[&it.repo].change.clone()))
            }
            Outcome::Pushed(all) => features.for_each(|it| {
                it.change = Some(all[&it.repo].clone());
                it.pushed = Some(all[&it.repo].head.commit.clone());
            }),
            Outcome::Integrated(all) => {
                for entry in &mut state.release.as_mut().unwrap().repos {
                    if let Some(Ok(integration)) = all.get(&entry.repo) {
                        entry.integration = Some(integration.clone());
                    }
                }
            }
            _ => {}
        }
        Ok(outcome)
    }

    /// Performs a task as a crash before its result was stored would have it: twice from the same
    /// record, but for the notes. Both must end alike.
    pub async fn twice(&self, key: &str, task: Task) -> Outcome {
        let first = work::perform(&self.context(key), &self.scope(key), &task).await.unwrap();
        let second = self.run(key, task).await.unwrap();
        assert_eq!(first, second);
        second
    }

    pub async fn prepare(&self, key: &str, purpose: Purpose) -> Result<Outcome> {
        self.run(key, Task::Prepare { purpose }).await
    }

    /// Makes a requirement on `app` alone, and gives its worktree.
    pub async fn start(&self, key: &str) -> PathBuf {
        self.requirement(key, &["app"]);
        self.prepare(key, Purpose::Development).await.unwrap();
        self.worktree(key, "app")
    }

    pub async fn commit(&self, key: &str) -> Result<Outcome> {
        self.run(key, Task::Commit { message: format!("Work on {key}"), step: None }).await
    }

    pub fn approve(&self, key: &str) {
        for feature in &mut self.state().requirements.get_mut(key).unwrap().repos {
            feature.reviewed = feature.change.as_ref().map(|it| it.head.tree.clone());
        }
    }

    pub async fn finish(&self, key: &str) -> Result<Outcome> {
        self.run(key, Task::Finish { message: format!("Finish {key}") }).await
    }

    /// Takes a requirement, new or reopened, to `ready`, with a script's work in each repo.
    pub async fn develop(&self, key: &str, repos: &[&str], work: &str) {
        if !self.state().requirements.contains_key(key) {
            self.requirement(key, repos);
        }
        self.prepare(key, Purpose::Development).await.unwrap();
        for repo in repos {
            self.sh(self.worktree(key, repo), work);
        }
        assert!(matches!(self.commit(key).await.unwrap(), Outcome::Committed(_)));
        self.approve(key);
        assert!(matches!(self.finish(key).await.unwrap(), Outcome::Pushed(_)));
        self.run(key, Task::Cleanup).await.unwrap();
    }

    pub async fn integrate(&self, how: Rebuild) -> Result<Outcome> {
        self.run(RELEASE, Task::Integrate { how }).await
    }

    /// Integrates, and gives how that went for `app`.
    pub async fn build(&self, how: Rebuild) -> Result<Integration, Conflict> {
        match self.integrate(how).await.unwrap() {
            Outcome::Integrated(mut repos) => repos.remove(&id("app")).unwrap(),
            other => panic!("{other:?}"),
        }
    }

    /// Takes the one requirement `pay` to an integrated release.
    pub async fn integrated(&self, repos: &[&str], work: &str) {
        self.develop("pay", repos, work).await;
        self.release(&["pay"]);
        self.build(Rebuild::Clean).await.unwrap();
    }

    pub async fn publish(&self) -> Result<Outcome> {
        self.run(RELEASE, Task::Publish).await
    }

    /// Searches the saved refs of `app` for a text.
    pub fn has_saved(&self, text: &str) -> bool {
        let refs = "$(git for-each-ref --format='%(refname)' refs/workspace/saved)";
        self.try_sh(self.mirror("app"), &format!("git grep -q {text} {refs}")).status.success()
    }
}
