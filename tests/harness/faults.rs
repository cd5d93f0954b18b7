//! Fails, panics or kills the daemon at a named point. Search for `faults.reach` to find the points.

use std::fs;
use std::path::PathBuf;

pub struct Faults {
    file: PathBuf,
}

impl Faults {
    pub(super) fn new(file: PathBuf) -> Self {
        Self { file }
    }

    /// Sets the one fault: `error`, `panic` or `kill`. It lets `skip` points that begin with
    /// `point` pass, and fires once at the next.
    pub fn arm(&self, action: &str, skip: usize, point: &str) {
        // By a rename, so that the daemon never reads half a line.
        let draft = self.file.with_extension("new");
        fs::write(&draft, format!("{action} {skip} {point}\n")).unwrap();
        fs::rename(draft, &self.file).unwrap();
    }

    pub fn has_fired(&self) -> bool {
        fs::read_to_string(&self.file).unwrap().trim().is_empty()
    }

    /// From now on every point that the daemon reaches is noted. Forgets the earlier ones.
    pub fn record(&self) {
        fs::write(self.file.with_extension("log"), "").unwrap();
    }

    /// The points reached since [`Self::record`].
    pub fn reached(&self) -> Vec<String> {
        let log = fs::read_to_string(self.file.with_extension("log")).unwrap();
        log.lines().map(str::to_owned).collect()
    }
}
