use std::path::PathBuf;

use clap::Subcommand;
use workspace_core::Result;
use workspace_web::dto::{List, Root};

use crate::app::{App, absolute};
use crate::arguments::examples;
use crate::views;

#[derive(Subcommand)]
pub enum Command {
    /// List the allowed folders
    #[command(after_help = examples!("web roots list"))]
    List,
    /// Let the console list the names of the folders under this one
    #[command(after_help = examples!("web roots add ~/code"))]
    Add { path: PathBuf },
    /// Take that back
    #[command(after_help = examples!("web roots remove ~/code"))]
    Remove { path: PathBuf },
}

pub async fn run(app: &App, command: Command) -> Result<()> {
    let root = |path: PathBuf| absolute(&path).map(|path| Root { path });
    let roots: List<Root> = match command {
        Command::List => app.client.get("web/roots").await?,
        Command::Add { path } => app.client.post("web/roots", &root(path)?).await?,
        Command::Remove { path } => app.client.post("web/roots/remove", &root(path)?).await?,
    };
    app.out.show(&roots, |page, roots| {
        views::list(page, roots, "No folder is allowed.", ["folder"], |it| [it.path.clone()])
    })
}
