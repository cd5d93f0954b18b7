//! Files for requirements and clarifications.

use workspace_core::attachment;

use super::prelude::*;

pub(super) fn routes() -> Routes {
    routes![upload, show]
}

/// Upload an image, a text, a PDF or a DOCX file.
///
/// Give its id in the `attachments` of a requirement or a clarification within a day.
#[utoipa::path(post, path = "/api/attachments", responses((status = 201, body = Attachment)))]
async fn upload(
    State(app): State<App>,
    By(by): By,
    Json(NewAttachment { name, content }): Json<NewAttachment>,
) -> Created<Attachment> {
    let upload = attachment::read(app.engine.machine(), &name, from_base64(&content)?).await?;
    created(app.engine.store().upload(upload, by).await?)
}

/// Show an attachment with its content.
#[utoipa::path(
    get, path = "/api/attachments/{id}", responses((status = 200, body = AttachmentDetail))
)]
async fn show(State(app): State<App>, Path(id): Path<AttachmentId>) -> Reply<AttachmentDetail> {
    let detail = app.read(move |it, _| {
        let attachment: Attachment = it.get(id.0)?;
        let text = (!attachment.kind.is_image()).then(|| it.attachment_reading(id)).transpose()?;
        let text = text.map(|it| String::from_utf8_lossy(&it).into());
        Ok(AttachmentDetail { attachment, content: to_base64(&it.attachment_content(id)?), text })
    });
    Ok(Json(detail.await?))
}
