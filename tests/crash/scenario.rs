//! Requirements over two repos, each with a bug round, and what must hold however often the
//! daemon dies meanwhile.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use crate::harness::*;

/// Red while a file says `BROKEN`. It notes each tree that passed, and leaves a file behind.
const TESTS: &str = "sh test.sh && git rev-parse HEAD^{tree} >>$TMPDIR/passed && touch report.out";
/// Only a hang lasts this long without one point being reached.
const SILENCE: Duration = Duration::from_secs(180);

pub struct Scenario {
    world: World,
    /// A bare remote, and a checkout with an uncommitted edit.
    repos: [Repo; 2],
    witness: Arc<Mutex<Witness>>,
}

/// What the agents saw and did.
#[derive(Default)]
struct Witness {
    runs: usize,
    /// Files that a coder wrote in every repo, and was told that it had.
    edits: Vec<String>,
    /// The processes of the last run in each worktree.
    occupants: HashMap<PathBuf, Vec<String>>,
    overlaps: Vec<String>,
}

enum News {
    Progress,
    NeedsPerson,
    Died,
}

/// Tells the person when to look, so that nothing polls.
struct Herald<D> {
    inner: D,
    news: mpsc::Sender<News>,
    notable: bool,
}

impl<D: Director> Director for Herald<D> {
    fn reach(&mut self, point: &str) -> Option<String> {
        let signs = ["approvals", "blocked", "published", "released"];
        self.notable |= point.starts_with("write") && signs.iter().any(|it| point.contains(it));
        let needed = point == "after commit" && std::mem::take(&mut self.notable);
        let _ = self.news.send(if needed { News::NeedsPerson } else { News::Progress });
        self.inner.reach(point)
    }

    fn ended(&mut self) {
        self.inner.ended();
        let _ = self.news.send(News::Died);
    }
}

impl Scenario {
    /// Ships each key in a new world while `director` kills, and checks the outcome.
    pub fn play<D: Director>(keys: &[&str], director: D) -> D {
        let scenario = Self::new();
        let (news, heard) = mpsc::channel();
        let directing =
            scenario.world.faults.direct(Herald { inner: director, news, notable: false });
        scenario.attend(keys, &heard);
        // A kill may still be on its way, or meet the daemon as it stops.
        scenario
            .world
            .wait("the daemon stops", || scenario.world.run("daemon stop").status == Some(0));
        let director = directing.end().inner;
        scenario.check(keys);
        director
    }

    fn new() -> Self {
        let world = World::new();
        let repos = [world.remote("api"), world.checkout("web")];
        repos[0].git("config core.logAllRefUpdates true");
        repos[1].write("README.md", "my own edit\n");
        for (name, repo) in ["api", "web"].iter().zip(&repos) {
            let (path, tests) = (quote(&repo.path), quote(TESTS));
            world.ok(format!(
                "repo add {name} {path} --setup 'touch deps.out' --check 'ls deps.out' --test {tests}"
            ));
        }
        let witness = Arc::<Mutex<Witness>>::default();
        let kinds =
            "analysis analysis_review plan implement fix bugfix step_review final_review test";
        for kind in kinds.split(' ') {
            let (witness, sleep) = (witness.clone(), world.program("sleep"));
            world.agent.on(kind, move |job| act(job, &witness, &sleep).unwrap_or_default());
        }
        Self { world, repos, witness }
    }

    /// Plays the person, who starts the daemon again and answers the gates, and does nothing else.
    fn attend(&self, keys: &[&str], heard: &mpsc::Receiver<News>) {
        let mut open = keys.to_vec();
        let (mut look, mut quiet) = (true, Duration::ZERO);
        loop {
            if look {
                let (mut unanswered, mut left) = (false, Vec::new());
                for key in open {
                    let done = self.tend(key);
                    unanswered |= done.is_none();
                    left.extend((done != Some(true)).then_some(key));
                }
                (open, look) = (left, unanswered);
            }
            if open.is_empty() {
                return;
            }
            let pause = Duration::from_millis(if look { 20 } else { 1000 });
            let first = heard.recv_timeout(pause).ok();
            quiet = if first.is_some() { Duration::ZERO } else { quiet + pause };
            look |= first.is_none();
            let mut died = false;
            for news in first.into_iter().chain(heard.try_iter()) {
                look |= matches!(news, News::NeedsPerson);
                died |= matches!(news, News::Died);
            }
            if died {
                self.world.run("daemon start");
            }
            assert!(quiet < SILENCE, "stuck:\n{}", self.world.run("status").text());
        }
    }

    /// Whether the requirement is released. `None` if it has to be looked at again.
    fn tend(&self, key: &str) -> Option<bool> {
        let requirement = self.ask(format!("req show {key}"))?;
        if requirement["error"]["code"] == "not_found" {
            self.ask(format!("req submit 'Add {key}' --key {key} --repo api --repo web --ship"));
            return None;
        }
        if requirement["workflow_status"] == "pending_acceptance" {
            self.ask(format!("req accept {key}"));
            return None;
        }
        let release = match requirement["release"].as_str() {
            Some(release) => self.ask(format!("release show {release}"))?,
            None => Value::Null,
        };
        for entity in [&requirement, &release] {
            assert!(entity["block"].is_null() && entity["error"].is_null(), "{entity:#}");
            let Some(id) = entity["approval"].as_i64() else { continue };
            let approval = self.ask(format!("approval show {id}"))?;
            let response = match approval["type"].as_str().unwrap() {
                FINALS => approval["suggested"].clone(),
                PUBLISH => json!({"confirm": true}),
                _ => panic!("a question that a crash must not raise: {approval:#}"),
            };
            self.ask(World::response(&approval, response));
            return None;
        }
        let settled = requirement["status"] == "completed" && release["operation"].is_null();
        Some(settled)
    }

