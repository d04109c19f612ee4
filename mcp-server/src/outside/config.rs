//! One `[[mcp_servers]]` entry of the config.

use std::collections::BTreeMap;

use echo_tools::{Role, is_public_host};
use serde::{Deserialize, Serialize};
use url::Url;

const MOST_SERVERS: usize = 16;
const LONGEST_NAME: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerConfig {
    /// It names the group of its tools, and begins each tool's name.
    pub name: String,
    /// The program to run, for a server on stdio.
    pub command: Option<String>,
    pub args: Vec<String>,
    /// Variables to set for the program.
    pub env: BTreeMap<String, String>,
    /// Variables of our own that the program gets too, such as its key.
    pub pass_env: Vec<String>,
    /// The address of a server on Streamable HTTP.
    pub url: Option<String>,
    /// The variable that holds its bearer token.
    pub api_key_env: Option<String>,
    /// The least role that may use its tools.
    pub role: Role,
    /// Whose words its results count as. A turn that has read them keeps no more rights than this.
    pub trust: Role,
    /// The tools to take. None means all.
    pub tools: Vec<String>,
    /// Words of a request that call for its tools, beside their names.
    pub cues: Vec<String>,
    pub timeout_seconds: u32,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            name: String::new(),
            command: None,
            args: Vec::new(),
            env: BTreeMap::new(),
            pass_env: Vec::new(),
            url: None,
            api_key_env: None,
            role: Role::Owner,
            trust: Role::Guest,
            tools: Vec::new(),
            cues: Vec::new(),
            timeout_seconds: 60,
        }
    }
}

impl ServerConfig {
    pub fn validate_all(servers: &[Self]) -> Result<(), String> {
        if servers.len() > MOST_SERVERS {
            return Err(format!("mcp_servers lists over {MOST_SERVERS} servers. List fewer."));
        }
        for (index, server) in servers.iter().enumerate() {
            server.validate().map_err(|problem| format!("mcp_servers, entry {}: {problem}", index + 1))?;
            if servers[..index].iter().any(|other| other.prefix() == server.prefix()) {
                return Err(format!("Two of mcp_servers have the name {}. Rename one.", server.name));
            }
        }
        Ok(())
    }

    fn validate(&self) -> Result<(), String> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_- ".contains(letter);
        if !(1..=LONGEST_NAME).contains(&self.name.trim().len()) || !self.name.chars().all(is_plain) {
            return Err(format!("it needs a name of 1 to {LONGEST_NAME} letters and digits, such as \"wiki\"."));
        }
        if !(1..=3600).contains(&self.timeout_seconds) {
            return Err("timeout_seconds must be from 1 to 3600.".into());
        }
        match (&self.command, &self.url) {
            (Some(_), None) => Ok(()),
            (None, Some(url)) => self.validate_url(url),
            _ => Err("it needs either a command or a url.".into()),
        }
    }

    fn validate_url(&self, typed: &str) -> Result<(), String> {
        let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("its url must start with http:// or https://.")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("its url must hold no user or password. Name the token's variable in api_key_env.".into());
        }
        if self.api_key_env.is_some() && url.scheme() == "http" && is_public_host(url.host_str().unwrap_or_default()) {
            return Err("its token would cross the internet unencrypted. Use https://.".into());
        }
        Ok(())
    }

    pub(super) fn prefix(&self) -> String {
        self.name.trim().to_lowercase().replace(['-', ' '], "_")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wrong_entry_is_named() {
        let problem = |servers| ServerConfig::validate_all(&serde_json::from_value::<Vec<_>>(servers).unwrap()).err();
        assert_eq!(problem(json!([{ "name": "My Wiki", "command": "wiki" }])), None);
        for (servers, words) in [
            (json!([{ "command": "wiki" }]), "needs a name"),
            (json!([{ "name": "a" }]), "either a command or a url"),
            (json!([{ "name": "a", "url": "wiki.example" }]), "must start with"),
            (json!([{ "name": "a", "url": "http://wiki.example", "api_key_env": "KEY" }]), "unencrypted"),
            (json!([{ "name": "a-b", "command": "x" }, { "name": "A_B", "command": "y" }]), "Rename one"),
        ] {
            assert!(problem(servers).unwrap().contains(words), "{words}");
        }
    }
}
