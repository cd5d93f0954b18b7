//! Compare-and-swap pushes.

use super::command::Ran;
use super::disk;
use super::mirror::Mirror;
use super::objects::local;
use super::worktree::Worktree;
use crate::model::{Branch, Sha};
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
    pub async fn push(
        &self,
        branch: &Branch,
        expected: Option<&Sha>,
        commit: &Sha,
    ) -> Result<Push> {
        self.push_with(&[], branch, expected, commit).await
    }

    /// The same, for a branch whose checked-out files the caller moves afterwards.
    pub async fn push_under_checkout(&self, branch: &Branch, from: &Sha, to: &Sha) -> Result<Push> {
        let receiver = "--receive-pack=git -c receive.denyCurrentBranch=ignore receive-pack";
        self.push_with(&[receiver], branch, Some(from), to).await
    }

    async fn push_with(
        &self,
        options: &[&str],
        branch: &Branch,
        expected: Option<&Sha>,
        commit: &Sha,
    ) -> Result<Push> {
        let url = &self.mirror.repo().url;
        // LFS leaves this to a hook, which the user's own hooks may have replaced.
        if disk::exists(self.mirror.path().join("lfs/objects")).await {
            let ran = self.git.attempt(&["lfs", "push", url, commit.as_str()]).await?;
            if !ran.succeeded() {
                return Ok(Push::Refused(ran.remote_error(url)));
            }
        }
        let name = local(branch);
        let lease = format!("--force-with-lease={name}:{}", expected.map_or("", Sha::as_str));
        let refspec = format!("{commit}:{name}");
        let words = ["push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules", &lease];
        let ran = self.git.attempt(&[&words, options, &["--", url, &refspec]].concat()).await?;
        Ok(judge(&ran, branch, url))
    }
}

impl Mirror {
    /// Records a push that landed, which saves a fetch. Needs the git turn.
    pub async fn landed(&self, branch: &Branch, commit: &Sha) -> Result<()> {
        self.objects.set(&format!("{}{branch}", self.tracking()), commit).await
    }
}

fn judge(ran: &Ran, branch: &Branch, url: &str) -> Push {
    let stdout = ran.text();
    let verdict = stdout.lines().find_map(|line| line.strip_prefix("!\t")?.split('\t').nth(1));
    let refused = |why: &str| {
        let why = crate::limits::excerpt(why, crate::limits::EXCERPT_BYTES);
        let message = format!("The push to `{branch}` was refused: {why}\n{}", ran.said());
        let next = "Lift the protection or satisfy the hook that refused it, then try again.";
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
