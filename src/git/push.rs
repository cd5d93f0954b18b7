//! Compare-and-swap pushes.

use super::checkout::Checkout;
use super::command::{Git, Ran};
use super::objects::local;
use super::settings::NO_PUSH;
use super::worktree::Worktree;
use crate::disk;
use crate::model::{Branch, Repo, Sha};
use crate::{Code, Error, Result};

pub enum Push {
    Landed,
    /// The source's branch has certainly not moved.
    Refused(Error),
    /// The connection was lost, and the source may have taken it.
    Unknown(Error),
}

/// What git says when it did not get as far as offering a commit.
const UNREACHED: &[&str] = &[
    "Could not read from remote repository",
    "Authentication failed",
    "terminal prompts disabled",
    "Could not resolve host",
    "Failed to connect",
];
const INTERRUPTED: &[&str] = &["hung up unexpectedly", "unexpected disconnect", "RPC failed"];

impl Worktree {
    /// Moves a branch of the source to `commit` if it still stands at `expected`, where `None`
    /// means that it does not exist. It runs in a worktree because `pre-push` hooks expect one.
    /// The caller moves the files of `checkouts` afterwards.
    pub async fn push(
        &self,
        branch: &Branch,
        expected: Option<&Sha>,
        commit: &Sha,
        checkouts: &[Checkout],
    ) -> Result<Push> {
        let Repo { url, remote, .. } = self.mirror.repo();
        let git = self.pusher().await?;
        // LFS leaves this to a hook, which the user's own hooks may have replaced.
        if disk::exists(self.mirror.path().join("lfs/objects")).await {
            let ran = git.attempt(&["lfs", "push", remote, commit.as_str()]).await?;
            if !ran.succeeded() {
                return Ok(Push::Refused(ran.remote_error(url)));
            }
        }
        let name = local(branch);
        let lease = format!("--force-with-lease={name}:{}", expected.map_or("", Sha::as_str));
        let refspec = format!("{commit}:{name}");
        let words = ["push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules", &lease];
        let current = if checkouts.is_empty() { "" } else { "-c receive.denyCurrentBranch=ignore" };
        // The keeper would end a `gc` in the background half way.
        let receiver = format!("--receive-pack=git -c receive.autoGc=false {current} receive-pack");
        let receiver = self.mirror.is_local().then_some(receiver.as_str());
        let ran = git.attempt(&[&words, receiver.as_slice(), &[remote, &refspec]].concat()).await?;
        Ok(judge(&ran, branch, url))
    }

    /// Git for which the remote's dead push URL leads to the source. Hooks and LFS need the
    /// remote's name to tell which commits are new, so a push straight to the URL would not do.
    async fn pusher(&self) -> Result<Git> {
        let mut url = self.mirror.repo().url.clone();
        if !self.mirror.is_local() {
            // Git rewrites a URL only once, so the user's `pushInsteadOf` has to come first.
            let git = self.git.clone().config_from_variable("remote.@.url", &url);
            let listed = git.run(&["remote", "--verbose"]).await?.text();
            let found =
                listed.lines().find_map(|it| it.strip_prefix("@\t")?.strip_suffix(" (push)"));
            url = found.map_or(url, String::from);
        }
        Ok(self.hooked().await?.config_from_variable(&format!("url.{url}.insteadOf"), NO_PUSH))
    }
}

fn judge(ran: &Ran, branch: &Branch, url: &str) -> Push {
    let stdout = ran.text();
    let verdict = stdout.lines().find_map(|line| line.strip_prefix("!\t")?.split('\t').nth(1));
    let refused = |why: &str| {
        let why = crate::limits::excerpt(why, crate::limits::EXCERPT_BYTES);
        let message = format!("The push to `{branch}` was refused: {why}\n{}", ran.said());
        let next = match ran.locks().first() {
            Some(lock) => format!("If no git command is running there, remove {}.", lock.display()),
            None if why.contains("stale info") => {
                "Someone has just pushed to it. Try again.".into()
            }
            None => {
                "Lift the protection or satisfy the hook that refused it, then try again.".into()
            }
        };
        Push::Refused(Error::new(Code::PushRefused, message.trim_end()).next(next))
    };
    match (ran.exit, verdict) {
        (Some(0), _) => Push::Landed,
        (_, Some(verdict)) if verdict.contains("rejected]") => refused(verdict),
        (Some(1), None) if !ran.mentions(INTERRUPTED) => {
            refused(format!("the pre-push hook failed.\n{stdout}").trim_end())
        }
        (Some(128), None) if ran.mentions(&["returned error: 403"]) => refused("no write access."),
        (Some(128), None) if ran.mentions(UNREACHED) => Push::Refused(ran.remote_error(url)),
        _ => Push::Unknown(ran.remote_error(url)),
    }
}
