use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::model::Attachment;
use workspace_core::{Error, Result};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAttachment {
    pub name: String,
    /// The file, of up to 25 MiB, in base64.
    pub content: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AttachmentDetail {
    #[serde(flatten)]
    pub attachment: Attachment,
    /// The file as it was handed in, in base64.
    pub content: String,
    /// What agents are given. Null for an image.
    pub text: Option<String>,
}

pub fn to_base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn from_base64(content: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(content).map_err(|cause| {
        Error::invalid(format!("`content` is not base64: {cause}")).next("Send the file in base64.")
    })
}
