use workspace_core::git::{self, FileStatus};
use workspace_core::limits::DIFF_FILE_BYTES;

use crate::world::*;

#[test]
fn a_diff_has_every_file_and_stays_within_its_limits() {
    let world = World::with_checkout(Mode::Manual);
    let from = id(&world.sh("app", "git rev-parse HEAD"));
    let change =
        "git mv a.txt moved.txt; echo c >> b.txt; printf 'a\\0b' > blob; seq 300000 > lock";
    let to = id(&world
        .sh("app", &format!("{change}; git add .; git commit -qm Change; git rev-parse HEAD")));
    let diff = git::diff(&world.root.join("app"), &from, &to).unwrap();

    assert_eq!(
        diff.commits.iter().map(|it| (&*it.subject, &*it.author)).collect::<Vec<_>>(),
        [("Change", "Tester")]
    );
    let [text, blob, lock, moved] = &diff.files[..] else { panic!("{} files", diff.files.len()) };
    assert_eq!(text.patch.trim_end(), world.sh("app", "git diff HEAD~ HEAD -- b.txt"));
    assert!(blob.binary && !text.binary);
    assert_eq!((lock.added, lock.truncated), (300_000, true));
    assert!(lock.patch.len() < DIFF_FILE_BYTES + 100 && lock.patch.contains("bytes cut"));
    assert_eq!((moved.status, moved.old_path.as_deref()), (FileStatus::Renamed, Some("a.txt")));
}

#[test]
fn instructions_are_given_once_and_never_from_outside_the_commit() {
    let world = World::with_checkout(Mode::Manual);
    for (files, expected) in [
        (
            "echo A > AGENTS.md; echo C > CLAUDE.md",
            vec![("AGENTS.md", "A\n"), ("CLAUDE.md", "C\n")],
        ),
        ("echo A > AGENTS.md; ln -s AGENTS.md CLAUDE.md", vec![("AGENTS.md", "A\n")]),
        (
            "echo A > AGENTS.md; printf '\\357\\273\\277A\\r\\n' > CLAUDE.md",
            vec![("AGENTS.md", "A\n")],
        ),
        ("ln -s ./b.txt CLAUDE.md; ln -s ../.gitconfig AGENTS.md", vec![("CLAUDE.md", "b\n")]),
    ] {
        let commit = world.sh(
            "app",
            &format!("rm -f *.md; {files}; git add .; git commit -qm Docs; git rev-parse HEAD"),
        );
        let found = git::instructions(&world.root.join("app"), &id(&commit)).unwrap();
        assert_eq!(
            found.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>(),
            expected
        );
    }
}
