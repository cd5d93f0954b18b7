//! One form for each type of approval.

use serde_json::{Value, json};
use workspace_core::Result;
use workspace_core::model::*;
use workspace_web::dto::ArtifactDetail;

use super::Brief;
use crate::client::Client;
use crate::terminal::prompt::{self, Choice, choose};
use crate::terminal::{note, programs};

pub enum Step {
    Answer(Value),
    /// Save this as the next version of that design.
    Revise(ArtifactId, String),
    /// Back to the form's first question.
    Again,
    Leave,
}

pub async fn fill(client: &Client, brief: &Brief) -> Result<Step> {
    match &brief.approval.subject {
        Subject::RequirementClarification { questions } => clarification(questions).await,
        Subject::ArtifactFinalization { latest } => finals(brief, latest).await,
        Subject::ImplementationBlocker { .. } => blocker(client, brief).await,
        Subject::TestCommandMissing { repos, .. } => test_command(repos).await,
        Subject::PublishConfirmation { .. } => publish(brief).await,
        Subject::ProviderPermission { .. } => permission().await,
    }
}

const LEAVE: &str = "decide later";

/// An answer that needs a text. Without one, the form starts again.
async fn with_text(question: &str, answer: impl FnOnce(String) -> Value) -> Result<Step> {
    Ok(prompt::text(question).await?.map(answer).map_or(Step::Again, Step::Answer))
}

fn edit(design: &ArtifactDetail) -> Step {
    let edited = programs::edit(&format!("{}.md", design.kind), &format!("{}\n", design.content));
    edited.map_or(Step::Again, |content| Step::Revise(design.id, content))
}

async fn clarification(questions: &[Question]) -> Result<Step> {
    let mut answers = Vec::new();
    for Question { text, choices } in questions {
        note(|page| {
            page.line(format_args!("\n{text}"));
            (1..).zip(choices).for_each(|(number, it)| page.quote(format_args!("{number}  {it}")));
        });
        let how = if choices.is_empty() { "Your answer" } else { "A number or your own answer" };
        let Some(answer) = prompt::text(format_args!("{how}; nothing to {LEAVE}")).await? else {
            return Ok(Step::Leave);
        };
        let picked = answer.parse::<usize>().ok().and_then(|it| choices.get(it.checked_sub(1)?));
        let answer = picked.unwrap_or(&answer);
        answers.push(if questions.len() == 1 {
            answer.clone()
        } else {
            format!("{text}\n{answer}")
        });
    }
    Ok(Step::Answer(json!({"message": answers.join("\n\n")})))
}

async fn finals(brief: &Brief, latest: &Designs) -> Result<Step> {
    #[derive(Clone, Copy)]
    enum Pick {
        Approve,
        Quick,
        Edit,
        Changes,
        View,
        Leave,
    }
    let mut choices = vec![
        Choice(Pick::Approve, "approve", "make these designs final, and start coding"),
        Choice(Pick::Edit, "edit", "change a design in your editor"),
        Choice(Pick::Changes, "changes", "ask the agent for another version"),
        Choice(Pick::View, "view", "read them again"),
        Choice(Pick::Leave, "leave", LEAVE),
    ];
    if brief.offers_quick() {
        choices.insert(1, Choice(Pick::Quick, "quick", "the same, with one step and one review"));
    }
    match choose("Build from these designs?", &choices).await? {
        Some(Pick::Quick) => {
            let mut answer = json!(latest);
            answer["quick"] = json!(true);
            Ok(Step::Answer(answer))
        }
        Some(Pick::Approve) => Ok(Step::Answer(json!(latest))),
        Some(Pick::Edit) => {
            let choices = [
                Choice(latest.technical_design_id, "technical", "how it is built"),
                Choice(latest.requirement_design_id, "requirement", "what it does"),
            ];
            let chosen = choose("Which design?", &choices).await?;
            Ok(brief.documents.iter().find(|it| Some(it.id) == chosen).map_or(Step::Again, edit))
        }
        Some(Pick::Changes) => {
            with_text("What should change?", |it| json!({"request_changes": it})).await
        }
        Some(Pick::View) => {
            brief.present();
            Ok(Step::Again)
        }
        Some(Pick::Leave) | None => Ok(Step::Leave),
    }
}

