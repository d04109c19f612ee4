//! A server's address and a player's name, as people type them.

use std::{fmt, net::Ipv6Addr, str::FromStr};

use echo_tools::{is_public_address, is_public_host};
use serde::{Deserialize, Serialize};

const DEFAULT_PORT: u16 = 25565;

/// A name that a server accepts.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Username(String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ServerAddress {
    host: String,
    port: u16,
}

impl Username {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Username {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let name = typed.trim();
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if (3..=16).contains(&name.len()) && name.chars().all(allowed) {
            return Ok(Self(name.into()));
        }
        let repaired: String = name.replace([' ', '-'], "_").chars().filter(|c| allowed(*c)).take(16).collect();
        let example = if repaired.len() < 3 { "Echo" } else { &repaired };
        Err(format!(
            "{name:?} is not a Minecraft name. A name has 3 to 16 characters: letters, digits and underscores, \
             with no spaces. Try {example}."
        ))
    }
}

impl ServerAddress {
    /// Replaces any port that `host` carries. Fails as parsing does.
    pub fn new(host: &str, port: u16) -> Result<Self, String> {
        Self { port, ..host.parse()? }.to_string().parse()
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Whether it lies beyond this machine and its own networks. A name that does not resolve is judged by its form.
    pub async fn is_public(&self) -> bool {
        let sockets = crate::net::resolve(self).await;
        if sockets.is_empty() {
            return is_public_host(&self.host);
        }
        sockets.iter().any(|socket| is_public_address(socket.ip()))
    }
}

impl FromStr for ServerAddress {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let refuse = |problem: &str| {
            format!("{typed:?} is not a server address: {problem}. Write HOST or HOST:PORT, such as localhost:25565.")
        };
        let text = typed.trim().replace('：', ":");
        let text = text.split_once("://").map_or(&*text, |(_, rest)| rest).trim_end_matches('/');
        let (host, port) = match text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((host, "")) => (host, None),
            Some((host, rest)) => (host, Some(rest.trim().strip_prefix(':').unwrap_or("?"))),
            None if text.parse::<Ipv6Addr>().is_ok() => (text, None),
            None => text.rsplit_once(':').map_or((text, None), |(host, port)| (host, Some(port))),
        };
        let port = port.map_or(Some(DEFAULT_PORT), |port| port.trim().parse().ok().filter(|port| *port > 0));
        let port = port.ok_or_else(|| refuse("the port must be a number from 1 to 65535"))?;
        let host = host.trim().to_ascii_lowercase();
        if host.is_empty() {
            return Err(refuse("the host is missing"));
        }
        if host.len() <= 5 && host.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(refuse(&format!("that looks like a port alone, as in localhost:{host}")));
        }
        let is_name = host.len() <= 253 && host.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
        if !is_name && host.parse::<Ipv6Addr>().is_err() {
            return Err(refuse("a host has only letters, digits, dots and hyphens"));
        }
        Ok(Self { host, port })
    }
}

impl Default for Username {
    fn default() -> Self {
        Self("Echo".into())
    }
}

impl Default for ServerAddress {
    fn default() -> Self {
        Self { host: "localhost".into(), port: DEFAULT_PORT }
    }
}

impl fmt::Display for Username {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

macro_rules! stored_as_string {
    ($($kind:ty),*) => {$(
        impl TryFrom<String> for $kind {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$kind> for String {
            fn from(value: $kind) -> Self {
                value.to_string()
            }
        }
    )*};
}

stored_as_string!(Username, ServerAddress);

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn a_name_with_a_space_is_refused_with_the_rule() {
        let error = "My Bot".parse::<Username>().unwrap_err();
        assert!(error.contains("3 to 16 characters") && error.contains("Try My_Bot"), "{error}");
        for bad in ["", "ab", "seventeen_letters", "Écho"] {
            assert!(bad.parse::<Username>().is_err(), "{bad}");
        }
    }

    #[test]
    fn pasted_addresses_are_understood() {
        for (typed, meant) in [
            (" Play.Example.org ", "play.example.org:25565"),
            ("minecraft://example.org:1234/", "example.org:1234"),
            ("localhost : 5000", "localhost:5000"),
            ("localhost：5000", "localhost:5000"),
            ("::1", "[::1]:25565"),
            ("[::1]:7", "[::1]:7"),
        ] {
            assert_eq!(typed.parse::<ServerAddress>().unwrap().to_string(), meant);
        }
        for bad in ["", ":25565", "host:0", "host:99999", "host:port", "two words", "54321", "[::1]7"] {
            assert!(bad.parse::<ServerAddress>().is_err(), "{bad}");
        }
    }

    #[tokio::test]
    async fn only_an_address_beyond_the_home_network_is_public() {
        for (typed, public) in
            [("localhost", false), ("192.168.1.4", false), ("[fd00::1]", false), ("203.0.113.9", true)]
        {
            assert_eq!(typed.parse::<ServerAddress>().unwrap().is_public().await, public, "{typed}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_accepted_address_reads_back_the_same(typed in "[a-c1:\\[\\]/. ：é]{0,12}") {
            if let Ok(address) = typed.parse::<ServerAddress>() {
                prop_assert_eq!(address.to_string().parse(), Ok(address));
            }
        }
    }
}
