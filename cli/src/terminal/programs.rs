//! The user's editor and pager.

use std::ffi::OsString;
use std::io::{Write, stderr};
use std::process::{Command, Stdio};

use console::Term;
use workspace_core::{Code, Error, Result};

use super::{Page, note, text, write_note};

/// Lets the user edit a text. When there is no new text, it says why and gives `None`.
pub fn edit(name: &str, original: &str) -> Option<String> {
    match run_editor(name, original) {
        Ok(edited) if edited.trim() != original.trim() => return Some(edited),
        Ok(_) => note(|page| page.line("Nothing changed.")),
        Err(error) => note(|page| page.error(&error)),
    }
    None
}

fn run_editor(name: &str, original: &str) -> Result<String> {
    let failed = |cause| Error::io("run the editor", cause);
    let mut folder = tempfile::tempdir().map_err(failed)?;
    let file = folder.path().join(name);
    std::fs::write(&file, original).map_err(failed)?;
    let status = shell(&["VISUAL", "EDITOR"], "vi").arg(&file).status().map_err(failed)?;
    if !status.success() {
        return Err(Error::new(Code::Io, format!("The editor ended with {status}."))
            .next("Nothing was changed. $VISUAL or $EDITOR names the editor."));
    }
    text::read(&file).map_err(|error| {
        folder.disable_cleanup(true);
        Error { message: format!("{error} The file is kept."), ..error }
    })
}

/// Shows a page on the terminal, through the pager when it is taller than the screen.
pub fn page(view: impl FnOnce(&mut Page)) {
    let mut page = Page::for_stderr();
    view(&mut page);
    let fits = page.as_str().lines().count() < Term::stderr().size().0.into();
    if fits || !through_pager(page.as_str()) {
        write_note(page.as_str());
    }
}

fn through_pager(text: &str) -> bool {
    let mut pager = shell(&["PAGER"], "less");
    if std::env::var_os("LESS").is_none() {
        // As git sets it: keep the colours, and leave the text on the screen.
        pager.env("LESS", "FRX");
    }
    let Ok(mut pager) = pager.stdin(Stdio::piped()).stderr(Stdio::null()).spawn() else {
        return false;
    };
    // The reader may quit before the end.
    let _ = pager.stdin.take().expect("stdin is piped").write_all(text.as_bytes());
    pager.wait().is_ok_and(|status| status.success())
}

/// The variable holds shell words, as it does for git. Standard output may be a script's.
fn shell(variables: &[&str], otherwise: &str) -> Command {
    let chosen = variables.iter().find_map(|name| crate::app::variable(name));
    let mut script: OsString = chosen.unwrap_or_else(|| otherwise.into());
    script.push(r#" "$@""#);
    let mut command = Command::new("sh");
    command.arg("-c").arg(script).arg("sh").stdout(stderr());
    command
}
