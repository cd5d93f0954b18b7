//! What `ship` offers on a terminal when the work has stopped and no approval is open.

use serde_json::{Value, json};
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::release::ReleaseAction;
use workspace_core::rules::requirement::RequirementAction;
use workspace_web::dto::{Integrate, ReleaseDetail, RequirementDetail};

use super::follow::Scene;
use crate::client::{Client, path_of};
use crate::terminal::note;
use crate::terminal::prompt::{self, Choice};
use crate::views;

/// One write to the API.
#[derive(Clone)]
pub struct Way {
    path: String,
    body: Value,
    /// The field of the body that takes the person's reason.
    reason: Option<&'static str>,
}

type Choices = Vec<Choice<'static, Way>>;

const GO: &str = "take that next step now";

/// `None` where the next move is made outside this tool.
pub fn of(scene: &Scene) -> Option<Choices> {
    match scene.leading_release() {
        Some(release) => of_release(release),
        None => of_requirement(&scene.requirement),
    }
}

fn of_requirement(it: &RequirementDetail) -> Option<Choices> {
    let owner = Owner::Requirement(it.key.clone());
    let mut choices = match it.block.as_ref().filter(|_| it.health != Health::Paused) {
        Some(block) => unblocking(&owner, block),
        None => match views::requirement::step(it).filter(|_| it.mode == Mode::AiNative)? {
            RequirementAction::AddToRelease => {
                let body = json!({"title": it.title, "requirements": [it.key]});
                let release = Way { path: "releases".into(), body, reason: None };
                vec![Choice(release, "go", "give it a release of its own, and test that")]
            }
            step => vec![Choice(Way::to(&owner, step), "go", GO)],
        },
    };
    let cancel = Way { reason: Some("reason"), ..Way::to(&owner, "cancel") };
    choices.push(Choice(cancel, "cancel", "stop it for good; its branches keep the work"));
    Some(choices)
}

fn of_release(it: &ReleaseDetail) -> Option<Choices> {
    let owner = Owner::Release(it.key.clone());
    let mut choices = match &it.block {
        Some(block) => unblocking(&owner, block),
        None if it.mode == Mode::Manual || views::release::awaits_merge(it) => return None,
        None => match views::release::step(it)? {
            step @ ReleaseAction::Publish => {
                vec![Choice(Way::to(&owner, step), "go", "open the publish gate")]
            }
            step => vec![Choice(Way::to(&owner, step), "go", GO)],
        },
    };
    if it.repos.iter().any(|it| it.conflict.is_some()) {
        let body = json!(Integrate { how: Some(Rebuild::Continue) });
        let merged = Way { body, ..Way::to(&owner, "integrate") };
        choices.push(Choice(merged, "merged", "take the resolution that you made in the worktree"));
    }
    if it.actions.contains(&ReleaseAction::Cancel) {
        let cancel = Way { reason: Some("reason"), ..Way::to(&owner, "cancel") };
        choices.push(Choice(
            cancel,
            "cancel",
            "give the release up; its requirements stay finished",
        ));
    }
    Some(choices)
}

fn unblocking(owner: &Owner, block: &Block) -> Choices {
    let unblock = |reason| Way { reason, ..Way::to(owner, "unblock") };
    let choice = |way: &WayOn| match way {
        WayOn::Retry => Choice(unblock(None), "retry", "try again, once the cause is mended"),
        WayOn::Rounds => Choice(unblock(None), "retry", "allow one more round"),
        WayOn::Waive => Choice(unblock(Some("waive")), "waive", "let it through, and record why"),
    };
    block.ways_on().iter().map(choice).collect()
}

/// `None` if the person leaves it as it is.
pub async fn ask(choices: Choices) -> Result<Option<Way>> {
    while let Some(mut way) = prompt::choose("How should it go on?", choices.clone()).await? {
        if let Some(field) = way.reason {
            let Some(reason) = prompt::text("Why?").await? else { continue };
            way.body[field] = reason.into();
        }
        return Ok(Some(way));
    }
    Ok(None)
}

impl Way {
    fn to(owner: &Owner, verb: impl std::fmt::Display) -> Self {
        Self { path: format!("{}/{verb}", path_of(owner)), body: json!({}), reason: None }
    }

    /// After a refusal the person is asked again.
    pub async fn take(self, client: &Client) {
        if let Err(error) = client.post::<Value>(&self.path, &self.body).await {
            note(|page| page.error(&error));
        }
    }
}
