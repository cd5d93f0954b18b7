//! The web service, through the real binary: every server here is one that its test started.

#[path = "../harness/mod.rs"]
mod harness;

mod api;
mod bad_requests;
mod device;
mod diagnosis;
mod diffs;
mod guard;
mod listener;
mod openapi;
mod pairing;
mod remote;
mod secrets;
mod streams;
mod tls;

#[test]
fn every_file_is_a_module() {
    harness::assert_no_forgotten_modules("web");
}
