//! Checks on what a person types.

use crate::limits::{TITLE_CHARS, check_text};
use crate::{Code, Error, Result};

/// Text that may be empty, with its line ends made plain.
pub(super) fn optional(what: &str, text: &str) -> Result<String> {
    check_text(what, text)?;
    if text.contains('\0') {
        return Err(Error::invalid(format!("The {what} holds a NUL byte, so it is not text."))
            .next("Save it as UTF-8, or as UTF-16 with a byte order mark."));
    }
    Ok(text.replace("\r\n", "\n").trim().to_owned())
}

pub(super) fn required(what: &str, text: &str) -> Result<String> {
    let text = optional(what, text)?;
    if text.is_empty() {
        return Err(Error::invalid(format!("The {what} is empty.")).next(format!("Give a {what}.")));
    }
    Ok(text)
}

pub(super) fn given(what: &str, text: Option<String>) -> Result<Option<String>> {
    text.map(|text| required(what, &text)).transpose()
}

/// One line, since it becomes a commit's subject.
pub(super) fn title(text: &str) -> Result<String> {
    let title = one_line(&required("title", text)?);
    let length = title.chars().count();
    if length > TITLE_CHARS {
        let message = format!("The title has {length} characters; the limit is {TITLE_CHARS}.");
        return Err(Error::new(Code::TooLarge, message).next("Put the detail in the description."));
    }
    required("title", &title)
}

pub(super) fn one_line(text: &str) -> String {
    let parts = text.split(char::is_control).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(" ")
}

pub(super) fn criteria(criteria: &[String]) -> Result<Vec<String>> {
    check_text("list of acceptance criteria", &criteria.concat())?;
    let filled = criteria.iter().filter(|it| !it.trim().is_empty());
    filled.map(|it| required("criterion", it)).collect()
}

pub(super) fn positive(what: &str, number: u32) -> Result<u32> {
    if number == 0 {
        return Err(Error::invalid(format!("The {what} is 0.")).next("Give 1 or more."));
    }
    Ok(number)
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(", ")
}
