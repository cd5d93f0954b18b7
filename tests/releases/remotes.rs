//! Remotes that are reached through the user's git, and that hang, refuse or vanish.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::harness::*;
use crate::{assert_says, at_the_gate};

/// The remote `far`, behind a stand-in for ssh that runs the command here. It hangs while the
/// file `hang` exists, and leaves its process id in `hanging`.
fn behind_ssh(config: &str) -> (World, Repo) {
    let (world, _) = World::configured(config);
    let far = world.remote("far");
    let root = quote(world.path(""));
    let body = format!(
        "cd {root}; if [ -e hang ]; then echo $$ > pid; mv pid hanging; exec sleep 600; fi; sh -c \"$2\""
    );
    let ssh = quote(world.script("stand-in-ssh", &body));
    world.repo_at("").git(format!("config --global core.sshCommand {ssh}"));
    world.repo_at("").git("config --global ssh.variant simple");
    world.ok("repo add far host.invalid:far.git --test 'sh test.sh'");
    (world, far)
}

#[test]
fn an_ssh_command_that_hangs_gets_a_deadline() {
    let (world, far) = behind_ssh("git_timeout = '8s'");
    world.write("hang", "");
    world.start_with("pay", "--repo far --ship");
    assert_says(&world.blocked("pay", "failure"), &["`far`", "did not answer", "SSH", "unblock"]);
    fs::remove_file(world.path("hang")).unwrap();
    world.ok("req unblock pay");
    world.ship("pay");
    assert_published_as_tested(&world.release("pay"), "far", &far);
}

#[test]
fn while_a_remote_hangs_other_repos_work_and_a_cancel_ends_the_wait() {
    let (world, _) = behind_ssh("");
    world.write("hang", "");
    world.start_with("stuck", "--repo far");
    world.wait("ssh hangs", || world.path("hanging").exists());
    let pid = world.repo_at("").read("hanging").trim().parse().unwrap();
    world.start("pay");
    world.ship("pay");
    assert!(is_alive(pid));
    world.ok("req cancel stuck --reason 'It hangs'");
    world.wait("ssh has ended", || !is_alive(pid));
}

#[test]
fn an_http_remote_that_wants_a_password_never_prompts() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/app.git", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let reply = "HTTP/1.1 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\
                Content-Length: 0\r\nConnection: close\r\n\r\n";
            let _ = stream.write_all(reply.as_bytes());
        }
    });
    let mut world = World::empty();
    let askpass = world.script("askpass", "touch \"$HOME/prompted\"");
    world.variables.insert("GIT_ASKPASS", askpass.into());
    let error = world.refused(format!("repo add app {url}"), "remote");
    assert_says(&error, &[&url, "wants a user name and password", "credential helper"]);
    assert!(!world.path("user/prompted").exists());
    assert!(world.entries("home/work/repos").is_empty());

    world.script(
        "git-credential-mine",
        "touch \"$HOME/asked\"; echo username=me; echo password=wrong",
    );
    world.repo_at("").git("config --global credential.helper mine");
    world.refused(format!("repo add app {url}"), "remote");
    assert!(world.path("user/asked").exists());
}

#[test]
fn a_remote_that_vanishes_before_the_push_is_named_and_the_yes_stands() {
    let (world, app, gate) = at_the_gate();
    fs::rename(&app.path, world.path("away")).unwrap();
    world.respond(&gate, json!({"confirm": true}));
    assert_says(&world.blocked("pay", "failure"), &["`app`", "still there", "release publish rel"]);
    fs::rename(world.path("away"), &app.path).unwrap();
    assert_published_as_tested(&world.json("release publish rel"), "app", &app);
}

#[test]
fn a_remote_that_refuses_the_feature_branch_keeps_the_work() {
    let (world, [app]) = World::with_remotes(["app"]);
    let worktree = world.worktree_of(&world.json("req create Pay --key pay --repo app"), "app");
    worktree.write("pay.txt", "paid");
    let hook = world.hook(app.path.join("hooks/pre-receive"), "echo over quota; exit 1");
    assert_says(&world.refused("req finish pay", "push_refused"), &["`app`", "over quota"]);
    assert_eq!(worktree.read("pay.txt"), "paid");
    fs::remove_file(hook).unwrap();
    world.ok("req finish pay");
    assert_eq!(app.git("show feature/pay:pay.txt"), "paid");
}
