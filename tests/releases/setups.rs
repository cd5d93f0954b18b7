//! Checkouts and environments as people have them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::assert_says;
use crate::harness::*;

#[track_caller]
fn ship(world: &World) {
    world.start("pay");
    world.ship("pay");
}

#[test]
fn lfs_needs_its_program_and_with_it_real_content_is_checked_out_and_pushed() {
    let world = World::new();
    let (app, lfs) = (world.remote("app"), world.program("git-lfs"));
    world.allow("git-lfs");
    let colleague = world.clone_of(&app, "colleague");
    colleague.git("lfs install --local");
    colleague.git("lfs track *.bin");
    colleague.commit("old.bin", "old content");
    colleague.git("push origin main");
    world.ok(format!("repo add app {} --test 'grep content old.bin new.bin'", quote(&app.path)));

    fs::rename(&lfs, world.program("hidden")).unwrap();
    assert_says(&world.refused("req create Pay --repo app", "git"), &["`app`", "`git-lfs`"]);
    assert!(world.items("req list --all").is_empty());
    assert!(world.entries("home/work/requirements").is_empty());
    assert_eq!(world.repo_at("home/work/repos/app.git").git("branch"), "");

    fs::rename(world.program("hidden"), &lfs).unwrap();
    world.agent.once("implement", writes(&[("new.bin", "new content")]));
    ship(&world);
    assert_contains(app.on_main("new.bin"), "oid sha256:");
    colleague.git("pull origin main");
    assert_eq!(colleague.read("new.bin"), "new content");
}

#[test]
fn submodules_are_there_for_the_coder_and_the_tests() {
    let (world, app) = World::with_app();
    let lib = world.remote("lib");
    app.git(format!("-c protocol.file.allow=always submodule add {} lib", quote(&lib.path)));
    app.commit("test.sh", "cat lib/README.md");
    world.agent.once("implement", |job| {
        job.sh("cp lib/README.md pay.txt").exits(0);
        json!({"summary": "Copied it."})
    });
    ship(&world);
    assert_eq!(app.read("pay.txt"), "# lib-seed\n");
}

#[test]
fn titles_in_any_script_stay_whole_and_get_distinct_names() {
    let (world, app) = World::with_app();
    let mut branches = Vec::new();
    for title in ["支付功能", "搜索功能", "之父功能", &"🚀".repeat(400), "--force; $(x) `y` \"z\""]
    {
        let created = world.json(format!("req create --repo app -- {}", quote(title)));
        assert_eq!(created["title"], title);
        let key = text(&created["key"]);
        world.worktree_of(&created, "app").write(&format!("{key} é'\"$*\n.txt"), title);
        world.ok(format!("req finish {key}"));
        let branch = text(&created["repos"][0]["branch"]);
        assert_eq!(app.git(format!("log -1 --format=%s {branch}")), title);
        assert!(!branches.contains(&branch), "{branch}");
        branches.push(branch);
    }
}

#[test]
fn a_key_or_a_branch_that_starts_with_a_dash_is_never_an_option() {
    let (world, app) = World::with_app();
    app.git("update-ref refs/heads/-x main");
    for flags in ["--key=-x", "--target=-x", "--target=--upload-pack=touch"] {
        let refused = world.run(format!("req create Pay --repo app {flags}")).exits(1);
        assert_contains(refused.stderr, "is not a valid");
    }
    world.agent.once("implement", writes(&[("-rf", "a file"), ("--all/-n", "another")]));
    ship(&world);
    assert_eq!(app.read("--all/-n"), "another");
}

#[test]
fn any_default_branch_and_any_characters_in_the_paths() {
    let mut world = World::empty();
    let odd = format!("{}/a b 'c' $d 目录", "deep".repeat(30));
    world.variables.insert("WORKSPACE_CLI_HOME", world.path(&odd).join("home").into());
    world.add_agent("scripted");
    let app = world.checkout(&format!("{odd}/my app"));
    app.git("branch -m 发布/trunk");
    world.add_repo("app", &app);
    ship(&world);
    assert_eq!(app.git("show 发布/trunk:pay.txt"), "implement s1");
    assert_eq!(app.git("status --porcelain"), "");
}

