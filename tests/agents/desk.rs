//! The whole product as a user meets it, with a real agent CLI and a model that plays every job.

use std::collections::{HashMap, VecDeque};
use std::os::unix::fs::symlink;
use std::sync::{Arc, Mutex};

use workspace_core::model::Provider;

use crate::bench::{coded, shell};
use crate::harness::{Repo, Value, World, designs, json, passed_review};
use crate::model::{Model, Reply, Request};
use crate::user::User;

/// How the prompt of each job begins.
const PROMPTS: [(&str, &str); 8] = [
    ("analysis", "You are designing a change"),
    ("analysis_review", "You are the independent reviewer of a design"),
    ("plan", "You are planning how"),
    ("implement", "You are building one step"),
    ("step_review", "You are the independent reviewer of one step"),
    ("fix", "You are correcting a change"),
    ("final_review", "You are the final, independent reviewer"),
    ("test", "You are the tester"),
];

pub struct Desk {
    pub world: World,
    /// A checkout that is not registered yet.
    pub app: Repo,
    pub model: Model,
    _user: User,
    replies: Arc<Mutex<HashMap<&'static str, VecDeque<Reply>>>>,
}

impl Desk {
    pub async fn with(provider: Provider) -> Self {
        let user = User::with(provider).await;
        let mut world = World::empty();
        for program in std::fs::read_dir(user.path("bin")).unwrap().flatten() {
            let link = world.program(program.file_name().to_str().unwrap());
            if !link.exists() {
                symlink(program.path(), link).unwrap();
            }
        }
        std::fs::copy(world.path("user/.gitconfig"), user.path("home/.gitconfig")).unwrap();
        for (name, value) in user.variables.iter().filter(|(name, _)| *name != "PATH") {
            world.variables.insert(name.to_str().unwrap().to_owned().leak(), value.clone());
        }
        let replies = Arc::<Mutex<HashMap<_, VecDeque<_>>>>::default();
        let queued = replies.clone();
        user.model.script(move |request| {
            let Some(kind) = job_of(request) else { return Reply::Say("No job.".into()) };
            let next = queued.lock().unwrap().get_mut(kind).and_then(VecDeque::pop_front);
            next.unwrap_or_else(|| Reply::Output(usual(kind)))
        });
        Self { app: world.checkout("app"), world, model: user.model.clone(), _user: user, replies }
    }

    /// The model's next replies in jobs of one kind. After them it gives a good result.
    pub fn script(&self, kind: &'static str, replies: impl IntoIterator<Item = Reply>) {
        self.replies.lock().unwrap().insert(kind, replies.into_iter().collect());
    }

    /// Takes the requirement `pay` to its coding job, whose first command writes `pay.txt`.
    pub fn develop(&self, then: impl IntoIterator<Item = Reply>) {
        self.script("implement", [shell("echo begun > pay.txt")].into_iter().chain(then));
        self.world.add_repo("app", &self.app);
        self.world.start("pay");
        self.world.approve_designs("pay");
    }

    /// The requests that the model got in jobs of one kind.
    pub fn requests(&self, kind: &str) -> Vec<Request> {
        self.model.requests().into_iter().filter(|it| job_of(it) == Some(kind)).collect()
    }
}

/// The job of the latest prompt: a resumed session holds earlier ones too.
fn job_of(request: &Request) -> Option<&'static str> {
    // opencode has a model name each session, and offers it no tools.
    request.body.get("tools").or(request.body.get("input"))?;
    let body = request.body.to_string();
    let found = PROMPTS.iter().filter_map(|(kind, start)| Some((body.rfind(start)?, *kind)));
    found.max().map(|(_, kind)| kind)
}

fn usual(kind: &str) -> Value {
    match kind {
        "analysis" => {
            let mut output = designs("pay");
            output["questions"] = json!([]);
            output
        }
        "plan" => json!({"steps": [{"id": "s1", "title": "Write pay.txt"}]}),
        "implement" | "fix" => coded(),
        "test" => json!({"passed": true, "tests_ran": true, "report": "Every criterion holds."}),
        _ => passed_review(),
    }
}
