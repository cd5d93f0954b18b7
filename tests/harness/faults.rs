//! Fails, panics or kills the daemon at a named point. Each transaction has the points `begin`,
//! `decide`, a `write` for each row, `commit` and `after commit`; each side effect of an operation
//! or a job has two `effect` points. Search for `faults.reach` to find the others.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

pub struct Faults {
    file: PathBuf,
}

/// Decides at each point, while the daemon waits there.
pub trait Director: Send + 'static {
    /// An action of [`Faults::arm`], `database` for the error of a failed write, or `kill-in-N`
    /// for a kill N microseconds later.
    fn reach(&mut self, point: &str) -> Option<String>;

    /// The daemon that it last heard has ended.
    fn ended(&mut self) {}
}

/// A director at work.
pub struct Directing<D> {
    pub director: Arc<Mutex<D>>,
    socket: PathBuf,
    thread: JoinHandle<()>,
}

impl<D> Directing<D> {
    /// The daemon must have stopped. Fails the test if the director has panicked.
    pub fn end(self) -> D {
        // Wakes the listener, which then finds its socket gone.
        let last = self.socket.with_extension("last");
        fs::rename(&self.socket, &last).unwrap();
        let _ = UnixStream::connect(&last);
        assert!(self.thread.join().is_ok(), "the director panicked");
        Arc::into_inner(self.director).unwrap().into_inner().unwrap()
    }
}

impl Faults {
    pub(super) fn new(file: PathBuf) -> Self {
        Self { file }
    }

    /// Sets the one fault: `error`, `panic` or `kill`. It lets `skip` points that begin with
    /// `point` pass, and fires once at the next.
    pub fn arm(&self, action: &str, skip: usize, point: &str) {
        // By a rename, so that the daemon never reads half a line.
        let draft = self.file.with_extension("new");
        fs::write(&draft, format!("{action} {skip} {point}\n")).unwrap();
        fs::rename(draft, &self.file).unwrap();
    }

    /// From now on `director` is asked at every point, by one daemon after another.
    pub fn direct<D: Director>(&self, director: D) -> Directing<D> {
        let (socket, director) = (self.file.with_extension("sock"), Arc::new(Mutex::new(director)));
        let (listener, path, shared) =
            (UnixListener::bind(&socket).unwrap(), socket.clone(), director.clone());
        let thread = thread::spawn(move || {
            for daemon in listener.incoming().flatten().take_while(|_| path.exists()) {
                for point in BufReader::new(&daemon).lines().map_while(Result::ok) {
                    let action = shared.lock().unwrap().reach(&point).unwrap_or_default();
                    let _ = (&daemon).write_all(format!("{action}\n").as_bytes());
                }
                shared.lock().unwrap().ended();
            }
        });
        Directing { director, socket, thread }
    }

    pub fn has_fired(&self) -> bool {
        fs::read_to_string(&self.file).unwrap().trim().is_empty()
    }

    /// From now on every point that the daemon reaches is noted. Forgets the earlier ones.
    pub fn record(&self) {
        fs::write(self.file.with_extension("log"), "").unwrap();
    }

    /// The points reached since [`Self::record`].
    pub fn reached(&self) -> Vec<String> {
        let log = fs::read_to_string(self.file.with_extension("log")).unwrap();
        log.lines().map(str::to_owned).collect()
    }
}
