use std::path::PathBuf;

use clap::Subcommand;
use workspace_core::Result;
use workspace_web::dto::{List, Root};

use crate::app::{App, Exit, absolute};
use crate::arguments::examples;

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

pub async fn run(app: &App, command: Command) -> Result<Exit> {
    let root = |path: PathBuf| absolute(&path).map(|path| Root { path });
    let roots: List<Root> = match command {
        Command::List => app.client.get("web/roots").await?,
        Command::Add { path } => app.client.post("web/roots", &root(path)?).await?,
        Command::Remove { path } => app.client.post("web/roots/remove", &root(path)?).await?,
    };
    app.out.show(&roots, |page, roots| match roots.items.as_slice() {
        [] => page.line("No folder is allowed."),
        all => page.table(["folder"], all.iter().map(|it| [it.path.clone()])),
    })
}