#[test]
fn edits_in_the_users_checkout_survive_and_an_overlap_makes_the_publish_wait() {
    let (world, app) = World::with_app();
    app.commit(".gitignore", "local.cfg\n");
    app.write("README.md", "staged");
    app.git("add README.md");
    app.write("test.sh", "unstaged");
    app.write("local.cfg", "ignored");
    world.agent.once("implement", writes(&[(".gitignore", ""), ("local.cfg", "tracked")]));
    world.start("pay");
    world.approve_designs("pay");
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    assert_says(&world.blocked("pay", "failure"), &["`app`", "local.cfg"]);
    assert_eq!(app.read("local.cfg"), "ignored");

    fs::remove_file(app.path.join("local.cfg")).unwrap();
    world.ok("release publish pay");
    assert_eq!(app.git("status --porcelain"), "M  README.md\n M test.sh");
    assert_eq!(
        ["README.md", "test.sh", "local.cfg"].map(|it| app.read(it)),
        ["staged", "unstaged", "tracked"]
    );
}

#[test]
fn the_engine_commits_for_an_agent_that_cannot_write_git_data_and_adds_nothing_of_its_own() {
    let (world, app) = World::with_app();
    world.agent.once("implement", |job| {
        let data = job.sh("git rev-parse --absolute-git-dir").exits(0).stdout;
        let mode = |mode| fs::set_permissions(data.trim_end(), fs::Permissions::from_mode(mode));
        mode(0o555).unwrap();
        let output = job.usual();
        assert_eq!(job.sh("ls -A").stdout, ".git\nREADME.md\npay.txt\ntest.sh\n");
        mode(0o755).unwrap();
        output
    });
    ship(&world);
    assert_eq!(app.git("log --format= --name-only main~..main"), "pay.txt");
}

#[test]
fn an_identity_that_only_the_checkout_or_an_include_gives() {
    let (world, app) = World::with_app();
    let include = world.write("work.inc", "[user]\nemail = work@example.com\n");
    world.write(
        "user/.gitconfig",
        &format!("[includeIf \"gitdir:app/.git\"]\npath = {}\n", include.display()),
    );
    app.git("config user.name 'At Work'");
    ship(&world);
    let authors = app.git("log --format='%an %ae %ce' main~..main");
    assert_eq!(authors, ["At Work work@example.com work@example.com"; 3].join("\n"));
}

#[test]
fn git_in_another_language_and_git_variables_in_the_callers_environment() {
    let mut world = World::empty();
    let (app, other) = (world.checkout("app"), world.checkout("other"));
    let before = other.git("for-each-ref");
    // Git as a German speaker has it, whether or not this machine has that locale.
    let real = fs::read_link(world.program("git")).unwrap();
    fs::remove_file(world.program("git")).unwrap();
    let translate =
        "if [ \"$LC_ALL\" != C ]; then echo 'Schwerwiegend: kein Englisch' >&2; exit 128; fi";
    world.script("git", &format!("{translate}\nexec {} \"$@\"", quote(real)));
    world.variables.extend([
        ("LC_ALL", "de_DE.UTF-8".into()),
        ("LANGUAGE", "de".into()),
        ("GIT_DIR", other.path.join(".git").into()),
        ("GIT_WORK_TREE", other.path.clone().into()),
        ("GIT_INDEX_FILE", other.path.join(".git/index").into()),
    ]);
    world.add_agent("scripted");
    world.add_repo("app", &app);
    ship(&world);
    assert_eq!(app.read("pay.txt"), "implement s1\n");
    assert_eq!(other.git("for-each-ref"), before);
    assert_eq!(other.git("status --porcelain"), "");
}

#[test]
fn a_stale_index_lock_is_broken_in_our_worktree_and_named_in_the_users() {
    let (world, app) = World::with_app();
    world.agent.once("implement", |job| {
        job.sh("touch \"$(git rev-parse --git-path index.lock)\"").exits(0);
        job.usual()
    });
    world.start("pay");
    world.approve_designs("pay");
    app.write(".git/index.lock", "");
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    assert_says(&world.blocked("pay", "failure"), &["`app`", "index.lock"]);
    fs::remove_file(app.path.join(".git/index.lock")).unwrap();
    world.ok("release publish pay");
    assert_eq!(app.read("pay.txt"), "implement s1\n");
}

#[test]
fn a_shallow_clone() {
    let world = World::new();
    let full = world.checkout("full");
    full.commit("second.md", "Second");
    let url = format!("file://{}", full.path.display());
    world.repo_at("").git(format!("clone --depth 1 {} app", quote(url)));
    let app = world.repo_at("app");
    world.add_repo("app", &app);
    ship(&world);
    assert_published_as_tested(&world.release("pay"), "app", &app);
    assert_eq!(full.history().len(), 2);
}
