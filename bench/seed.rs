//! Fills a database through the product's own rules, playing the agents, git and the person.
//! Usage: `seed FILE REQUIREMENTS`. All but the last 2% are released, five to a release.

use jiff::Timestamp;
use serde_json::{Value, json};
use workspace_core::Result;
use workspace_core::faults::Faults;
use workspace_core::model::*;
use workspace_core::rules::settings::{AgentFields, SettingsChange};
use workspace_core::rules::*;
use workspace_core::store::{OwnerFilter, Paging, Store};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, file, count] = Vec::from_iter(std::env::args()).try_into().expect("FILE REQUIREMENTS");
    let count: u32 = count.parse().expect("a number of requirements");
    let seeder = Seeder(Store::open(file.as_ref(), Faults::default())?.0);
    let repo = Repo::new("app".parse()?, "/nowhere/app".into(), "main".parse()?);
    let fields = AgentFields { command: Some("agent".into()), ..AgentFields::default() };
    for change in [
        SettingsChange::AddRepo(Repo { test: Some("make test".into()), ..repo }),
        SettingsChange::AddAgent("fake".parse()?, Provider::Command, fields),
    ] {
        seeder.0.configure(change, Origin::default()).await?;
    }
    let mut finished = Vec::new();
    for number in 0..count {
        let (key, open) =
            (format!("item-number-{number}").parse::<Key>()?, number >= count / 50 * 49);
        let submit = Submit {
            title: format!("Item number {number}"),
            description: Some(prose(200)),
            repos: vec!["app".parse()?],
            accept: (!open || number % 2 == 0).then(Assigned::default),
            ..Submit::default()
        };
        let submit = Command::Requirement(RequirementCommand::Submit(submit.into()));
        seeder.drive(Owner::Requirement(key.clone()), submit, !open).await?;
        finished.extend((!open).then_some(key));
        if finished.len() == 5 {
            let (title, requirements) =
                (format!("Release {}", number / 5), std::mem::take(&mut finished));
            let owner = Owner::Release(Key::from_title(&title));
            let create = CreateRelease { title, requirements, ..CreateRelease::default() };
            seeder.drive(owner, Command::Release(ReleaseCommand::Create(create)), true).await?;
        }
    }
    Ok(())
}

struct Seeder(Store);

impl Seeder {
    async fn send(&self, owner: &Owner, command: Command) -> Result<Receipt> {
        self.0
            .transition(Request { owner: owner.clone(), command, origin: Origin::default() })
            .await
    }

    /// Sends a command, and does whatever follows until nothing does.
    async fn drive(&self, owner: Owner, command: Command, answers: bool) -> Result<()> {
        self.send(&owner, command).await?;
        loop {
            let of = OwnerFilter {
                requirement: owner.requirement().cloned(),
                release: owner.release().cloned(),
            };
            let next = self.0.read(move |it| {
                let mut jobs = Vec::new();
                for role in [Role::Analysis, Role::Coding, Role::Review, Role::Testing] {
                    jobs.extend(it.ready_jobs(role, Timestamp::now(), 1)?);
                }
                let approvals = it.approvals(&of, &Default::default(), Paging::default())?.items;
                Ok((it.running_operations(None)?.pop(), jobs.pop(), approvals.into_iter().next()))
            });
            match next.await? {
                (Some(operation), ..) => self.perform(operation).await?,
                (_, Some(job), _) => self.run(job).await?,
                (.., Some(it)) if answers => {
                    self.send(&it.owner, Command::Answer(it.id, it.subject.example())).await?;
                }
                _ => return Ok(()),
            }
        }
    }

    async fn run(&self, Job { id, owner, kind, .. }: Job) -> Result<()> {
        let run = self.send(&owner, Command::Job(id, JobCommand::Claim)).await?.run.expect("a run");
        let usage = Usage { input_tokens: 40_000, output_tokens: 2_000, cost_usd: Some(0.2) };
        let end = RunEnd::Output(output(kind));
        for command in [JobCommand::Used { run, usage }, JobCommand::End { run, end, told: 0 }] {
            self.send(&owner, Command::Job(id, command)).await?;
        }
        Ok(())
    }

    async fn perform(&self, Operation { id, owner, task, .. }: Operation) -> Result<()> {
        let (repo, key): (RepoName, _) = ("app".parse()?, owner.key().clone());
        let note = async |note| self.send(&owner, Command::Note(id, repo.clone(), note)).await;
        let change = |head| Change { base: tip(0), head: tip(head) };
        let outcome = match task {
            Task::Prepare { .. } => {
                note(Note::Branch(format!("feature/{key}").parse()?)).await?;
                Outcome::Prepared(app(change(0)))
            }
            Task::Baseline => Outcome::Baselines(PerRepo::new()),
            Task::Commit { .. } => {
                note(Note::Progress("running the check".into())).await?;
                Outcome::Committed(app(Committed { change: change(1), check: Some(passed()) }))
            }
            Task::Finish { .. } => Outcome::Pushed(app(change(1))),
            Task::Integrate { .. } => {
                note(Note::Branch(format!("release/{key}").parse()?)).await?;
                let members = self.0.read(move |it| it.release(&key)).await?.members;
                let merged = |requirement| Merged { requirement, commit: tip(1).commit };
                Outcome::Integrated(app(Ok(Integration {
                    target: tip(0),
                    features: members.into_iter().map(merged).collect(),
                    release: tip(2),
                    by_hand: false,
                    resolutions: Vec::new(),
                    weakened: Vec::new(),
                    inferred_test: None,
                })))
            }
            Task::Test { .. } => Outcome::Tested(app(Tested {
                result: passed(),
                flaky: None,
                counts_on_target: None,
            })),
            Task::Publish => {
                note(Note::Pushing(tip(3).commit)).await?;
                note(Note::Published(tip(3).commit)).await?;
                Outcome::Done
            }
            _ => Outcome::Done,
        };
        self.send(&owner, Command::Performed(id, Ok(outcome))).await.map(drop)
    }
}

fn output(kind: JobKind) -> Value {
    let step = |number: u32| {
        let after = Vec::from_iter(number.checked_sub(1).map(|it| it.to_string()));
        json!({"id": number.to_string(), "title": "Build", "instructions": prose(400), "depends_on": after})
    };
    match kind {
        JobKind::Analysis => {
            json!({"requirement_design": prose(1500), "technical_design": prose(3000)})
        }
        JobKind::Plan => json!({"steps": Vec::from_iter((0..6).map(step))}),
        _ => json!({"passed": true, "summary": prose(300), "report": prose(300)}),
    }
}

fn app<T>(value: T) -> PerRepo<T> {
    [("app".parse().expect("a valid name"), value)].into()
}

fn prose(bytes: usize) -> String {
    "Plain words of the usual length. ".chars().cycle().take(bytes).collect()
}

fn tip(number: u32) -> Tip {
    let sha: Sha = format!("{number:040}").parse().expect("a valid hash");
    Tip { commit: sha.clone(), tree: sha }
}

fn passed() -> TestResult {
    TestResult {
        command: "make test".into(),
        verdict: Verdict::Passed,
        exit_code: Some(0),
        counts: None,
        failing: Vec::new(),
        all_named: false,
        output: prose(2000),
        duration_ms: 4000,
    }
}
