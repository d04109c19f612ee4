//! The relay's end of its one long request to the resident.

use std::{convert::Infallible, io, pin::Pin, time::Duration};

use futures::{TryStreamExt, channel::mpsc};
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, Lines};
use tokio_util::io::StreamReader;

use super::{Resident, Wishes};
use crate::http::{LIMIT_HEADER, TUNNEL_PATH};

const PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct Tunnel {
    requests: mpsc::UnboundedSender<Result<String, Infallible>>,
    replies: Lines<Pin<Box<dyn AsyncBufRead + Send>>>,
    /// The largest message that the resident takes.
    pub(super) limit: usize,
}

impl Tunnel {
    pub(super) async fn open(resident: &Resident, wishes: &Wishes) -> Result<Self, String> {
        let failed = |cause: &dyn std::fmt::Display| {
            format!("Could not attach to echo-loop at {}: {cause}. Run `echo-loop stop`, then try again.", resident.url)
        };
        // The resident is on this machine, so the request needs no proxy and no certificates.
        let client =
            reqwest::Client::builder().no_proxy().tls_certs_only([]).build().map_err(|error| failed(&error))?;
        let (requests, body) = mpsc::unbounded();
        let request = client
            .post(format!("{}{TUNNEL_PATH}", resident.url.trim_end_matches('/')))
            .query(wishes)
            .bearer_auth(&resident.token)
            .body(reqwest::Body::wrap_stream(body));
        let response =
            tokio::time::timeout(PATIENCE, request.send()).await.map_err(|_| failed(&"it does not answer"))?;
        let response =
            response.and_then(reqwest::Response::error_for_status).map_err(|error| failed(&error.without_url()))?;
        let limit = response.headers().get(LIMIT_HEADER).and_then(|limit| limit.to_str().ok()?.parse().ok());
        let limit = limit.ok_or_else(|| failed(&"another program answered"))?;
        let replies: Pin<Box<dyn AsyncBufRead + Send>> =
            Box::pin(StreamReader::new(response.bytes_stream().map_err(io::Error::other)));
        Ok(Self { requests, replies: replies.lines(), limit })
    }

    /// If the resident has gone, [`Tunnel::next`] says so.
    pub(super) fn send_if_it_fits(&self, message: &Value) -> bool {
        let line = message.to_string();
        let fits = line.len() <= self.limit;
        if fits {
            let _ = self.requests.unbounded_send(Ok(line + "\n"));
        }
        fits
    }

    /// The next message, or `None` once the resident has gone. With no tunnel, it waits for ever.
    pub(super) async fn next(tunnel: Option<&mut Self>) -> Option<Value> {
        let Some(tunnel) = tunnel else { return std::future::pending().await };
        serde_json::from_str(&tunnel.replies.next_line().await.ok()??).ok()
    }
}