    /// `None` if the daemon died under the command.
    fn ask(&self, line: String) -> Option<Value> {
        let reply = self.world.run(format!("--json {line}")).json();
        (reply["error"]["code"] != "unavailable").then_some(reply)
    }

    fn check(&self, keys: &[&str]) {
        let (world, witness) = (&self.world, self.witness.lock().unwrap());
        assert_eq!(witness.overlaps, [""; 0], "two agents shared a worktree");
        let ours = world.program("").display().to_string();
        world.wait("no process is left", || !processes(&["-A"]).contains(&ours));

        let passed = std::fs::read_to_string(world.path("tmp/passed")).unwrap();
        for repo in &self.repos {
            let trees = repo.git("log --first-parent --format=%T main");
            let published: Vec<_> = trees.lines().rev().skip(1).collect();
            assert_eq!(published.len(), keys.len(), "one commit for each release");
            assert!(published.iter().all(|tree| passed.contains(tree)), "an untested tree");
            let moves = repo.git("log --walk-reflogs --format=%T main");
            assert_eq!(moves.lines().filter(|it| published.contains(it)).count(), keys.len());

            let mut expected = witness.edits.clone();
            expected.extend(keys.iter().map(|key| format!("{key}.txt")));
            let files = repo.git("ls-tree --name-only main");
            for file in &expected {
                assert!(files.lines().any(|it| it == file), "{file} was lost:\n{files}");
            }
            assert!(!files.contains(".out"), "a leftover was committed:\n{files}");
            for key in keys {
                assert_eq!(repo.git(format!("show main:{key}.txt")), "mended");
            }
            repo.git("fsck --no-dangling");
        }
        assert_eq!(self.repos[1].git("status --porcelain"), " M README.md");
        assert_eq!(self.repos[1].read("README.md"), "my own edit\n");

        for job in world.items("job list") {
            assert_eq!(job["attempt"], 1, "a crash spends no attempt: {job:#}");
        }
        let bugs = world.items("bug list");
        assert_eq!(column(&bugs, "status"), vec!["closed"; keys.len()]);
        for folder in ["requirements", "releases"] {
            let folder = format!("home/work/{folder}");
            world.wait("the worktrees are gone", || world.entries(&folder).is_empty());
        }
        let database = rusqlite::Connection::open(world.path("home/workspace.db")).unwrap();
        let verdict = database.query_row("PRAGMA integrity_check", [], |row| row.get(0));
        assert_eq!(verdict, Ok("ok".to_owned()));
        assert!(!database.prepare("PRAGMA foreign_key_check").unwrap().exists([]).unwrap());
    }
}

/// One run of the agent, which leaves a detached child. `None` once its process has been ended.
fn act(job: &mut Job, witness: &Mutex<Witness>, sleep: &std::path::Path) -> Option<Value> {
    let detach = which::which("setsid").map(quote).unwrap_or_default();
    let child = job.try_sh(&format!("{detach} {} 600 >/dev/null 2>&1 & echo $!", quote(sleep)))?;
    let own = vec![job.pid.to_string(), child.stdout.trim().to_owned()];
    let (number, earlier) = {
        let mut witness = witness.lock().unwrap();
        witness.runs += 1;
        (witness.runs, witness.occupants.insert(job.worktrees().remove(0), own.clone()))
    };
    if let Some(earlier) = earlier {
        let listed = processes(&["-p", &[&own[..], &earlier].concat().join(",")]);
        let folder = sleep.parent()?.to_str()?;
        let lives = |pids: &[String]| {
            let mut lines = listed.lines().filter(|it| it.contains(folder));
            lines.any(|line| pids.iter().any(|pid| line.split_whitespace().next() == Some(pid)))
        };
        if lives(&own) && lives(&earlier) {
            witness.lock().unwrap().overlaps.push(listed);
        }
    }

    let (key, content) = match job.line["kind"].as_str()? {
        "implement" => (job.key(), "BROKEN"),
        "fix" | "bugfix" => (job.key(), "mended"),
        _ => return Some(job.usual()),
    };
    job.print(json!({"type": "message", "text": "Writing."}));
    let edit = format!("edit-{number}.md");
    let write = |it| format!("cd {} && echo {content} >{key}.txt && touch {edit}", quote(it));
    let script: Vec<_> = job.worktrees().into_iter().map(write).collect();
    if job.try_sh(&script.join(" && "))?.status? != 0 {
        return None;
    }
    witness.lock().unwrap().edits.push(edit);
    Some(json!({"summary": "Written."}))
}

/// The id and the command line of each chosen process.
fn processes(choice: &[&str]) -> String {
    let listed = Command::new("ps").args(["-ww", "-o", "pid=,args="]).args(choice).output();
    String::from_utf8_lossy(&listed.unwrap().stdout).into_owned()
}
