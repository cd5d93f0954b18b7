//! Which uploaded files belong to a requirement.

use crate::limits::ATTACHMENTS;
use crate::model::*;
use crate::rules::Ledger;
use crate::{Code, Error, Result};

pub(super) fn attach(
    it: &mut Requirement,
    ledger: &mut Ledger,
    ids: &[AttachmentId],
) -> Result<()> {
    for id in ids {
        let Some(upload) = ledger.uploads.iter().find(|it| it.id == *id).cloned() else {
            return Err(Error::new(Code::NotFound, format!("There is no attachment {id}."))
                .next("Upload the file again."));
        };
        let is_same = |it: &Attachment| (&it.name, &it.sha256) == (&upload.name, &upload.sha256);
        if !it.attachments.iter().any(is_same) {
            ledger.record(&it.owner(), "requirement.attached", format!("Attached {}", upload.name));
            it.attachments.push(upload);
        }
    }
    if it.attachments.len() > ATTACHMENTS {
        let message = format!("A requirement has at most {ATTACHMENTS} attachments.");
        return Err(Error::new(Code::TooLarge, message).next("Attach fewer files."));
    }
    Ok(())
}

pub(super) fn detach(
    it: &mut Requirement,
    ledger: &mut Ledger,
    ids: &[AttachmentId],
) -> Result<()> {
    for id in ids {
        let Some(place) = it.attachments.iter().position(|it| it.id == *id) else {
            let message = format!("`{}` has no attachment {id}.", it.key);
            return Err(Error::new(Code::NotFound, message).next(it.owner().command("show")));
        };
        let name = it.attachments.remove(place).name;
        ledger.record(&it.owner(), "requirement.detached", format!("Detached {name}"));
    }
    Ok(())
}
