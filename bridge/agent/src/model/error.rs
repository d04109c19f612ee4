//! Why a model call failed, in words that are fit for chat.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::text::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Key,
    Quota,
    NotFound,
    /// The prompt does not fit the context.
    TooLong,
    /// The model or its server cannot call tools.
    NoTools,
    Rejected,
    RateLimit,
    Unavailable,
    Unreachable,
    Silent,
    Garbled,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.explain())]
pub(crate) struct ModelError {
    pub(crate) fault: Fault,
    /// The server's own words.
    pub(super) detail: String,
    pub(crate) retry_after: Option<Duration>,
    /// The server's word on whether to try again.
    should_retry: Option<bool>,
}

const QUOTA: &[&str] =
    &["insufficient_quota", "credit balance", "insufficient balance", "spend limit", "spend cap", "usage limit"];
const KEY: &[&str] = &["api key not valid", "valid api key", "invalid_api_key", "authentication_error"];
const TOO_LONG: &[&str] = &["context_length", "context length", "context size", "context window", "prompt is too long"];
const NO_TOOLS: &[&str] = &["not support tool", "--jinja", "that support tool use", "enable-auto-tool-choice"];

impl ModelError {
    pub(super) fn new(fault: Fault, detail: impl AsRef<str>) -> Self {
        Self { fault, detail: detail.as_ref().into(), retry_after: None, should_retry: None }
    }

    pub(super) fn from_response(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let header = |name| headers.get(name)?.to_str().ok().map(str::trim);
        let seconds = |text: &str, unit: f64| Duration::try_from_secs_f64(text.parse::<f64>().ok()? * unit).ok();
        let until = |date| httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).ok();
        let retry_after = header("retry-after-ms")
            .and_then(|text| seconds(text, 0.001))
            .or_else(|| header("retry-after").and_then(|text| seconds(text, 1.0).or_else(|| until(text))));
        let detail =
            serde_json::from_str(body).ok().as_ref().and_then(message).unwrap_or_else(|| format!("HTTP {status}"));
        let should_retry = header("x-should-retry").and_then(|text| text.parse().ok());
        Self { fault: classify(status, body), detail, retry_after, should_retry }
    }

    /// An error that arrived inside a stream.
    pub(super) fn from_event(event: &Value) -> Self {
        let status = event["error"]["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500);
        Self::new(classify(status, &event.to_string()), message(event).unwrap_or_else(|| "no reason given".into()))
    }

    pub(super) fn from_transport(error: &reqwest::Error) -> Self {
        let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
        let cause = causes.skip(1).last().map_or_else(|| "the connection failed".into(), ToString::to_string);
        Self::new(if error.is_timeout() && !error.is_connect() { Fault::Silent } else { Fault::Unreachable }, cause)
    }

    /// Whether the same request may succeed later.
    pub(crate) fn is_passing(&self) -> bool {
        use Fault::*;
        self.should_retry.unwrap_or(matches!(self.fault, RateLimit | Unavailable | Unreachable | Silent | Garbled))
    }

    fn explain(&self) -> String {
        let detail = one_line(&self.detail, 200);
        let detail = detail.trim_end_matches('.');
        match self.fault {
            Fault::Key => {
                "The model's provider refused my API key. An owner needs to set a valid key and restart me.".into()
            }
            Fault::Quota => "The model's account has run out of credit or quota. An owner needs to top it up.".into(),
            Fault::NotFound => format!("The model was not found ({detail}). An owner should check its name and url."),
            Fault::TooLong => {
                "My prompt does not fit the model's context. `echo-loop doctor` says how to enlarge it.".into()
            }
            Fault::NoTools => "This model cannot call tools. An owner can set tool_calls = \"text\" for it.".into(),
            Fault::Rejected => format!("The model's server refused my request: {detail}."),
            Fault::RateLimit => match self.retry_after {
                Some(wait) => {
                    format!("The model's provider is rate-limiting me. Try again in {} s.", wait.as_secs().max(1))
                }
                None => "The model's provider is rate-limiting me. Try again in a minute.".into(),
            },
            Fault::Unavailable => format!("The model's server is failing ({detail}). Try again later."),
            Fault::Unreachable => format!("I cannot reach the model's server ({detail}). Is it running?"),
            Fault::Silent => "The model's server stopped answering. Try again later.".into(),
            Fault::Garbled => {
                format!("I could not read the model's reply ({detail}). An owner should check its url and api.")
            }
        }
    }
}

fn classify(status: u16, body: &str) -> Fault {
    let body = body.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    match status {
        _ if status == 402 || mentions(QUOTA) => Fault::Quota,
        _ if status == 401 || mentions(KEY) => Fault::Key,
        429 => Fault::RateLimit,
        _ if mentions(NO_TOOLS) => Fault::NoTools,
        _ if status == 413 || mentions(TOO_LONG) => Fault::TooLong,
        403 if body.contains("key") => Fault::Key,
        404 | 405 => Fault::NotFound,
        408 | 409 | 500.. => Fault::Unavailable,
        _ => Fault::Rejected,
    }
}

fn message(body: &Value) -> Option<String> {
    // Gemini wraps its error in an array.
    let body = body.get(0).unwrap_or(body);
    let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
    let structured = || Some(places.into_iter().find(|place| !place.is_null())?.to_string());
    places.into_iter().find_map(Value::as_str).map(Into::into).or_else(structured)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn providers_errors_are_told_apart() {
        for (status, body, fault) in [
            (429, r#"{"error":{"code":"insufficient_quota"}}"#, Fault::Quota),
            (429, r#"{"error":{"message":"Rate limit reached"}}"#, Fault::RateLimit),
            (400, r#"{"error":{"message":"Your credit balance is too low"}}"#, Fault::Quota),
            (400, r#"[{"error":{"message":"API key not valid."}}]"#, Fault::Key),
            (400, r#"{"error":{"message":"gemma does not support tools"}}"#, Fault::NoTools),
            (500, r#"{"error":{"message":"tools param requires --jinja flag"}}"#, Fault::NoTools),
            (400, r#"{"error":{"message":"request exceeds the available context size"}}"#, Fault::TooLong),
            (529, "", Fault::Unavailable),
            (400, "<html>", Fault::Rejected),
        ] {
            assert_eq!(ModelError::from_response(status, &HeaderMap::new(), body).fault, fault, "{body}");
        }
    }

    #[test]
    fn retry_after_is_read_in_each_form() {
        let wait = |name: &'static str, value: &str| {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            ModelError::from_response(429, &headers, "").retry_after
        };
        assert_eq!(wait("retry-after", "2"), Some(Duration::from_secs(2)));
        assert_eq!(wait("retry-after-ms", "250"), Some(Duration::from_millis(250)));
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(600));
        assert!(wait("retry-after", &date).unwrap() > Duration::from_secs(500));
        for nonsense in ["-1", "NaN", "1e99", "soon"] {
            assert_eq!(wait("retry-after", nonsense), None);
        }
    }
}
