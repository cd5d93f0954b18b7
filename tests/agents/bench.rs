//! Runs one provider by itself, on worktrees laid out as the engine lays them out.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use workspace_core::config::Config;
use workspace_core::home::Home;
use workspace_core::model::*;
use workspace_core::process::{Environment, Launcher};
use workspace_core::provider::{self, AgentHealth, AssignedRepo, Assignment, Control, Signal};
use workspace_core::{Error, Machine};

use crate::model::Reply;
use crate::user::User;

pub struct Bench {
    pub user: User,
    pub agent: Agent,
    pub config: Config,
    /// Its environment is filled in from the user's at each run.
    pub job: Assignment,
    pub cancel: CancellationToken,
    home: Home,
}

#[derive(Debug)]
pub struct Ran {
    pub end: RunEnd,
    pub signals: Vec<Signal>,
}

pub fn coded() -> Value {
    json!({"summary": "Done.", "blocker": null})
}

pub fn reviewed() -> Value {
    json!({"passed": true, "summary": "Fine.", "issues": []})
}

pub fn shell(command: impl Into<String>) -> Reply {
    Reply::Shell(command.into())
}

impl Bench {
    /// A coding job on the one repo `api`.
    pub async fn new(provider: Provider) -> Self {
        let user = User::with(provider).await;
        let home = Home::new(user.path("home/.workspace-cli"));
        home.create().unwrap();
        let agent = Agent::new("tried".parse().unwrap(), provider);
        let key: Key = "pay".parse().unwrap();
        let folder = home.folder(&Owner::Requirement(key.clone()));
        let job = Assignment {
            prompt: "Do the job.".into(),
            requirement: Some((key, "Take payments".into())),
            ..Assignment::new(JobId(41), JobKind::Implement, folder, home.raw_output(RunId(1)))
        };
        let (config, cancel) = (Config::default(), CancellationToken::new());
        let mut bench = Self { user, agent, config, job, cancel, home };
        bench.add_repo("api");
        bench
    }

    /// Its one commit, `Start NAME`, holds a `README.md`.
    pub fn add_repo(&mut self, name: &str) -> PathBuf {
        let repo: RepoName = name.parse().unwrap();
        let (mirror, path) = (self.home.mirror(&repo), self.job.exclusive.join(name));
        self.user.write(format!("{name}/README.md"), format!("All about {name}.\n"));
        let script = format!(
            "git init -q; git add .; git commit -qm 'Start {name}'; git clone -q --bare . {mirror:?}
             git -C {mirror:?} worktree add -q -b feature/pay {path:?}"
        );
        self.user.sh(name, &script);
        self.job.folder =
            if self.job.repos.is_empty() { path.clone() } else { self.job.exclusive.clone() };
        self.job.repos.push(AssignedRepo { name: repo, path: path.clone(), mirror });
        path
    }

    /// A path in the worktree of `api`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.job.repos[0].path.join(name)
    }

    pub fn git_status(&self) -> String {
        self.user.sh(self.file(""), "git status --porcelain --untracked-files=all")
    }

    /// The model gives these replies and then a valid result, with which the run must end.
    /// The person decides each request in turn, and there must be just as many.
    pub async fn play(
        &self,
        replies: impl IntoIterator<Item = Reply>,
        decisions: &[Permission],
    ) -> Ran {
        let output = if self.job.kind.writes() { coded() } else { reviewed() };
        self.user.model.queue(replies.into_iter().chain([Reply::Output(output.clone())]));
        let ran = self.decide(decisions).await;
        assert_eq!(ran.end, RunEnd::Output(output));
        ran
    }

    pub async fn decide(&self, decisions: &[Permission]) -> Ran {
        let mut decisions = decisions.iter();
        let ran = self
            .run_with(async |signal| {
                let Signal::Ask { request, .. } = signal else { return None };
                let decision = *decisions.next().expect("a request that the test does not expect");
                let reason = (decision == Permission::Deny).then(|| "Not on a Friday.".into());
                Some(Control::Permission { request: request.clone(), decision, reason })
            })
            .await;
        assert_eq!(decisions.next(), None, "a request that the test expects did not come");
        ran
    }

    pub async fn run(&self) -> Ran {
        self.decide(&[]).await
    }

    pub async fn run_with(&self, mut person: impl AsyncFnMut(&Signal) -> Option<Control>) -> Ran {
        let (machine, agent, cancel) = (self.machine(), self.agent.clone(), self.cancel.clone());
        let job = Assignment { environment: (*machine.environment).clone(), ..self.job.clone() };
        let (signal, mut heard) = mpsc::channel(16);
        let (control, controls) = mpsc::unbounded_channel();
        let run = tokio::spawn(async move {
            provider::run(&machine, &agent, job, signal, controls, cancel).await
        });
        let mut signals = Vec::new();
        while let Some(signal) = heard.recv().await {
            if signals.len() < 100 {
                println!("{:.600}", format!("{signal:?}"));
            }
            if let Some(answer) = person(&signal).await {
                // The run may be over by now.
                let _ = control.send(answer);
            }
            signals.push(signal);
        }
        let end = run.await.unwrap();
        println!("{:.600}\n", format!("{end:?}"));
        assert_eq!(self.user.processes(), [""; 0], "processes outlived the run");
        Ran { end, signals }
    }

    pub async fn health(&self) -> AgentHealth {
        let machine = self.machine();
        provider::health(&machine, &self.agent, &machine.environment).await
    }

    pub fn machine(&self) -> Machine {
        Machine {
            home: self.home.clone(),
            config: Arc::new(self.config.clone()),
            launcher: Launcher::new(env!("CARGO_BIN_EXE_workspace")),
            environment: Arc::new(Environment::new(self.user.variables.clone())),
        }
    }
}

impl Ran {
    /// Everything of one kind in the transcript.
    pub fn said(&self, wanted: RunEventKind) -> String {
        let texts = self.signals.iter().filter_map(|signal| match signal {
            Signal::Said(kind, text) if *kind == wanted => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    pub fn session(&self) -> Option<String> {
        self.signals.iter().rev().find_map(|signal| match signal {
            Signal::Session(id) => Some(id.clone()),
            _ => None,
        })
    }

    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        for signal in &self.signals {
            if let Signal::Usage(usage) = signal {
                total.add(*usage);
            }
        }
        total
    }

    pub fn asked(&self) -> Vec<&Subject> {
        let subjects = self.signals.iter().filter_map(|signal| match signal {
            Signal::Ask { subject, .. } => Some(subject),
            _ => None,
        });
        subjects.collect()
    }

    #[track_caller]
    pub fn error(&self) -> &Error {
        let RunEnd::Failed(error) = &self.end else { panic!("it ended as {:?}", self.end) };
        error
    }
}
