//! Finding a text in either letter case. SQLite's own `LIKE` folds only ASCII, and is slow.

use regex::RegexBuilder;
use rusqlite::Connection;
use rusqlite::functions::FunctionFlags;

use super::page::Query;
use crate::limits::TITLE_CHARS;
use crate::{Code, Error, Result};

/// Adds the function `holds(text, part)`.
pub(super) fn teach(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    Ok(connection.create_scalar_function("holds", 2, flags, |call| {
        let part = call.get_or_create_aux(
            1,
            |part| -> Result<_, Box<dyn std::error::Error + Send + Sync>> {
                Ok(RegexBuilder::new(&regex::escape(part.as_str()?))
                    .case_insensitive(true)
                    .build()?)
            },
        )?;
        Ok(call.get_raw(0).as_str().is_ok_and(|text| part.is_match(text)))
    })?)
}

impl Query {
    pub fn search(self, within: &str, part: &Option<String>) -> Result<Self> {
        if part.as_ref().is_some_and(|it| it.chars().count() > TITLE_CHARS) {
            let message = format!("A search has {TITLE_CHARS} characters at most.");
            return Err(Error::new(Code::TooLarge, message).next("Search for a part of it."));
        }
        Ok(self.text(&format!("holds({within}, ?)"), part.as_ref()))
    }
}
