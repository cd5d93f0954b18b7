//! A full disk stops work with a block that says so, and the work goes on once there is room.

use crate::harness::*;

/// Waits out a block that no command lifts.
fn unblocked(world: &World, key: &str) {
    world.wait("the block is lifted", || world.requirement(key)["block"].is_null());
}

#[test]
fn nothing_starts_without_room_and_a_restart_with_room_goes_on() {
    let (world, _) = World::configured("min_free_mib = 1_000_000_000_000");
    world.start("pay");
    let block = world.blocked("pay", "failure");
    assert_eq!(block["code"], "disk_full");
    assert_contains(&block["next"], "workspace gc");
    assert_eq!(world.entries("home/work/requirements"), [""; 0]);

    world.write("home/config.toml", "");
    world.ok("daemon restart");
    unblocked(&world, "pay");
    world.ship("pay");
}

#[cfg(all(feature = "small-disk", target_os = "linux"))]
mod filled {
    use std::process::Command;
    use std::{env, fs};

    use super::*;

    /// Runs the calling test again where it may mount, with a home on a disk of 64 MiB.
    fn on_a_small_disk(test: fn(&World, &Repo)) {
        const INSIDE: &str = "SMALL_DISK";
        if env::var_os(INSIDE).is_none() {
            let mut again = Command::new("unshare");
            again.arg("-rm").arg(env::current_exe().unwrap()).env(INSIDE, "1");
            let ran = again.args(["--exact", std::thread::current().name().unwrap()]).output();
            let ran = ran.unwrap();
            let printed = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
            return assert_contains(printed, " 1 passed;");
        }
        let world = World::empty();
        let home = world.path("home");
        fs::create_dir(&home).unwrap();
        let tmpfs = ["-t", "tmpfs", "-o", "size=64m", "tmpfs"];
        Output::of(Command::new("mount").args(tmpfs).arg(&home)).exits(0);
        world.write("home/config.toml", "min_free_mib = 16");
        world.add_agent("scripted");
        let app = world.checkout("app");
        world.add_repo("app", &app);
        test(&world, &app);
        world.ok("doctor");
        world.ok("daemon stop");
        Output::of(Command::new("umount").arg("--lazy").arg(home)).exits(0);
    }

    fn fill(world: &World) -> String {
        format!("cat /dev/zero >{}", quote(world.path("home/filler")))
    }

    fn blocks_and_goes_on(world: &World) {
        assert_eq!(world.blocked("pay", "failure")["code"], "disk_full");
        fs::remove_file(world.path("home/filler")).unwrap();
        unblocked(world, "pay");
        world.wait("its release is free too", || {
            world.items("release list").iter().all(|it| it["health"] != "blocked")
        });
        world.publish("pay");
    }

    #[test]
    fn under_an_agent_it_costs_no_attempt_and_no_edit() {
        on_a_small_disk(|world, app| {
            let coder = world.agent.hold("implement");
            world.start("pay");
            world.approve_designs("pay");
            let mut coder = coder.arrived();
            coder.write("half.txt", "half done");
            world.heard(&mut coder);
            assert_contains(coder.sh(&fill(world)).stderr, "No space left");
            (0..200).for_each(|_| coder.print("It does not fit. ".repeat(100)));
            coder.exit(1);
            blocks_and_goes_on(world);
            let resumed = world.agent.runs("implement").remove(1);
            assert_eq!(
                (&resumed["session"], &resumed["attempt"]),
                (&json!("implement-1"), &json!(1))
            );
            assert_eq!(app.read("half.txt"), "half done");
        });
    }

    #[test]
    fn under_the_tests_it_is_no_bug_and_a_crash_meanwhile_does_no_harm() {
        on_a_small_disk(|world, _| {
            let once =
                format!("test -e $TMPDIR/once || {{ touch $TMPDIR/once; {}; }}", fill(world));
            world.ok(format!(
                "repo update app --test {}",
                quote(format!("test ! -e pay.txt || {once}"))
            ));
            world.start("pay");
            world.approve_designs("pay");
            world.blocked("pay", "failure");
            world.kill_daemon();
            blocks_and_goes_on(world);
            assert_eq!(world.items("bug list").len(), 0);
        });
    }
}
