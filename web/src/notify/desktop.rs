//! The desktop's own notifier: `notify-send`, or `osascript` on macOS.

use std::process::Stdio;

use tokio::process::Command;
use workspace_core::limits::excerpt;
use workspace_core::{Error, Machine, Result};

use super::webhook::escape;
use super::{Note, PATIENCE};

const SCRIPT: &str =
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

pub(super) async fn send(machine: &Machine, note: &Note) -> Result<()> {
    // The texts go as arguments, never as script. A Linux notifier reads markup and backslash
    // escapes in the body.
    let (program, arguments, body) = if cfg!(target_os = "macos") {
        ("osascript", ["-e", SCRIPT, "--"], note.body())
    } else {
        (
            "notify-send",
            ["--app-name", "workspace", "--"],
            escape(&note.body()).replace('\\', "\\\\"),
        )
    };
    let failed = |cause: &dyn std::fmt::Display| Error::io(format!("run {program}"), cause);
    let mut command = Command::new(program);
    command.args(arguments).args([&note.title, &body].map(|it| it.replace('\0', "")));
    command.env_clear().envs(machine.environment.variables()).stdin(Stdio::null());
    let ran = tokio::time::timeout(PATIENCE, command.kill_on_drop(true).output()).await;
    let ran = ran.map_err(|cause| failed(&cause))?.map_err(|cause| failed(&cause))?;
    if ran.status.success() {
        return Ok(());
    }
    Err(failed(&excerpt(String::from_utf8_lossy(&ran.stderr).trim(), 500)))
}
