//! What every driver talks through: JSON lines to and from the agent, signals and controls to and
//! from the engine, and the limits on both.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};

use super::asks::{Asks, Fingerprint, Ruling, Wish};
use super::pipes::{Printed, Process};
use super::program::{failure, not_installed};
use super::raw_output::RawOutput;
use super::{Control, Signal, Step};
use crate::limits::{EXCERPT_BYTES, KIB, MIB, PROVIDER_LINE_BYTES, TEXT_BYTES, excerpt, tail_of};
use crate::model::{Agent, Permission, Question, RunEventKind, Subject, Usage};
use crate::process::{Output, Spec, prefix};
use crate::{Code, Error, Machine};

/// How much a run may say in all. The raw output keeps the end of what comes after.
const TRANSCRIPT_BYTES: usize = 16 * MIB;
/// What a message counts for on top of its text, so that short ones cannot go on without end.
const MESSAGE_BYTES: usize = 256;
const OPEN_ASKS: usize = 32;
const ID_BYTES: usize = KIB;
const STDERR_TAIL_BYTES: usize = 2 * KIB;

pub struct Wire {
    machine: Machine,
    pub agent: Agent,
    signals: mpsc::Sender<Signal>,
    controls: mpsc::UnboundedReceiver<Control>,
    raw_output: Option<RawOutput>,
    /// Off while the agent's replies may hold the user's credentials.
    pub recording: bool,
    process: Option<Process>,
    /// The process has printed JSON, so it did start.
    spoke: bool,
    /// Its pool's launcher has yet to start it, so the time limits stand still.
    queued: bool,
    stderr_tail: String,
    asks: Asks,
    /// Answers that needed no person.
    rulings: VecDeque<Control>,
    /// On once the agent has its prompt. Until then `steering` waits.
    pub steerable: bool,
    steering: VecDeque<String>,
    /// What is left for the pieces of a conversation's messages.
    delta_room: usize,
    session: String,
    transcript_room: Option<usize>,
    silent_since: Instant,
    /// Moves on by the time spent waiting for a person.
    working_since: Instant,
}

pub enum Incoming {
    Message(Value),
    Control(Control),
}

impl Wire {
    pub fn new(
        machine: &Machine,
        agent: &Agent,
        signals: mpsc::Sender<Signal>,
        controls: mpsc::UnboundedReceiver<Control>,
        raw_output: Option<RawOutput>,
    ) -> Self {
        Self {
            machine: machine.clone(),
            agent: agent.clone(),
            signals,
            controls,
            raw_output,
            recording: true,
            process: None,
            spoke: false,
            queued: false,
            stderr_tail: String::new(),
            asks: Asks::default(),
            rulings: VecDeque::new(),
            steerable: false,
            steering: VecDeque::new(),
            delta_room: TRANSCRIPT_BYTES,
            session: String::new(),
            transcript_room: Some(TRANSCRIPT_BYTES),
            silent_since: Instant::now(),
            working_since: Instant::now(),
        }
    }

    /// Starts the agent. One that was started before must have been let go.
    pub fn start(&mut self, spec: &Spec) -> Step {
        self.process = Some(Process::start(&self.machine.launcher, spec)?);
        (self.spoke, self.stderr_tail) = (false, String::new());
        self.queued = self.machine.launcher.prefix().is_some();
        Ok(())
    }

