//! An MCP client that shares no code with the server, and a person's moves in a chat.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::harness::*;

pub struct Mcp {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Mcp {
    pub fn of_user(world: &World) -> Self {
        Self::start(&mut world.command("mcp serve"))
    }

    /// The server that a chat job names.
    pub fn of(job: &Job) -> Self {
        let server = &job.line["mcp"];
        let variables = server["env"].as_object().unwrap().iter().map(|it| (it.0, text(it.1)));
        let mut command = Command::new(text(&server["command"]));
        command.args(server["args"].as_array().unwrap().iter().map(text));
        Self::start(command.env_clear().envs(variables))
    }

    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut mcp = Self { replies: BufReader::new(child.stdout.take().unwrap()), child };
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        assert_eq!(
            mcp.request("initialize", hello)["result"]["serverInfo"]["name"],
            "workspace-cli"
        );
        mcp.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.write(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn tools(&mut self) -> Vec<String> {
        column(self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap(), "name")
    }

    /// The tool's JSON, which for a refusal has `error`.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let found: Value =
            serde_json::from_str(&text(&reply["result"]["content"][0]["text"])).unwrap();
        assert_eq!(
            reply["result"]["isError"],
            found["error"]["code"].is_string() && found["id"].is_null(),
            "{reply}"
        );
        found
    }

    fn write(&mut self, message: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn reply(words: &str) -> Value {
    json!({"reply": words, "actions": []})
}

impl World {
    /// Queues a message in chat 1, and gives its id.
    #[track_caller]
    pub fn post(&self, rest: &str) -> String {
        text(&self.json(format!("chat send 1 --no-wait {rest}"))["id"])
    }

    #[track_caller]
    pub fn message(&self, id: &str, status: &str) -> Value {
        self.until(format!("api GET messages/{id}"), |it| it["status"] == status)
    }

    /// Its analysis has failed three times, and it is blocked. Gives the job's id.
    pub fn broken(&self, key: &str) -> String {
        for _ in 0..3 {
            self.agent.once("analysis", |job| {
                job.print(format!("no module named {}", job.key()));
                job.exit(3)
            });
        }
        self.start(key);
        text(&self.blocked(key, "attempts_used_up")["job"])
    }
}
