//! The attachments of a job's requirements, as its agent gets them.

use std::path::PathBuf;

use serde::Serialize;

use crate::home::Home;
use crate::limits::KIB;
use crate::model::{Key, Requirement};
use crate::store::Reader;
use crate::{Result, attachment};

/// The most attached text in one prompt. The agent reads the rest from its file.
const SHOWN_BYTES: usize = 128 * KIB;

#[derive(Serialize)]
pub(super) struct Attached {
    pub of: Key,
    name: String,
    pub path: PathBuf,
    /// `None` for an image.
    pub text: Option<String>,
    cut: bool,
}

/// Short texts are shown whole, and long ones share what room is left.
pub(super) fn load(
    reader: &Reader,
    home: &Home,
    requirements: &[Requirement],
) -> Result<Vec<Attached>> {
    let mut all = Vec::new();
    for requirement in requirements {
        for it in &requirement.attachments {
            let reading = reader.attachment_reading(it.id)?;
            all.push(Attached {
                of: requirement.key.clone(),
                name: it.name.clone(),
                path: attachment::lay_out(home, &requirement.key, it, &reading)?,
                text: (!it.kind.is_image()).then(|| String::from_utf8_lossy(&reading).into()),
                cut: false,
            });
        }
    }
    let mut texts: Vec<_> =
        all.iter_mut().filter_map(|it| Some((it.text.as_mut()?, &mut it.cut))).collect();
    texts.sort_by_key(|(text, _)| text.len());
    let mut room = SHOWN_BYTES;
    for (left, (text, cut)) in (1..=texts.len()).rev().zip(texts) {
        let shown = text.floor_char_boundary(room / left);
        *cut = shown < text.len();
        text.truncate(shown);
        room -= shown;
    }
    Ok(all)
}