    /// Runs a short command of the agent's program to its end, on this machine.
    pub async fn output(&self, spec: &Spec) -> Step<Output> {
        let limit = self.machine.config.silence_timeout;
        let output =
            self.machine.launcher.direct().run(spec, &[], limit, PROVIDER_LINE_BYTES).await?;
        if matches!(output.exit, Some(126 | 127)) {
            return Err(not_installed(&self.agent, &String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(output)
    }

    pub fn send(&mut self, message: Value) {
        if let Some(process) = &mut self.process {
            process.send(message.to_string());
        }
    }

    /// The next JSON object from the agent, or a person's word to it. Every other
    /// line goes to the transcript. Fails when the agent exits or runs into a limit.
    pub async fn next(&mut self) -> Step<Incoming> {
        loop {
            if let Some(ruling) = self.rulings.pop_front() {
                return Ok(Incoming::Control(ruling));
            }
            if let Some(text) = self.steering.pop_front_if(|_| self.steerable) {
                self.say(RunEventKind::Steer, &text).await;
                return Ok(Incoming::Control(Control::Steer { text }));
            }
            let config = self.machine.config.clone();
            let silence_ends = self.silent_since + config.silence_timeout;
            let deadline = silence_ends.min(self.working_since + config.run_timeout);
            let (waiting, began) = (self.is_waiting() || self.queued, Instant::now());
            let process = self.process.as_mut().expect("the driver has started its agent");
            let event = tokio::select! {
                printed = process.next() => Ok(printed),
                Some(control) = self.controls.recv() => Err(control),
                () = sleep_until(deadline), if !waiting => {
                    return Err(self.timed_out(deadline == silence_ends).into());
                }
            };
            if waiting {
                self.working_since += began.elapsed();
            }
            match event {
                Err(Control::Steer { text }) => self.steering.push_back(text),
                Err(control) if self.asks.settle(&control) => {
                    self.silent_since = Instant::now();
                    return Ok(Incoming::Control(control));
                }
                Err(_) => {}
                Ok(printed) => {
                    let message = self.take(printed).await?;
                    self.silent_since = Instant::now();
                    if let Some(message) = message {
                        return Ok(Incoming::Message(message));
                    }
                }
            }
        }
    }

    async fn take(&mut self, printed: Printed) -> Step<Option<Value>> {
        let (line, is_stderr) = match printed {
            Printed::Out(line) => (line, false),
            Printed::Err(line) => (line, true),
            Printed::Exit(exit) => return Err(self.exited(exit).into()),
        };
        if self.machine.launcher.prefix().is_some() && !is_stderr {
            let begins = self.queued && prefix::is_mark(&line, prefix::BEGUN);
            self.queued &= !begins;
            if begins || prefix::is_mark(&line, prefix::ENDED) {
                return Ok(None);
            }
        }
        if let Some(raw_output) = self.raw_output.as_ref().filter(|_| self.recording || is_stderr) {
            raw_output.append(&line).await;
        }
        if line.strip_suffix(b"\n").unwrap_or(&line).len() > PROVIDER_LINE_BYTES {
            return Err(self.failed("printed a line of more than 64 MiB.").into());
        }
        let is_long = line.len() > MIB;
        let parse = move || {
            let line = encoding_rs::UTF_8.decode_with_bom_removal(&line).0;
            let is_object = !is_stderr && line.trim_start().starts_with('{');
            let message = is_object.then(|| serde_json::from_str(&line).ok()).flatten();
            message.ok_or_else(|| excerpt(line.trim_end(), EXCERPT_BYTES))
        };
        let parsed = match is_long {
            true => tokio::task::spawn_blocking(parse).await.map_err(Error::from)?,
            false => parse(),
        };
        let log = match parsed {
            Ok(message) => {
                self.spoke = true;
                return Ok(Some(message));
            }
            Err(log) => log,
        };
        if is_stderr {
            let all = format!("{}{log}\n", self.stderr_tail);
            self.stderr_tail = tail_of(&all, STDERR_TAIL_BYTES).into();
        }
        self.say(RunEventKind::Log, &log).await;
        Ok(None)
    }

    /// Closes the agent's input, and gives it time to save its session and exit by itself.
    pub async fn let_go(&mut self, patience: Duration) {
        let exit = async {
            while let Some(process) = &mut self.process {
                process.close_input();
                let printed = process.next().await;
                if self.take(printed).await.is_err() {
                    break;
                }
            }
        };
        let _ = timeout(patience, exit).await;
    }

    /// Returns when the process tree is gone.
    pub async fn close(self) {
        if let Some(process) = self.process {
            process.end().await;
        }
        if let Some(raw_output) = self.raw_output {
            raw_output.close().await;
        }
    }

    pub async fn say(&mut self, kind: RunEventKind, text: &str) {
        let Some(room) = self.transcript_room.filter(|_| !text.trim().is_empty()) else { return };
        let text = excerpt(text, EXCERPT_BYTES);
        self.transcript_room = room.checked_sub(text.len() + MESSAGE_BYTES);
        self.signal(match self.transcript_room {
            Some(_) => Signal::Said(kind, text),
            None => Signal::Said(RunEventKind::Log, "[… the rest of the output is cut …]".into()),
        })
        .await;
    }

    pub async fn delta(&mut self, text: &str) {
        self.delta_room = self.delta_room.saturating_sub(text.len());
        if self.delta_room > 0 && !text.is_empty() {
            self.signal(Signal::Delta(text.to_owned())).await;
        }
    }

    pub async fn session(&mut self, id: &str) {
        if id != self.session && (1..=ID_BYTES).contains(&id.len()) {
            self.session = id.to_owned();
            self.signal(Signal::Session(id.to_owned())).await;
        }
    }

    /// Drops a figure that no model could have used, which would overflow every total that has it.
    pub async fn used(&self, usage: Usage) {
        let credible = |tokens| if tokens <= u64::from(u32::MAX) { tokens } else { 0 };
        let usage = Usage {
            input_tokens: credible(usage.input_tokens),
            output_tokens: credible(usage.output_tokens),
            cost_usd: usage.cost_usd.filter(|cost| (0.0..1e6).contains(cost)),
        };
        if usage != Usage::default() {
            self.signal(Signal::Usage(usage)).await;
        }
    }

    /// The decision comes back from [`Self::next`], whether it takes a person or not.
    pub async fn permit(&mut self, wish: Wish<'_>, ruling: Ruling) -> Step {
        let (decision, reason) = match ruling {
            Ruling::Deny(reason) => (Permission::Deny, Some(reason.to_owned())),
            Ruling::Ask if !self.asks.granted.contains(&wish.fingerprint()) => {
                let fingerprint = Some(wish.fingerprint());
                let summary = format!("{}\n\n{}", wish.action, excerpt(wish.why, KIB));
                let subject = Subject::ProviderPermission {
                    tool: excerpt(wish.tool, KIB),
                    summary: excerpt(summary.trim(), TEXT_BYTES),
                };
                return self.open(wish.request, fingerprint, subject).await;
            }
            Ruling::Grant | Ruling::Ask => (Permission::Grant, None),
        };
        self.rulings.push_back(Control::Permission { request: wish.request, decision, reason });
        Ok(())
    }

    pub async fn ask(&mut self, request: String, questions: Vec<Question>) -> Step {
        self.open(request, None, Subject::RequirementClarification { questions }).await
    }

    async fn open(&mut self, request: String, wish: Option<Fingerprint>, subject: Subject) -> Step {
        if self.asks.open.contains_key(&request) || request.len() > ID_BYTES {
            return Err(self.failed("made a request whose id is in use or too long.").into());
        }
        if self.asks.open.len() >= OPEN_ASKS {
            let what =
                format!("made more than {OPEN_ASKS} requests without waiting for an answer.");
            return Err(self.failed(&what).into());
        }
        self.asks.open.insert(request.clone(), wish);
        self.signal(Signal::Ask { request, subject }).await;
        Ok(())
    }

    pub fn is_waiting(&self) -> bool {
        !self.asks.open.is_empty()
    }

    pub async fn withdraw(&mut self, request: String) {
        if self.asks.open.remove(&request).is_some() {
            self.signal(Signal::Withdrawn { request }).await;
        }
    }

    pub async fn withdraw_all(&mut self) {
        for request in std::mem::take(&mut self.asks.open).into_keys() {
            self.signal(Signal::Withdrawn { request }).await;
        }
    }

    async fn signal(&self, signal: Signal) {
        // Nobody listens to a health check.
        let _ = self.signals.send(signal).await;
    }

    /// `what` reads as "Agent `name` {what}".
    pub fn failed(&self, what: &str) -> Error {
        failure(&self.agent, Code::AgentFailed, what)
    }

    fn exited(&self, exit: i32) -> Error {
        let stderr = self.stderr_tail.trim();
        if let Some(prefix) = self.machine.launcher.prefix().filter(|_| self.queued) {
            return prefix.cannot_start(exit, stderr);
        }
        if matches!(exit, 126 | 127) && !self.spoke {
            return not_installed(&self.agent, &format!("exit code {exit}. {stderr}"));
        }
        self.failed(&format!("exited with code {exit} and gave no result.\n{stderr}"))
    }

    fn timed_out(&self, was_silent: bool) -> Error {
        let config = &self.machine.config;
        let (what, setting, limit) = match was_silent {
            true => ("printed nothing for", "silence_timeout", config.silence_timeout),
            false => ("had not finished after", "run_timeout", config.run_timeout),
        };
        let limit = jiff::SignedDuration::try_from(limit).unwrap_or_default();
        let file = self.machine.home.config();
        failure(&self.agent, Code::Timeout, &format!("{what} {limit:#}, and was stopped."))
            .next(format!("If it needs longer, raise `{setting}` in {}.", file.display()))
    }
}
