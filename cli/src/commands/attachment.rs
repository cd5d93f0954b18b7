//! Handing files in, and getting them back.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use workspace_core::limits::ATTACHMENT_BYTES;
use workspace_core::model::{Attachment, AttachmentId};
use workspace_core::{Error, Result, attachment};
use workspace_web::dto::{AttachmentDetail, NewAttachment, from_base64, to_base64};

use crate::app::{App, Exit};
use crate::arguments::examples;
use crate::client::Client;

#[derive(clap::Args, Default)]
pub struct Attach {
    /// An image, or a Markdown, text, PDF or DOCX file, for the agents; repeat it for more
    #[arg(long, value_name = "F")]
    attach: Vec<PathBuf>,
}

impl Attach {
    pub async fn upload(&self, client: &Client) -> Result<Vec<AttachmentId>> {
        let mut ids = Vec::new();
        for path in &self.attach {
            ids.push(client.post::<Attachment>("attachments", &read(path)?).await?.id);
        }
        Ok(ids)
    }
}

fn read(path: &Path) -> Result<NewAttachment> {
    let (name, mut content) = (path.display().to_string(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(ATTACHMENT_BYTES as u64 + 1).read_to_end(&mut content))
        .map_err(|cause| Error::io(format!("read {name}"), cause))?;
    attachment::check_size(&name, content.len())?;
    Ok(NewAttachment { name, content: to_base64(&content) })
}

/// Show the text that agents get from an attachment, or save the file
#[derive(clap::Args)]
#[command(after_help = examples!("req attachment 3", "req attachment 3 --save mockup.png"))]
pub struct Args {
    /// `req show` lists the ids
    id: AttachmentId,
    /// Write the file here, unless something is there
    #[arg(long, value_name = "F")]
    save: Option<PathBuf>,
}

pub async fn run(app: &App, Args { id, save }: Args) -> Result<Exit> {
    let it: AttachmentDetail = app.client.get(&format!("attachments/{id}")).await?;
    let Some(path) = save else {
        let image = format!("{} is an image. Add --save F to get it.", it.attachment.name);
        return app.out.say(&it, it.text.as_ref().unwrap_or(&image));
    };
    let content = from_base64(&it.content)?;
    File::create_new(&path)
        .and_then(|mut file| file.write_all(&content))
        .map_err(|cause| Error::io(format!("write {}", path.display()), cause))?;
    app.out.say(&it.attachment, format_args!("Saved {}.", path.display()))
}
