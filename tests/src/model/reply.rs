//! One step of a model's script, in no particular API.

use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub(super) kind: Kind,
    pub(super) thinking: Option<String>,
    pub(super) text: String,
    /// Each tool's name, and its arguments as they go on the wire.
    pub(super) calls: Vec<(String, String)>,
    pub(super) end: End,
    pub(super) usage: Option<(usize, usize)>,
    pub(super) delay: Duration,
    pub(super) pause: Duration,
    pub(super) headers: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Kind {
    #[default]
    Message,
    Hang,
    Status(u16, String),
    Error(u16, Value),
    Raw(Vec<u8>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum End {
    #[default]
    Complete,
    CutOff,
    Broken,
    Overloaded,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::default().and_call(name, arguments)
    }

    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        calls.into_iter().fold(Self::default(), |reply, (name, arguments)| reply.and_call(name, arguments))
    }

    /// A call whose arguments need not be JSON.
    pub fn raw_call(name: &str, arguments: &str) -> Self {
        Self { calls: vec![(name.into(), arguments.into())], ..Self::default() }
    }

    /// Never answers.
    pub fn hang() -> Self {
        Self { kind: Kind::Hang, ..Self::default() }
    }

    pub fn status(status: u16, message: &str) -> Self {
        Self { kind: Kind::Status(status, message.into()), ..Self::default() }
    }

    /// A refusal with a provider's own body.
    pub fn error(status: u16, body: Value) -> Self {
        Self { kind: Kind::Error(status, body), ..Self::default() }
    }

    /// This body, with status 200.
    pub fn raw(body: impl Into<Vec<u8>>) -> Self {
        Self { kind: Kind::Raw(body.into()), ..Self::default() }
    }

    /// Scraps of events and stray bytes, the same for the same seed.
    pub fn rubbish(mut seed: u64) -> Self {
        let scraps: [&[u8]; 8] =
            [b"data: ", b"\n\n", b"{\"choices\":[", b"null", b"\xff\xfe", b"<html>", b"{\"type\":7}", b"\xef\xbb\xbf"];
        let mut pick = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            scraps[(seed >> 61) as usize]
        };
        Self::raw((0..40).flat_map(|_| pick().to_vec()).collect::<Vec<_>>())
    }

    #[must_use]
    pub fn and_call(mut self, name: &str, arguments: Value) -> Self {
        self.calls.push((name.into(), arguments.to_string()));
        self
    }

    /// Adds signed reasoning, which later requests must replay.
    #[must_use]
    pub fn thinking(self, thinking: &str) -> Self {
        Self { thinking: Some(thinking.into()), ..self }
    }

    /// Ends at the token limit, halfway through the last call's arguments.
    #[must_use]
    pub fn cut_off(mut self) -> Self {
        if let Some((_, arguments)) = self.calls.last_mut() {
            *arguments = arguments.chars().take(arguments.chars().count() / 2).collect();
        }
        Self { end: End::CutOff, ..self }
    }

    /// Closes the stream before its last events.
    #[must_use]
    pub fn broken(self) -> Self {
        Self { end: End::Broken, ..self }
    }

    /// Ends with an error inside the stream.
    #[must_use]
    pub fn overloaded(self) -> Self {
        Self { end: End::Overloaded, ..self }
    }

    /// Pauses before each event.
    #[must_use]
    pub fn slow(self, pause: Duration) -> Self {
        Self { pause, ..self }
    }

    #[must_use]
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    #[must_use]
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// The tokens to report. By default the input is a quarter of the request's bytes.
    #[must_use]
    pub fn usage(self, input: usize, output: usize) -> Self {
        Self { usage: Some((input, output)), ..self }
    }
}
