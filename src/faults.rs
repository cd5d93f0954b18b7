//! Lets a test fail, panic or kill the daemon at a named point.

use std::sync::Arc;

use crate::Result;

type Hook = dyn Fn(&str) -> Result<()> + Send + Sync;

/// One per daemon, so that tests in one process do not disturb each other. By default it is inert.
#[derive(Clone, Default)]
pub struct Faults(Option<Arc<Hook>>);

impl Faults {
    pub fn new(hook: impl Fn(&str) -> Result<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(hook)))
    }

    pub fn reach(&self, point: std::fmt::Arguments<'_>) -> Result<()> {
        self.0.as_ref().map_or(Ok(()), |hook| hook(&point.to_string()))
    }
}
