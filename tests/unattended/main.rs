//! What keeps a night's work safe: guards, limits, bounded output, backups and checks.

#[path = "../harness/mod.rs"]
mod harness;

mod backup;
#[cfg(feature = "real-tools")]
mod clock;
mod disk;
mod doctor;
mod formats;
mod gc;
mod guards;
mod leaks;
mod limits;
mod processes;

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("unattended");
}
