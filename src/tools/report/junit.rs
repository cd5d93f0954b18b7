//! JUnit XML files that a run wrote.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use junit_parser::{TestStatus, TestSuite};

use super::Report;
use crate::limits::MIB;
use crate::tools::{decode, file_name, folders};

const FILE_BYTES: u64 = 32 * MIB as u64;
/// The parser recurses into nested suites, so a deeper file could overflow the stack.
const NESTING: usize = 32;

/// The worktree's XML files before a run, to tell a new report from a stale one.
pub struct Watch {
    worktree: PathBuf,
    before: BTreeMap<String, Version>,
}

/// Inode, size and time of the last change, which no build cache can set back.
type Version = (u64, u64, i64, i64);

impl Watch {
    pub fn start(worktree: &Path) -> Self {
        Self { worktree: worktree.to_owned(), before: xml_files(worktree) }
    }

    pub fn finish(self) -> Report {
        let mut report = Report::default();
        let mut fresh = xml_files(&self.worktree);
        fresh.retain(|path, version| self.before.get(path) != Some(version));
        if fresh.is_empty() {
            return report;
        }
        // A build copies sample reports among a project's resources to its output folder.
        let tracked = folders::tracked(&self.worktree).unwrap_or_default();
        let samples: HashSet<_> = tracked.iter().map(|it| file_name(it)).collect();
        for (path, (_, size, ..)) in fresh {
            if samples.contains(file_name(&path)) {
                continue;
            } else if size > FILE_BYTES {
                report.incomplete = true;
            } else if let Ok(bytes) = fs::read(self.worktree.join(path)) {
                read(&decode(&bytes), &mut report);
            }
        }
        report
    }
}

fn xml_files(worktree: &Path) -> BTreeMap<String, Version> {
    let paths = folders::walk(worktree, "", |folder| !folders::is_generated(worktree, folder));
    let versions = paths.into_iter().filter(|path| path.ends_with(".xml")).filter_map(|path| {
        let file = worktree.join(&path).symlink_metadata().ok().filter(|it| it.is_file())?;
        Some((path, (file.ino(), file.len(), file.ctime(), file.ctime_nsec())))
    });
    versions.collect()
}

pub(super) fn read(xml: &str, report: &mut Report) {
    if !xml[..xml.floor_char_boundary(4096)].contains("<testsuite") {
        return;
    }
    match (nesting(xml) <= NESTING).then(|| junit_parser::from_reader(xml.as_bytes())) {
        Some(Ok(file)) => {
            report.count(0, 0, 0);
            file.suites.iter().for_each(|suite| read_suite(suite, report));
        }
        _ => report.incomplete = true,
    }
}

fn nesting(xml: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for tag in xml.split('<') {
        if tag.starts_with("testsuite")
            && !tag.split_once('>').is_some_and(|it| it.0.ends_with('/'))
        {
            depth += 1;
        } else if tag.starts_with("/testsuite") {
            depth = depth.saturating_sub(1);
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn read_suite(suite: &TestSuite, report: &mut Report) {
    let failed_before = report.counts.failed;
    for case in &suite.cases {
        match &case.status {
            TestStatus::Success => report.count(1, 0, 0),
            TestStatus::Skipped(_) => report.count(0, 0, 1),
            // These stand for a whole file or class that could not run: pytest, Surefire, JUnit.
            TestStatus::Error(error) if error.message == "collection failure" => {
                report.count(0, 1, 0);
            }
            _ if ["", "initializationError"].contains(&case.original_name.as_str()) => {
                report.count(0, 1, 0);
            }
            TestStatus::Error(_) | TestStatus::Failure(_) => {
                report.count(0, 1, 0);
                report.name(case.name.trim_start_matches("::"));
            }
        }
    }
    suite.suites.iter().for_each(|inner| read_suite(inner, report));
    let listed = report.counts.failed - failed_before;
    report.incomplete |= suite.failures.saturating_add(suite.errors) > listed;
    report.uncounted |= suite.tests > 0 && suite.cases.is_empty() && suite.suites.is_empty();
}
