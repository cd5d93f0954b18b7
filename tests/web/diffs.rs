//! Commits and changed files.

use crate::device::*;
use crate::harness::*;

#[test]
fn a_diff_shows_the_branch_as_it_is_follows_no_link_and_is_capped() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    let created = world.json("req create 'By hand' --key hand --repo app");
    let worktree = world.repo_at(text(&created["repos"][0]["path"]));
    let outside = world.write("outside.txt", "private words\n");
    std::os::unix::fs::symlink(&outside, worktree.path.join("link")).unwrap();
    let lines = |name: usize| format!("a line of the large file {name}\n").repeat(50_000);
    (0..12).for_each(|n| worktree.write(&format!("z{n}.txt"), &lines(n)));
    worktree.write("picture.bin", "\0\0\0");
    worktree.git("add .");
    let head = worktree.commit("说明.txt", "hello\n");

    let reply = device.get("/api/requirements/hand/diff?path=../../outside.txt");
    assert!(!reply.text.contains("private words"));
    let diff = reply.ok()["items"][0].take();
    assert_eq!((&diff["head"], &diff["commits"][0]["sha"]), (&json!(head), &json!(head)));
    let files = diff["files"].as_array().unwrap();
    let file = |path: &str| files.iter().find(|it| it["path"] == path).unwrap();
    assert_contains(&file("link")["patch"], "120000");
    assert_eq!(file("picture.bin")["binary"], true);
    assert_eq!(
        (&file("z0.txt")["truncated"], &file("z0.txt")["added"]),
        (&json!(true), &json!(50_000))
    );
    assert_eq!(file("说明.txt")["added"], 1);
    assert!(files.iter().map(|it| text(&it["patch"]).len()).sum::<usize>() <= 10 * 1024 * 1024);

    device.get("/api/requirements/..%2Fhand/diff").refused(400, "invalid");
    device.get("/api/requirements/main/diff").refused(404, "not_found");
}

#[test]
fn what_was_published_can_still_be_read() {
    let (world, _) = World::with_app();
    let device = Web::start(&world).pair(&world);
    world.start("pay");
    world.ship("pay");
    world.ok("repo sync app");
    let release = text(&world.requirement("pay")["release"]);
    for path in ["requirements/pay".into(), format!("releases/{release}")] {
        let diff = device.get(&format!("/api/{path}/diff")).ok();
        assert_contains(&diff["items"][0]["files"][0]["patch"], "+implement s1");
    }
}
