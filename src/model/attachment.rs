//! Files that a person hands in with a requirement or an answer.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::AttachmentId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    pub id: AttachmentId,
    /// The file's name, without its folder.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: AttachmentKind,
    pub bytes: u64,
    pub sha256: String,
}

words!(AttachmentKind { Png, Jpeg, Gif, Webp, Text, Pdf, Docx });

impl AttachmentKind {
    pub fn is_image(self) -> bool {
        matches!(self, Self::Png | Self::Jpeg | Self::Gif | Self::Webp)
    }
}
