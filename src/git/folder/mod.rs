//! Plain folders and SVN working copies. The mirror is their only git repo: a fetch records the
//! files as a commit of the target, and a publish writes the changed ones back.

mod files;
mod svn;

use std::path::{Path, PathBuf};

use super::command::path_of;
use super::mirror::Mirror;
use super::source::Located;
use super::status::listed;
use crate::disk::{self, blocking, failed};
use crate::model::{RepoKind, Sha, Tip};
use crate::{Code, Error, Machine, Result};
use files::Edits;
use svn::Svn;

/// The mirror's own `info` files. With no conversion, a worktree holds the user's very bytes.
pub(super) const INFO: [(&str, &str); 2] = [
    ("info/attributes", "* -text -filter -ident -working-tree-encoding\n"),
    (
        "info/exclude",
        ".svn/\n.hg/\nnode_modules/\n__pycache__/\n.venv/\n.env\n.env.local\n.env.*.local\n\
         .DS_Store\n.workspace-draft\n",
    ),
];

/// Whether an absolute path is in an SVN working copy that no nearer git checkout overrides.
pub async fn is_svn(location: &str) -> bool {
    for folder in Path::new(location).ancestors().filter(|it| it.is_absolute()) {
        if disk::exists(folder.join(".git")).await {
            return false;
        }
        if disk::exists(folder.join(".svn/wc.db")).await {
            return true;
        }
    }
    false
}

pub async fn locate(machine: &Machine, location: &str, kind: RepoKind) -> Result<Located> {
    let refused = |why: &str| {
        Error::new(Code::NotARepo, format!("{location} {why}"))
            .next("Give the path of the project's own folder.")
    };
    let found = tokio::fs::canonicalize(location).await.ok();
    let Some(top) = found.filter(|it| Path::new(location).is_absolute() && it.is_dir()) else {
        return Err(refused("is not a folder."));
    };
    let home = tokio::fs::canonicalize(machine.home.root()).await.map_err(failed("read", &top))?;
    if home.starts_with(&top) {
        return Err(refused("holds the home of workspace itself."));
    }
    let url = top.to_str().ok_or_else(|| refused("has a name that is not UTF-8."))?.to_owned();
    Ok(Located { url, kind, checkout: false, branch: "main".parse().ok() })
}

pub struct Folder<'a> {
    mirror: &'a Mirror,
    top: &'a Path,
}

impl Mirror {
    /// The user's folder, if that is the source.
    pub fn folder(&self) -> Option<Folder<'_>> {
        let top = Path::new(&self.repo().url);
        (self.repo().kind != RepoKind::Git).then_some(Folder { mirror: self, top })
    }
}

