//! Delivery through the real `gh` and `svn`, and launching through the real `bwrap` and Slurm.
//!
//! Run it with `cargo test --features real-tools --test delivery`.

#[path = "../harness/mod.rs"]
mod harness;
#[path = "../agents/isolation.rs"]
mod isolation;

mod cluster;
mod forge;
mod launchers;
mod requests;
mod svn;

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("delivery");
}

/// Puts one of the machine's programs on the world's `PATH`.
fn allow(world: &harness::World, name: &str) {
    std::os::unix::fs::symlink(isolation::tool(name), world.program(name)).unwrap();
}
