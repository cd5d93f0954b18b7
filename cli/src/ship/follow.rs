//! Showing a requirement's progress, and asking at its gates, until it ends or has to wait.

use std::convert::Infallible;

use serde_json::Value;
use workspace_core::model::*;
use workspace_core::{Error, Result};
use workspace_web::dto::*;

use super::ways_on;
use crate::app::{App, Exit};
use crate::client::{Client, Feed};
use crate::gates::{self, Asked, Brief};
use crate::terminal::{self, Page, Progress, note, prompt};
use crate::views;
use crate::wait::{self, Watch};

pub struct Scene {
    pub requirement: RequirementDetail,
    pub release: Option<ReleaseDetail>,
    /// The open question of the release that this one is behind.
    pub ahead: Option<ApprovalId>,
}

/// Why the engine does not go on by itself.
#[derive(PartialEq)]
enum Halt {
    Released,
    Cancelled,
    Question(ApprovalId),
    /// Blocked, not accepted, paused, refused, off autopilot, in no release, or behind a release
    /// that waits for a person.
    Stopped(Option<Stage>, Option<Block>),
}

pub fn resume(key: &Key) -> String {
    format!("To attach again: workspace ship --resume {key}")
}

/// Shows what happens after the event `cursor`.
pub async fn follow(app: &App, key: &Key, mut cursor: i64) -> Result<Exit> {
    let client = &app.client;
    // Whoever has just said no is not asked what to do next.
    let mut asks = terminal::is_interactive();
    loop {
        let (scene, halt) = until_halt(client, key, &mut cursor).await?;
        let leave = |view: &dyn Fn(&mut Page)| {
            app.out.hand_over(&scene.requirement, |page| {
                view(page);
                page.next([resume(key)]);
            })
        };
        match halt {
            Halt::Released => {
                return app.out.show(&scene.requirement, |page, _| scene.released(page));
            }
            Halt::Cancelled => return Err(wait::cancelled(&Owner::Requirement(key.clone()))),
            Halt::Question(id) if terminal::is_interactive() => match gates::ask(client, id).await?
            {
                Asked::Answered(it) => asks = !it.response.as_ref().is_some_and(is_refusal),
                Asked::Closed(approval) => note(|page| page.line(gates::outcome(&approval))),
                Asked::Left(approval) => {
                    return leave(&|page| page.next(gates::ways_to_answer(&approval)));
                }
            },
            Halt::Question(id) => {
                let brief = Brief::load(client, client.approval(id).await?).await?;
                return leave(&|page| brief.for_later(page));
            }
            Halt::Stopped(..) => {
                let Some(choices) = ways_on::of(&scene).filter(|_| asks) else {
                    return leave(&|page| scene.stopped(page));
                };
                note(|page| {
                    page.line("");
                    scene.stopped(page);
                });
                let way = tokio::select! {
                    biased;
                    way = prompt::choose("How should it go on?", choices) => way?,
                    over = until_over(client, key, &halt, cursor) => {
                        over?;
                        continue;
                    }
                };
                let Some(way) = way else { return leave(&|_| {}) };
                // After a refusal the person is asked again.
                if let Err(error) = way.take(client).await {
                    note(|page| page.error(&error));
                }
            }
        }
    }
}

fn is_refusal(response: &Value) -> bool {
    response["confirm"] == false && response["request_changes"].is_null()
}

/// Ends when someone else has moved it on.
async fn until_over(client: &Client, key: &Key, halt: &Halt, cursor: i64) -> Result<()> {
    let mut watch = Watch::new(client, cursor);
    while let now = Scene::load(client, key).await?
        && now.halt().as_ref() == Some(halt)
    {
        watch.changed(&now.owners()).await?;
    }
    note(|page| page.line(""));
    Ok(())
}

async fn until_halt(client: &Client, key: &Key, cursor: &mut i64) -> Result<(Scene, Halt)> {
    let (mut watch, progress) = (Watch::new(client, *cursor), Progress::new("Waiting"));
    let mut transcript = Transcript::default();
    loop {
        let scene = Scene::load(client, key).await?;
        wait::narrate(client, &Owner::Requirement(key.clone()), cursor, &progress).await?;
        if let Some(halt) = scene.halt() {
            return Ok((scene, halt));
        }
        let owners = scene.owners();
        tokio::select! {
            changed = watch.changed(&owners) => changed?,
            Err(error) = transcript.show(client, &scene, &progress) => return Err(error),
        }
    }
}

