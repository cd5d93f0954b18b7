//! How long a request may go on.

use jiff::Timestamp;
use tokio_util::sync::CancellationToken;

#[derive(Clone)]
pub(crate) struct Until {
    /// Cancelled when the listener stops.
    pub stop: CancellationToken,
    /// `None` on the socket.
    pub session: Option<Lease>,
}

#[derive(Clone)]
pub(crate) struct Lease {
    pub revoked: CancellationToken,
    pub expires_at: Timestamp,
}

impl Until {
    pub async fn reached(self) {
        match self.session {
            Some(lease) => drop(self.stop.run_until_cancelled(lease.end()).await),
            None => self.stop.cancelled().await,
        }
    }
}

impl Lease {
    pub fn is_over(&self) -> bool {
        self.revoked.is_cancelled() || self.expires_at <= Timestamp::now()
    }

    async fn end(&self) {
        // The monotonic clock stands still while a laptop sleeps, so the wait is cut into minutes.
        while !self.is_over() {
            let left = self.expires_at.duration_since(Timestamp::now()).unsigned_abs();
            let wait = left.min(std::time::Duration::from_mins(1));
            let _ = tokio::time::timeout(wait, self.revoked.cancelled()).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_session_that_expires_ends_what_waits_on_it() {
        let expires_at = Timestamp::now() + jiff::SignedDuration::from_millis(20);
        let lease = Lease { revoked: CancellationToken::new(), expires_at };
        Until { stop: CancellationToken::new(), session: Some(lease.clone()) }.reached().await;
        assert!(lease.is_over());
    }
}
