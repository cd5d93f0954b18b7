//! The flags that several `req` commands share, and the requests that they make.

use std::path::PathBuf;

use serde::Serialize;
use workspace_core::Result;
use workspace_core::model::*;
use workspace_core::rules::{LineComment, Submit, Update};

use crate::arguments::{StandingFilter, given, text_or_file, word};
use crate::client::Client;
use crate::commands::Attach;

#[derive(clap::Args)]
pub struct New {
    title: String,
    /// A repo that it changes; repeat it for more
    #[arg(long = "repo", value_name = "R", required = true)]
    repos: Vec<RepoName>,
    /// Its key, which also names its branch [default: made from the title]
    #[arg(long, value_name = "K")]
    key: Option<Key>,
    #[command(flatten)]
    content: Content,
    /// The target branch [default: each repo's own]
    #[arg(long, value_name = "B")]
    target: Option<Branch>,
    /// Continue feature/KEY where that branch exists
    #[arg(long)]
    adopt: bool,
}

#[derive(clap::Args)]
pub struct Content {
    /// What is wanted, in full
    #[arg(long, value_name = "T", conflicts_with = "description_file", allow_hyphen_values = true)]
    description: Option<String>,
    /// The same from a file; `-` is standard input
    #[arg(long, value_name = "F")]
    description_file: Option<PathBuf>,
    /// Something that must hold when it is done; repeat it for more
    #[arg(long = "criterion", value_name = "T")]
    criteria: Vec<String>,
    /// Lower goes first [at first: 100]
    #[arg(long, value_name = "N")]
    priority: Option<u32>,
    /// A word to find it by; repeat it for more, or give "" for none
    #[arg(long = "label", value_name = "L")]
    labels: Vec<String>,
    /// The day that it is due, as YYYY-MM-DD, or "" for none
    #[arg(long, value_name = "DATE")]
    due: Option<String>,
    /// Start its development once this requirement is released; repeat it for more
    #[arg(long, value_name = "KEY")]
    after: Vec<Key>,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    attach: Attach,
}

#[derive(clap::Args, Default)]
pub struct BudgetArgs {
    /// Ask once its agents have used this many tokens; 0 for no bound
    #[arg(long, value_name = "N")]
    budget_tokens: Option<u64>,
    /// Ask once its agents have cost this many US dollars; 0 for no bound
    #[arg(long, value_name = "AMOUNT")]
    budget_usd: Option<f64>,
}

impl BudgetArgs {
    pub fn body(&self) -> Option<Budget> {
        Some(Budget { tokens: self.budget_tokens, cost_usd: self.budget_usd })
            .filter(|it| *it != Budget::default())
    }
}

#[derive(clap::Args)]
pub struct Assignment {
    pub key: Key,
    /// The agent for each role that no other flag names
    #[arg(long, value_name = "A")]
    agent: Option<AgentName>,
    /// Writes the designs
    #[arg(long, value_name = "A")]
    analysis_agent: Option<AgentName>,
    /// Plans and writes the code
    #[arg(long, value_name = "A")]
    coding_agent: Option<AgentName>,
    /// Reviews the designs and the code
    #[arg(long, value_name = "A")]
    review_agent: Option<AgentName>,
    /// Reads the test results
    #[arg(long, value_name = "A")]
    testing_agent: Option<AgentName>,
    /// The review rules for the designs
    #[arg(long, value_name = "P")]
    analysis_policy: Option<PolicyName>,
    /// The review rules for the code
    #[arg(long, value_name = "P")]
    development_policy: Option<PolicyName>,
}

#[derive(clap::Args, Serialize)]
pub struct Filter {
    /// Archived ones too
    #[arg(long)]
    all: bool,
    #[arg(long, value_parser = word::<RequirementStatus>())]
    status: Option<RequirementStatus>,
    #[arg(long, value_name = "STAGE", value_parser = word::<Stage>())]
    workflow_status: Option<Stage>,
    /// Only those with this label
    #[arg(long, value_name = "L")]
    label: Option<String>,
    /// Only those due on this day or earlier
    #[arg(long, value_name = "DATE")]
    due_by: Option<jiff::civil::Date>,
    #[command(flatten)]
    #[serde(flatten)]
    standing: StandingFilter,
}

impl New {
    pub async fn body(self, client: &Client) -> Result<Submit> {
        let content = self.content.body(client).await?;
        Ok(Submit {
            title: self.title,
            repos: self.repos,
            key: self.key,
            target: self.target,
            adopt: self.adopt,
            description: content.description,
            acceptance_criteria: content.acceptance_criteria,
            priority: content.priority,
            labels: content.labels,
            due: content.due,
            after: content.after,
            budget: content.budget,
            attachments: content.attachments,
            ..Submit::default()
        })
    }
}

impl Content {
    pub async fn body(self, client: &Client) -> Result<Update> {
        Ok(Update {
            title: None,
            description: text_or_file(self.description, self.description_file)?,
            acceptance_criteria: given(self.criteria),
            priority: self.priority,
            labels: given(self.labels),
            due: self.due,
            after: given(self.after),
            budget: self.budget.body(),
            attachments: self.attach.upload(client).await?,
            detach: Vec::new(),
        })
    }
}

impl Assignment {
    pub fn body(&self) -> Assigned {
        let agent = |own: &Option<AgentName>| own.clone().or(self.agent.clone());
        Assigned {
            analysis_agent: agent(&self.analysis_agent),
            coding_agent: agent(&self.coding_agent),
            review_agent: agent(&self.review_agent),
            testing_agent: agent(&self.testing_agent),
            analysis_policy: self.analysis_policy.clone(),
            development_policy: self.development_policy.clone(),
        }
    }
}

pub fn line_comment(given: &str) -> Result<LineComment, &'static str> {
    let parts: Vec<_> = given.split(':').collect();
    let number = |at: usize| Some((at, parts.get(at)?.parse().ok()?));
    let (at, line) = number(1).or(number(2)).ok_or("it names no line")?;
    let repo =
        (at == 2).then(|| parts[0].parse()).transpose().map_err(|_| "that is no repo name")?;
    let (path, text) = (parts[at - 1].to_owned(), parts[at + 1..].join(":"));
    Ok(LineComment { repo, path, line, side: None, code: None, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_comment_may_name_its_repo_and_hold_colons() {
        let parsed = |given| line_comment(given).map(|it| (it.repo, it.path, it.line, it.text));
        assert_eq!(
            parsed("a.rs:12:3: use b::c"),
            Ok((None, "a.rs".into(), 12, "3: use b::c".into()))
        );
        assert_eq!(
            parsed("web:a.ts:7:no"),
            Ok(("web".parse().ok(), "a.ts".into(), 7, "no".into()))
        );
        assert!(parsed("a.rs:no").is_err());
    }
}
