//! The flow with no agent at all.

use crate::assert_says;
use crate::harness::*;

#[test]
fn a_person_takes_a_change_in_two_repos_from_create_to_publish() {
    let world = World::empty();
    let [api, web] = ["api", "web"].map(|name| world.registered_remote(name));
    let created = world.json("req create 'Faster search' --repo api --key search");
    assert_eq!((&created["mode"], &created["workflow_status"]), (&json!("manual"), &Value::Null));
    let folder = world.path("home/work/requirements/search");

    // A stand-in for the user's tool, which works in the folder that it is started in.
    world.script("codex", "echo indexed > search.txt");
    world.ok("dev search --tool codex");
    let added = world.json("req add-repo search web");
    world.script("zed", "echo \"$1\" > \"$HOME/opened\"");
    world.ok("ide search");
    assert_eq!(world.repo_at("user").read("opened").trim_end(), folder.to_str().unwrap());
    assert_says(&world.refused("ide search --tool cursor", "not_found"), &["cursor"]);
    world.worktree_of(&added, "web").write("box.txt", "a search box");
    world.ok("req finish search -m 'Index the titles'");
    assert_eq!(api.git("log -1 --format=%s feature/search"), "Index the titles");
    assert_says(&world.refused("ide search", "wrong_state"), &["req reopen search"]);

    world.ok("release create Search --req search --key search");
    let integrated = world.json("release integrate search");
    let tested = ["api", "web"].map(|repo| world.worktree_of(&integrated, repo).tree("HEAD"));
    assert_says(&world.refused("release publish search", "invalid"), &["--tested"]);
    world.ok("release publish search --dry-run");
    assert_eq!(api.history().len(), 1);
    assert_eq!(world.json("release publish search --tested -m 'Ship it'")["status"], "published");
    assert_eq!([api.tree("main"), web.tree("main")], tested);
    assert_eq!(api.on_main("search.txt"), "indexed");
    assert_eq!(web.history(), ["Write README.md", "Ship it"]);
    assert_eq!(world.requirement("search")["status"], "completed");
    assert!(world.items("approval list --all").is_empty());
}

#[test]
fn commits_that_colleagues_push_to_our_branches_are_kept() {
    let (world, [app]) = World::with_remotes(["app"]);
    world.by_hand("pay", &["app"], "pay.txt", "paid");
    world.ok("release create Release --key rel --req pay");
    world.ok("release integrate rel");
    world.push_to(&app, "feature/pay", "feature.md", "On the feature branch");
    world.push_to(&app, "release/rel", "release.md", "On the release branch");
    assert_says(&world.refused("release publish rel --tested", "wrong_state"), &["stale"]);
    world.ok("release integrate rel");
    world.ok("release publish rel --tested");
    assert_eq!(app.files(), "README.md feature.md pay.txt release.md test.sh");
}

#[test]
fn names_that_are_taken_get_a_suffix_unless_the_branch_is_adopted() {
    let (world, [app]) = World::with_remotes(["app"]);
    let theirs = ["feature/pay", "release/rel", "feature/old"].map(|branch| {
        app.git(format!("branch {branch} main"));
        world.push_to(&app, branch, "theirs.md", branch)
    });
    world.by_hand("pay", &["app"], "pay.txt", "paid");
    assert_eq!(world.requirement("pay")["repos"][0]["branch"], "feature/pay-2");
    world.ok("release create Release --key rel --req pay");
    assert_eq!(world.json("release integrate rel")["repos"][0]["branch"], "release/rel-2");
    world.ok("release publish rel --tested");
    assert_eq!(app.files(), "README.md pay.txt test.sh");
    assert_eq!(app.git("rev-parse feature/pay release/rel feature/old"), theirs.join("\n"));

    let adopted = world.json("req create Old --key old --repo app --adopt");
    assert_eq!(world.worktree_of(&adopted, "app").read("theirs.md"), "feature/old");
}

#[test]
fn repos_are_worked_on_at_once() {
    let world = World::empty();
    for (name, other) in [("api", "web"), ("web", "api")] {
        // Each setup ends only once the other has begun.
        let setup =
            format!("touch $TMPDIR/{name}; until [ -e $TMPDIR/{other} ]; do sleep 0.1; done");
        let remote = quote(world.remote(name).path);
        world.ok(format!("repo add {name} {remote} --setup {}", quote(setup)));
    }
    let created = world.json("req create Pay --repo api --repo web");
    assert_eq!(column(created["repos"].as_array().unwrap(), "name"), ["api", "web"]);
}

#[test]
fn ignored_files_made_while_testing_a_release_are_kept() {
    let (world, _) = World::with_remotes(["app"]);
    world.by_hand("pay", &["app"], ".gitignore", "*.db\n");
    world.ok("release create May --req pay");
    world.worktree_of(&world.json("release integrate may"), "app").write("notes.db", "mine");
    world.ok("release publish may --tested");
    world.at_rest("may");
    assert_eq!(world.repo_at("home/kept/may/app").read("notes.db"), "mine");
}
