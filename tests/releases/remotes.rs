//! Remotes that are reached through the user's git, and that hang, refuse or vanish.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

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

/// Serves the world's repos on loopback, through `git http-backend`, to `me:right` alone.
fn serve(world: &World) -> String {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.local_addr().unwrap());
    let mut backend = world.tool("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", world.path(""));
    backend.env("GIT_HTTP_EXPORT_ALL", "1").env("REMOTE_USER", "me");
    std::thread::spawn(move || server.incoming().flatten().for_each(|it| answer(it, &mut backend)));
    url
}

fn answer(mut stream: TcpStream, backend: &mut Command) {
    let mut request = BufReader::new(stream.try_clone().unwrap());
    let lines = request.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|it| it.strip_prefix(name)).unwrap_or_default();
    let mut body = vec![0; header("Content-Length: ").parse().unwrap_or(0)];
    request.read_exact(&mut body).unwrap();
    if header("Authorization: ") != "Basic bWU6cmlnaHQ=" {
        let reply = "HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"git\"\r\n\r\n";
        return stream.write_all(reply.as_bytes()).unwrap();
    }
    let words: Vec<_> = head[0].split(' ').collect();
    let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
    backend.env("REQUEST_METHOD", words[0]).env("PATH_INFO", path).env("QUERY_STRING", query);
    backend.env("CONTENT_TYPE", header("Content-Type: "));
    let mut running = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    running.stdin.take().unwrap().write_all(&body).unwrap();
    let reply = running.wait_with_output().unwrap().stdout;
    stream.write_all(&[b"HTTP/1.0 200 OK\r\n", reply.as_slice()].concat()).unwrap();
}

#[test]
fn an_http_remote_never_prompts_and_is_reached_with_the_users_credential_helper() {
    let mut world = World::empty();
    let askpass = world.script("askpass", "touch \"$HOME/prompted\"; echo right");
    world.variables.insert("GIT_ASKPASS", askpass.into());
    world.add_agent("scripted");
    let (app, url) = (world.remote("app"), serve(&world) + "/app.git");
    let add = format!("repo add app {url} --test 'sh test.sh'");
    let error = world.refused(&add, "remote");
    assert_says(&error, &[&url, "wants a user name and password", "credential helper"]);
    assert!(!world.path("user/prompted").exists());
    assert!(world.entries("home/work/repos").is_empty());

    world.script("git-credential-mine", "echo username=me; echo password=right");
    world.repo_at("").git("config --global credential.helper mine");
    world.ok(add);
    world.start("pay");
    world.ship("pay");
    assert_published_as_tested(&world.release("pay"), "app", &app);
    world.ok("release verify pay");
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
