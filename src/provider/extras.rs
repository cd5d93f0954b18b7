//! What only some assignments carry: images, a conversation, and a coordinator's tools.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat::{Gif, Jpeg, Png, WebP};
use serde::Serialize;

use crate::disk::{blocking, failed};
use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// PNG, JPEG, GIF or WebP files that the model sees with the prompt.
    pub images: Vec<PathBuf>,
    /// Makes the agent a coordinator: it has this server's tools, and no shell, file or network.
    pub mcp: Option<McpServer>,
    /// The model answers in prose, which is streamed, and ends up as the output's `reply`.
    pub conversation: bool,
}

/// An MCP server on standard input and output.
#[derive(Clone, Serialize)]
pub struct McpServer {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

impl McpServer {
    /// The name under which the model finds its tools. Claude Code reserves `workspace`.
    pub(super) const NAME: &str = "coordinator";
}

/// Shows no arguments or variables: they hold the run's capability.
impl std::fmt::Debug for McpServer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("McpServer").field(&self.command).finish()
    }
}

pub(super) struct Image {
    pub media_type: &'static str,
    /// In base64.
    pub data: String,
}

impl Extras {
    pub(super) async fn read_images(&self) -> Result<Vec<Image>> {
        let paths = self.images.clone();
        blocking(move || paths.iter().map(|it| read_image(it)).collect()).await
    }
}

fn read_image(path: &Path) -> Result<Image> {
    let bytes = std::fs::read(path).map_err(failed("read the image", path))?;
    // The model APIs refuse a media type that disagrees with the content, so names do not count.
    let Ok(format @ (Png | Jpeg | Gif | WebP)) = image::guess_format(&bytes) else {
        let message = format!("{} is not a PNG, JPEG, GIF or WebP image.", path.display());
        return Err(Error::invalid(message).next("Attach it in one of these formats."));
    };
    Ok(Image { media_type: format.to_mime_type(), data: BASE64_STANDARD.encode(bytes) })
}
