//! What only a mirror has, as one pack and a list of refs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};

use super::mirror::Mirror;
use super::objects::oid;
use crate::model::{RepoKind, Sha};
use crate::{Error, Result};

impl Mirror {
    /// A folder has no git history of its own to fetch again.
    fn is_sole_history(&self) -> bool {
        self.repo().kind != RepoKind::Git
    }

    /// Our own refs, by full name.
    pub async fn own_refs(&self) -> Result<BTreeMap<String, Sha>> {
        let mut refs = BTreeMap::new();
        let folder = self.is_sole_history().then_some("refs/remotes/");
        for prefix in ["refs/heads/", "refs/workspace/"].into_iter().chain(folder) {
            let listed = self.objects.list(prefix).await?.into_iter();
            refs.extend(listed.map(|(name, commit)| (format!("{prefix}{name}"), commit)));
        }
        Ok(refs)
    }

    /// Writes what `tips` add to the base branch. A feature branch may be deleted at the source,
    /// so being there is not enough to be left out.
    pub async fn pack(&self, tips: Vec<Sha>, mut file: File) -> Result<File> {
        let base = self.at_source(&self.repo().base).await?.filter(|_| !self.is_sole_history());
        let pack = move |repo: &git2::Repository| {
            let (mut walk, mut builder) = (repo.revwalk()?, repo.packbuilder()?);
            tips.iter().try_for_each(|tip| walk.push(oid(tip)))?;
            base.iter().try_for_each(|base| walk.hide(oid(base)))?;
            builder.insert_walk(&mut walk)?;
            if builder.object_count() > 0 {
                let mut written = Ok(());
                let built = builder.foreach(|bytes| {
                    written = file.write_all(bytes);
                    written.is_ok()
                });
                written.and_then(|()| file.rewind()).map_err(|it| Error::io("write a pack", it))?;
                built?;
            }
            Ok(file)
        };
        self.objects.with(pack).await
    }

    /// Adds a pack's objects, and fails unless the history of `tips` is then there.
    pub async fn unpack(&self, tips: Vec<Sha>, mut file: File) -> Result<()> {
        let unpack = move |repo: &git2::Repository| {
            let (objects, failed) = (repo.odb()?, |cause| Error::io("unpack a backup", cause));
            let mut writer = objects.packwriter()?;
            if file.rewind().and_then(|()| io::copy(&mut file, &mut writer)).map_err(failed)? > 0 {
                writer.commit()?;
            }
            let mut walk = repo.revwalk()?;
            tips.iter().try_for_each(|tip| walk.push(oid(tip)))?;
            walk.hide_glob("refs/remotes/*")?;
            Ok(walk.try_for_each(|commit| commit.map(drop))?)
        };
        self.objects.with(unpack).await
    }
}
