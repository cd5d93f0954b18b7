//! One form for each type of approval.

use serde_json::{Value, json};
use workspace_core::Result;
use workspace_core::model::*;
use workspace_web::dto::ArtifactDetail;

use super::Brief;
use crate::client::Client;
use crate::terminal::prompt::{self, Choice, choose};
use crate::terminal::text::maybe;
use crate::terminal::{note, programs};

pub enum Step {
    Answer(Value),
    /// Save this as the next version of that design.
    Revise(ArtifactId, String),
    /// Back to the form's first question.
    Again,
    Leave,
}

/// What an entry of a form's menu does.
enum Pick {
    Answer(Value),
    /// Asks for a text, which completes the answer as this field.
    Write {
        question: &'static str,
        field: &'static str,
        answer: Value,
    },
    Edit(Designs),
    EditTechnical,
    Replan,
    Refuse,
    Changes,
    Reread,
    Worktrees,
}

const WHAT_CHANGES: &str = "What should change?";

pub async fn fill(client: &Client, brief: &Brief) -> Result<Step> {
    use Pick::*;
    let write = |question, field, answer| Write { question, field, answer };
    let block = || Choice(Answer(json!({"action": "block"})), "block", "stop until you unblock it");
    let (question, choices) = match &brief.approval.subject {
        Subject::RequirementClarification { questions } => return clarification(questions).await,
        Subject::ArtifactFinalization { latest } => {
            let changes = write(WHAT_CHANGES, "request_changes", json!({}));
            let mut choices = vec![
                Choice(
                    Answer(json!(latest)),
                    "approve",
                    "make these designs final, and start coding",
                ),
                Choice(Edit(*latest), "edit", "change a design in your editor"),
                Choice(changes, "changes", "ask the agent for another version"),
                Choice(Reread, "view", "read them again"),
            ];
            if brief.offers_quick() {
                let quick = Answer(with(json!(latest), "quick", true));
                choices.insert(1, Choice(quick, "quick", "the same, with one step and one review"));
            }
            ("Build from these designs?".into(), choices)
        }
        Subject::ImplementationBlocker { .. } => {
            let go_on =
                write("What should the coder do?", "message", json!({"action": "continue"}));
            let choices = vec![
                Choice(go_on, "continue", "tell the coder how to go on"),
                Choice(EditTechnical, "edit", "change the technical design in your editor"),
                Choice(Replan, "replan", "plan again from the latest technical design"),
                block(),
            ];
            ("How should it go on?".into(), choices)
        }
        // The engine asks again for the repos after the first.
        Subject::TestCommandMissing { repos, .. } => {
            let Some(MissingCommand { repo, .. }) = repos.first() else { return Ok(Step::Leave) };
            let provide =
                write("The command", "command", json!({"action": "provide", "repo": repo}));
            let waive = write("Why?", "reason", json!({"action": "waive", "repo": repo}));
            let choices = vec![
                Choice(provide, "command", "give the command that runs them"),
                Choice(waive, "waive", "it has no tests; the publish gate will say \"untested\""),
                block(),
            ];
            (format!("How are the tests of {repo} run?"), choices)
        }
        Subject::PublishConfirmation { .. } => {
            let choices = vec![
                Choice(
                    Answer(json!({"confirm": true})),
                    "publish",
                    "put exactly this on the target",
                ),
                Choice(Refuse, "refuse", "do not publish; it stays as it is"),
                Choice(Changes, "changes", "send it back to the coder"),
                Choice(Reread, "diff", "read the diff again"),
                Choice(Worktrees, "worktree", "show where the tested files are"),
            ];
            ("Publish this?".into(), choices)
        }
        Subject::ProviderPermission { .. } => {
            let [grant, session, deny] =
                [Permission::Grant, Permission::GrantSession, Permission::Deny]
                    .map(|it| Answer(json!({"decision": it})));
            let choices = vec![
                Choice(grant, "grant", "allow it this once"),
                Choice(session, "session", "always allow the same, in this run or work chat"),
                Choice(deny, "deny", "refuse it; the agent goes on without"),
            ];
            ("Allow it? Unanswered, it is denied.".into(), choices)
        }
    };
    match choose(&question, choices).await? {
        Some(pick) => pick.carry_out(client, brief).await,
        None => Ok(Step::Leave),
    }
}

