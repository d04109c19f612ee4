//! Whether a host is beyond the user's own network, where nothing secret may travel in the clear.

use std::net::IpAddr;

/// Endings that the internet's name servers never answer for.
const LOCAL_DOMAINS: [&str; 5] = [".localhost", ".local", ".lan", ".internal", ".home.arpa"];

/// Judges a URL's host by how it is written, and looks nothing up.
pub fn is_public_host(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
    match host.parse() {
        Ok(address) => is_public_address(address),
        Err(_) => host.contains('.') && !LOCAL_DOMAINS.iter().any(|ending| host.ends_with(ending)),
    }
}

pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(ip) => {
            // 100.64.0.0/10, which private overlay networks use.
            let is_shared = matches!(ip.octets(), [100, 64..128, ..]);
            !(ip.is_loopback() || ip.is_unspecified() || ip.is_private() || ip.is_link_local() || is_shared)
        }
        IpAddr::V6(ip) => {
            !(ip.is_loopback() || ip.is_unspecified() || ip.is_unique_local() || ip.is_unicast_link_local())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_users_own_network_is_not_public() {
        for host in ["localhost", "box", "Box.local", "host.docker.internal", "10.0.0.2", "100.100.1.1", "[::1]"] {
            assert!(!is_public_host(host), "{host}");
        }
        for host in ["models.example", "localhost.example", "192.0.2.1", "[::ffff:192.0.2.1]", "[2001:db8::1]"] {
            assert!(is_public_host(host), "{host}");
        }
    }
}
