//! The scripted agent: closures in the test process play each kind of job.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::thread::{self, JoinHandle};

use super::world::write;
use super::{Output, PATIENCE, Value, column, is_alive, json, quote, text};

/// A job with no script gets [`Job::usual`], which lets a requirement ship.
pub struct Agent {
    stage: Arc<Mutex<Stage>>,
    socket: PathBuf,
}

type Part = Box<dyn FnOnce(Job) + Send>;

#[derive(Default)]
struct Stage {
    next: HashMap<String, VecDeque<Part>>,
    always: HashMap<String, Arc<dyn Fn(Job) + Send + Sync>>,
    lines: Vec<Value>,
    players: Vec<JoinHandle<()>>,
    closed: bool,
}

impl Agent {
    pub(super) fn listen(socket: PathBuf) -> Self {
        let listener = UnixListener::bind(&socket).unwrap();
        let agent = Self { stage: Arc::default(), socket };
        let shared = agent.stage.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (mut stage, shared) = (shared.lock().unwrap(), shared.clone());
                if stage.closed {
                    break;
                }
                stage.players.push(thread::spawn(move || play(&shared, stream)));
            }
        });
        agent
    }

    /// Scripts every run of a kind. The script gives the job's output, or null for no result.
    pub fn on(&self, kind: &str, script: impl Fn(&mut Job) -> Value + Send + Sync + 'static) {
        self.stage().always.insert(kind.into(), Arc::new(move |job| perform(job, &script)));
    }

    /// Scripts one run of a kind. These are played in order, and ahead of [`Self::on`].
    pub fn once(&self, kind: &str, script: impl FnOnce(&mut Job) -> Value + Send + 'static) {
        self.queue(kind, move |job| perform(job, script));
    }

    /// Like [`Self::once`], but hands the run to the test, and it hangs until the test ends it.
    pub fn hold(&self, kind: &str) -> Hold {
        let (arrived, job) = mpsc::channel();
        self.queue(kind, move |job| drop(arrived.send(job)));
        Hold(job)
    }

    /// The job line of every run so far.
    pub fn lines(&self) -> Vec<Value> {
        self.stage().lines.clone()
    }

    pub fn kinds(&self) -> Vec<String> {
        column(&self.lines(), "kind")
    }

    /// The job lines of one kind.
    pub fn runs(&self, kind: &str) -> Vec<Value> {
        self.lines().into_iter().filter(|it| it["kind"] == kind).collect()
    }

    /// Fails the test if a script has panicked.
    pub(super) fn check(&self) {
        let ended: Vec<_> = self.stage().players.extract_if(.., |it| it.is_finished()).collect();
        assert!(ended.into_iter().all(|it| it.join().is_ok()), "an agent's script panicked");
    }

    fn queue(&self, kind: &str, part: impl FnOnce(Job) + Send + 'static) {
        self.stage().next.entry(kind.into()).or_default().push_back(Box::new(part));
    }

    fn stage(&self) -> MutexGuard<'_, Stage> {
        self.stage.lock().unwrap()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.stage().closed = true;
        // Wakes the listener, so that it sees that.
        let _ = UnixStream::connect(&self.socket);
    }
}

fn play(stage: &Mutex<Stage>, stream: UnixStream) {
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut job = Job { line: Value::Null, pid: 0, relay: BufReader::new(stream) };
    let (Some(pid), Some(line)) = (job.read(), job.read()) else { return };
    (job.pid, job.line) = (pid.as_i64().unwrap() as i32, line);

    let (kind, mut stage) = (text(&job.line["kind"]), stage.lock().unwrap());
    stage.lines.push(job.line.clone());
    let number = stage.lines.iter().filter(|it| it["kind"] == kind).count();
    let next = stage.next.get_mut(&kind).and_then(VecDeque::pop_front);
    let always = stage.always.get(&kind).cloned();
    drop(stage);

    let session = job.line["session"].as_str().map_or(format!("{kind}-{number}"), str::to_owned);
    job.print(json!({"type": "session", "id": session}));
    match (next, always) {
        (Some(part), _) => part(job),
        (None, Some(part)) => part(job),
        (None, None) => job.proceed(),
    }
}

fn perform(mut job: Job, script: impl FnOnce(&mut Job) -> Value) {
    let output = script(&mut job);
    job.finish(output);
}

pub struct Hold(mpsc::Receiver<Job>);

impl Hold {
    /// Waits for the run to start.
    #[track_caller]
    pub fn arrived(self) -> Job {
        self.0.recv_timeout(PATIENCE).expect("the held job to start")
    }
}

/// One run, from the agent's side. It has already named its session: the one it was given, else
/// `<kind>-<n>` for the n-th run of its kind. Dropping it ends the process.
pub struct Job {
    /// What the daemon sent.
    pub line: Value,
    pub pid: i32,
    relay: BufReader<UnixStream>,
}

impl Job {
    /// The requirement's key, or that of a release's first member.
    pub fn key(&self) -> String {
        let key = &self.line["requirement"]["key"];
        text(if key.is_null() { &self.line["requirements"][0] } else { key })
    }