impl Pick {
    async fn carry_out(self, client: &Client, brief: &Brief) -> Result<Step> {
        let technical = async || {
            let key = brief.approval.requirement.as_ref().expect("a blocker has a requirement");
            let latest = client.requirement(key).await?.design.and_then(|it| it.latest);
            Result::<_>::Ok(latest.expect("coding began with designs").technical_design_id)
        };
        Ok(match self {
            Self::Answer(answer) => Step::Answer(answer),
            Self::Write { question, field, answer } => written(question, field, answer).await?,
            Self::Edit(designs) => {
                let choices = vec![
                    Choice(designs.technical_design_id, "technical", "how it is built"),
                    Choice(designs.requirement_design_id, "requirement", "what it does"),
                ];
                let chosen = choose("Which design?", choices).await?;
                brief.documents.iter().find(|it| Some(it.id) == chosen).map_or(Step::Again, edit)
            }
            Self::EditTechnical => {
                edit(&client.get(&format!("artifacts/{}", technical().await?)).await?)
            }
            Self::Replan => {
                Step::Answer(json!({"action": "replan", "technical_design_id": technical().await?}))
            }
            Self::Refuse => prompt::line("Why? (optional)").await?.map_or(Step::Again, |reason| {
                let reason = Some(reason).filter(|it| !it.is_empty());
                Step::Answer(json!({"confirm": false, "reason": reason}))
            }),
            Self::Changes => changes(brief).await?,
            Self::Reread => {
                brief.present();
                Step::Again
            }
            Self::Worktrees => {
                for repo in brief.release.iter().flat_map(|it| &it.repos) {
                    note(|page| page.field(repo.name.as_str(), maybe(repo.path.as_ref())));
                }
                Step::Again
            }
        })
    }
}

fn with(mut answer: Value, field: &str, value: impl Into<Value>) -> Value {
    answer[field] = value.into();
    answer
}

/// Without a text, the form starts again.
async fn written(question: &str, field: &str, answer: Value) -> Result<Step> {
    let text = prompt::text(question).await?;
    Ok(text.map_or(Step::Again, |text| Step::Answer(with(answer, field, text))))
}

fn edit(design: &ArtifactDetail) -> Step {
    let edited = programs::edit(&format!("{}.md", design.kind), &format!("{}\n", design.content));
    edited.map_or(Step::Again, |content| Step::Revise(design.id, content))
}

/// Each member that gets them costs a coder's run and a review, so the person says which do.
async fn changes(brief: &Brief) -> Result<Step> {
    let mut answer = json!({"confirm": false});
    if let Some(release) = brief.release.as_ref().filter(|it| it.requirements.len() > 1) {
        let members = release.requirements.iter().map(|key| Choice(Some(key), key.as_str(), ""));
        let choices = members.chain([Choice(None, "*", "every one")]).collect();
        let Some(member) = choose("In which requirement?", choices).await? else {
            return Ok(Step::Again);
        };
        answer["requirement"] = json!(member);
    }
    written(WHAT_CHANGES, "request_changes", answer).await
}

async fn clarification(questions: &[Question]) -> Result<Step> {
    let mut answers = Vec::new();
    for Question { text, choices } in questions {
        note(|page| {
            page.line(format_args!("\n{text}"));
            (1..).zip(choices).for_each(|(number, it)| page.quote(format_args!("{number}  {it}")));
        });
        let how = if choices.is_empty() { "Your answer" } else { "A number or your own answer" };
        let Some(answer) = prompt::text(format_args!("{how}; nothing to decide later")).await?
        else {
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
