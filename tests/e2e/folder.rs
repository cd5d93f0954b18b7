//! Delivery to a plain folder, and as documents.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::*;

/// A folder with no version control, registered as `app`.
fn plain() -> (World, Repo) {
    let world = World::new();
    let app = world.repo_at("app");
    for file in ["README.md", "old/gone.txt", "turns", "node_modules/big.js", "private.conf"] {
        app.write(file, "first\r\n");
    }
    app.write(".gitattributes", "* text=auto eol=lf\n");
    app.write("test.sh", "test ! -e node_modules\n");
    fs::set_permissions(app.path.join("private.conf"), PermissionsExt::from_mode(0o600)).unwrap();
    let refusal = world.refused(format!("repo add app {}", quote(&app.path)), "not_a_repo");
    assert_contains(&refusal["next"], "--plain");
    world.ok(format!("repo add app {} --plain --test 'sh test.sh'", quote(&app.path)));
    world.agent.on("implement", |job| {
        job.sh("echo second >> private.conf; chmod +x test.sh; rm -r old turns; mkdir turns
                echo new > turns/支付.txt; echo pay > pay.txt")
            .exits(0);
        symlink("pay.txt", job.worktrees()[0].join("link")).unwrap();
        json!({"summary": "Done."})
    });
    (world, app)
}

#[track_caller]
fn assert_written(world: &World, app: &Repo) {
    let all = ".gitattributes README.md link node_modules pay.txt private.conf test.sh turns";
    assert_eq!(world.entries("app").join(" "), all);
    assert_eq!(world.entries("app/turns"), ["支付.txt"]);
    assert_eq!([app.read("private.conf"), app.read("link")], ["first\r\nsecond\n", "pay\n"]);
    let mode = |file| app.path.join(file).metadata().unwrap().permissions().mode();
    assert_eq!((mode("private.conf") & 0o777, mode("test.sh") & 0o100), (0o600, 0o100));
}

#[test]
fn only_the_changed_files_are_written_back_and_the_next_change_builds_on_them() {
    let (world, app) = plain();
    world.run_in(app.path.join("old"), "ship 'Add pay' --key pay").exits(3);
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    assert_contains(world.run("ship --resume pay").text(), "written to the folder");
    app.write("README.md", "my edit\n");
    world.publish("pay");
    assert_written(&world, &app);
    assert_eq!(app.read("README.md"), "my edit\n");

    world.agent.once("implement", |job| {
        assert_eq!(job.sh("cat README.md link").stdout, "my edit\npay\n");
        job.usual()
    });
    world.start("more");
    world.ship("more");
    assert_eq!(app.read("more.txt"), "implement s1\n");
    world.ok("repo update app --test true");
    world.refused("repo update app --deliver pr", "invalid");
}

#[test]
fn an_overlapping_edit_blocks_the_publish_and_survives() {
    let (world, app) = plain();
    world.start("pay");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    for file in ["private.conf", "pay.txt", "old/gone.txt"] {
        app.write(file, "mine\n");
    }
    let before = world.entries("app");
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    let block = world.blocked("pay", "failure");
    assert_contains(&block["message"], "old/gone.txt, pay.txt, private.conf");
    assert_eq!((world.entries("app"), app.read("private.conf")), (before, "mine\n".into()));

    fs::remove_file(app.path.join("pay.txt")).unwrap();
    for file in ["private.conf", "old/gone.txt"] {
        app.write(file, "first\r\n");
    }
    world.ok("release publish pay");
    assert_written(&world, &app);
}

#[test]
fn a_write_back_that_failed_half_way_finishes_although_the_half_was_recorded() {
    let (world, app) = plain();
    world.agent.once("implement", writes(&[("README.md", "new\n"), ("old/gone.txt", "new\n")]));
    world.start("pay");
    world.approve_designs("pay");
    world.gate("pay", PUBLISH);
    let obstacle = app.path.join("old/.workspace-draft");
    fs::create_dir(&obstacle).unwrap();
    world.answer("pay", PUBLISH, json!({"confirm": true}));
    world.blocked("pay", "failure");
    assert_eq!([app.read("README.md"), app.read("old/gone.txt")], ["new\n", "first\r\n"]);

    world.ok("req create Other --repo app");
    world.refused("release publish pay", "io");
    world.refused("release cancel pay --reason no", "wrong_state");
    fs::remove_dir(obstacle).unwrap();
    world.ok("release publish pay");
    assert_eq!(app.read("old/gone.txt"), "new\n");
}

#[test]
fn a_repo_whose_mirror_has_the_only_copy_of_a_branch_is_not_removed() {
    let (world, _) = World::with_remotes(["app"]);
    world.ok("repo update app --deliver document");
    world.by_hand("pay", &["app"], "pay.txt", "pay\n");
    for line in ["create May --req pay", "integrate may", "cancel may --reason no"] {
        world.ok(format!("release {line}"));
    }
    world.at_rest("may");
    world.ok("req cancel pay --reason no");
    world.until("req show pay", |it| it["operation"].is_null());
    assert_contains(&world.refused("repo remove app", "in_use")["message"], "feature/pay");
}

struct KillAt(&'static str, usize);

impl Director for KillAt {
    fn reach(&mut self, point: &str) -> Option<String> {
        self.1 += usize::from(point.contains(self.0));
        // Each new daemon gets one file further.
        (point.contains(self.0) && [1, 3, 6, 10, 15].contains(&self.1)).then(|| "kill".into())
    }
}

#[test]
fn a_write_back_that_is_killed_after_each_file_finishes() {
    let (world, app) = plain();
    world.start("pay");
    world.approve_designs("pay");
    let gate = world.gate("pay", PUBLISH);
    world.ok("daemon stop");
    let killer = world.faults.direct(KillAt("after write back", 0));
    world.run(World::response(&gate, json!({"confirm": true})));
    world.released("pay");
    assert_written(&world, &app);
    world.ok("daemon stop");
    assert!(killer.end().1 > 15, "not every kill was reached");
}

#[test]
fn documents_give_the_tested_tree_and_change_nothing_at_the_source() {
    let world = World::new();
    let app = world.remote("app");
    world.add_repo("app", &app);
    world.ok("repo update app --deliver document");
    world.write(
        "user/.gitconfig",
        "[user]\nname = T\nemail = t@example.com\n[diff]\nnoprefix = true\n",
    );
    let before = app.git("for-each-ref");
    world.agent.once("implement", |job| {
        job.write("logo.bin", "\0\u{1}binary");
        job.write("dos.txt", "a\r\nb\r\n");
        job.usual()
    });
    for key in ["pay", "refund"] {
        world.start_with(key, "--repo app");
        world.approve_designs(key);
        world.until(format!("req show {key}"), |it| it["status"] == "ready");
    }
    world.ok("release create May --key may --req pay --req refund");
    world.publish("pay");
    assert_eq!(app.git("for-each-ref"), before);

    let repo = &world.release_of("pay")["repos"][0];
    let (folder, clone) = (text(&repo["handover"]["path"]), world.clone_of(&app, "clone"));
    assert_eq!(world.entries(&folder), ["0001-Add-pay.patch", "0002-Add-refund.patch"]);
    for patch in world.entries(&folder) {
        clone.git(format!("am --keep-cr {}", quote(format!("{folder}/{patch}"))));
    }
    assert_eq!(clone.tree("HEAD"), repo["integration"]["release"]["tree"]);
    assert_contains(world.repo_at("home/deliveries/may").read("REPORT.md"), "Add refund");
    assert_contains(world.ok("release show may").stdout, &folder);
    assert_contains(world.run("release verify may").exits(1).text(), "delivered as patches");
}