impl Folder<'_> {
    fn svn(&self) -> Option<Svn<'_>> {
        (self.mirror.repo().kind == RepoKind::Svn).then(|| Svn::new(self.mirror, self.top))
    }

    fn target(&self) -> String {
        self.mirror.tracked(&self.mirror.repo().base)
    }

    async fn check_present(&self) -> Result<()> {
        if disk::is_folder(self.top).await {
            return Ok(());
        }
        Err(Error::new(Code::Remote, format!("The folder {} is gone.", self.top.display()))
            .next(super::settings::MOVED))
    }

    /// Moves the target to what a plain folder holds now, or to a working copy's pristine files.
    /// Needs the git turn.
    pub(super) async fn record(&self) -> Result<()> {
        self.check_present().await?;
        let objects = &self.mirror.objects;
        let last = match objects.get(&self.target()).await? {
            Some(commit) => Some(objects.tip(&commit).await?),
            None => None,
        };
        let tree = match self.svn() {
            None => self.read_tree(self.top, last.as_ref()).await?,
            Some(svn) => self.pristine_tree(&svn).await?,
        };
        if last.as_ref().is_some_and(|it| it.tree == tree) {
            return Ok(());
        }
        let parents = Vec::from_iter(last.map(|it| it.commit));
        let commit = objects.record(&tree, &parents, "Record the folder's files").await?;
        objects.set(&self.target(), &commit).await
    }

    /// The export is skipped while no file's revision has changed.
    async fn pristine_tree(&self, svn: &Svn<'_>) -> Result<Sha> {
        let (cache, fingerprint) = (self.mirror.cache("svn.json"), svn.fingerprint().await?);
        let known = disk::read_json::<(String, Sha, Sha)>(cache.clone()).await?;
        let target = self.mirror.objects.get(&self.target()).await?;
        if let Some((_, _, tree)) =
            known.filter(|(seen, at, _)| *seen == fingerprint && Some(at) == target.as_ref())
        {
            return Ok(tree);
        }
        let export = self.mirror.cache("export");
        disk::remove_all(&export).await?;
        svn.export(&export).await?;
        let tree = self.read_tree(&export, None).await?;
        disk::remove_all(export).await?;
        if let Some(target) = target
            && self.mirror.objects.tip(&target).await?.tree == tree
        {
            disk::write_json(cache, &(fingerprint, target, &tree)).await?;
        }
        Ok(tree)
    }

    /// The index is kept in the mirror, so that only files that have changed are read again.
    async fn read_tree(&self, files: &Path, last: Option<&Tip>) -> Result<Sha> {
        let index = self.mirror.cache("index");
        disk::create_folder(index.parent().unwrap_or(&index)).await?;
        let git = self.mirror.git_over(files, &index);
        // Only a git that was killed can have left it: the caller has the turn.
        disk::remove_all(index.with_extension("lock")).await?;
        match last {
            Some(last) => {
                git.run(&["read-tree", "--reset", last.tree.as_str()]).await?;
                git.run(&["add", "--update"]).await?
            }
            None => git.run(&["read-tree", "--empty"]).await?,
        };
        // All that SVN versions belongs to the project, whatever an ignore file says.
        let ignore = self.svn().is_none().then_some("--exclude-standard");
        let others =
            git.run(&[&["ls-files", "-z", "--others"], ignore.as_slice()].concat()).await?;
        // A git repo inside the folder is listed as one folder, and is not ours to publish to.
        let new: Vec<PathBuf> =
            others.fields().filter(|it| !it.ends_with(b"/")).map(path_of).collect();
        git.on_paths(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], &new)
            .await?;
        git.run(&["write-tree"]).await?.text().parse()
    }

    /// Refuses unless the files can go from one tip to the other with every edit intact.
    pub async fn check(&self, from: &Tip, to: &Tip) -> Result<()> {
        self.checked_edits(from, to).await.map(drop)
    }

    async fn checked_edits(&self, from: &Tip, to: &Tip) -> Result<Edits> {
        self.check_present().await?;
        let edits = Edits::between(&self.mirror.objects, self.top, from, to).await?;
        let (touched, mut scheduled, next) = match self.svn() {
            Some(svn) => {
                let (touched, scheduled) = svn.touched_if_up_to_date(&edits).await?;
                (Some(touched), scheduled, "Commit, move or revert those changes, then try again.")
            }
            None => (
                None,
                Vec::new(),
                "Move or undo those edits, then try again. To test the change together with them, \
                 run `workspace release integrate` on the release.",
            ),
        };
        let (edits, in_the_way) = blocking(move || {
            scheduled.extend(edits.in_the_way(touched.as_ref())?);
            Ok((edits, scheduled))
        })
        .await?;
        if in_the_way.is_empty() {
            return Ok(edits);
        }
        let message = format!(
            "The change would overwrite files that were edited in {}: {}. They are untouched.",
            self.top.display(),
            listed(&in_the_way)
        );
        Err(Error::new(Code::Dirty, message).next(next))
    }

    /// Writes the changed files, commits them to SVN if that is where they live, and moves the
    /// target. It can be run again. Needs the git turn.
    pub async fn write_back(&self, from: &Tip, to: &Tip, message: &str) -> Result<()> {
        let edits = self.checked_edits(from, to).await?;
        match self.svn() {
            None => edits.apply(&self.mirror.objects).await?,
            Some(svn) => svn.commit(edits, message).await?,
        }
        let (objects, mut tip) = (&self.mirror.objects, to.commit.clone());
        // The half that an earlier try wrote may have been recorded, and branches begun there.
        if let Some(now) = objects.get(&self.target()).await?
            && !objects.contains(&tip, &now).await?
        {
            tip = objects.record(&to.tree, &[now, tip], "Finish writing the files").await?;
        }
        objects.set(&self.target(), &tip).await
    }
}