impl Scene {
    async fn load(client: &Client, key: &Key) -> Result<Self> {
        let requirement = client.requirement(key).await?;
        let release = match &requirement.release {
            Some(key) => Some(client.release(key).await?),
            None => None,
        };
        let ahead = match release.as_ref().and_then(|it| it.behind.as_ref()) {
            Some(head) => client.release(head).await?.approval,
            None => None,
        };
        Ok(Self { requirement, release, ahead })
    }

    /// Those whose events can change what happens next.
    fn owners(&self) -> Vec<Owner> {
        let releases =
            self.release.iter().flat_map(|it| [Some(&it.key), it.behind.as_ref()]).flatten();
        releases
            .cloned()
            .map(Owner::Release)
            .chain([Owner::Requirement(self.requirement.key.clone())])
            .collect()
    }

    /// A finished requirement has its release's health, so one read decides whether work goes on.
    fn halt(&self) -> Option<Halt> {
        let (it, release) = (&self.requirement, self.release.as_ref());
        let block = it.block.as_ref().or(release.and_then(|it| it.block.as_ref()));
        let stopped = || Halt::Stopped(it.workflow_status, block.cloned());
        match (it.status, it.health) {
            (RequirementStatus::Cancelled, _) => Some(Halt::Cancelled),
            (RequirementStatus::Completed, _) => {
                release.is_none_or(|it| it.operation.is_none()).then_some(Halt::Released)
            }
            (_, Health::Blocked | Health::Failed) => block.map(|_| stopped()),
            (_, Health::WaitingUserInput) => it.approval.map(Halt::Question),
            (_, Health::Paused | Health::Idle) => Some(stopped()),
            (_, Health::Queued) => self.ahead.map(|_| stopped()),
            (_, Health::Running) => None,
        }
    }

    fn released(&self, page: &mut Page) {
        page.good(format_args!("Released {}: {}", self.requirement.key, self.requirement.title));
        for repo in self.release.iter().flat_map(|it| &it.repos) {
            page.field(repo.name.as_str(), views::release::published(repo).unwrap_or_default());
        }
    }

    /// Its release, when the next move is that one's.
    pub fn leading_release(&self) -> Option<&ReleaseDetail> {
        let it = &self.requirement;
        let is_own = it.block.is_some() || it.health == Health::Paused;
        let leads = |release: &&ReleaseDetail| {
            it.status == RequirementStatus::Ready || release.block.is_some()
        };
        self.release.as_ref().filter(|_| !is_own).filter(leads)
    }

    fn stopped(&self, page: &mut Page) {
        match self.leading_release() {
            Some(release) => views::release::brief(page, release),
            None => views::requirement::brief(page, &self.requirement),
        }
    }
}

/// The run whose latest line is on the live line.
#[derive(Default)]
struct Transcript<'a>(Option<(RunId, Feed<'a>)>);

impl<'a> Transcript<'a> {
    async fn show(
        &mut self,
        client: &'a Client,
        scene: &Scene,
        progress: &Progress,
    ) -> Result<Infallible, Error> {
        let job = scene.requirement.job.or(scene.release.as_ref().and_then(|it| it.job));
        if let Some(job) = job.filter(|_| progress.is_live()) {
            let job: JobDetail = client.get(&format!("jobs/{job}")).await?;
            match job.history.last().filter(|it| it.status == RunStatus::Running) {
                None => {
                    progress.doing(format_args!("The {} job waits for its turn", job.kind.words()))
                }
                Some(run) => {
                    let who = format!("{}, {}", run.agent, job.kind.words());
                    self.0.take_if(|(shown, _)| *shown != run.id);
                    let (_, feed) = self.0.get_or_insert_with(|| {
                        progress.doing(&who);
                        (run.id, Feed::new(client, format!("runs/{}/stream", run.id), 0))
                    });
                    while let Some(line) = feed.next::<RunEvent>().await? {
                        if matches!(line.kind, RunEventKind::Message | RunEventKind::Tool) {
                            progress.doing(format_args!("{who}: {}", line.text));
                        }
                    }
                    self.0 = None;
                }
            }
        }
        std::future::pending().await
    }
}
