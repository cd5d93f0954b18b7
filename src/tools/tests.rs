//! Real commands in real git folders.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;

use super::*;
use crate::config::Config;
use crate::home::Home;
use crate::limits::EXCERPT_BYTES;
use crate::model::{Repo, TestCounts, TestResult, Verdict};
use crate::process::{Environment, Launcher};
use crate::{Code, Machine, Result};

/// The library has no binary of its own. The keeper's part, ending a process tree, is not at
/// issue here.
const KEEPER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tools/bare-keeper.sh");

struct Site {
    root: TempDir,
    machine: Machine,
    repo: Repo,
    checkout: PathBuf,
    worktree: PathBuf,
}

impl Site {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let [checkout, worktree] = ["checkout", "work tree"].map(|it| root.path().join(it));
        for folder in [&checkout, &worktree] {
            git2::Repository::init(folder).unwrap();
        }
        let environment = Environment::default()
            .with("PATH", "/usr/bin:/bin")
            .with("ANTHROPIC_API_KEY", "dummy-model-key")
            .with("DEPLOY_TOKEN", "dummy-deploy-token");
        let machine = Machine {
            home: Home::new(root.path().join("home")),
            config: Arc::default(),
            launcher: Launcher::new(KEEPER),
            environment: Arc::new(environment),
        };
        let url = checkout.to_str().unwrap().to_owned();
        let mut repo = Repo::new("api".parse().unwrap(), url.clone(), "main".parse().unwrap());
        repo.copy_from = Some(url);
        repo.sandbox = false;
        Self { root, machine, repo, checkout, worktree }
    }

    async fn run(&self, command: &str, purpose: Purpose) -> TestResult {
        run(&self.machine, &self.repo, &self.worktree, command, purpose).await.unwrap()
    }

    async fn output(&self, command: &str) -> String {
        self.run(command, Purpose::Check).await.output
    }

    async fn provision(&self) -> Result<()> {
        provision(&self.machine, &self.repo, &self.worktree, &self.root.path().join("state")).await
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.worktree.join(path)).ok()
    }
}

fn write(folder: &Path, path: &str, text: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
    fs::write(folder.join(path), text).unwrap();
}

fn track(folder: &Path, path: &str, text: &str) {
    write(folder, path, text);
    let repo = git2::Repository::open(folder).unwrap();
    let mut index = repo.index().unwrap();
    index.add_path(Path::new(path)).unwrap();
    index.write().unwrap();
}

#[tokio::test]
async fn the_exit_code_is_the_verdict() {
    let mut site = Site::new();
    write(&site.worktree, "none.sh", "echo 'no tests ran in 0.01s'; exit 5");
    for (command, purpose, verdict) in [
        ("true", Purpose::Test, Verdict::Passed),
        ("echo '3 passed in 0.01s'; exit 1", Purpose::Test, Verdict::Failed),
        ("if then", Purpose::Test, Verdict::Failed),
        ("no-such-program", Purpose::Test, Verdict::CannotStart),
        ("-no-such-program", Purpose::Test, Verdict::CannotStart),
        ("./none.sh", Purpose::Test, Verdict::CannotStart),
        ("sh none.sh", Purpose::Test, Verdict::NoTests),
        ("sh none.sh", Purpose::Check, Verdict::Passed),
    ] {
        assert_eq!(site.run(command, purpose).await.verdict, verdict, "{command}");
    }

    let config = Config { command_timeout: Duration::from_millis(50), ..Config::default() };
    site.machine.config = Arc::new(config);
    // The lifeline on descriptor 3 closes when the time is up.
    let late = site.run("cat <&3", Purpose::Test).await;
    assert_eq!((late.verdict, late.exit_code), (Verdict::TimedOut, None));
}

#[tokio::test]
async fn output_is_in_order_plain_and_redacted() {
    let mut site = Site::new();
    site.repo.copy = vec![".env".into()];
    let utf16 = "\u{feff}DB_PASSWORD=from-the-file\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    write(&site.checkout, ".env", utf16.collect::<Vec<_>>());
    let command = r#"echo "$CI [$ANTHROPIC_API_KEY]"; echo $DEPLOY_TOKEN >&2
        printf 'from-\033[1mthe-file\n'"#;
    assert_eq!(site.output(command).await, "true []\n[redacted]\n[redacted]\n");
}

#[tokio::test]
async fn a_flood_is_cut_and_has_no_counts() {
    let site = Site::new();
    write(&site.worktree, "a.sh", "echo '1 passed in 1s'; yes | head -c 17000000; echo end");
    let result = site.run("sh a.sh", Purpose::Test).await;
    assert_eq!((result.verdict, result.counts), (Verdict::Passed, None));
    assert!(result.output.ends_with("end\n") && result.output.len() < EXCERPT_BYTES + 100);
}

#[tokio::test]
async fn python_imports_the_worktree_and_not_the_checkout() {
    let mut site = Site::new();
    for path in ["pyproject.toml", "src/calc/__init__.py", "lib/a.py"] {
        write(&site.worktree, path, "");
    }
    let inherited = format!("{}/lib:/elsewhere", site.repo.url);
    site.repo.toolchain = BTreeMap::from([("PYTHONPATH".to_owned(), inherited)]).into();
    let expected = format!("{0}/src:{0}:{0}/lib:/elsewhere\n", site.worktree.display());
    assert_eq!(site.output("echo \"$PYTHONPATH\"").await, expected);
}

