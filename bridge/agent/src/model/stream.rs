//! Reads a response's body into a reply, as it arrives.

use std::pin::pin;

use bytes::Bytes;
use eventsource_stream::{EventStreamError, Eventsource};
use futures::{Stream, StreamExt, TryStreamExt, future::ready, stream};
use serde_json::Value;

use super::{
    Api, Delta, Fault, ModelError, Reply, anthropic::AnthropicDecoder, chat::ChatDecoder, responses::ResponsesDecoder,
};

const MAX_BYTES: usize = 16 << 20;
/// The most calls or blocks in one reply.
pub(super) const MAX_PARTS: usize = 256;

pub(super) type OnDelta<'a> = &'a (dyn Fn(Delta) + Sync);

pub(super) trait Decoder: Send {
    /// Takes one event's data. True when the reply is complete.
    fn event(&mut self, event: &Value, on_delta: OnDelta) -> Result<bool, ModelError>;

    /// Takes the body of a server that did not stream.
    fn whole(&mut self, body: &Value, on_delta: OnDelta) -> Result<(), ModelError>;

    /// `None` if the reply never reached its end.
    fn finish(self: Box<Self>) -> Option<Reply>;
}

pub(super) async fn read(
    api: Api,
    body: impl Stream<Item = Result<Bytes, ModelError>> + Send,
    on_delta: OnDelta<'_>,
) -> Result<Reply, ModelError> {
    let mut decoder: Box<dyn Decoder> = match api {
        Api::Chat => Box::<ChatDecoder>::default(),
        Api::Responses => Box::<ResponsesDecoder>::default(),
        Api::Anthropic => Box::<AnthropicDecoder>::default(),
    };
    let mut body = pin!(capped(body).fuse());
    // The event parser panics on a byte order mark, so the start is read here.
    let mut start = Vec::new();
    while start.len() < 4
        && let Some(chunk) = body.try_next().await?
    {
        start.extend_from_slice(&chunk);
        let lead = start.iter().take_while(|byte| byte.is_ascii_whitespace() || b"\xef\xbb\xbf".contains(byte)).count();
        start.drain(..lead);
    }
    let is_json = start.starts_with(b"{");
    let body = stream::iter([Ok(Bytes::from(start))]).chain(body);
    if is_json {
        decoder.whole(&parse(&collect(body).await?)?, on_delta)?;
    } else {
        // A blank line completes a last event that lacks one.
        let mut events = pin!(body.chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))])).eventsource());
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| match error {
                EventStreamError::Transport(error) => error,
                _ => ModelError::new(Fault::Garbled, "it is not an event stream"),
            })?;
            let data = match event.data.trim() {
                "" => continue,
                marker @ "[DONE]" => marker.into(),
                data => parse(data.as_bytes())?,
            };
            if decoder.event(&data, on_delta)? {
                break;
            }
        }
    }
    decoder.finish().ok_or_else(|| ModelError::new(Fault::Garbled, "it ended early"))
}

pub(super) async fn collect(body: impl Stream<Item = Result<Bytes, ModelError>>) -> Result<Vec<u8>, ModelError> {
    capped(body).map_ok(Vec::from).try_concat().await
}

fn capped(body: impl Stream<Item = Result<Bytes, ModelError>>) -> impl Stream<Item = Result<Bytes, ModelError>> {
    let mut size = 0;
    body.and_then(move |chunk| {
        size += chunk.len();
        ready(if size > MAX_BYTES { Err(ModelError::new(Fault::Garbled, "it is over 16 MiB")) } else { Ok(chunk) })
    })
}

fn parse(data: &[u8]) -> Result<Value, ModelError> {
    let event: Value = serde_json::from_slice(data).map_err(|_| ModelError::new(Fault::Garbled, "it is not JSON"))?;
    if !event["error"].is_null() || event["type"] == "error" { Err(ModelError::from_event(&event)) } else { Ok(event) }
}
