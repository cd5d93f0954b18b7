//! The daemon process itself.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{Write, stderr, stdout};
use std::os::fd::RawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;

use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::writer::{BoxMakeWriter, MakeWriterExt};
use workspace_actors::{Engine, Options};
use workspace_core::config::Config;
use workspace_core::home::Home;
use workspace_core::process::{Environment, Launcher};
use workspace_core::{Code, Error, Machine, Result, space};
use workspace_web::Build;

use super::log::Log;
use super::{NO_DISPATCH, Socket, binary, build, build_file, last_build, try_lock};

/// Runs the daemon in this terminal until it is told to stop.
pub fn serve(home: &Home) -> Result<()> {
    home.create()?;
    log_to(BoxMakeWriter::new(Mutex::new(Log::open(home)?).and(stderr)));
    run(home, Options::default(), || {})
}

/// Runs the daemon on its own. Standard error is its log, and one line on standard output tells
/// the process that started it how the start went.
pub fn serve_detached(home: &Path, flags: &[OsString]) -> ExitCode {
    close_inherited_files();
    // This fails only for a process that already leads its group.
    let _ = rustix::process::setsid();
    let home = Home::new(home);
    let report = |result: Result<()>| {
        // Whoever started it may have gone.
        let _ = writeln!(stdout(), "{}", serde_json::json!(result));
        let _ = rustix::stdio::dup2_stdout(stderr());
    };
    let no_dispatch = flags.iter().any(|it| it == NO_DISPATCH);
    let ran = Log::open(&home).and_then(|log| {
        log_to(BoxMakeWriter::new(Mutex::new(log.with_stderr())));
        run(&home, Options { no_dispatch, ..Options::default() }, || report(Ok(())))
    });
    match ran {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(%error, "the daemon cannot run");
            report(Err(error));
            ExitCode::FAILURE
        }
    }
}

/// A caller that reads a pipe to its end would otherwise wait for as long as the daemon lives.
#[expect(unsafe_code)]
fn close_inherited_files() {
    let listed = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> = listed.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    // The listing's own descriptor is among them, and is closed by now.
    let inherited = |fd: &RawFd| *fd > 2 && fs::metadata(format!("/dev/fd/{fd}")).is_ok();
    for fd in open.into_iter().filter(inherited) {
        // SAFETY: it is open, and nothing owns it: the process has one thread and no file yet.
        unsafe { rustix::io::close(fd) };
    }
}

/// Once glibc has freed one large block it keeps later ones, in each thread, so an agent's long
/// lines would add up. A fixed threshold gives each back at once.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn return_large_blocks() {
    use std::ffi::c_int;
    const M_MMAP_THRESHOLD: c_int = -3;
    // SAFETY: this is its signature in `malloc.h`, and it takes any values.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_MMAP_THRESHOLD, 512 * 1024);
}

fn log_to(writer: BoxMakeWriter) {
    let filter = EnvFilter::try_from_env("WORKSPACE_LOG").unwrap_or_else(|_| "info".into());
    // Reporting a failed write would panic on a full disk, because standard error is the log.
    let log = tracing_subscriber::fmt().log_internal_errors(false);
    log.with_env_filter(filter).with_ansi(false).with_writer(writer).init();
}

fn run(home: &Home, options: Options, ready: impl FnOnce()) -> Result<()> {
    // Only the end of the process frees the lock, which is how `stop` knows that it has come.
    std::mem::forget(lock(home)?);
    let failed = |cause| Error::io(format!("prepare {}", home.runtime().display()), cause);
    fs::set_permissions(home.runtime(), Permissions::from_mode(0o700)).map_err(failed)?;
    let machine = machine(home)?;
    space::tend_reserve(&machine);
    if last_build(home).as_deref() != Some(build()) {
        fs::write(build_file(home), build()).map_err(failed)?;
    }
    // SAFETY: nothing has opened the database yet.
    #[expect(unsafe_code)]
    unsafe {
        workspace_core::store::skip_memory_statistics();
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_large_blocks();
    // The heavy work is in child processes and on blocking threads.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.map_err(|cause| Error::io("start the daemon's threads", cause))?;
    let served = runtime.block_on(listen(machine, options, ready));
    runtime.shutdown_timeout(Duration::from_secs(5));
    served
}

pub fn machine(home: &Home) -> Result<Machine> {
    Ok(Machine {
        home: home.clone(),
        config: Config::read(&home.config())?.into(),
        launcher: Launcher::new(binary()?),
        environment: Environment::new(std::env::vars_os()).into(),
    })
}

/// No daemon can run while the result lives.
pub fn lock(home: &Home) -> Result<File> {
    // A command that looks for a daemon holds the lock for an instant.
    for _ in 0..20 {
        if let Some(lock) = try_lock(home)? {
            return Ok(lock);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Err(Error::new(Code::InUse, format!("A daemon already runs in {}.", home.root().display()))
        .next("workspace daemon stop"))
}

async fn listen(machine: Machine, options: Options, ready: impl FnOnce()) -> Result<()> {
    let (socket, file) = (Socket::of(&machine.home)?, Socket::file(&machine.home));
    let shutdown = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signal = signal(kind).map_err(|cause| Error::io("watch for signals", cause))?;
        let shutdown = shutdown.clone();
        tokio::spawn(async move {
            signal.recv().await;
            shutdown.cancel();
        });
    }
    #[cfg(feature = "test-fakes")]
    let options = Options { faults: super::faults::from_environment(), ..options };
    let engine = Engine::start(machine, options).await?;
    let served = async {
        // A crash leaves the old one behind.
        let _ = fs::remove_file(&file);
        let listener = UnixListener::bind(socket.path())
            .map_err(|cause| Error::io(format!("listen on {}", file.display()), cause))?;
        tracing::info!(pid = std::process::id(), build = build(), "started");
        ready();
        let build = Build { version: env!("CARGO_PKG_VERSION").into(), id: build().into() };
        workspace_web::serve(engine.clone(), listener, build, shutdown).await
    };
    let served = served.await;
    let _ = fs::remove_file(&file);
    engine.stop().await;
    tracing::info!("stopped");
    served
}
