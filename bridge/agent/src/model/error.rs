//! Why a model call failed, in words that are fit for chat.

use std::time::{Duration, SystemTime};

use echo_tools::{Words, words};
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::transcript::{list, text};
use crate::text::one_line;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Key,
    Quota,
    /// The plan's allowance for the day is used up.
    SpentDay,
    /// One request is more than the plan allows in a minute.
    OverPlan,
    NotFound,
    /// The prompt does not fit the context.
    TooLong,
    /// The model or its server cannot call tools.
    NoTools,
    NoImages,
    /// The server could not read a call that the model itself wrote.
    BadCall,
    Rejected,
    RateLimit,
    Unavailable,
    Unreachable,
    Silent,
    Garbled,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.words())]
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
const NO_IMAGES: &[&str] = &["image", "vision", "multimodal", "multi-modal", "content must be a string"];
/// As Groq, Ollama and llama.cpp word it.
const BAD_CALL: &[&str] = &[
    "tool_use_failed",
    "output_parse_failed",
    "tool call validation failed",
    "error parsing tool call",
    "failed to parse tool call",
    "failed to parse input at pos",
];
/// As Gemini's quota ids, Groq and OpenRouter word it.
const PER_DAY: &[&str] = &["perday", "per day", "per-day"];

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
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let retry_after = retry_after.or_else(|| retry_delay(&parsed));
        let detail = message(&parsed).unwrap_or_else(|| format!("HTTP {status}"));
        let should_retry = header("x-should-retry").and_then(|text| text.parse().ok());
        Self { fault: classify(status, body), detail, retry_after, should_retry }
    }

    /// An error that arrived inside a stream.
    pub(super) fn from_event(event: &Value) -> Self {
        let status = event["error"]["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500);
        let detail = message(event).unwrap_or_else(|| "no reason given".into());
        Self { retry_after: retry_delay(event), ..Self::new(classify(status, &event.to_string()), detail) }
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

    /// Whether every call would fail the same way for some hours.
    pub(crate) fn is_lasting(&self) -> bool {
        matches!(self.fault, Fault::Key | Fault::Quota | Fault::SpentDay)
    }

    /// The limit that a request was over, from words such as "(TPM): Limit 6000, Requested 7900".
    pub(super) fn tokens_a_minute(&self) -> Option<u64> {
        let (_, rest) = self.detail.split_once("Limit ").filter(|_| self.fault == Fault::OverPlan)?;
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok().filter(|tokens| *tokens >= 1024)
    }

    /// What the model is told of a call of its own that the server refused.
    pub(crate) fn correction(&self) -> String {
        format!("Your tool call was refused, and nothing ran. {} Call a listed tool.", one_line(&self.detail, 300))
    }

    pub(crate) fn words(&self) -> Words {
        let detail = one_line(&self.detail, 200);
        let detail = detail.trim_end_matches('.');
        match self.fault {
            Fault::Key => words!("model-key"),
            Fault::Quota => words!("model-quota"),
            Fault::SpentDay => words!("model-spent-day"),
            Fault::OverPlan => words!("model-over-plan"),
            Fault::NotFound => words!("model-not-found", detail = detail),
            Fault::TooLong => words!("model-too-long"),
            Fault::NoTools => words!("model-no-tools"),
            Fault::Rejected | Fault::NoImages | Fault::BadCall => words!("model-rejected", detail = detail),
            Fault::RateLimit => match self.retry_after {
                Some(wait) => words!("model-busy-for", seconds = wait.as_secs().max(1)),
                None => words!("model-busy"),
            },
            Fault::Unavailable => words!("model-failing", detail = detail),
            Fault::Unreachable => words!("model-unreachable", detail = detail),
            Fault::Silent => words!("model-silent"),
            Fault::Garbled => words!("model-garbled", detail = detail),
        }
    }
}

fn classify(status: u16, body: &str) -> Fault {
    let body = body.to_lowercase();
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    match status {
        // First, because the body quotes the model, which may have written anything.
        _ if mentions(BAD_CALL) => Fault::BadCall,
        _ if status == 402 || mentions(QUOTA) => Fault::Quota,
        _ if status == 401 || mentions(KEY) => Fault::Key,
        429 if mentions(PER_DAY) => Fault::SpentDay,
        413 | 429 if body.contains("too large") && body.contains("tokens per min") => Fault::OverPlan,
        429 => Fault::RateLimit,
        _ if mentions(NO_TOOLS) => Fault::NoTools,
        _ if status == 413 || mentions(TOO_LONG) => Fault::TooLong,
        400 | 404 | 422 | 500 if mentions(NO_IMAGES) && mentions(&["support", "must be", "unknown", "not a"]) => {
            Fault::NoImages
        }
        403 if body.contains("key") => Fault::Key,
        404 | 405 => Fault::NotFound,
        408 | 409 | 500.. => Fault::Unavailable,
        _ => Fault::Rejected,
    }
}

/// Gemini gives its wait only in the body, as a `google.rpc.RetryInfo`.
fn retry_delay(body: &Value) -> Option<Duration> {
    let details = list(&body.get(0).unwrap_or(body)["error"]["details"]);
    let seconds =
        details.iter().find_map(|detail| text(&detail["retryDelay"]).strip_suffix('s')?.parse::<f64>().ok())?;
    // It is rounded down to whole seconds.
    Duration::try_from_secs_f64(seconds + 1.0).ok()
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
            (
                429,
                r#"{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}"#,
                Fault::SpentDay,
            ),
            (429, r#"{"error":{"details":[{"violations":[{"quotaId":"RequestsPerMinute"}]}]}}"#, Fault::RateLimit),
            (429, r#"{"error":{"message":"Rate limit reached on tokens per day (TPD)"}}"#, Fault::SpentDay),
            (429, r#"{"error":{"message":"Rate limit reached on tokens per minute (TPM)"}}"#, Fault::RateLimit),
            (413, r#"{"error":{"message":"Request too large on tokens per minute (TPM)"}}"#, Fault::OverPlan),
            (413, r#"{"error":{"message":"Request Entity Too Large"}}"#, Fault::TooLong),
            (400, r#"{"error":{"code":"tool_use_failed","failed_generation":"usage limit"}}"#, Fault::BadCall),
            (500, r#"{"error":{"message":"image input is not supported"}}"#, Fault::NoImages),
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
        let body = r#"[{"error":{"details":[{"links":[]},{"retryDelay":"12s"}]}}]"#;
        assert_eq!(ModelError::from_response(429, &HeaderMap::new(), body).retry_after, Some(Duration::from_secs(13)));
        for nonsense in ["-1", "NaN", "1e99", "soon"] {
            assert_eq!(wait("retry-after", nonsense), None);
        }
    }
}
