//! What `ship` offers on a terminal when the work has stopped and no approval is open.

use std::fmt::Display;

use serde_json::{Value, json};
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::release::ReleaseAction;
use workspace_core::rules::requirement::RequirementAction;
use workspace_web::dto::{Integrate, ReleaseDetail, RequirementDetail};

use super::follow::Scene;
use crate::client::{Client, path_of};
use crate::terminal::prompt::{self, Choice};
use crate::{gates, views};

pub enum Way {
    /// A write to this path of the API.
    Post(String, Value),
    /// The same, with the person's reason as this field.
    Explain(String, &'static str),
    Answer(ApprovalId),
}

type Choices = Vec<Choice<'static, Way>>;

const GO: &str = "take that next step now";

/// `None` where the next move is made outside this tool.
pub fn of(scene: &Scene) -> Option<Choices> {
    match scene.leading_release() {
        Some(release) => of_release(release, scene.ahead),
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
                let release = Way::Post("releases".into(), body);
                vec![Choice(release, "go", "give it a release of its own, and test that")]
            }
            step => vec![Choice(act(&owner, step), "go", GO)],
        },
    };
    let cancel = Way::Explain(path(&owner, "cancel"), "reason");
    choices.push(Choice(cancel, "cancel", "stop it for good; its branches keep the work"));
    Some(choices)
}

fn of_release(it: &ReleaseDetail, ahead: Option<ApprovalId>) -> Option<Choices> {
    let owner = Owner::Release(it.key.clone());
    let mut choices = match (&it.block, it.behind.clone().zip(ahead)) {
        (Some(block), _) => unblocking(&owner, block),
        (None, Some((head, question))) => vec![
            Choice(Way::Answer(question), "answer", "see the question of the release ahead"),
            Choice(act(&Owner::Release(head), "fold"), "fold", "join it, with all that wait"),
        ],
        _ if it.mode == Mode::Manual || views::release::awaits_merge(it) => return None,
        _ => match views::release::step(it)? {
            step @ ReleaseAction::Publish => {
                vec![Choice(act(&owner, step), "go", "open the publish gate")]
            }
            step => vec![Choice(act(&owner, step), "go", GO)],
        },
    };
    if it.repos.iter().any(|it| it.conflict.is_some()) {
        let body = json!(Integrate { how: Some(Rebuild::Continue) });
        let merged = Way::Post(path(&owner, "integrate"), body);
        choices.push(Choice(merged, "merged", "take the resolution that you made in the worktree"));
    }
    if it.actions.contains(&ReleaseAction::Cancel) {
        let cancel = Way::Explain(path(&owner, "cancel"), "reason");
        choices.push(Choice(cancel, "cancel", "give the release up; its work stays finished"));
    }
    Some(choices)
}

fn unblocking(owner: &Owner, block: &Block) -> Choices {
    let waive = || Way::Explain(path(owner, "unblock"), "waive");
    let choice = |way: &WayOn| match way {
        WayOn::Retry => Choice(act(owner, "unblock"), "retry", "try again, once it is mended"),
        WayOn::Rounds => Choice(act(owner, "unblock"), "retry", "allow one more round"),
        WayOn::Waive => Choice(waive(), "waive", "let it through, and record why"),
    };
    block.ways_on().iter().map(choice).collect()
}

fn path(owner: &Owner, verb: impl Display) -> String {
    format!("{}/{verb}", path_of(owner))
}

fn act(owner: &Owner, verb: impl Display) -> Way {
    Way::Post(path(owner, verb), json!({}))
}

impl Way {
    /// Without a reason where one is needed, it does nothing.
    pub async fn take(self, client: &Client) -> Result<()> {
        let (path, body) = match self {
            Self::Answer(id) => return gates::ask(client, id).await.map(drop),
            Self::Post(path, body) => (path, body),
            Self::Explain(path, field) => match prompt::text("Why?").await? {
                Some(reason) => (path, json!({field: reason})),
                None => return Ok(()),
            },
        };
        client.post::<Value>(&path, &body).await.map(drop)
    }
}