    pub fn prompt(&self) -> String {
        text(&self.line["prompt"])
    }

    pub fn worktrees(&self) -> Vec<PathBuf> {
        self.line["repos"].as_array().unwrap().iter().map(|it| text(&it["path"]).into()).collect()
    }

    /// Writes a file in the first repo.
    pub fn write(&self, file: &str, content: &str) {
        write(&self.worktrees()[0].join(file), content);
    }

    /// Does the job well, and gives its output. A coder adds the line `<kind> <step>` to
    /// `<key>.txt` in every repo, and a tester reports a bug if the engine's run was red.
    pub fn usual(&mut self) -> Value {
        let (kind, key) = (text(&self.line["kind"]), self.key());
        match kind.as_str() {
            "analysis" => designs(&key),
            "analysis_review" | "step_review" | "final_review" => passed_review(),
            "plan" => json!({"steps": [{"id": "s1", "title": format!("Write {key}.txt")}]}),
            "infer_test_command" => json!({"command": null}),
            "test" if self.line["test"]["passed"] == true => {
                json!({"passed": true, "tests_ran": true, "report": "Every criterion holds."})
            }
            "test" => {
                let repo = &self.line["repos"][0]["name"];
                let bug = json!({"requirement": key, "repo": repo, "title": "The tests fail"});
                json!({"passed": false, "tests_ran": true, "report": "Red.", "bugs": [bug]})
            }
            _ => {
                let step = self.line["step"]["id"].as_str().unwrap_or("all");
                for file in self.worktrees().iter().map(|it| it.join(format!("{key}.txt"))) {
                    let before = fs::read_to_string(&file).unwrap_or_default();
                    write(&file, &format!("{before}{kind} {step}\n"));
                }
                json!({"summary": format!("Wrote {key}.txt.")})
            }
        }
    }

    /// Prints a line of the protocol, or any other text.
    pub fn print(&mut self, line: impl ToString) {
        self.order(json!({"print": line.to_string()}));
    }

    /// Asks for a permission. [`Self::decision`] waits for the answer.
    pub fn ask(&mut self, tool: &str, summary: &str) {
        self.print(json!({"type": "permission", "id": "p1", "tool": tool, "summary": summary}));
    }

    /// `grant` or `deny`.
    #[track_caller]
    pub fn decision(&mut self) -> String {
        let answer = self.read().expect("an answer to the permission");
        assert_eq!((&answer["type"], &answer["id"]), (&json!("permission"), &json!("p1")));
        text(&answer["decision"])
    }

    /// Runs a script as the agent's own child, with its environment and in its folder.
    #[track_caller]
    pub fn sh(&mut self, script: &str) -> Output {
        self.try_sh(script).expect("the script to end")
    }

    /// `None` if the process was ended first.
    pub fn try_sh(&mut self, script: &str) -> Option<Output> {
        self.order(json!({"sh": script}));
        let ran = self.read()?;
        let status = ran["status"].as_i64().map(|it| it as i32);
        let (stdout, stderr) = (text(&ran["stdout"]), text(&ran["stderr"]));
        Some(Output { line: script.into(), status, stdout, stderr })
    }

    /// Starts a process that outlives its parent, and gives its id. On Linux it has a session of
    /// its own, as the commands of real agents do.
    pub fn leave_child(&mut self) -> i32 {
        let detach = which::which("setsid").map(quote).unwrap_or_default();
        let started = self.sh(&format!("{detach} sleep 300 >/dev/null 2>&1 & echo $!")).exits(0);
        let pid = started.stdout.trim().parse().unwrap();
        assert!(is_alive(pid));
        pid
    }

    /// Ends the process with no result.
    pub fn exit(&mut self, status: u8) -> Value {
        self.order(json!({"exit": status}));
        Value::Null
    }

    /// Prints nothing more until the daemon ends the process.
    pub fn hang(&mut self) -> Value {
        while self.read().is_some() {}
        Value::Null
    }

    /// Ends a held run with this output.
    pub fn finish(mut self, output: Value) {
        if !output.is_null() {
            self.print(json!({"type": "result", "output": output}));
        }
        self.exit(0);
    }

    /// Ends a held run in the usual way.
    pub fn proceed(self) {
        perform(self, Self::usual);
    }

    /// The next line of standard input, or `None` once the process has ended.
    pub fn read(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.relay.read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    fn order(&mut self, order: Value) {
        // The daemon may have ended the process, which is for the test to notice.
        let _ = self.relay.get_mut().write_all(format!("{order}\n").as_bytes());
    }
}

/// An analysis's output, with `about` in both designs.
pub fn designs(about: &str) -> Value {
    json!({
        "requirement_design": format!("# What\n\nThe user gets {about}."),
        "technical_design": format!("# How\n\nThe code gains {about}."),
    })
}

pub fn passed_review() -> Value {
    json!({"passed": true, "summary": "It is sound.", "issues": []})
}

pub fn failed_review(severity: &str, title: &str) -> Value {
    let issue = json!({"severity": severity, "title": title, "evidence": "See line 1."});
    json!({"passed": false, "summary": "It is not sound.", "issues": [issue]})
}
