//! What the core needs from the process that hosts it.

use std::sync::Arc;

use crate::config::Config;
use crate::home::Home;
use crate::process::{Environment, Launcher};

/// Cheap to clone. The core reads no variable and finds no path by itself: it gets them here.
#[derive(Clone, Debug)]
pub struct Machine {
    pub home: Home,
    pub config: Arc<Config>,
    pub launcher: Launcher,
    /// The daemon's own variables.
    pub environment: Arc<Environment>,
}

impl Machine {
    /// The same, but it starts processes through the pool's launcher.
    pub fn of_pool(&self, pool: &crate::model::Pool) -> crate::Result<Self> {
        Ok(Self { launcher: self.launcher.through(pool)?, ..self.clone() })
    }
}
