//! Puts a test where it can reach no network, no credential and no agent but its own.

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// Holds the outer `PATH` inside, where only [`tool`] looks at it.
const TOOLS: &str = "AGENT_TESTS_TOOLS";

/// All that is on the `PATH` inside: what the harness looks for there.
const PROGRAMS: &str = "ps git sh basename cat chmod cp dirname env grep ls mkdir mv rm sed sleep \
    touch tr uname wc";

/// Runs the calling test again in a loopback-only network namespace, with a cleared environment.
pub fn isolated(test: impl Future<Output = ()>) {
    isolate(Command::new(tool("unshare")).arg("-rn"), test);
}

/// The same as the machine's real root, for programs that set their groups, and with the host
/// name `localhost`.
#[allow(dead_code, reason = "only the delivery suite needs it")]
pub fn isolated_as_root(test: impl Future<Output = ()>) {
    let is_root = rustix::process::geteuid().is_root();
    let mut command = Command::new(tool(if is_root { "env" } else { "sudo" }));
    let named = r#""$0" localhost && exec "$@""#;
    command.arg(tool("unshare")).args(["-nu", "/bin/sh", "-c", named]).arg(tool("hostname"));
    isolate(&mut command, test);
}

fn isolate(unshare: &mut Command, test: impl Future<Output = ()>) {
    if is_isolated() {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let test = async { tokio::time::timeout(Duration::from_mins(6), test).await };
        return runtime.block_on(test).expect("the test hangs");
    }
    let thread = std::thread::current();
    let bin = tempfile::tempdir().unwrap();
    for name in PROGRAMS.split_whitespace() {
        std::os::unix::fs::symlink(tool(name), bin.path().join(name)).unwrap();
    }
    // With only 127.0.0.1, `getaddrinfo` takes the machine to have no IPv4.
    let network = r#""$0" link set lo up && "$0" address add 127.0.0.2/8 dev lo && exec "$@""#;
    let output = unshare
        .args(["/bin/sh", "-c", network])
        .args([tool("ip"), tool("env")])
        .args(["-i", &format!("PATH={}", bin.path().display())])
        .arg(format!("{TOOLS}={}", env::var("PATH").unwrap()))
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread.name().unwrap(), "--nocapture"])
        .env_clear()
        .output()
        .unwrap();
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    println!("{printed}");
    assert!(output.status.success() && printed.contains(" 1 passed;"));
}

pub fn is_isolated() -> bool {
    env::var_os(TOOLS).is_some()
}

/// Finds an ordinary program of the machine.
pub fn tool(name: &str) -> PathBuf {
    let mut path = env::var_os(TOOLS).or(env::var_os("PATH")).unwrap();
    path.push(":/usr/sbin:/sbin");
    which::which_in(name, Some(path), "/")
        .unwrap_or_else(|_| panic!("These tests need `{name}`. Install it."))
}

/// Makes the test's own namespace like a container in which no sandbox can start.
#[allow(dead_code, reason = "only the agents suite needs it")]
pub fn forbid_user_namespaces() {
    assert!(is_isolated(), "outside the test's namespace this would change the machine");
    std::fs::write("/proc/sys/user/max_user_namespaces", "0").unwrap();
}
