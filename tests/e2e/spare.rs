//! A worktree may be made from an earlier one's files. Nothing of that one may show in it.

use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use crate::harness::*;

const ATTRIBUTES: &str = "mkdir -p ~/.config/git; echo '* eol=crlf' > ~/.config/git/attributes";

fn with_sources() -> (World, Repo) {
    let (world, app) = World::with_app();
    for file in ["src/a.txt", "src/b.txt", "src/deep/c.txt"] {
        app.write(file, "original\n");
    }
    app.write(".gitattributes", "* text=auto\n");
    app.commit(".gitignore", "*.log\nbuild/\n");
    (world, app)
}

fn create(world: &World, key: &str) -> Repo {
    world.repo_at(text(&world.json(format!("req create {key} --repo app"))["repos"][0]["path"]))
}

/// The same for a file that was moved, and for no file that was written again.
fn identity(worktree: &Repo) -> (u64, i64, i64) {
    let found = worktree.path.join("src/deep/c.txt").metadata().unwrap();
    (found.ino(), found.mtime(), found.mtime_nsec())
}

fn contents(world: &World, worktree: &Repo) -> String {
    let mut find = world.tool("sh");
    let script = "ls -AR; grep -r '' src";
    Output::of(find.args(["-c", script]).current_dir(worktree)).exits(0).stdout
}

/// Gives whether the second worktree got the first one's files.
#[track_caller]
fn after(first: impl FnOnce(&World, &Repo, &Repo)) -> bool {
    let (world, app) = with_sources();
    let one = create(&world, "one");
    let (fresh, before) = (contents(&world, &one), identity(&one));
    one.write("src/a.txt", "of one\n");
    first(&world, &app, &one);
    world.ok("req finish one");
    let two = create(&world, "two");
    let lines =
        |text: &str| text.split('\n').map(String::from).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(lines(&contents(&world, &two)), lines(&fresh));
    assert_eq!(two.git("status --porcelain --ignored"), "");
    identity(&two) == before
}

#[test]
fn unchanged_files_are_reused_and_no_other_is() {
    assert!(after(|_, _, one| {
        for file in ["src/new.txt", "src/deep/x.log", "build/out", "src/deep/.git/secret"] {
            one.write(file, "of one\n");
        }
        std::fs::create_dir(one.path.join("src/empty")).unwrap();
    }));
}

#[test]
fn a_file_that_git_was_told_to_overlook_is_not_handed_on() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        assert!(after(|_, _, one| {
            one.git(format!("update-index {flag} src/b.txt"));
            one.write("src/b.txt", "secret!!\n");
        }));
    }
}

#[test]
fn bytes_that_git_strips_from_a_commit_are_not_handed_on() {
    assert!(after(|_, _, one| {
        one.write("src/b.txt", "original\r\n");
        one.git("add src/b.txt");
    }));
}

#[test]
fn a_folder_that_a_process_is_still_in_is_not_handed_on() {
    let mut shell = None;
    assert!(!after(|world, _, one| {
        shell =
            world.tool("cat").current_dir(one.path.join("src")).stdin(Stdio::piped()).spawn().ok();
    }));
    shell.unwrap().wait().unwrap();
}

#[test]
fn new_attributes_apply_to_reused_files_and_the_checkout_hook_runs() {
    let (world, app) = with_sources();
    create(&world, "one").write("new.txt", "of one\n");
    world.ok("req finish one");
    app.commit(".gitattributes", "*.txt eol=crlf\n");
    let hook =
        world.script("post-checkout", &format!("echo \"$@\" > {}", quote(world.path("hooked"))));
    std::os::unix::fs::symlink(hook, app.path.join(".git/hooks/post-checkout")).unwrap();

    assert_eq!(create(&world, "two").read("src/deep/c.txt"), "original\r\n");
    let arguments = format!("{} {} 1\n", "0".repeat(40), app.tip());
    assert_eq!(std::fs::read_to_string(world.path("hooked")).unwrap(), arguments);
}

#[test]
fn gc_removes_the_spare_files_of_a_repo_that_nothing_uses() {
    let (world, _) = with_sources();
    let spares = "home/work/repos/app.git/workspace/spares";
    create(&world, "one");
    world.ok("req cancel one --reason unwanted");
    world.until("req show one", |it| it["operation"].is_null());
    assert_eq!(world.entries(spares).len(), 1);
    assert_contains(world.ok("gc").stdout, "spares");
    assert!(world.entries(spares).is_empty());
}

#[test]
fn a_change_of_the_users_own_git_settings_applies_to_reused_files() {
    for change in ["git config --global core.autocrlf true", ATTRIBUTES] {
        let (world, [app]) = World::with_remotes(["app"]);
        create(&world, "one").write("one", "one");
        world.ok("req finish one");
        Output::of(world.tool("sh").args(["-c", change])).exits(0);
        assert_eq!(create(&world, "two").read("README.md"), app.on_main("README.md") + "\r\n");
    }
}
