//! Patch series, as `git am` takes them.

use std::path::Path;

use super::mirror::Mirror;
use crate::Result;
use crate::disk::remove_all;
use crate::model::Sha;

/// Each undoes a setting that would make the patches incomplete or unfit for `git am`.
const OPTIONS: &str = "format-patch --quiet --binary --full-index --no-ext-diff --no-textconv \
    --src-prefix=a/ --dst-prefix=b/ --no-relative --unified=3 --ignore-submodules=none \
    --no-cover-letter --no-attach --suffix=.patch";

impl Mirror {
    /// Replaces `folder` with one that holds a patch for each commit after `from`.
    pub async fn write_patches(&self, from: &Sha, to: &Sha, folder: &Path) -> Result<()> {
        remove_all(folder).await?;
        let own =
            [format!("--base={from}"), format!("-o{}", folder.display()), format!("{from}..{to}")];
        let words: Vec<&str> = OPTIONS.split(' ').chain(own.iter().map(String::as_str)).collect();
        self.git().run(&words).await.map(drop)
    }
}
