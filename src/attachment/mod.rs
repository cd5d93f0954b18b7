//! Turns an attached file into its reading: the text or the image that agents are given.

mod docx;
pub mod reader;

use std::path::{Path, PathBuf};
use std::time::Duration;

use image::ImageFormat;
use sha2::{Digest, Sha256};

use crate::home::Home;
use crate::limits::{ATTACHMENT_BYTES, MIB, TEXT_BYTES};
use crate::model::{Attachment, AttachmentId, AttachmentKind, Key};
use crate::process::{Environment, Spec};
use crate::{Code, Error, Machine, Result, disk, text};

const NAME_CHARS: usize = 255;
const READING_TIME: Duration = Duration::from_secs(45);
/// Above any image that the reader gives, and any text that is accepted.
const READING_BYTES: usize = 8 * MIB;

/// A file that has been checked and read, and has no id yet.
pub struct Upload {
    pub attachment: Attachment,
    pub content: Vec<u8>,
    pub reading: Vec<u8>,
}

pub fn check_size(name: &str, bytes: usize) -> Result<()> {
    if bytes <= ATTACHMENT_BYTES {
        return Ok(());
    }
    Err(Error::new(Code::TooLarge, format!("{name} is over the limit of 25 MiB."))
        .next("Attach only the part that matters."))
}

pub async fn read(machine: &Machine, name: &str, content: Vec<u8>) -> Result<Upload> {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().trim();
    if name.is_empty() || name.chars().count() > NAME_CHARS || name.contains(char::is_control) {
        return Err(Error::invalid(format!(
            "A file's name is one line of 1 to {NAME_CHARS} characters."
        ))
        .next("Rename the file."));
    }
    check_size(name, content.len())?;
    let kind = kind_of(name, &content)?;
    let reading = match kind {
        AttachmentKind::Text => text::decode(name, &content).map_err(not_text)?.into_bytes(),
        _ => read_apart(machine, name, kind, &content).await?,
    };
    if !kind.is_image() {
        check_text(name, &reading)?;
    }
    let (bytes, sha256) = (content.len() as u64, hex::encode(Sha256::digest(&content)));
    let attachment = Attachment { id: AttachmentId(0), name: name.into(), kind, bytes, sha256 };
    Ok(Upload { attachment, content, reading })
}

fn not_text(error: Error) -> Error {
    error.next("Attach an image, a PDF, a DOCX file, or text saved as UTF-8.")
}

/// By its content where that says it, since a pasted or renamed file's name may not.
fn kind_of(name: &str, content: &[u8]) -> Result<AttachmentKind> {
    use AttachmentKind::*;
    let extension = Path::new(name).extension().unwrap_or_default().to_ascii_lowercase();
    if content.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error::invalid(format!("{name} is encrypted, or in an old Office format."))
            .next("Save it as DOCX or PDF, without a password."));
    }
    Ok(match (image::guess_format(content), extension.to_str().unwrap_or_default()) {
        (Ok(ImageFormat::Png), _) => Png,
        (Ok(ImageFormat::Jpeg), _) => Jpeg,
        (Ok(ImageFormat::Gif), _) => Gif,
        (Ok(ImageFormat::WebP), _) => Webp,
        _ if content.starts_with(b"%PDF-") => Pdf,
        (_, "pdf") => Pdf,
        (_, "docx") => Docx,
        (_, "png" | "jpg" | "jpeg" | "gif" | "webp") => Png,
        _ => Text,
    })
}

/// In a process of its own, where a parser may crash, hang or run out of memory.
async fn read_apart(
    machine: &Machine,
    name: &str,
    kind: AttachmentKind,
    content: &[u8],
) -> Result<Vec<u8>> {
    let spec = Spec {
        words: vec![machine.launcher.binary().into(), reader::MODE.into(), kind.to_string().into()],
        folder: machine.home.root().into(),
        environment: Environment::default(),
        exclusive: None,
    };
    let output = machine.launcher.run(&spec, content, READING_TIME, READING_BYTES).await?;
    let cause = match output.exit {
        Some(0) => return Ok(output.stdout),
        Some(1) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Some(_) => "it is damaged, or uses something that its reader cannot handle".into(),
        None => format!("reading it took over {} seconds", READING_TIME.as_secs()),
    };
    Err(Error::invalid(format!("{name} cannot be read: {cause}."))
        .next("Save it again without a password, or attach its text or screenshots of it."))
}

fn check_text(name: &str, text: &[u8]) -> Result<()> {
    if text.trim_ascii().is_empty() {
        return Err(Error::invalid(format!("{name} holds no text."))
            .next("If it is a scan, attach its pages as images."));
    }
    if text.len() > TEXT_BYTES {
        return Err(Error::new(Code::TooLarge, format!("The text of {name} is over 1 MiB."))
            .next("Attach only the part that matters, or point to a file in the repo."));
    }
    Ok(())
}

/// Puts a reading where an agent can open it. The database stays the only truth.
pub fn lay_out(home: &Home, key: &Key, it: &Attachment, reading: &[u8]) -> Result<PathBuf> {
    let format = image::guess_format(reading).ok().filter(|_| it.kind.is_image());
    let extension = format.map_or("txt", |it| it.extensions_str()[0]);
    let path = home.attachments(key).join(format!("{}.{extension}", it.id));
    // Whole or not at all, as another step's agent may be reading it.
    disk::write(&path, reading).map(|()| path)
}
