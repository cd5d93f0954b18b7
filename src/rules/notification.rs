//! Which changes need a person's attention, and how they want to hear of them.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

use super::State;
use crate::limits::{KIB, excerpt};
use crate::model::*;
use crate::{Error, Result};

/// A failure that comes again within this time adds to the earlier alert.
pub const ALERT_WINDOW: SignedDuration = SignedDuration::from_hours(1);
const URL_BYTES: usize = 2 * KIB;

/// What came to need a person in one transition.
pub fn notices(before: &State, after: &State) -> Vec<Notice> {
    let opened =
        after.ledger.approvals.iter().filter(|it| {
            it.status == ApprovalStatus::Pending && it.id.0 > before.ledger.last.approval
        });
    let mut notices: Vec<_> = opened.map(|it| asked(it, after)).collect();
    for it in &after.requirements {
        let old: Vec<_> = before.requirement(&it.key).iter().flat_map(|it| it.blocks()).collect();
        let new = it.blocks().filter(|block| !old.contains(block));
        notices.extend(new.filter_map(|block| blocked(&it.owner(), block)));
    }
    if let (Some(was), Some(it)) = (&before.release, &after.release) {
        let new = it.block.as_ref().filter(|_| was.block != it.block);
        notices.extend(new.and_then(|block| blocked(&it.owner(), block)));
        // While a member is being reworked, there is nothing to integrate yet.
        let left_stale = |it: &Release| {
            it.status == ReleaseStatus::Stale
                && it.members_ready
                && it.standing.health == Health::Idle
        };
        if left_stale(it) && !left_stale(was) {
            notices.push(Notice {
                kind: NoticeKind::Stale,
                about: Ref::new(RefKind::Release, &it.key),
                title: format!("The release {} is stale", it.key),
                message: format!("{}: integrate and test it again.", it.title),
                job: None,
            });
        }
    }
    notices
}

fn asked(approval: &Approval, state: &State) -> Notice {
    let title = match &approval.owner {
        Owner::Requirement(key) => state.requirement(key).ok().map(|it| &it.title),
        Owner::Release(_) => state.release.as_ref().map(|it| &it.title),
        Owner::Chat(_) => state.talk.chat.as_ref().map(|it| &it.title),
    };
    Notice {
        kind: NoticeKind::Approval,
        about: Ref::new(RefKind::Approval, approval.id),
        title: approval.subject.title(),
        message: title.cloned().unwrap_or_default(),
        job: None,
    }
}

/// `None` for a block that a person caused, and so knows of.
fn blocked(owner: &Owner, block: &Block) -> Option<Notice> {
    use BlockReason::*;
    let (kind, words) = match block.reason {
        JobCancelled | Declined => return None,
        AttemptsUsedUp | InvalidOutput | Failure => (NoticeKind::Alert, "has failed"),
        _ => (NoticeKind::Blocked, "is blocked"),
    };
    Some(Notice {
        kind,
        about: Ref::of(owner)?,
        title: format!("The {} {} {words}", owner.noun(), owner.key()),
        message: excerpt(&block.message, KIB),
        job: block.job,
    })
}

/// A failure adds to a `recent` alert of the same job, or to one with the same words whose subject
/// is still stopped, which is what the flag says: the person has yet to deal with that one.
pub fn raise(
    notice: Notice,
    recent: Vec<(Notification, bool)>,
    id: NotificationId,
    settings: &NotificationSettings,
    now: Timestamp,
) -> Notification {
    let is_alert = notice.kind == NoticeKind::Alert;
    let same = |(it, unmended): &(Notification, bool)| {
        *unmended && it.notice.message == notice.message
            || notice.job.is_some() && it.notice.job == notice.job
    };
    if let Some((earlier, _)) = recent.into_iter().filter(|_| is_alert).find(same) {
        return Notification { count: earlier.count + 1, repeated_at: now, ..earlier };
    }
    let wanted = |it: &Channel| settings.is_on(*it) && (is_alert || *it != Channel::Diagnosis);
    Notification {
        id,
        notice,
        count: 1,
        pending: Channel::VARIANTS.iter().copied().filter(wanted).collect(),
        failed: Vec::new(),
        chat: None,
        created_at: now,
        repeated_at: now,
    }
}

/// What is left out stays as it is.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NotificationFields {
    pub desktop: Option<bool>,
    /// An `http` or `https` URL, or `""` for none.
    pub webhook: Option<String>,
    pub format: Option<WebhookFormat>,
    /// Have the coordinator diagnose each alert. That is an agent run, and costs what one costs.
    pub auto_diagnose: Option<bool>,
}

pub fn configure(
    old: NotificationSettings,
    new: NotificationFields,
) -> Result<NotificationSettings> {
    let webhook = match new.webhook.as_deref().map(str::trim) {
        None => old.webhook,
        Some("") => None,
        Some(text) => Some(webhook(text)?),
    };
    Ok(NotificationSettings {
        desktop: new.desktop.unwrap_or(old.desktop),
        webhook,
        format: new.format.unwrap_or(old.format),
        auto_diagnose: new.auto_diagnose.unwrap_or(old.auto_diagnose),
    })
}

fn webhook(text: &str) -> Result<String> {
    let url = url::Url::parse(text).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    url.filter(|_| text.len() <= URL_BYTES).map(Into::into).ok_or_else(|| {
        Error::invalid("The webhook is not an http or https URL of at most 2 KiB.")
            .next("Give the whole URL, such as https://ntfy.sh/my-topic.")
    })
}
