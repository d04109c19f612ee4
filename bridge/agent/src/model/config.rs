//! Which model to use, and how to talk to it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::{Host, Url};

use crate::config::within;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// OpenAI-compatible chat completions.
    #[default]
    Chat,
    /// OpenAI Responses.
    Responses,
    /// Anthropic Messages.
    Anthropic,
}

impl Api {
    const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Anthropic];

    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Anthropic => "/messages",
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Chat => "chat",
            Self::Responses => "responses",
            Self::Anthropic => "anthropic",
        })
    }
}

impl FromStr for Api {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|api| api.to_string().eq_ignore_ascii_case(typed.trim()));
        known.ok_or_else(|| format!("\"{typed}\" is not a model API. Use chat, responses or anthropic."))
    }
}

/// How the model calls tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolCalls {
    /// Natively, or as text once the server says that it cannot.
    #[default]
    Auto,
    Native,
    /// As Thought, Action, Observation and Final lines.
    Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    /// The server, with or without its `/v1`. Unset, it is found from the key variables or Ollama.
    pub url: Option<String>,
    /// The model's name. Unset, it is the provider's default or the first that the server lists.
    pub model: Option<String>,
    /// Unset, it is the provider's own, or `chat`.
    pub api: Option<Api>,
    /// The environment variable that holds the key, if it is not one of the usual ones.
    pub api_key_env: Option<String>,
    pub tool_calls: ToolCalls,
    /// How hard a reasoning model thinks, in the provider's words: `low`, `medium`, `high`.
    pub effort: Option<String>,
    /// Asks for adaptive thinking (Anthropic) or reasoning summaries (Responses).
    pub thinking: bool,
    /// Whether the pictures that tools give are sent. A model that refuses one gets no more.
    pub images: bool,
    /// The longest reply, with its reasoning.
    pub max_output_tokens: u32,
    /// What chat completions call that limit. Unset, `max_tokens`, or `max_completion_tokens` at OpenAI.
    pub max_tokens_field: Option<String>,
    /// How much of the model's context to use. A turn compacts at three quarters of it.
    pub context_tokens: u32,
    /// How long the server may send nothing before the call is tried again.
    pub silence_seconds: u64,
    /// Further tries after a passing failure.
    pub retries: u32,
    /// More fields for every request, such as `temperature`.
    pub extra: Map<String, Value>,
}

impl Default for ModelConfig {
    fn default() -> Self {
        Self {
            url: None,
            model: None,
            api: None,
            api_key_env: None,
            tool_calls: ToolCalls::Auto,
            effort: None,
            thinking: false,
            images: true,
            max_output_tokens: 4096,
            max_tokens_field: None,
            context_tokens: 32_768,
            silence_seconds: 120,
            retries: 3,
            extra: Map::new(),
        }
    }
}

impl ModelConfig {
    /// The scheme, host and port of its URL, spelt one way.
    pub fn origin(&self) -> Option<String> {
        Some(Address::parse(self.url.as_deref()?).ok()?.origin())
    }

    pub fn validate(&self) -> Result<(), String> {
        self.url.as_deref().map(Address::parse).transpose()?;
        if self.model.as_ref().is_some_and(|model| model.trim().is_empty()) {
            return Err("model is empty. Name a model, or leave the setting out.".into());
        }
        let is_variable = |name: &str| name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if self.api_key_env.as_deref().is_some_and(|name| name.is_empty() || !is_variable(name)) {
            return Err("api_key_env must be the name of an environment variable, not the key itself.".into());
        }
        let ours = ["model", "messages", "input", "system", "instructions", "tools", "stream"];
        if let Some(field) = ours.iter().find(|field| self.extra.contains_key(**field)) {
            return Err(format!("extra cannot set `{field}`, which echo-loop writes. Remove it."));
        }
        within("max_output_tokens", self.max_output_tokens, 16..=1_000_000)?;
        within("context_tokens", self.context_tokens, 1024..=100_000_000)?;
        within("silence_seconds", self.silence_seconds, 1..=3600)?;
        within("retries", self.retries, 0..=10)
    }
}

/// A model server's URL, however it was typed.
#[derive(Clone, Debug)]
pub(super) struct Address {
    url: Url,
    /// The API that a pasted endpoint names.
    pub(super) api: Option<Api>,
}

impl Address {
    pub(super) fn parse(typed: &str) -> Result<Self, String> {
        let typed = typed.trim();
        let problem = |what: &str| format!("The model's url {what}. Write it like http://localhost:11434/v1.");
        let has_scheme = typed.contains("://");
        let full = if has_scheme { typed.to_owned() } else { format!("http://{typed}") };
        let mut url = Url::parse(&full).map_err(|error| problem(&format!("is not valid ({error})")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(problem("must start with http:// or https://"));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(problem("must hold no user or password: put the key in ECHO_LOOP_API_KEY"));
        }
        // A key must not cross the internet in the clear for want of a scheme.
        if !has_scheme && url.port().is_none() && url.domain().is_some_and(|domain| domain.contains('.')) {
            let _ = url.set_scheme("https");
        }
        let path = url.path().trim_end_matches('/').to_owned();
        let api = Api::ALL.into_iter().find(|api| path.ends_with(api.path()));
        url.set_path(&path[..path.len() - api.map_or(0, |api| api.path().len())]);
        Ok(Self { url, api })
    }

    /// Where the API may be, likeliest first: as typed, and with its `/v1` added or removed.
    pub(super) fn bases(&self) -> [String; 2] {
        let path = self.url.path().trim_end_matches('/');
        let is_version =
            |part: &str| part.strip_prefix('v').is_some_and(|n| n.starts_with(|c: char| c.is_ascii_digit()));
        match path.strip_suffix("/v1") {
            Some(bare) => [path.into(), bare.into()],
            None if self.api.is_some() || path.split('/').any(is_version) => [path.into(), format!("{path}/v1")],
            None => [format!("{path}/v1"), path.into()],
        }
    }

    pub(super) fn at(&self, path: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(path);
        url
    }

    pub(super) fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub(super) fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub(super) fn is_secure(&self) -> bool {
        self.url.scheme() == "https"
    }

    pub(super) fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            None => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_are_read_as_people_type_them() {
        for (typed, expected) in [
            ("http://box:8080", "http://box:8080/v1"),
            (" http://box:8080/v1/ ", "http://box:8080/v1"),
            ("box:8080", "http://box:8080/v1"),
            ("example.com/api", "https://example.com/api/v1"),
            ("https://example.com/v1/chat/completions", "https://example.com/v1"),
            ("https://example.com/v1beta/openai/", "https://example.com/v1beta/openai"),
            ("https://example.com/v1?api-version=2", "https://example.com/v1?api-version=2"),
        ] {
            let address = Address::parse(typed).unwrap();
            assert_eq!(address.at(&address.bases()[0]).as_str(), expected);
        }
        assert_eq!(Address::parse("box/v1/messages").unwrap().api, Some(Api::Anthropic));
        for typed in ["", "ftp://box", "http://me:secret@box", "http://box:port"] {
            let error = Address::parse(typed).unwrap_err();
            assert!(error.contains("Write it like") && !error.contains("secret"), "{error}");
        }
    }
}
