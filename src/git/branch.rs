//! Where a branch of a mirror stands right now.

use super::Mirror;
use crate::model::{Branch, Change, Repo};
use crate::{Machine, Result};

/// What `branch` adds to `target` as last fetched. `None` if either does not exist.
pub async fn current_change(
    machine: &Machine,
    repo: &Repo,
    branch: &Branch,
    target: &Branch,
) -> Result<Option<Change>> {
    let mirror = Mirror::new(machine, repo);
    let head = mirror.ours(branch).await?;
    let Some((target, head)) = mirror.at_source(target).await?.zip(head) else { return Ok(None) };
    mirror.objects.change(&target, &head).await.map(Some)
}
