//! A stream of server-sent events that goes on where it was after the daemon restarts.

use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{FutureExt, StreamExt};
use reqwest::Method;
use serde::de::DeserializeOwned;
use sse_stream::{Sse, SseStream};
use workspace_core::Result;

use super::{Client, accepted, unreadable};
use crate::arguments::Of;

pub struct Feed<'a> {
    client: &'a Client,
    path: String,
    of: Of,
    /// The id of the last event.
    after: String,
    frames: Option<BoxStream<'static, Result<Sse, sse_stream::Error>>>,
}

impl<'a> Feed<'a> {
    pub fn new(client: &'a Client, path: impl Into<String>, after: i64) -> Self {
        Self {
            client,
            path: path.into(),
            of: Of::default(),
            after: after.to_string(),
            frames: None,
        }
    }

    pub fn only(self, of: Of) -> Self {
        Self { of, ..self }
    }

    /// `None` once the stream says that nothing more will come.
    pub async fn next<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        loop {
            let Some(frames) = &mut self.frames else {
                let query = |it: reqwest::RequestBuilder| {
                    it.query(&self.of).query(&[("after", &self.after)])
                };
                let reply =
                    accepted(self.client.send(Method::GET, &self.path, query).await?).await?;
                self.frames = Some(SseStream::from_bytes_stream(reply.bytes_stream()).boxed());
                continue;
            };
            match frames.next().await {
                Some(Ok(frame)) if frame.event.as_deref() == Some("end") => return Ok(None),
                Some(Ok(Sse { id: Some(id), data: Some(data), .. })) => {
                    self.after = id;
                    return serde_json::from_str(&data).map_err(unreadable);
                }
                Some(Ok(_)) => {}
                _ => {
                    self.frames = None;
                    // A daemon that is stopping may take a connection only to close it.
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            }
        }
    }

    /// Passes over what has already arrived, for a reader that is about to look at the state.
    pub fn skip_arrived(&mut self) {
        while let Some(frame) = self.frames.as_mut().and_then(|it| it.next().now_or_never()) {
            match frame {
                Some(Ok(Sse { id: Some(id), .. })) => self.after = id,
                Some(Ok(_)) => {}
                _ => self.frames = None,
            }
        }
    }
}
