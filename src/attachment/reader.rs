//! The hidden mode that reads one file: its bytes come in, and its reading goes out.

use std::ffi::OsStr;
use std::io::{Cursor, Read, Write};
use std::process::ExitCode;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use pdf_extract::{Document, PlainTextOutput, output_doc};
use rustix::process::{Resource, Rlimit, setrlimit};

use crate::limits::MIB;
use crate::model::AttachmentKind;

pub const MODE: &str = "__read-attachment";

const MEMORY_BYTES: u64 = 2 << 30;
/// Claude takes at most 2,000 pixels a side in a request with many images, and 5 MB of base64.
const IMAGE_SIDE: u32 = 2000;
const IMAGE_BYTES: usize = 3 * MIB;

pub(super) type Reading = Result<Vec<u8>, Box<dyn std::error::Error>>;

/// Exit 1 comes with the cause on standard error.
pub fn main(kind: &OsStr) -> ExitCode {
    let most = Some(MEMORY_BYTES);
    // It fails only where a lower limit holds already.
    let _ = setrlimit(Resource::Data, Rlimit { current: most, maximum: most });
    match read(kind).and_then(|reading| Ok(std::io::stdout().write_all(&reading)?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::FAILURE
        }
    }
}

fn read(kind: &OsStr) -> Reading {
    let mut content = Vec::new();
    std::io::stdin().read_to_end(&mut content)?;
    match kind.to_string_lossy().parse()? {
        AttachmentKind::Pdf => pdf(&content),
        AttachmentKind::Docx => super::docx::text(&content),
        _ => image(content),
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is damaged ({cause})")
}

fn pdf(content: &[u8]) -> Reading {
    // Loading opens a file whose user password is empty.
    let document = Document::load_mem(content).map_err(damaged)?;
    if document.is_encrypted() {
        return Err("it is encrypted".into());
    }
    let mut text = String::new();
    output_doc(&document, &mut PlainTextOutput::new(&mut text)).map_err(damaged)?;
    Ok(text.trim().replace('\0', "").into())
}

/// Decoded in full, since a model's service refuses a whole request over one damaged image.
fn image(content: Vec<u8>) -> Reading {
    let reader = ImageReader::new(Cursor::new(&content)).with_guessed_format()?;
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let orientation = decoder.orientation().map_err(damaged)?;
    if decoder.total_bytes() > MEMORY_BYTES / 4 {
        return Err("it has too many pixels".into());
    }
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    if image.width().max(image.height()) > IMAGE_SIDE {
        image = image.thumbnail(IMAGE_SIDE, IMAGE_SIDE);
    } else if content.len() <= IMAGE_BYTES {
        return Ok(content);
    }
    image.apply_orientation(orientation);
    let sharp = encode(&image, ImageFormat::Png)?;
    if sharp.len() <= IMAGE_BYTES {
        return Ok(sharp);
    }
    encode(&image.into_rgb8().into(), ImageFormat::Jpeg)
}

fn encode(image: &DynamicImage, format: ImageFormat) -> Reading {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}
