//! JSON over HTTP, bounded in time and size.

use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::record::first_chars;

const MAX_REPLY_BYTES: usize = 64 << 20;

pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A reply that is not a success. The body may repeat what was sent, and this may be logged, so only its code is kept.
#[derive(Debug, thiserror::Error)]
#[error("it answered {status}{code}")]
pub(crate) struct Refused {
    pub(crate) status: reqwest::StatusCode,
    code: String,
}

pub(crate) fn client(timeout: Duration) -> reqwest::Result<reqwest::Client> {
    reqwest::Client::builder()
        .user_agent(concat!("echo-loop/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
        .timeout(timeout)
        .build()
}

pub(crate) async fn json<T: DeserializeOwned>(request: reqwest::RequestBuilder) -> Result<T, Failure> {
    let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(format!("the reply is larger than {MAX_REPLY_BYTES} bytes").into());
        }
    }
    if !response.status().is_success() {
        let body: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        let code = body["error"]["code"].as_str().map(|code| format!(" ({})", first_chars(code, 60).escape_debug()));
        return Err(Refused { status: response.status(), code: code.unwrap_or_default() }.into());
    }
    serde_json::from_slice(&body).map_err(|_| "the reply is not the JSON that this API sends".into())
}
