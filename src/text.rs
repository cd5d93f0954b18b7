//! Text as people really save it.

use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Result};

/// Takes UTF-8, or UTF-16 with a byte order mark, and any line ending.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    let text = text.filter(|it| !it.contains('\0')).ok_or_else(|| {
        Error::invalid(format!("The content of {name} is not valid {} text.", encoding.name()))
            .next("Save it as UTF-8, or as UTF-16 with a byte order mark.")
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
