//! Lines of progress on standard error, and on a terminal one live line below them.

use std::fmt::Display;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::text::one_line;
use super::{Page, note};

/// Dropping it takes the live line away.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(doing: impl Display) -> Self {
        let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:.dim} {wide_msg:.dim}");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        let progress = Self(bar);
        progress.doing(doing);
        if !progress.0.is_hidden() {
            progress.0.enable_steady_tick(Duration::from_millis(120));
        }
        progress
    }

    /// Runs a request that has no events of its own to show.
    pub async fn during<T>(doing: impl Display, work: impl Future<Output = T>) -> T {
        let progress = Self::new(&doing);
        if !progress.is_live() {
            note(|page| page.dim(doing));
        }
        work.await
    }

    pub fn is_live(&self) -> bool {
        !self.0.is_hidden()
    }

    pub fn doing(&self, text: impl Display) {
        self.0.set_message(one_line(text));
    }

    pub fn note(&self, view: impl FnOnce(&mut Page)) {
        self.0.suspend(|| note(view));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
