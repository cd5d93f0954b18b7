//! A person's moves, and waiting for the engine. `key` is always a requirement's, and a wait
//! follows that requirement into its release.

use super::{Job, Value, World, json, poll, quote, text};

pub const FINALS: &str = "artifact_finalization";
pub const PUBLISH: &str = "publish_confirmation";

impl World {
    /// Submits and accepts a `--ship` requirement for the repo `app`.
    #[track_caller]
    pub fn start(&self, key: &str) {
        self.start_with(key, "--repo app --ship");
    }

    /// Submits a requirement with these flags, and accepts it.
    #[track_caller]
    pub fn start_with(&self, key: &str, flags: &str) {
        self.ok(format!("req submit 'Add {key}' --key {key} {flags}"));
        self.ok(format!("req accept {key}"));
    }

    /// Waits for the finals gate, and chooses the suggested designs.
    #[track_caller]
    pub fn approve_designs(&self, key: &str) {
        let approval = self.gate(key, FINALS);
        self.respond(&approval, approval["suggested"].clone());
    }

    /// Waits for the publish gate, confirms, and waits until it is released.
    #[track_caller]
    pub fn publish(&self, key: &str) {
        self.answer(key, PUBLISH, json!({"confirm": true}));
        self.released(key);
    }

    /// Takes a started requirement through both gates.
    #[track_caller]
    pub fn ship(&self, key: &str) {
        self.approve_designs(key);
        self.publish(key);
    }

    /// Waits for an approval of this type, and answers it.
    #[track_caller]
    pub fn answer(&self, key: &str, kind: &str, response: Value) {
        self.respond(&self.gate(key, kind), response);
    }

    #[track_caller]
    pub fn respond(&self, approval: &Value, response: Value) {
        self.ok(Self::response(approval, response));
    }

    /// The command line that answers an approval.
    pub fn response(approval: &Value, response: Value) -> String {
        format!("approval respond {} --data {}", text(&approval["id"]), quote(response.to_string()))
    }

    /// Waits for the next stop, which must be an approval of this type, and gives the approval.
    #[track_caller]
    pub fn gate(&self, key: &str, kind: &str) -> Value {
        match self.next_stop(key) {
            Stop::Asks(approval) if approval["type"] == kind => approval,
            stop => self.fail(format!("expected {key} to ask for {kind}, but: {stop:#?}")),
        }
    }

    /// Waits for the next stop, which must be a block for this reason, and gives the block.
    #[track_caller]
    pub fn blocked(&self, key: &str, reason: &str) -> Value {
        match self.next_stop(key) {
            Stop::Blocked(mut entity) if entity["block"]["reason"] == reason => {
                entity["block"].take()
            }
            stop => self.fail(format!("expected {key} to block for {reason}, but: {stop:#?}")),
        }
    }

    /// Waits for the next stop, which must be the end, and gives the requirement.
    #[track_caller]
    pub fn released(&self, key: &str) -> Value {
        match self.next_stop(key) {
            Stop::Closed(requirement) if requirement["status"] == "completed" => requirement,
            stop => self.fail(format!("expected {key} to be released, but: {stop:#?}")),
        }
    }

    /// Repeats a `show` or `list` command until its JSON satisfies `done`, and gives that.
    /// Fails at once if what it shows is blocked instead.
    #[track_caller]
    pub fn until(&self, line: impl AsRef<str>, done: impl Fn(&Value) -> bool) -> Value {
        let (line, mut last) = (line.as_ref(), Value::Null);
        poll(|| {
            last = self.look(line)?;
            (done(&last) || !last["block"].is_null()).then_some(())
        });
        if last.is_null() || !done(&last) {
            self.fail(format!("`{line}` did not become as expected: {last:#}"));
        }
        last
    }

    /// Waits for something that no command shows, such as a process or a file.
    #[track_caller]
    pub fn wait(&self, what: &str, mut done: impl FnMut() -> bool) {
        if poll(|| done().then_some(())).is_none() {
            self.fail(format!("waited in vain until {what}"));
        }
    }

    /// Waits until the daemon has stored what a held run has printed so far, its session included.
    #[track_caller]
    pub fn heard(&self, job: &mut Job) {
        let mut shown = self.json(format!("job show {}", text(&job.line["job"])));
        let run = shown["runs"].as_array_mut().unwrap().pop().unwrap();
        // Lines are taken in batches, and the second mark's batch begins when the first's is done.
        for mark in ["first mark", "second mark"] {
            job.print(json!({"type": "message", "text": mark}));
            self.until(format!("run events {run}"), |it| it.to_string().contains(mark));
        }
    }

    #[track_caller]
    pub fn requirement(&self, key: &str) -> Value {
        self.json(format!("req show {key}"))
    }

    /// The release that a requirement is in.
    #[track_caller]
    pub fn release_of(&self, key: &str) -> Value {
        self.json(format!("release show {}", text(&self.requirement(key)["release"])))
    }

    /// A requirement's jobs of one type, oldest first.
    #[track_caller]
    pub fn jobs(&self, key: &str, kind: &str) -> Vec<Value> {
        of_type(self.items(format!("job list --req {key}")), kind)
    }

    /// A requirement's artifacts of one type, oldest first.
    #[track_caller]
    pub fn artifacts(&self, key: &str, kind: &str) -> Vec<Value> {
        of_type(self.items(format!("artifact list --req {key}")), kind)
    }

    #[track_caller]
    pub fn content(&self, artifact: &Value) -> String {
        text(&self.json(format!("artifact show {}", text(&artifact["id"])))["content"])
    }

    #[track_caller]
    fn next_stop(&self, key: &str) -> Stop {
        let mut last = Value::Null;
        let stop = poll(|| {
            last = self.look(&format!("req show {key}"))?;
            if last["status"] == "completed" || last["status"] == "cancelled" {
                return Some(Stop::Closed(last.take()));
            }
            self.stop_of(&last).or_else(|| {
                self.stop_of(&self.look(&format!("release show {}", last["release"].as_str()?))?)
            })
        });
        let Some(stop) = stop else { self.fail(format!("{key} came to no stop: {last:#}")) };
        stop
    }

    fn stop_of(&self, entity: &Value) -> Option<Stop> {
        if !entity["block"].is_null() {
            return Some(Stop::Blocked(entity.clone()));
        }
        let approval = self.look(&format!("approval show {}", entity["approval"].as_i64()?))?;
        (approval["status"] == "pending").then_some(Stop::Asks(approval))
    }

    /// `None` if the daemon went away under the command, as it does when a fault kills it.
    fn look(&self, line: &str) -> Option<Value> {
        self.agent.check();
        let output = self.run(format!("--json {line}"));
        let shown = output.json();
        (shown["error"]["code"] != "unavailable").then(|| output.exits(0).json())
    }

    /// The daemon's log follows when the world is dropped.
    #[track_caller]
    fn fail(&self, problem: String) -> ! {
        panic!("{problem}\n-- events\n{}", self.run("events --limit 200").text())
    }
}

/// Where the engine stops by itself.
#[derive(Debug)]
enum Stop {
    Asks(Value),
    Blocked(Value),
    Closed(Value),
}

fn of_type(mut items: Vec<Value>, kind: &str) -> Vec<Value> {
    items.retain(|it| it["type"] == kind);
    items.sort_by_key(|it| it["id"].as_i64());
    items
}
