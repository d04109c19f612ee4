//! The address that HTTP is served on.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    str::FromStr,
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Listen(pub(crate) SocketAddr);

impl Default for Listen {
    fn default() -> Self {
        Self((Ipv4Addr::LOCALHOST, 8765).into())
    }
}

impl FromStr for Listen {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let text = typed.trim().to_lowercase().replace("localhost", "127.0.0.1");
        let text = text.trim_start_matches("http://").trim_end_matches('/');
        let usual = Self::default().0;
        let port_only = || Some(SocketAddr::new(usual.ip(), text.trim_start_matches(':').parse().ok()?));
        let host_only = || Some(SocketAddr::new(text.parse::<IpAddr>().ok()?, usual.port()));
        let address = text.parse().ok().or_else(port_only).or_else(host_only);
        address.map(Self).ok_or_else(|| format!("\"{typed}\" is not an address to listen on. Write it as {usual}."))
    }
}

impl fmt::Display for Listen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl TryFrom<String> for Listen {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Listen> for String {
    fn from(listen: Listen) -> Self {
        listen.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_host_means_loopback() {
        for typed in ["8765", ":8765", " http://Localhost:8765/ ", "127.0.0.1"] {
            assert_eq!(typed.parse(), Ok(Listen::default()), "{typed}");
        }
        assert!("example.org:80".parse::<Listen>().unwrap_err().contains("127.0.0.1:8765"));
    }
}
