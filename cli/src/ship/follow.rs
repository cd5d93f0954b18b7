//! Showing a requirement's progress, and asking at its gates, until it ends or has to wait.

use std::convert::Infallible;

use workspace_core::model::*;
use workspace_core::rules::Unblock;
use workspace_core::{Error, Result};
use workspace_web::dto::*;

use crate::app::{App, Exit};
use crate::client::{Client, Feed, path_of};
use crate::gates::{self, Asked, Brief};
use crate::terminal::prompt::{self, Choice};
use crate::terminal::{self, Page, Progress, note};
use crate::views;
use crate::wait::{self, Watch};

struct Scene {
    requirement: RequirementDetail,
    release: Option<ReleaseDetail>,
}

/// Why the engine does not go on by itself.
enum Halt {
    Released,
    Cancelled,
    Question(ApprovalId),
    Blocked(Owner, Block),
    /// Paused, refused, off autopilot, or behind a release that waits for a person.
    Parked,
}

pub fn resume(key: &Key) -> String {
    format!("To attach again: workspace ship --resume {key}")
}

/// Shows what happens after the event `cursor`.
pub async fn follow(app: &App, key: &Key, mut cursor: i64) -> Result<Exit> {
    let client = &app.client;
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
                return app
                    .out
                    .show(&scene.requirement, |page, _| scene.released(page))
                    .map(|()| Exit::Done);
            }
            Halt::Cancelled => return Err(wait::cancelled(&Owner::Requirement(key.clone()))),
            Halt::Parked => return leave(&|page| scene.parked(page)),
            Halt::Question(id) if terminal::is_interactive() => match gates::ask(client, id).await?
            {
                Asked::Answered(_) => {}
                Asked::Closed(approval) => note(|page| page.line(gates::outcome(&approval))),
                Asked::Left(approval) => {
                    return leave(&|page| page.next(gates::ways_to_answer(&approval)));
                }
            },
            Halt::Question(id) => {
                let brief =
                    Brief::load(client, client.get(&format!("approvals/{id}")).await?).await?;
                return leave(&|page| brief.for_later(page));
            }
            Halt::Blocked(owner, block) if terminal::is_interactive() => {
                note(|page| {
                    page.line("");
                    views::block(page, &owner, &block);
                });
                if !offer_ways_on(client, &scene, &owner, &block, cursor).await? {
                    return leave(&|_| {});
                }
            }
            Halt::Blocked(owner, block) => {
                return leave(&|page| views::block(page, &owner, &block));
            }
        }
    }
}

async fn until_halt(client: &Client, key: &Key, cursor: &mut i64) -> Result<(Scene, Halt)> {
    let (mut watch, progress) = (Watch::new(client, *cursor), Progress::new("Waiting"));
    let mut transcript = Transcript::default();
    loop {
        let scene = Scene::load(client, key).await?;
        wait::narrate(client, &Owner::Requirement(key.clone()), cursor, &progress).await?;
        if let Some(halt) = scene.halt(client).await? {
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
        Ok(Self { requirement, release })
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
    async fn halt(&self, client: &Client) -> Result<Option<Halt>> {
        let (it, release) = (&self.requirement, self.release.as_ref());
        let own =
            it.block.clone().map(|block| Halt::Blocked(Owner::Requirement(it.key.clone()), block));
        let of_release =
            || Some(Halt::Blocked(Owner::Release(release?.key.clone()), release?.block.clone()?));
        Ok(match (it.status, it.health) {
            (RequirementStatus::Cancelled, _) => Some(Halt::Cancelled),
            (RequirementStatus::Completed, _) => {
                release.is_none_or(|it| it.operation.is_none()).then_some(Halt::Released)
            }
            (_, Health::Blocked | Health::Failed) => own.or_else(of_release),
            (_, Health::WaitingUserInput) => it.approval.map(Halt::Question),
            (_, Health::Paused | Health::Idle) => Some(Halt::Parked),
            (_, Health::Queued)
                if !terminal::is_interactive()
                    && let Some(head) = release.and_then(|it| it.behind.as_ref()) =>
            {
                client.release(head).await?.approval.map(|_| Halt::Parked)
            }
            (_, Health::Queued | Health::Running) => None,
        })
    }

    fn released(&self, page: &mut Page) {
        page.good(format_args!("Released {}: {}", self.requirement.key, self.requirement.title));
        for repo in self.release.iter().flat_map(|it| &it.repos) {
            page.field(repo.name.as_str(), views::release::published(repo).unwrap_or_default());
        }
    }

    fn parked(&self, page: &mut Page) {
        match &self.release {
            Some(release) if self.requirement.status == RequirementStatus::Ready => {
                views::release::brief(page, release)
            }
            _ => views::requirement::brief(page, &self.requirement),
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
                    self.0.take_if(|(shown, _)| *shown != run.id);
                    let (_, feed) = self.0.get_or_insert_with(|| {
                        progress.doing(format_args!("{}, {}", run.agent, job.kind.words()));
                        (run.id, Feed::new(client, format!("runs/{}/stream", run.id), 0))
                    });
                    while let Some(line) = feed.next::<RunEvent>().await? {
                        if matches!(line.kind, RunEventKind::Message | RunEventKind::Tool) {
                            progress.doing(format_args!(
                                "{}, {}: {}",
                                run.agent,
                                job.kind.words(),
                                line.text
                            ));
                        }
                    }
                    self.0 = None;
                }
            }
        }
        std::future::pending().await
    }
}

/// `false` if the person leaves it blocked.
async fn offer_ways_on(
    client: &Client,
    scene: &Scene,
    owner: &Owner,
    block: &Block,
    cursor: i64,
) -> Result<bool> {
    let lifted = async {
        let mut watch = Watch::new(client, cursor);
        loop {
            let now = Scene::load(client, &scene.requirement.key).await?;
            if !matches!(now.halt(client).await?, Some(Halt::Blocked(_, still)) if still == *block)
            {
                note(|page| page.line(""));
                return Ok(true);
            }
            watch.changed(&now.owners()).await?;
        }
    };
    let unblock = tokio::select! {
        biased;
        unblock = ask_unblock(block) => unblock?,
        lifted = lifted => return lifted,
    };
    let Some(unblock) = unblock else { return Ok(false) };
    if let Err(error) =
        client.post::<serde::de::IgnoredAny>(&(path_of(owner) + "/unblock"), &unblock).await
    {
        note(|page| page.error(&error));
    }
    Ok(true)
}

async fn ask_unblock(block: &Block) -> Result<Option<Unblock>> {
    #[derive(Clone, Copy)]
    enum Pick {
        Retry,
        Waive,
        Leave,
    }
    let offers = |flag: &str| block.next.iter().any(|it| it.contains(flag));
    let retry = if offers("--rounds") {
        "allow one more round"
    } else {
        "try again, once the cause is mended"
    };
    let mut choices = vec![Choice(Pick::Retry, "retry", retry)];
    choices.extend(offers("--waive").then_some(Choice(
        Pick::Waive,
        "waive",
        "let it through, and record why",
    )));
    choices.push(Choice(Pick::Leave, "leave", "decide later"));
    loop {
        match prompt::choose("How should it go on?", &choices).await? {
            Some(Pick::Retry) => return Ok(Some(Unblock::default())),
            Some(Pick::Waive) => {
                if let waive @ Some(_) = prompt::text("Why?").await? {
                    return Ok(Some(Unblock { rounds: None, waive }));
                }
            }
            Some(Pick::Leave) | None => return Ok(None),
        }
    }
}
