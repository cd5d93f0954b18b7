//! A secret in a commit: the block, and the two ways past it.

use super::block;
use crate::model::*;
use crate::rules::Ledger;
use crate::rules::review::{self, Remedy};
use crate::{Code, Error};

/// Gives the error of the finish that found them.
pub(super) fn found(it: &mut Requirement, ledger: &mut Ledger, leaks: Vec<Leak>) -> Error {
    let unblock = it.owner().command("unblock");
    let mend = match it.mode {
        Mode::AiNative => format!("Have the coder remove it, and its commits made anew: {unblock}"),
        Mode::Manual => format!("Rewrite the commits without it, then: {unblock}"),
    };
    let next = [mend, format!("If it is no secret: {unblock} --waive REASON")];
    let message = Leak::refusal(&leaks);
    let error = Error::new(Code::PushRefused, &message).next(next.join("\n"));
    it.leaks = leaks;
    let stop = Block::new(BlockReason::Secret, message, next);
    block(it, ledger, Block { code: Some(error.code), ..stop });
    error
}

pub(super) fn unblock(it: &mut Requirement, ledger: &mut Ledger, remedy: Remedy) {
    match remedy {
        Remedy::Waive(reason) => {
            // The next finish names the others.
            it.leaks.truncate(Leak::SHOWN);
            let what = format!("the secret scan of {} ({})", it.key, Leak::list(&it.leaks));
            it.waivers.push(review::waive(ledger, &it.owner(), what, reason));
            it.waived_leaks.append(&mut it.leaks);
        }
        Remedy::Rounds(_) if it.mode == Mode::AiNative => {
            let places = Leak::list(&it.leaks);
            it.work_mut(None).send_back(Feedback::Secret(places));
        }
        Remedy::Rounds(_) => {}
    }
}
