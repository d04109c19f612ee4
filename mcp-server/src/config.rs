//! The `[mcp]` section of the config.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use url::Url;

/// Another server whose tools are offered beside ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Compat {
    /// yuniko-software/minecraft-mcp-server 2.0.4.
    Yuniko,
}

impl FromStr for Compat {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("yuniko") {
            Ok(Self::Yuniko)
        } else {
            Err(format!("there is no compatibility mode \"{text}\"; the only one is \"yuniko\""))
        }
    }
}

impl TryFrom<String> for Compat {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Compat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("yuniko")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpConfig {
    /// Also offers another server's tools to every client.
    pub compat: Option<Compat>,
    /// The most jobs, the most readings and the most other calls that run at once, for all clients together.
    pub max_calls: usize,
    /// How long a call waits for its result, before it is handed back as a job. Many clients give up at 60.
    pub hand_back_seconds: u32,
    /// The largest message that a client may send.
    pub max_body_bytes: usize,
    /// Names besides `localhost` under which this process is reached, such as a TLS proxy's.
    pub allowed_hosts: Vec<String>,
    /// Web origins besides the dashboard's own that may call it, such as `https://app.example`.
    pub allowed_origins: Vec<String>,
}

impl Default for McpConfig {
    fn default() -> Self {
        Self {
            compat: None,
            max_calls: 32,
            hand_back_seconds: 50,
            max_body_bytes: 1 << 20,
            allowed_hosts: vec![],
            allowed_origins: vec![],
        }
    }
}

impl McpConfig {
    pub fn validate(&self) -> Result<(), String> {
        if !(1..=1024).contains(&self.max_calls) {
            return Err(format!("mcp.max_calls must be from 1 to 1024, not {}", self.max_calls));
        }
        if !(4096..=64 << 20).contains(&self.max_body_bytes) {
            return Err(format!("mcp.max_body_bytes must be from 4096 to 67108864, not {}", self.max_body_bytes));
        }
        if let Some(host) = self.allowed_hosts.iter().find(|host| host_name(host).is_none()) {
            return Err(format!("mcp.allowed_hosts takes names such as \"bot.example\", not \"{host}\""));
        }
        match self.allowed_origins.iter().find(|origin| origin_of(origin).is_none()) {
            Some(origin) => {
                Err(format!("mcp.allowed_origins takes origins such as \"https://app.example\", not \"{origin}\""))
            }
            None => Ok(()),
        }
    }
}

/// The host in `HOST[:PORT]`, in lower case.
pub(crate) fn host_name(authority: &str) -> Option<url::Host> {
    let plain = !authority.contains(['/', '\\', '@', '?', '#', '*']);
    Some(Url::parse(&format!("http://{}", authority.trim())).ok().filter(|_| plain)?.host()?.to_owned())
}

/// `SCHEME://HOST[:PORT]`, spelt one way.
pub(crate) fn origin_of(text: &str) -> Option<String> {
    let url = Url::parse(text.trim()).ok().filter(Url::has_host)?;
    Some(url[..url::Position::BeforePath].to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_setting_is_named() {
        assert_eq!(McpConfig::default().validate(), Ok(()));
        let wrong = [
            (McpConfig { max_calls: 0, ..McpConfig::default() }, "max_calls"),
            (McpConfig { max_body_bytes: 10, ..McpConfig::default() }, "max_body_bytes"),
            (McpConfig { allowed_hosts: vec!["https://bot.example".into()], ..McpConfig::default() }, "allowed_hosts"),
            (McpConfig { allowed_origins: vec!["*".into()], ..McpConfig::default() }, "allowed_origins"),
        ];
        for (config, key) in wrong {
            assert!(config.validate().unwrap_err().contains(key));
        }
    }

    #[test]
    fn a_choice_may_be_in_any_letter_case() {
        let config: McpConfig = serde_json::from_str(r#"{"compat": "Yuniko"}"#).unwrap();
        assert_eq!(serde_json::to_value(config).unwrap()["compat"], "yuniko");
    }
}
