//! Conflicts are seen before anything is merged.

use crate::harness::*;

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

/// Each conflict as `repo requirement other files`.
#[track_caller]
fn forecast(world: &World, what: &str) -> Vec<String> {
    let line = |it: &Value| {
        let words = ["repo", "requirement", "with", "files"].map(|field| text(&it[field]));
        words.join(" ").replace('"', "")
    };
    let found = world.json(format!("release forecast {what}"));
    found["conflicts"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn it_names_the_pairs_and_files_that_git_would_stop_at_and_no_others() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.push_to(&app, "main", "src/lines", LINES);
    world.by_hand("top", &["app"], "src/lines", &LINES.replace('1', "top"));
    world.by_hand("file", &["app"], "docs", "a file");
    world.by_hand("old", &["app"], "README.md", "old");
    world.push_to(&app, "main", "README.md", "from a colleague");
    world.push_to(&app, "main", "src/lines", &LINES.replace('5', "middle"));
    let lines = LINES.replace('5', "middle");
    world.by_hand("end", &["app"], "src/lines", &lines.replace('9', "end"));
    world.by_hand("rival", &["app"], "src/lines", &lines.replace('1', "rival"));
    world.by_hand("folder", &["app"], "docs/index.md", "a folder");
    let moved = world.worktree_of(&world.json("req create Moved --key moved --repo app"), "app");
    moved.git("mv src/lines src/renamed");
    moved.commit("src/renamed", &lines.replace('9', "moved"));

    let expected = [
        "app old null [README.md]",
        "app rival top [src/lines]",
        "app folder file [docs]",
        "app moved end [src/lines,src/renamed]",
    ];
    assert_eq!(forecast(&world, ""), expected);
    assert_eq!(forecast(&world, "--req top --req end --req folder"), [""; 0]);
    world.ok("release create Release --key rel --req rival --req end --req top");
    assert_eq!(forecast(&world, "rel"), ["app top rival [src/lines]"]);
    assert_contains(world.ok("release forecast rel").stdout, "In app, top conflicts with rival:");
    world.refused("release forecast --req nobody", "not_found");

    // It follows a commit, and its cache does not stand in the way.
    moved.commit("src/renamed", &lines);
    assert_eq!(forecast(&world, ""), expected[..3]);
}

#[test]
fn it_needs_no_remote_no_worktree_and_no_git_program_and_writes_nothing() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.by_hand("a", &["app"], "README.md", "from a");
    world.by_hand("b", &["app"], "README.md", "from b");
    let mirror = world.repo_at("home/work/repos/app.git");
    let objects = mirror.git("count-objects -v");
    std::fs::remove_dir_all(&app.path).unwrap();
    std::fs::rename(world.program("git"), world.program("hidden")).unwrap();
    assert_eq!(forecast(&world, ""), ["app b a [README.md]"]);
    std::fs::rename(world.program("hidden"), world.program("git")).unwrap();
    assert_eq!(mirror.git("count-objects -v"), objects);
    assert!(world.entries("home/work/releases").is_empty());
}
