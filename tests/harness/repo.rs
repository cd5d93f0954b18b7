//! Real git repos for a test to ship into.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::world::write;
use super::{Output, World, quote};

/// The sample's tests: red while any `.txt` file says `BROKEN`.
const TEST_SCRIPT: &str = "if grep -s BROKEN ./*.txt; then echo 'a test failed'; exit 1; fi\n\
    echo 'all is well'\n";

/// A checkout, a worktree or a bare repo.
pub struct Repo {
    pub path: PathBuf,
    variables: BTreeMap<&'static str, OsString>,
}

impl World {
    /// A checkout on `main` whose one commit holds `README.md` and `test.sh`.
    pub fn checkout(&self, name: &str) -> Repo {
        self.repo_at("").git(format!("init {}", quote(name)));
        let repo = self.repo_at(name);
        repo.write("test.sh", TEST_SCRIPT);
        repo.commit("README.md", &format!("# {name}\n"));
        repo
    }

    /// The same content in the bare repo `<name>.git`.
    pub fn remote(&self, name: &str) -> Repo {
        let (seed, name) = (self.checkout(&format!("{name}-seed")), format!("{name}.git"));
        self.repo_at("").git(format!("clone --bare {} {}", quote(&seed.path), quote(&name)));
        self.repo_at(name)
    }

    /// Someone else's clone, to move a remote with.
    pub fn clone_of(&self, remote: &Repo, name: &str) -> Repo {
        self.repo_at("").git(format!("clone {} {}", quote(&remote.path), quote(name)));
        self.repo_at(name)
    }

    /// A repo that exists already, such as one of the engine's worktrees.
    pub fn repo_at(&self, path: impl AsRef<Path>) -> Repo {
        Repo { path: self.path(path), variables: self.variables.clone() }
    }
}

impl Repo {
    /// Runs `git LINE`, which must succeed, and gives its output without the last line break.
    #[track_caller]
    pub fn git(&self, line: impl AsRef<str>) -> String {
        let mut git = Command::new("git");
        git.env_clear().envs(&self.variables).current_dir(&self.path);
        let output = Output::of(git.args(shell_words::split(line.as_ref()).unwrap())).exits(0);
        output.stdout.trim_end().to_owned()
    }

    pub fn write(&self, file: &str, content: &str) {
        write(&self.path.join(file), content);
    }

    #[track_caller]
    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path.join(file)).unwrap()
    }

    /// Writes a file and commits everything. Gives the commit.
    pub fn commit(&self, file: &str, content: &str) -> String {
        self.write(file, content);
        self.git("add --all");
        self.git(format!("commit -m {}", quote(format!("Write {file}"))));
        self.git("rev-parse HEAD")
    }

    /// The commit that `main` is at.
    pub fn tip(&self) -> String {
        self.git("rev-parse main")
    }

    #[track_caller]
    pub fn tree(&self, revision: &str) -> String {
        self.git(format!("rev-parse {revision}^{{tree}}"))
    }
}

impl AsRef<Path> for Repo {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}
