//! `backup`, `restore`, `gc` and `doctor`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use workspace_core::upkeep::backup::Backup;
use workspace_core::upkeep::doctor::{Check, CheckStatus, Checkup};
use workspace_core::upkeep::gc::Sweep;
use workspace_core::upkeep::restore;
use workspace_core::{Code, Result};
use workspace_web::dto::{Collect, NewBackup};

use crate::app::{App, Exit, absolute};
use crate::daemon;
use crate::terminal::Progress;

pub async fn backup(app: &App, path: Option<PathBuf>) -> Result<Exit> {
    let new = NewBackup { path: path.as_deref().map(absolute).transpose()? };
    let made = Progress::during("Backing up", app.client.post::<Backup>("backups", &new)).await?;
    app.out.show(&made, |page, it| {
        page.line(format_args!("The backup is {}", it.path));
        page.field("Size", HumanBytes(it.bytes));
        page.field("Branches", it.branches.len());
    })
}

pub async fn restore(app: &App, path: PathBuf) -> Result<Exit> {
    app.home.create()?;
    let machine = daemon::machine(&app.home)?;
    let checked = restore::check(&machine, absolute(&path)?.into());
    let checked = Progress::during("Checking the backup", checked).await?;
    let _turn = super::daemon::stop(&app.home).await?;
    let _lock = daemon::lock(&app.home)?;
    let restored = Progress::during("Restoring", restore::restore(&machine, checked)).await?;
    app.out.show(&restored, |page, it| {
        page.line("The backup is restored, and the daemon is stopped.");
        it.saved.iter().for_each(|path| page.field("Earlier state", path));
        it.set_aside.iter().for_each(|path| page.field("Set aside", path));
        it.problems.iter().for_each(|problem| page.error(problem));
        page.next(["workspace status"]);
    })?;
    Ok(Exit::of(restored.problems.is_empty()))
}

pub async fn gc(app: &App, dry_run: bool) -> Result<Exit> {
    let collect = Collect { dry_run };
    let sweep = Progress::during("Cleaning up", app.client.post::<Sweep>("gc", &collect)).await?;
    app.out.show(&sweep, |page, it| {
        let verb = if it.dry_run { "Would remove" } else { "Removed" };
        for removed in &it.removed {
            page.line(format_args!("{verb} {} ({})", removed.what, HumanBytes(removed.bytes)));
        }
        it.kept.iter().for_each(|it| page.dim(format_args!("Kept {}: {}", it.path, it.reason)));
        match it.removed.iter().map(|it| it.bytes).reduce(|one, two| one + two) {
            Some(bytes) => page.line(format_args!("{verb} {} in all.", HumanBytes(bytes))),
            None => page.line("There is nothing to remove."),
        }
    })
}

pub async fn doctor(app: &App) -> Result<Exit> {
    let checkup = match Progress::during("Checking", app.client.act::<Checkup>("doctor")).await {
        Ok(checkup) => checkup,
        Err(error) => {
            let name = if error.code == Code::Database { "database" } else { "daemon" };
            vec![Check::new(name, Err(error))].into()
        }
    };
    app.out.show(&checkup, |page, it| {
        for Check { name, status, message, remedy } in &it.checks {
            let indented = |text: &str| text.replace('\n', &format!("\n{:18}", ""));
            let line = format!("{:8} {name:8} {}", status.to_string(), indented(message));
            if *status == CheckStatus::Ok {
                page.line(line)
            } else {
                page.warn(line)
            }
            remedy.iter().for_each(|it| page.line(format_args!("{:18}{}", "", indented(it))));
        }
    })?;
    Ok(Exit::of(checkup.ok))
}