#[test]
fn each_worktree_keeps_a_free_range_of_its_own() {
    let root = TempDir::new().unwrap();
    let worktrees: Vec<_> = (0..150).map(|it| root.path().join(it.to_string())).collect();
    worktrees.iter().for_each(|it| fs::create_dir(it).unwrap());
    let reserve = |worktree: &PathBuf| ports::reserve(worktree).unwrap();
    let ports: Vec<_> = worktrees.iter().map(reserve).collect();
    let ranges: std::collections::BTreeSet<_> = ports.iter().map(|it| it / 10).collect();
    assert_eq!(ranges.len(), worktrees.len());

    let _taken = TcpListener::bind(("127.0.0.1", ports[0] + 3)).unwrap();
    assert!(!ports.contains(&reserve(&worktrees[0])));
}

#[tokio::test]
async fn only_a_report_that_this_run_wrote_counts() {
    let site = Site::new();
    let xml = r#"<testsuite><testcase classname="A" name="b"><failure/></testcase></testsuite>"#;
    track(&site.worktree, "sample.xml", xml);
    write(&site.worktree, "out/old.xml", xml);
    write(&site.worktree, "node_modules/a", "");
    let strays = "cp sample.xml out/; cp sample.xml node_modules/new.xml";
    assert_eq!(site.run(strays, Purpose::Test).await.counts, None);

    let result = site.run("! cp sample.xml out/new.xml", Purpose::Test).await;
    assert_eq!(result.counts, Some(TestCounts { passed: 0, failed: 1, skipped: 0 }));
    assert!(result.fails_only(|name| name == "A::b"));
    assert_eq!(site.run("true", Purpose::Test).await.counts, None);
}

#[tokio::test]
async fn copy_brings_untracked_files_with_their_permissions() {
    let mut site = Site::new();
    site.repo.copy = ["**/.env*", "./certs/", "*.key", "app/[id].txt"].map(Into::into).into();
    let wanted = [".env", "a.key", "api/v1/.env", "app/[id].txt", "certs/dev/a.pem"];
    for path in wanted.iter().chain(&["node_modules/x/.env", "api/b.key", "other"]) {
        write(&site.checkout, path, "x");
    }
    track(&site.checkout, ".env.example", "x");
    fs::set_permissions(site.checkout.join("a.key"), PermissionsExt::from_mode(0o750)).unwrap();

    site.provision().await.unwrap();
    assert_eq!(folders::walk(&site.worktree, "", |_| true), wanted);
    assert_eq!(copied(&site.root.path().join("state")), wanted);
    assert_eq!(site.worktree.join("a.key").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[tokio::test]
async fn copy_spares_the_worktrees_own_files_and_stays_inside() {
    let mut site = Site::new();
    site.repo.copy = vec!["**".into()];
    let paths = ["same", "edited", "tracked", "deleted", "link", "linked/a"];
    let outside = site.root.path().join("outside");
    fs::create_dir(&outside).unwrap();
    symlink(&outside, site.worktree.join("linked")).unwrap();
    symlink(outside.join("b"), site.worktree.join("link")).unwrap();
    track(&site.worktree, "tracked", "own");
    track(&site.worktree, "deleted", "own");
    fs::remove_file(site.worktree.join("deleted")).unwrap();

    for text in ["first", "second"] {
        paths.iter().for_each(|path| write(&site.checkout, path, text));
        site.provision().await.unwrap();
        if text == "first" {
            write(&site.worktree, "edited", "own");
        }
    }
    let found = paths.map(|path| site.read(path).unwrap_or_default());
    assert_eq!(found, ["second", "own", "own", "", "", ""]);
    assert_eq!(outside.read_dir().unwrap().count(), 0);
}

#[test]
fn a_glob_must_stay_in_the_checkout() {
    check_globs(&[".env".into(), "{a,b}/**/*.key".into(), "a..b".into()]).unwrap();
    for glob in ["", ".", "/etc/x", "~/.env", "../x", "a/../../x", "{..,a}/x", ".git/config", "a["]
    {
        assert_eq!(check_globs(&[glob.into()]).unwrap_err().code, Code::Invalid, "{glob}");
    }
}

#[tokio::test]
async fn setup_runs_again_only_when_what_it_depends_on_changes() {
    let mut site = Site::new();
    site.repo.setup = Some("printf a >> runs; test ! -e broken".into());
    track(&site.worktree, "web/yarn.lock", "1");
    site.provision().await.unwrap();
    track(&site.worktree, "code.js", "1");
    site.provision().await.unwrap();
    assert_eq!(site.read("runs").unwrap(), "a");

    write(&site.worktree, "web/yarn.lock", "2");
    write(&site.worktree, "broken", "");
    site.provision().await.unwrap_err();
    write(&site.worktree, "web/yarn.lock", "1");
    fs::remove_file(site.worktree.join("broken")).unwrap();
    site.provision().await.unwrap();
    site.repo.setup = Some("printf b >> runs".into());
    site.provision().await.unwrap();
    assert_eq!(site.read("runs").unwrap(), "aaab");
}

#[tokio::test]
async fn a_failed_setup_shows_the_end_of_its_output() {
    let mut site = Site::new();
    site.repo.setup = Some("seq 20000; echo denied: dummy-deploy-token; exit 3".into());
    let error = site.provision().await.unwrap_err();
    assert_eq!((error.code, error.entity.as_deref()), (Code::Setup, Some("repo:api")));
    assert!(error.message.contains("exited with 3") && !error.message.contains("dummy"));
    assert!(error.message.ends_with("20000\ndenied: [redacted]"));
    assert!(error.next.unwrap().contains("workspace repo update api --setup"));
}
