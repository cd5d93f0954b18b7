//! Questions on the terminal. They read whole lines, so one can be dropped at any moment and
//! leave the terminal as it was.

use std::fmt::Display;
use std::io::stdin;
use std::os::fd::AsFd;

use rustix::termios::{QueueSelector, tcflush};
use tokio::net::unix::pipe::Receiver;
use workspace_core::{Error, Result};

use super::text::clean;
use super::{Page, note, programs, write_note};

const PROMPT: &str = ">";

/// One answer of a menu: what it stands for, the word that picks it, and what it does.
pub struct Choice<'a, T>(pub T, pub &'a str, pub &'a str);

/// `None` if the person leaves, or at the end of input. There is no default: an empty line asks again.
pub async fn choose<T>(question: &str, choices: Vec<Choice<'_, T>>) -> Result<Option<T>> {
    let choices = choices.into_iter().map(|it| Choice(Some(it.0), it.1, it.2));
    let mut choices: Vec<_> = choices.chain([Choice(None, "leave", "decide later")]).collect();
    note(|page| {
        page.line(format_args!("\n{question}"));
        for Choice(_, word, meaning) in &choices {
            page.quote(format_args!("{word:<11} {meaning}"));
        }
    });
    let words: Vec<_> = choices.iter().map(|it| it.1.to_lowercase()).collect();
    while let Some(answer) = line(PROMPT).await? {
        let answer = answer.to_lowercase();
        let mut begun = (0..words.len()).filter(|at| words[*at].starts_with(&answer));
        let only = begun.next().filter(|_| !answer.is_empty() && begun.next().is_none());
        match words.iter().position(|it| *it == answer).or(only) {
            Some(at) => return Ok(choices.swap_remove(at).0),
            None => note(|page| page.dim("Type one of these words, or its first letter.")),
        }
    }
    Ok(None)
}

/// Anything but a yes is a no.
pub async fn confirm(question: impl Display) -> Result<bool> {
    let answer = line(format_args!("{question} [y/N]")).await?.unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.to_lowercase().as_str()))
}

/// Free text, typed here or in the editor. `None` when there is none.
pub async fn text(question: impl Display) -> Result<Option<String>> {
    note(|page| page.line(format_args!("{question} (one line, or :e for your editor)")));
    let text = match line(PROMPT).await? {
        Some(line) if line == ":e" => programs::edit("answer.md", ""),
        line => line,
    };
    Ok(text.filter(|it| !it.is_empty()))
}

/// Says something while a question waits, and prompts again.
pub fn interject(view: impl FnOnce(&mut Page)) {
    write_note("\n");
    note(view);
    write_note(&format!("{PROMPT} "));
}

/// Prints while a [`line`] is being read: below its prompt if the cursor is there, and with the
/// prompt again once nothing more is expected.
pub fn print_between(at_prompt: bool, page: &Page, prompt: Option<impl Display>) {
    let prompt = prompt.map(|it| format!("{} ", clean(it))).unwrap_or_default();
    write_note(&format!("{}{}{prompt}", if at_prompt { "\n" } else { "" }, page.as_str()));
}

/// `None` at the end of input.
pub async fn line(prompt: impl Display) -> Result<Option<String>> {
    let failed = |cause: std::io::Error| Error::io("read the terminal", cause);
    // What was typed before the question was asked is not its answer.
    tcflush(stdin(), QueueSelector::IFlush).map_err(|cause| failed(cause.into()))?;
    write_note(&format!("{} ", clean(prompt)));
    // Unchecked leaves the terminal blocking, as the shell that shares it expects.
    let input = stdin().as_fd().try_clone_to_owned().and_then(Receiver::from_owned_fd_unchecked);
    input.map_err(failed)?.readable().await.map_err(failed)?;
    // A terminal hands over one whole line, of at most this size.
    let mut line = [0; 4096];
    let length = rustix::io::read(stdin(), &mut line).map_err(|cause| failed(cause.into()))?;
    if length == 0 {
        write_note("\n");
        return Ok(None);
    }
    Ok(Some(String::from_utf8_lossy(&line[..length]).trim().to_owned()))
}
