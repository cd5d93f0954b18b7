//! Makes git behave in a mirror's worktrees as it does in the user's own checkout.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::command::Git;
use super::mirror::Mirror;
use crate::disk::{self, blocking, failed};
use crate::{Code, Error, Result};

/// Included at the top of the mirror's config, so that what `setup` sets there wins.
pub(super) const FILE: &str = "workspace.config";
/// The URL that a checkout's relative submodule URLs start from.
pub(super) const SUPERPROJECT: &str = "workspace.superproject";

/// The remote's push URL, so that a `git push` in a worktree reaches nothing.
pub(super) const NO_PUSH: &str = "/dev/null/only-workspace-pushes-from-here";

pub(super) const MOVED: &str = "Put it back, or leave a symbolic link to its new place. Once nothing \
    open uses the repo: workspace repo update NAME --url PATH";

const FIXED: [(&str, &str); 9] = [
    // An identity that git guesses from the host name is none.
    ("user.useconfigonly", "true"),
    // The keeper would end these background processes.
    ("maintenance.auto", "false"),
    ("core.fsmonitor", "false"),
    ("gc.autodetach", "false"),
    ("checkout.workers", "0"),
    // A resolution that git replays by itself would pass no review.
    ("rerere.enabled", "false"),
    ("submodule.recurse", "false"),
    ("core.splitindex", "false"),
    ("worktree.userelativepaths", "false"),
];

/// The settings that carry over from a checkout, by the start of their names.
const CARRIED: &str = "user. author. committer. commit.gpgsign gpg. i18n. filter. merge. hook. \
    hooks. url. protocol. lfs.fetch core.autocrlf core.eol core.safecrlf core.whitespace \
    core.sshcommand core.excludesfile core.attributesfile";

type Entries = Vec<(String, String)>;

impl Mirror {
    /// Brings the mirror's settings up to date. Safe beside any other work.
    pub async fn configure(&self) -> Result<()> {
        let repo = self.repo();
        let remote = &repo.remote;
        if !git2::Remote::is_valid_name(remote) || remote.starts_with('-') {
            return Err(Error::invalid(format!("{remote:?} is not a valid name for a remote.")));
        }
        let (mut entries, own) = match self.checkout() {
            Some(checkout) => carried(&self.git_in(checkout), checkout).await?,
            None => Default::default(),
        };
        entries.extend(FIXED.map(|(name, value)| (name.to_owned(), value.to_owned())));
        entries.extend([
            (format!("remote.{remote}.url"), repo.url.clone()),
            (format!("remote.{remote}.fetch"), format!("+refs/heads/*:{}*", self.tracking())),
            (format!("remote.{remote}.pushurl"), NO_PUSH.into()),
        ]);
        let (path, is_folder) = (self.path().to_owned(), self.folder().is_some());
        blocking(move || {
            disk::write(&path.join(FILE), render(&entries).as_bytes())?;
            for (name, of_folder) in super::folder::INFO {
                let content = own.as_ref().map(|own| disk::read(&own.join(name))).transpose()?;
                match content.flatten().or(is_folder.then(|| of_folder.into())) {
                    Some(content) => disk::write(&path.join(name), &content)?,
                    None => disk::remove(&path.join(name))?,
                }
            }
            link_hooks(&path.join("hooks"), own.map(|own| own.join("hooks")).as_deref())
        })
        .await
    }
}

/// The settings as git resolves them in a checkout, `includeIf` and all, and its git folder.
async fn carried(git: &Git, checkout: &Path) -> Result<(Entries, Option<PathBuf>)> {
    if !disk::exists(checkout.join(".git")).await {
        let message = format!("The checkout {} is gone.", checkout.display());
        return Err(Error::new(Code::Remote, message).next(MOVED));
    }
    let places = ["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "hooks"];
    let (listed, places) =
        tokio::try_join!(git.run(&["config", "--list", "-z"]), git.run(&places))?;
    let places = places.text();
    let (own, hooks) = places.split_once('\n').unwrap_or_default();
    let top = checkout.display().to_string();
    // LFS content comes from the checkout and goes to it, never to its server.
    let mut entries = vec![("lfs.url".to_owned(), top.clone()), ("lfs.pushurl".to_owned(), top)];
    for field in listed.fields() {
        let field = String::from_utf8_lossy(field);
        let (name, value) = field.split_once('\n').unwrap_or((&field, "true"));
        let is_submodule_url = name.starts_with("submodule.") && name.ends_with(".url");
        if name == "core.hookspath" {
            entries.push((name.to_owned(), hooks.to_owned()));
        } else if name == "remote.origin.url" {
            entries.push((SUPERPROJECT.to_owned(), value.to_owned()));
        } else if is_submodule_url || CARRIED.split(' ').any(|it| name.starts_with(it)) {
            entries.push((name.to_owned(), value.to_owned()));
        }
    }
    Ok((entries, Some(own.into())))
}

fn render(entries: &Entries) -> String {
    let quote = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    let mut text = String::new();
    for (name, value) in entries {
        let Some((place, key)) = name.rsplit_once('.') else { continue };
        let header = match place.split_once('.') {
            Some((section, subsection)) => format!("{section} \"{}\"", quote(subsection)),
            None => place.to_owned(),
        };
        let _ = writeln!(text, "[{header}]\n\t{key} = \"{}\"", quote(value));
    }
    text
}

/// Links each of the checkout's hooks. Setting `core.hooksPath` instead would make installers
/// such as `pre-commit install` refuse to run as part of `setup`.
fn link_hooks(ours: &Path, theirs: Option<&Path>) -> Result<()> {
    for link in disk::entries(ours) {
        let is_stale = |to: PathBuf| to.is_absolute() && (to.parent() != theirs || !to.exists());
        if link.read_link().is_ok_and(is_stale) {
            disk::remove(&link)?;
        }
    }
    fs::create_dir_all(ours).map_err(failed("create", ours))?;
    for hook in theirs.into_iter().flat_map(disk::entries) {
        let link = ours.join(hook.file_name().unwrap_or_default());
        let is_sample = hook.extension().is_some_and(|it| it == "sample");
        if !is_sample && !link.read_link().is_ok_and(|to| to == hook) {
            // Renamed into place, so that no commit meanwhile finds the hook missing.
            let draft = ours.with_file_name(format!("hook-{}", uuid::Uuid::new_v4()));
            std::os::unix::fs::symlink(&hook, &draft)
                .and_then(|()| fs::rename(&draft, &link))
                .map_err(failed("create", &link))?;
        }
    }
    Ok(())
}
