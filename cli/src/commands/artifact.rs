use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;
use workspace_core::Result;
use workspace_core::model::{ArtifactId, ArtifactKind};
use workspace_web::dto::{ArtifactDetail, ArtifactDiff, ArtifactSummary, Revise};

use crate::app::{App, Exit};
use crate::arguments::{Of, Paging, examples, word};
use crate::terminal::text::{self, ago, words};

#[derive(Subcommand)]
pub enum Command {
    /// List artifacts, oldest first
    #[command(after_help = examples!("artifact list --req pay", "artifact list --req pay --type technical_design"))]
    List(Filter),
    /// Print an artifact's text
    #[command(after_help = examples!("artifact show 12 > design.md"))]
    Show { id: ArtifactId },
    /// Compare two artifacts
    #[command(after_help = examples!("artifact diff 12 15"))]
    Diff { from: ArtifactId, to: ArtifactId },
    /// Save your own next version of a design
    #[command(after_help = examples!("artifact revise 12 --file design.md"))]
    Revise {
        id: ArtifactId,
        /// The new text; `-` is standard input
        #[arg(long, value_name = "F")]
        file: PathBuf,
    },
}

#[derive(clap::Args, Serialize)]
pub struct Filter {
    #[command(flatten)]
    #[serde(flatten)]
    of: Of,
    #[arg(long, value_parser = word::<ArtifactKind>())]
    r#type: Option<ArtifactKind>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let client = &app.client;
    match command {
        Command::List(filter) => {
            let header = ["id", "type", "version", "verdict", "by", "saved"];
            app.table("artifacts", &filter, "No artifacts.", header, row).await
        }
        Command::Show { id } => {
            let it: ArtifactDetail = client.get(&format!("artifacts/{id}")).await?;
            app.out.say(&it, it.content.trim_end())
        }
        Command::Diff { from, to } => {
            let diff: ArtifactDiff = client.get(&format!("artifacts/{from}/diff/{to}")).await?;
            app.out.show(&diff, |page, it| page.patch(&it.patch))
        }
        Command::Revise { id, file } => {
            let revision = Revise { content: text::read(&file)? };
            let it: ArtifactDetail =
                client.post(&format!("artifacts/{id}/revise"), &revision).await?;
            let (version, kind, id) = (it.version, words(it.kind), it.id);
            app.out
                .say(&it, format_args!("Saved version {version} of the {kind} as artifact {id}."))
        }
    }
}

fn row(it: &ArtifactSummary) -> [String; 6] {
    let verdict = it.passed.map_or("", |passed| if passed { "passed" } else { "failed" });
    [
        it.id.to_string(),
        words(it.kind),
        it.version.to_string(),
        verdict.into(),
        it.created_by.clone(),
        ago(it.created_at),
    ]
}
