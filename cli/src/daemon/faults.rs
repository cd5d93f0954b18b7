//! Faults that a test asks for in the file named by `WORKSPACE_FAULTS`.
//!
//! A line is `ACTION SKIP POINT-PREFIX`. It lets `SKIP` matching points pass, fires at the next
//! one, and is removed. Every point reached is appended to `<file>.log`, if that exists.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use rustix::process::{Signal, getpid, kill_process};
use workspace_core::Error;
use workspace_core::faults::Faults;

struct Plan {
    file: PathBuf,
    /// How many matching points each line has let pass.
    passed: HashMap<String, u64>,
}

pub fn from_environment() -> Faults {
    let Some(file) = std::env::var_os("WORKSPACE_FAULTS") else { return Faults::default() };
    let plan = Mutex::new(Plan { file: file.into(), passed: HashMap::new() });
    Faults::new(move |point| {
        let action = plan.lock().expect("a fault fires outside the lock").reach(point);
        match action.as_deref() {
            None => Ok(()),
            Some("error") => Err(Error::internal(format!("injected fault at {point}"))),
            Some("panic") => panic!("injected panic at {point}"),
            Some("kill") => kill_process(getpid(), Signal::KILL).map_err(Error::internal),
            Some(other) => panic!("`{other}` is not a fault"),
        }
    })
}

impl Plan {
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
