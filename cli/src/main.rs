use std::process::ExitCode;

use workspace_cli::{daemon, demo};
use workspace_core::attachment::reader;
use workspace_core::process::{keeper, sandbox};

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    match arguments.as_slice() {
        [_, mode, rest @ ..] if mode == keeper::MODE => keeper::main(rest),
        [_, mode, rest @ ..] if mode == sandbox::MODE => sandbox::main(rest),
        [_, mode, home, flags @ ..] if mode == daemon::MODE => {
            daemon::serve_detached(home.as_ref(), flags)
        }
        [_, mode] if mode == demo::agent::MODE => demo::agent::main(),
        [_, mode, kind] if mode == reader::MODE => reader::main(kind),
        _ => workspace_cli::main(&arguments),
    }
}
