use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workspace_core::model::*;
use workspace_core::store::{Diagnosis, LogTail};

use super::{JobSummary, RunView};

/// Why a run went as it did. All of it is redacted, and none of it is the run's raw output.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DiagnosisView {
    pub run: RunView,
    pub job: JobSummary,
    /// The job's runs before this one, oldest first.
    pub earlier_runs: Vec<RunView>,
    /// What stops its requirement or release now, if that is this job.
    pub block: Option<Block>,
    /// The last 100 messages and tool calls, oldest first, each cut to about 2 KiB.
    pub events: Vec<RunEvent>,
    /// Earlier events were left out.
    pub events_truncated: bool,
    /// This run's first, then those of up to four runs before it. A run that logged nothing has none.
    pub logs: Vec<LogTail>,
}

impl From<Diagnosis> for DiagnosisView {
    fn from(it: Diagnosis) -> Self {
        let earlier = it.runs.into_iter().filter(|run| run.id != it.run.id);
        Self {
            earlier_runs: earlier.map(Into::into).collect(),
            run: it.run.into(),
            job: it.job.into(),
            block: it.block,
            events: it.events,
            events_truncated: it.events_cut,
            logs: it.logs,
        }
    }
}
