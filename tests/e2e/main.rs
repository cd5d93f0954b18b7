//! The product as a user meets it: the real binary, git and SQLite, with a scripted agent.

#[path = "../harness/mod.rs"]
mod harness;

mod agent;
mod analysis;
mod approval;
mod command_line;
mod daemon;
mod demo;
mod development;
mod input;
mod job;
mod publish;
mod recovery;
mod ship;
mod steer;
mod test_command;

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("e2e");
}
