//! The text of a Word document: its paragraphs, tables and notes.

use std::io::{BufReader, Cursor};

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use zip::ZipArchive;

use super::reader::{Reading, damaged};
use crate::limits::TEXT_BYTES;

const BODY: &str = "word/document.xml";

pub(super) fn text(content: &[u8]) -> Reading {
    let mut archive = ZipArchive::new(Cursor::new(content)).map_err(damaged)?;
    let mut text = String::new();
    for name in [BODY, "word/footnotes.xml", "word/endnotes.xml"] {
        if name == BODY || archive.index_for_name(name).is_some() {
            let part = BufReader::new(archive.by_name(name).map_err(damaged)?);
            append(&mut text, Reader::from_reader(part)).map_err(damaged)?;
        }
    }
    Ok(text.trim().into())
}

/// Deleted text is in `delText`, and so left out. It stops once the text is too long to be taken.
fn append(text: &mut String, mut xml: Reader<impl std::io::BufRead>) -> quick_xml::Result<()> {
    let (mut buffer, mut in_text, mut cells) = (Vec::new(), false, 0usize);
    while text.len() <= 2 * TEXT_BYTES {
        buffer.clear();
        match xml.read_event_into(&mut buffer)? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "t" => in_text = true,
                "tc" => cells += 1,
                "numPr" => text.push_str("- "),
                // These hold tab stops, and a second copy of what stands beside them.
                "tabs" | "Fallback" | "moveFrom" => {
                    xml.read_to_end_into(tag.name(), &mut Vec::new())?;
                }
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "t" => in_text = false,
                "p" => text.push(if cells > 0 { ' ' } else { '\n' }),
                "tc" => {
                    cells = cells.saturating_sub(1);
                    text.push_str("| ");
                }
                "tr" => text.push('\n'),
                _ => {}
            },
            Event::Empty(tag) => match tag.local_name().as_ref() {
                "tab" => text.push('\t'),
                "br" | "cr" => text.push('\n'),
                "noBreakHyphen" => text.push('-'),
                _ => {}
            },
            Event::Text(words) if in_text => text.push_str(&words.xml10_content()),
            Event::GeneralRef(name) if in_text => {
                text.push_str(&unescape(&format!("&{};", &*name))?)
            }
            Event::Eof => break,
            _ => {}
        }
    }
    Ok(())
}
