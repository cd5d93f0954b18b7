//! Chats, notifications and MCP, through the real binary with the scripted agent.

#[allow(dead_code, reason = "this target uses a part of it")]
#[path = "../web/device.rs"]
mod device;
#[path = "../harness/mod.rs"]
mod harness;

mod cards;
mod client;
mod mcp;
mod notifications;
mod races;
mod scope;
mod sessions;
mod views;
mod work;

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("chat");
}
