//! JSON-RPC on a wire, as Codex and ACP agents speak it.

use serde::Serialize;
use serde_json::{Value, json};

use super::Step;
use super::wire::{Incoming, Wire};

impl Wire {
    pub fn request(&mut self, id: &str, method: &str, params: impl Serialize) {
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
    }

    pub fn notify(&mut self, method: &str, params: impl Serialize) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// `request` is the id of the agent's request as JSON, so that a number goes back as a number.
    pub fn respond(&mut self, request: &str, result: impl Serialize) {
        let id: Value = serde_json::from_str(request).unwrap_or_default();
        self.send(json!({"jsonrpc": "2.0", "id": id, "result": result}));
    }

    pub fn decline(&mut self, id: &Value) {
        let error = json!({"code": -32601, "message": "This client does not offer that."});
        self.send(json!({"jsonrpc": "2.0", "id": id, "error": error}));
    }

    /// Gives the whole reply to a request before the first turn, when nothing else that the agent
    /// says matters yet. The method is also the id.
    pub async fn call(&mut self, method: &str, params: impl Serialize) -> Step<Value> {
        self.request(method, method, params);
        loop {
            let Incoming::Message(message) = self.next().await? else { continue };
            match (message["method"].is_string(), message.get("id")) {
                (true, Some(id)) => self.decline(id),
                (false, Some(id)) if id == method => return Ok(message),
                _ => {}
            }
        }
    }
}
