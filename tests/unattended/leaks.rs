//! No commit that adds a secret is pushed.

use crate::harness::*;

/// In two parts, so that this file holds no token.
fn token() -> String {
    format!("ghp_{}", "a1B2".repeat(9))
}

fn with_remote() -> (World, Repo) {
    let world = World::new();
    let remote = world.remote("app");
    world.add_repo("app", &remote);
    (world, remote)
}

fn history(repo: &Repo) -> String {
    repo.git("log --all --patch --text")
}

fn leaking(job: &mut Job) -> Value {
    job.write("config.py", &format!("DEBUG = False\nTOKEN = '{}'\n", token()));
    job.usual()
}

#[test]
fn the_coder_removes_a_secret_and_no_pushed_commit_has_it() {
    let (world, remote) = with_remote();
    world.agent.once("implement", leaking);
    world.agent.once("fix", |job| {
        assert_contains(job.prompt(), "config.py:2");
        job.write("config.py", "DEBUG = False\n");
        json!({"summary": "It reads the environment."})
    });
    world.start("pay");
    world.approve_designs("pay");
    let block = world.blocked("pay", "secret");
    assert_contains(&block["message"], "config.py:2 in commit");
    assert!(!world.json("events --limit 200").to_string().contains(&token()));
    assert_eq!(remote.git("branch --list"), "* main");

    world.ok("req unblock pay");
    world.publish("pay");
    assert_eq!(world.agent.runs("final_review").len(), 2);
    assert_eq!(remote.git("show main:config.py main:pay.txt"), "DEBUG = False\nimplement s1");
    assert!(!history(&remote).contains(&token()));
}

#[test]
fn a_coder_that_leaves_it_in_is_stopped_again() {
    let (world, remote) = with_remote();
    world.agent.once("implement", leaking);
    world.start("pay");
    world.approve_designs("pay");
    world.blocked("pay", "secret");
    world.ok("req unblock pay");
    world.blocked("pay", "secret");
    assert_eq!(world.agent.runs("fix").len(), 1);
    assert_eq!(remote.git("branch --list"), "* main");
}

#[test]
fn a_waiver_covers_what_was_found_and_shows_at_the_publish_gate() {
    let (world, remote) = with_remote();
    world.agent.once("implement", leaking);
    world.start("pay");
    world.approve_designs("pay");
    world.blocked("pay", "secret");
    world.ok("req unblock pay --waive 'A sample from the docs'");
    let gate = world.gate("pay", PUBLISH);
    let shown = world.ok(format!("approval show {}", gate["id"])).text();
    assert_contains(shown, "A sample from the docs");

    world.agent.once("fix", |job| {
        job.write("other.py", &token());
        job.usual()
    });
    world.respond(&gate, json!({"confirm": false, "request_changes": "More."}));
    let message = text(&world.blocked("pay", "secret")["message"]);
    assert!(message.contains("other.py:1") && !message.contains("config.py"), "{message}");
    assert!(!history(&remote).contains("other.py"));
}

#[test]
fn every_secret_in_a_file_is_named_and_the_waiver_holds_in_the_release() {
    let (world, _) = with_remote();
    world.ok("repo update app --deliver document");
    let created = world.json("req create Pay --repo app");
    let two = format!("{0}\n{0}\n{1}\n", token(), token().replace('a', "c"));
    world.worktree_of(&created, "app").write("fix.txt", &two);
    world.run("req finish pay");
    let message = text(&world.blocked("pay", "secret")["message"]);
    assert_eq!([1, 2, 3].map(|it| message.contains(&format!("fix.txt:{it}"))), [true, false, true]);
    world.ok("req unblock pay --waive samples");
    world.finished("pay");

    world.ok("release create May --req pay");
    world.worktree_of(&world.json("release integrate may"), "app").commit("notes.md", "By hand.\n");
    world.ok("release integrate may");
}

#[test]
fn a_waiver_covers_only_the_secrets_that_were_named() {
    let (world, remote) = with_remote();
    let many: String =
        (10..31).map(|it| format!("{}\n", token().replace("B2", &it.to_string()))).collect();
    world.worktree_of(&world.json("req create Pay --repo app"), "app").write("keys.txt", &many);
    assert_contains(&world.refused("req finish pay", "push_refused")["message"], "and 1 more");
    world.run("req unblock pay --waive samples");
    world.until("req show pay", |it| it["block"]["message"].to_string().contains("keys.txt:21 "));
    assert_eq!(remote.git("branch --list"), "* main");
    world.ok("req unblock pay --waive 'A sample too'");
    world.finished("pay");
}

#[test]
fn each_kind_of_secret_is_found_wherever_it_is_in_the_history() {
    let mut world = World::empty();
    world.variables.insert("DEPLOY_TOKEN", "from-the-environment-1".into());
    let app = world.checkout("app");
    app.write(".gitignore", ".env\n");
    app.commit("old.md", &format!("{}\n{}\n", "Known already.\n".repeat(20), token()));
    app.write(".env", "DB_PASSWORD=from-a-copied-file-2\n");
    world.ok(format!("repo add app {} --copy .env", quote(&app.path)));
    world.ok("req create Pay --repo app");
    let worktree = world.repo_at("home/work/requirements/pay/app");
    worktree.git("mv old.md moved.md");
    let harmless = worktree.commit("url.md", "postgres://app:${PASSWORD}@db\n");
    worktree.commit("gone.md", "\nfrom-the-environment-1\n");
    worktree.git("rm gone.md");
    worktree.write("copied.md", "from-a-copied-file-2\r\n");
    worktree.write("url.md", "postgres://app:tr0ub4dor3@db\n");
    let wide = format!("\u{feff}\n\n{}", token());
    let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(worktree.path.join("wide.md"), wide).unwrap();

    let refusal = world.refused(format!("req finish pay -m {}", token()), "push_refused");
    let message = text(&refusal["message"]);
    for place in ["gone.md:2", "copied.md:1", "url.md:1", "wide.md:3", "its message"] {
        assert_contains(&message, place);
    }
    assert!(!message.contains("moved.md") && !message.contains(&token()), "{message}");
    assert_eq!(app.git("branch --list"), "* main");

    worktree.git(format!("reset --hard {harmless}"));
    world.ok("req unblock pay");
    world.until("req show pay", |it| it["status"] == "ready");
    assert_eq!(app.git("rev-parse feature/pay"), harmless);
}

#[test]
fn a_persons_commit_on_a_release_branch_is_scanned_too() {
    let (world, remote) = with_remote();
    world.ok("req create Pay --repo app");
    world.write("home/work/requirements/pay/app/pay.txt", "pay\n");
    world.ok("req finish pay");
    world.ok("release create May --req pay");
    world.ok("release integrate may");
    let worktree = world.repo_at("home/work/releases/may/app");
    worktree.commit("hotfix.py", &token());
    assert_contains(
        &world.refused("release integrate may", "push_refused")["message"],
        "hotfix.py",
    );
    assert_ne!(world.run("release publish may --tested").status, Some(0));

    worktree.write("hotfix.py", "mended\n");
    worktree.git("commit --all --amend --no-edit");
    world.ok("release integrate may");
    world.ok("release publish may --tested");
    assert_eq!(remote.git("show main:hotfix.py"), "mended");
    assert!(!history(&remote).contains(&token()));
}
