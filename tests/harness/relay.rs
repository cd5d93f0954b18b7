//! The scripted agent's program: a `command` agent that does what the test at a socket tells it.
//!
//! It sends its process id and then its standard input. Each line that comes back is an order:
//! `{"print": line}`, `{"sh": script}` or `{"exit": status}`.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::{Command, ExitCode, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

fn main() -> io::Result<ExitCode> {
    let socket = UnixStream::connect(std::env::args_os().nth(1).unwrap_or_default())?;
    let test = Arc::new(Mutex::new(socket.try_clone()?));
    let tell = move |line: String| writeln!(test.lock().unwrap(), "{line}");
    tell(std::process::id().to_string())?;
    let forward = tell.clone();
    std::thread::spawn(move || io::stdin().lines().try_for_each(|line| forward(line?)));

    for order in BufReader::new(socket).lines() {
        let order: Value = serde_json::from_str(&order?)?;
        if let Some(line) = order["print"].as_str() {
            writeln!(io::stdout(), "{line}")?;
        } else if let Some(script) = order["sh"].as_str() {
            let ran = Command::new("sh").args(["-c", script]).stdin(Stdio::null()).output()?;
            let [stdout, stderr] = [&ran.stdout, &ran.stderr].map(|it| String::from_utf8_lossy(it));
            let status = ran.status.code();
            tell(json!({"status": status, "stdout": stdout, "stderr": stderr}).to_string())?;
        } else if let Some(status) = order["exit"].as_u64() {
            return Ok(ExitCode::from(status as u8));
        }
    }
    Ok(ExitCode::SUCCESS)
}
