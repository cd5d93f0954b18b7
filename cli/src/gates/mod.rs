//! The questions that only a person answers: what is shown with each, and its form.

mod brief;
mod forms;

use std::io::Write;

pub use brief::{Brief, ways_to_answer};
use serde_json::Value;
use workspace_core::model::*;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::{ApprovalView, ArtifactDetail, Revise};

use crate::client::Client;
use crate::terminal::{self, note, prompt};
use crate::wait::Watch;
use forms::Step;

/// What each agent CLI sets for the commands that it runs.
pub const AGENT_MARKS: [(&str, &str); 5] = [
    ("CLAUDECODE", "Claude Code"),
    ("CODEX_THREAD_ID", "Codex"),
    ("CODEX_CI", "Codex"),
    ("CODEX_SANDBOX", "Codex"),
    ("CODEX_SANDBOX_NETWORK_DISABLED", "Codex"),
];

pub enum Asked {
    Answered(ApprovalView),
    /// It was answered elsewhere or withdrawn.
    Closed(ApprovalView),
    /// The person left it open.
    Left(ApprovalView),
}

/// Shows an approval on the terminal, and asks until it is settled or the person leaves.
pub async fn ask(client: &Client, id: ApprovalId) -> Result<Asked> {
    let mut shown = None;
    loop {
        let watch = Watch::new(client, client.cursor().await?);
        let approval = client.approval(id).await?;
        if approval.status != ApprovalStatus::Pending {
            return Ok(Asked::Closed(approval));
        }
        let brief = Brief::load(client, approval).await?;
        if shown.replace(brief.approval.subject.clone()).as_ref() != Some(&brief.approval.subject) {
            brief.present();
        }
        let step = tokio::select! {
            // What a person has finished writing is never dropped.
            biased;
            step = forms::fill(client, &brief) => step?,
            changed = until_changed(client, &brief, watch) => {
                changed?;
                note(|page| page.line(""));
                continue;
            }
        };
        let done = match step {
            Step::Leave => return Ok(Asked::Left(brief.approval)),
            Step::Again => Ok(()),
            Step::Revise(design, content) => revise(client, design, content).await,
            Step::Answer(response) => match respond(client, id, &response).await {
                Ok(answered) => return Ok(Asked::Answered(answered)),
                Err(error) if error.code == Code::AlreadyAnswered => Ok(()),
                Err(error) => Err(error),
            },
        };
        if let Err(error) = done {
            note(|page| page.error(&error));
        }
    }
}

pub async fn respond(client: &Client, id: ApprovalId, response: &Value) -> Result<ApprovalView> {
    check_person(id)?;
    client.post(&format!("approvals/{id}/respond"), response).await
}

pub fn check_person(id: ApprovalId) -> Result<()> {
    let marked = AGENT_MARKS.iter().find(|it| crate::app::variable(it.0).is_some());
    if let Some((variable, agent)) = marked.filter(|_| !terminal::is_interactive()) {
        let message = format!(
            "Only a person answers an approval, and {agent} is running this command ({variable} is set)."
        );
        return Err(Error::new(Code::Forbidden, message).entity("approval", id).next(format!(
            "Ask the user to run this in a terminal: workspace approval respond {id}"
        )));
    }
    Ok(())
}

/// How a closed approval ended.
pub fn outcome(it: &ApprovalView) -> String {
    match (&it.response, &it.answered_by) {
        (None, _) => format!("Approval {} was withdrawn.", it.id),
        (Some(response), None) => {
            format!("Approval {} ran out of time, and was answered {response}.", it.id)
        }
        (Some(response), Some(by)) => {
            format!("Approval {} was answered {response} by {}.", it.id, by.who)
        }
    }
}

/// Ends when the form no longer fits: the approval has closed, or asks about something else.
/// Meanwhile it reports a test of the target that ends while the person reads.
async fn until_changed(client: &Client, brief: &Brief, mut watch: Watch<'_>) -> Result<()> {
    let asked = &brief.approval;
    let owners = [
        asked.requirement.clone().map(Owner::Requirement),
        asked.release.clone().map(Owner::Release),
        asked.chat.map(ChatId::owner),
    ];
    let owners: Vec<_> = owners.into_iter().flatten().collect();
    let mut untested = brief.requirement.as_ref().filter(|it| !brief::has_baselines(it));
    loop {
        watch.changed(&owners).await?;
        let now = client.approval(asked.id).await?;
        if (now.status, &now.subject) != (asked.status, &asked.subject) {
            return Ok(());
        }
        if let Some(before) = untested
            && let now = client.requirement(&before.key).await?
            && brief::has_baselines(&now)
        {
            untested = None;
            prompt::interject(|page| brief::baselines(page, &now));
        }
    }
}

async fn revise(client: &Client, design: ArtifactId, content: String) -> Result<()> {
    let revision = Revise { content };
    let saved =
        client.post::<ArtifactDetail>(&format!("artifacts/{design}/revise"), &revision).await;
    let Err(error) = saved else { return Ok(()) };
    let keep = || {
        let (mut file, path) = tempfile::NamedTempFile::with_suffix(".md")?.keep()?;
        file.write_all(revision.content.as_bytes()).map(|()| path)
    };
    let path =
        keep().map_err(|cause| Error::io(format!("keep your edit after this: {error}"), cause))?;
    Err(Error { message: format!("{error} Your edit is kept in {}.", path.display()), ..error })
}
