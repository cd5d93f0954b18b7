//! Lets a test fail, panic or kill the daemon at a named point.

use std::fmt::Arguments;
use std::sync::Arc;

use crate::Result;

type Hook = dyn Fn(&str) -> Result<()> + Send + Sync;

/// One per daemon, so that tests in one process do not disturb each other. By default it is inert.
#[derive(Clone, Default)]
pub struct Faults(Option<Arc<Hook>>);

tokio::task_local! {
    /// The faults of the operation or job that this task works for.
    static CURRENT: Faults;
}

impl Faults {
    pub fn new(hook: impl Fn(&str) -> Result<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(hook)))
    }

    pub fn reach(&self, point: Arguments<'_>) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |hook| hook(&point.to_string()))
    }

    /// Makes each side effect of `work` a point, named `effect SCOPE: before|after WHAT`.
    pub fn watching<F: Future>(
        &self,
        scope: String,
        work: F,
    ) -> impl Future<Output = F::Output> + use<F> {
        let scoped = |hook: Arc<Hook>| Self::new(move |it| hook(&format!("effect {scope}: {it}")));
        CURRENT.scope(self.0.clone().map(scoped).unwrap_or_default(), Box::pin(work))
    }
}

/// A moment beside a side effect. A test can kill the daemon here, but not fail the effect.
pub fn pass(point: Arguments<'_>) {
    let _ = CURRENT.try_with(|faults| faults.reach(point));
}

pub fn effect<T>(what: Arguments<'_>, act: impl FnOnce() -> T) -> T {
    pass(format_args!("before {what}"));
    let result = act();
    pass(format_args!("after {what}"));
    result
}

/// Keeps the points of work that moves to another thread.
pub fn carried<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let faults = CURRENT.try_with(Faults::clone).unwrap_or_default();
    move || CURRENT.sync_scope(faults, work)
}
