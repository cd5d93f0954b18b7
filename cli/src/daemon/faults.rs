//! Faults that a test asks for in the file named by `WORKSPACE_FAULTS`.
//!
//! A line is `ACTION SKIP POINT-PREFIX`. It lets `SKIP` matching points pass, fires at the next
//! one, and is removed. Every point reached is appended to `<file>.log`, if that exists.
//!
//! A test that listens at `<file>.sock` decides instead: it is sent each point as a line, and
//! answers with an action or an empty line.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use rustix::process::{Signal, getpid, kill_process};
use workspace_core::faults::Faults;
use workspace_core::{Code, Error, Result};

struct Plan {
    file: PathBuf,
    /// How many matching points each line has let pass.
    passed: HashMap<String, u64>,
    director: Option<BufReader<UnixStream>>,
}

pub fn from_environment() -> Faults {
    let Some(file) = std::env::var_os("WORKSPACE_FAULTS") else { return Faults::default() };
    let plan = Mutex::new(Plan { file: file.into(), passed: HashMap::new(), director: None });
    Faults::new(move |point| {
        let mut plan = plan.lock().expect("a panic fires outside the lock");
        let action = plan.ask(point).unwrap_or_else(|| plan.reach(point));
        // Under the lock, so that no other thread gets past a point meanwhile.
        if action.as_deref() == Some("kill") {
            return die();
        }
        drop(plan);
        match action.as_deref() {
            None => Ok(()),
            Some("error") => Err(Error::internal(format!("injected fault at {point}"))),
            Some("database") => Err(Error::new(Code::Database, format!("injected at {point}"))),
            Some("panic") => panic!("injected panic at {point}"),
            Some(other)
                if let Some(Ok(micros)) = other.strip_prefix("kill-in-").map(str::parse) =>
            {
                std::thread::spawn(move || {
                    std::thread::sleep(Duration::from_micros(micros));
                    die()
                });
                Ok(())
            }
            Some(other) => panic!("`{other}` is not a fault"),
        }
    })
}

fn die() -> Result<()> {
    kill_process(getpid(), Signal::KILL).map_err(Error::internal)
}

impl Plan {
    /// What the test that listens says, if one does.
    fn ask(&mut self, point: &str) -> Option<Option<String>> {
        let director = match &mut self.director {
            Some(director) => director,
            unset => {
                let socket = UnixStream::connect(self.file.with_added_extension("sock")).ok()?;
                unset.insert(BufReader::new(socket))
            }
        };
        director.get_mut().write_all(format!("{point}\n").as_bytes()).ok()?;
        Some(director.lines().next()?.ok().filter(|action| !action.is_empty()))
    }

    /// The action that fires at this point.
    fn reach(&mut self, point: &str) -> Option<String> {
        if let Ok(mut log) =
            File::options().append(true).open(self.file.with_added_extension("log"))
        {
            log.write_all(format!("{point}\n").as_bytes()).expect("the fault log is writable");
        }
        let text = fs::read_to_string(&self.file).unwrap_or_default();
        let mut lines: Vec<&str> = text.lines().collect();
        self.passed.retain(|line, _| lines.contains(&line.as_str()));
        let mut fired = None;
        for (index, line) in lines.iter().enumerate() {
            let mut words = line.splitn(3, ' ');
            let (Some(action), Some(Ok(skip))) =
                (words.next(), words.next().map(str::parse::<u64>))
            else {
                continue;
            };
            if point.starts_with(words.next().unwrap_or_default()) && !lines[..index].contains(line)
            {
                let passed = self.passed.entry((*line).to_owned()).or_default();
                if *passed >= skip {
                    fired = fired.or(Some((index, action)));
                }
                *passed += 1;
            }
        }
        let (index, action) = fired?;
        self.passed.remove(lines.remove(index));
        let rest: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
        fs::write(&self.file, rest).expect("the fault file is writable");
        Some(action.to_owned())
    }
}
