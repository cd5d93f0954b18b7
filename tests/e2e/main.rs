//! The product as a user meets it: the real binary, git and SQLite, with a scripted agent.

#[path = "../harness/mod.rs"]
mod harness;

mod agent;
mod analysis;
mod approval;
mod attachment;
mod change;
mod command_line;
mod daemon;
mod demo;
mod development;
mod flags;
mod folder;
mod import;
mod input;
mod job;
mod launcher;
mod manual;
mod plan;
mod publish;
mod recovery;
mod ship;
mod spare;
mod steer;
mod test_command;
mod usage;
mod ways_on;

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("e2e");
}
