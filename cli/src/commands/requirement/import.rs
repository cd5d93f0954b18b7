//! `workspace req import`: a requirement whose designs and plan are already agreed.

use std::path::PathBuf;

use workspace_core::rules::Import;
use workspace_core::{Code, Error, Result};
use workspace_web::dto::RequirementDetail;

use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::terminal::text;
use crate::views;

/// Take in a requirement with designs and a plan that you have agreed, from a JSON file
///
/// It skips the analysis and the planning, and waits for you at the finals gate.
#[derive(clap::Args)]
#[command(after_help = examples!("req import refunds.json", "req import --schema"))]
pub struct Args {
    /// `-` is standard input
    #[arg(required_unless_present = "schema")]
    file: Option<PathBuf>,
    /// Print the JSON Schema of the file
    #[arg(long, conflicts_with = "file")]
    schema: bool,
}

pub async fn run(app: &App, args: Args) -> Result<Exit> {
    let Some(file) = args.file else {
        let schema = workspace_web::schema_of::<Import>();
        return app.out.say(&schema, format_args!("{schema:#}"));
    };
    let named = |error: Error| Error {
        message: format!("{} cannot be imported. {}", file.display(), error.message),
        next: error.next.or(Some("workspace req import --schema".into())),
        ..error
    };
    let text = text::read(&file)?;
    let import: Import = serde_json::from_str(&text)
        .map_err(|cause| named(Error::invalid(format!("It is not a valid import: {cause}"))))?;
    let imported: RequirementDetail =
        app.client.post("imports", &import).await.map_err(|error| match error.code {
            Code::Invalid | Code::TooLarge | Code::NotFound | Code::Duplicate => named(error),
            _ => error,
        })?;
    app.out.show(&imported, views::requirement::brief)
}
