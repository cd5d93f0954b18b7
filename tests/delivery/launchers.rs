//! Agents and tests that start through the real `bwrap` and the real Slurm.

use crate::cluster::Cluster;
use crate::harness::*;
use crate::isolation::{isolated, isolated_as_root};

fn launch_through(world: &World, launcher: &str) {
    for role in ["analysis", "coding", "review", "testing"] {
        world.ok(format!("pool set {role} --launcher {}", quote(launcher)));
    }
}

#[test]
fn bwrap_confines_a_command_agent_and_the_tests() {
    isolated(async {
        let (world, app) = World::with_app();
        crate::allow(&world, "bwrap");
        let work = quote(world.path("home/work"));
        launch_through(
            &world,
            &format!("bwrap --ro-bind / / --dev /dev --bind {work} {work} --setenv BOXED yes"),
        );
        world.ok("repo update app --test 'test $BOXED = yes'");
        world.agent.on("implement", |job| {
            assert_contains(job.sh("touch $HOME/escaped").stderr, "Read-only file system");
            job.usual()
        });
        world.start("pay");
        world.ship("pay");
        assert_eq!(app.read("pay.txt"), "implement s1\n");
    });
}

fn on_slurm() -> (Cluster, World, Repo) {
    let mut world = World::empty();
    let cluster = Cluster::start(&mut world);
    world.add_agent("scripted");
    let app = world.checkout("app");
    world.add_repo("app", &app);
    launch_through(&world, "srun --ntasks 1");
    (cluster, world, app)
}

#[test]
fn several_requirements_ship_through_slurm() {
    isolated_as_root(async {
        let (cluster, world, app) = on_slurm();
        world.ok("repo update app --test 'test -n \"$SLURM_JOB_ID\"'");
        world.agent.on("implement", |job| {
            job.sh("test -n \"$SLURM_JOB_ID\"").exits(0);
            // Slurm started it on the daemon's own machine, and it is still one of ours.
            assert_contains(
                job.sh("workspace pool disable coding").exits(1).stderr,
                "cannot change anything",
            );
            job.usual()
        });
        // The node has room for two, so the third waits in Slurm's queue.
        let (keys, held) = (["a", "b", "c"], [(); 2].map(|()| world.agent.hold("analysis")));
        keys.iter().for_each(|key| world.start_with(key, "--repo app"));
        let held = held.map(|it| it.arrived());
        world.wait("one is queued", || cluster.jobs().contains(&"PENDING".into()));
        held.into_iter().for_each(Job::proceed);
        keys.iter().for_each(|key| world.approve_designs(key));
        for key in keys {
            world.until(format!("req show {key}"), |it| it["status"] == "ready");
        }
        world.ok("release create May --req a --req b --req c");
        world.publish("a");
        assert_eq!(keys.map(|key| app.read(&format!("{key}.txt"))), ["implement s1\n"; 3]);
    });
}

#[test]
fn a_crash_and_a_cancel_end_the_slurm_job_and_a_lost_node_is_a_retry() {
    isolated_as_root(async {
        let (cluster, world, _app) = on_slurm();
        world.ok("pool set testing --launcher ''");
        let [crashed, cancelled, lost] = [(); 3].map(|()| world.agent.hold("analysis"));
        let ends = |job: &Job| {
            world.wait("the job is gone", || !is_alive(job.pid) && cluster.jobs().is_empty());
        };
        world.start("pay");
        let job = crashed.arrived();
        world.kill_daemon();
        ends(&job);

        world.ok("daemon start");
        let job = cancelled.arrived();
        let id = text(&job.line["job"]);
        world.ok(format!("job cancel {id} --reason enough"));
        ends(&job);

        world.ok(format!("job retry {id}"));
        let job = lost.arrived();
        cluster.run("scontrol update NodeName=localhost State=DOWN Reason=lost");
        world.wait("the agent is gone", || !is_alive(job.pid));
        cluster.run("scontrol update NodeName=localhost State=RESUME");
        world.gate("pay", FINALS);
        assert_eq!(world.json(format!("job show {id}"))["attempt"], 2);
    });
}