async fn blocker(client: &Client, brief: &Brief) -> Result<Step> {
    #[derive(Clone, Copy)]
    enum Pick {
        Continue,
        Edit,
        Replan,
        Block,
        Leave,
    }
    let choices = [
        Choice(Pick::Continue, "continue", "tell the coder how to go on"),
        Choice(Pick::Edit, "edit", "change the technical design in your editor"),
        Choice(Pick::Replan, "replan", "plan again from the latest technical design"),
        Choice(Pick::Block, "block", "stop until you unblock it"),
        Choice(Pick::Leave, "leave", LEAVE),
    ];
    let pick = choose("How should it go on?", &choices).await?;
    let design = async || {
        let key = brief.approval.requirement.as_ref().expect("a blocker belongs to a requirement");
        let latest = client.requirement(key).await?.design.and_then(|it| it.latest);
        Result::<_>::Ok(latest.expect("coding began with designs").technical_design_id)
    };
    match pick {
        Some(Pick::Continue) => {
            with_text(
                "What should the coder do?",
                |it| json!({"action": "continue", "message": it}),
            )
            .await
        }
        Some(Pick::Edit) => Ok(edit(&client.get(&format!("artifacts/{}", design().await?)).await?)),
        Some(Pick::Replan) => {
            Ok(Step::Answer(json!({"action": "replan", "technical_design_id": design().await?})))
        }
        Some(Pick::Block) => Ok(Step::Answer(json!({"action": "block"}))),
        Some(Pick::Leave) | None => Ok(Step::Leave),
    }
}

/// Asks about the first repo. The engine asks again for those that are left.
async fn test_command(missing: &[MissingCommand]) -> Result<Step> {
    #[derive(Clone, Copy)]
    enum Pick {
        Provide,
        Waive,
        Block,
        Leave,
    }
    let choices = [
        Choice(Pick::Provide, "command", "give the command that runs them"),
        Choice(Pick::Waive, "waive", "it has no tests; the publish gate will say \"untested\""),
        Choice(Pick::Block, "block", "stop until you unblock it"),
        Choice(Pick::Leave, "leave", LEAVE),
    ];
    let Some(MissingCommand { repo, .. }) = missing.first() else { return Ok(Step::Leave) };
    match choose(&format!("How are the tests of {repo} run?"), &choices).await? {
        Some(Pick::Provide) => {
            with_text("The command", |it| json!({"action": "provide", "repo": repo, "command": it}))
                .await
        }
        Some(Pick::Waive) => {
            with_text("Why?", |it| json!({"action": "waive", "repo": repo, "reason": it})).await
        }
        Some(Pick::Block) => Ok(Step::Answer(json!({"action": "block"}))),
        Some(Pick::Leave) | None => Ok(Step::Leave),
    }
}

async fn publish(brief: &Brief) -> Result<Step> {
    #[derive(Clone, Copy)]
    enum Pick {
        Publish,
        Refuse,
        Changes,
        Diff,
        Worktree,
        Leave,
    }
    let choices = [
        Choice(Pick::Publish, "publish", "put exactly this on the target"),
        Choice(Pick::Refuse, "refuse", "do not publish; it stays as it is"),
        Choice(Pick::Changes, "changes", "send it back to the coder"),
        Choice(Pick::Diff, "diff", "read the diff again"),
        Choice(Pick::Worktree, "worktree", "show where the tested files are"),
        Choice(Pick::Leave, "leave", LEAVE),
    ];
    match choose("Publish this?", &choices).await? {
        Some(Pick::Publish) => return Ok(Step::Answer(json!({"confirm": true}))),
        Some(Pick::Refuse) => {
            let Some(reason) = prompt::line("Why? (optional)").await? else {
                return Ok(Step::Again);
            };
            let reason = Some(reason).filter(|it| !it.is_empty());
            return Ok(Step::Answer(json!({"confirm": false, "reason": reason})));
        }
        Some(Pick::Changes) => {
            return with_text(
                "What should change?",
                |it| json!({"confirm": false, "request_changes": it}),
            )
            .await;
        }
        Some(Pick::Diff) => brief.present(),
        Some(Pick::Worktree) => note(|page| {
            for repo in brief.release.iter().flat_map(|it| &it.repos) {
                page.field(repo.name.as_str(), repo.path.as_deref().unwrap_or_default());
            }
        }),
        Some(Pick::Leave) | None => return Ok(Step::Leave),
    }
    Ok(Step::Again)
}

async fn permission() -> Result<Step> {
    let choices = [
        Choice(Some(Permission::Grant), "grant", "allow it this once"),
        Choice(
            Some(Permission::GrantSession),
            "session",
            "always allow the same, in this run or work chat",
        ),
        Choice(Some(Permission::Deny), "deny", "refuse it; the agent goes on without"),
        Choice(None, "leave", "decide later; unanswered, it is denied"),
    ];
    let decision = choose("Allow it?", &choices).await?.flatten();
    Ok(decision.map_or(Step::Leave, |it| Step::Answer(json!({"decision": it}))))
}
