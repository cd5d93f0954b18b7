use std::process::ExitCode;

use workspace_core::process::keeper;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|mode| mode == keeper::MODE) {
        return keeper::main(&arguments[2..]);
    }
    ExitCode::from(2)
}
