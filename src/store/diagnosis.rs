//! Everything that is on record about why a run went as it did.
//!
//! It comes from the transcripts, which were redacted with the secrets known at the time. The raw
//! output is never read: a key that has been rotated since would show in it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Reader;
use super::rows::{decode, select};
use crate::Result;
use crate::limits::{KIB, LOG_FILES, LOG_TAIL_BYTES, excerpt};
use crate::model::*;

const EVENTS: usize = 100;
const EVENT_BYTES: usize = 2 * KIB;

pub struct Diagnosis {
    pub run: Run,
    pub job: Job,
    /// The job's runs up to this one, oldest first.
    pub runs: Vec<Run>,
    /// What stops the job's owner, if it is this job.
    pub block: Option<Block>,
    /// The end of the transcript without its log lines, oldest first.
    pub events: Vec<RunEvent>,
    pub events_cut: bool,
    /// This run's first, then those of the runs before it.
    pub logs: Vec<LogTail>,
}

/// The end of what a run printed outside its protocol, such as on standard error. It is redacted.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LogTail {
    pub run: RunId,
    /// Whole lines, of at most 256 KiB.
    pub text: String,
    /// Earlier lines were left out.
    pub truncated: bool,
}

impl Reader<'_> {
    pub fn diagnosis(&self, id: RunId) -> Result<Diagnosis> {
        let run: Run = self.get(id.0)?;
        let job: Job = self.get(run.job.0)?;
        let mut runs = self.runs_of(job.id)?;
        runs.retain(|it| it.id <= id);
        let mut logs = Vec::new();
        for run in runs.iter().rev().take(LOG_FILES) {
            logs.extend(self.log_tail(run.id)?);
        }
        let last = "run = ? AND body ->> 'type' != 'log' ORDER BY id DESC LIMIT ?";
        let events: Vec<RunEvent> = select(self.0, last, [id.0, EVENTS as i64 + 1])?;
        let shorten = |it: RunEvent| RunEvent { text: excerpt(&it.text, EVENT_BYTES), ..it };
        Ok(Diagnosis {
            block: self.blocks_of(&job.owner)?.into_iter().find(|it| it.job == Some(job.id)),
            events_cut: events.len() > EVENTS,
            events: events.into_iter().take(EVENTS).rev().map(shorten).collect(),
            run,
            job,
            runs,
            logs,
        })
    }

    pub fn blocks_of(&self, owner: &Owner) -> Result<Vec<Block>> {
        Ok(match owner {
            Owner::Requirement(key) => {
                self.find_requirement(key)?.iter().flat_map(Requirement::blocks).cloned().collect()
            }
            Owner::Release(key) => Vec::from_iter(self.find_release(key)?.and_then(|it| it.block)),
            Owner::Chat(_) => Vec::new(),
        })
    }

    fn log_tail(&self, run: RunId) -> Result<Option<LogTail>> {
        let mut statement = self.0.prepare_cached(
            "SELECT body FROM run_events WHERE run = ? AND body ->> 'type' = 'log' ORDER BY id DESC",
        )?;
        let (mut lines, mut size, mut truncated) = (Vec::new(), 0, false);
        for event in statement.query_and_then([run.0], |row| decode::<RunEvent>(row, 0))? {
            let line = event?.text + "\n";
            size += line.len();
            truncated = size > LOG_TAIL_BYTES;
            if truncated {
                break;
            }
            lines.push(line);
        }
        let text: String = lines.into_iter().rev().collect();
        Ok((size > 0).then_some(LogTail { run, text, truncated }))
    }
}
