//! Why a connection ended, in plain words, and what to try next.

use std::time::Duration;

use azalea::FormattedText;

use super::cookies::Cookies;
use crate::{GAME_VERSION, ServerAddress};

const VIAPROXY_RELEASES: &str = "https://github.com/ViaVersion/ViaProxy/releases";

#[derive(Clone, Debug)]
pub(super) struct Ending {
    /// What happened, and the remedy. It quotes no one, so it is fit for the log.
    pub(super) cause: String,
    /// The server's own words, which may quote players or hold a link meant for one of them.
    pub(super) server_said: Option<String>,
    /// The least wait before another try, for what a quick retry cannot cure.
    pub(super) wait: Duration,
    pub(super) next: Next,
}

#[derive(Clone, Debug)]
pub(super) enum Next {
    Rejoin,
    /// The server sent the bot on to another.
    Transfer(ServerAddress, Box<Cookies>),
    /// The server turned the bot away, and named the version that it speaks.
    Translate(String),
}

impl Ending {
    pub(super) fn passing(cause: impl Into<String>) -> Self {
        Self::lasting(cause, 0)
    }

    pub(super) fn lasting(cause: impl Into<String>, seconds: u64) -> Self {
        Self { cause: cause.into(), server_said: None, wait: Duration::from_secs(seconds), next: Next::Rejoin }
    }

    pub(super) fn closed() -> Self {
        Self::passing("The server closed the connection. The bot will rejoin when it is back.")
    }

    pub(super) fn silence(length: Duration) -> Self {
        Self::passing(format!("The server was silent for {} s, so the bot left. It will rejoin.", length.as_secs()))
    }

    pub(super) fn transfer(host: &str, port: u32, cookies: Cookies) -> Self {
        let address = u16::try_from(port).ok().and_then(|port| ServerAddress::new(host, port).ok());
        let Some(address) = address else {
            return Self::passing("The server sent the bot on to something that is not an address. It will rejoin.");
        };
        let cause = format!("The server is sending it on to {address}. Try again in a moment.");
        Self { next: Next::Transfer(address, Box::new(cookies)), ..Self::passing(cause) }
    }

    pub(super) fn kicked(message: &FormattedText, name: &str) -> Self {
        let key = match message {
            FormattedText::Translatable(component) => component.key.as_str(),
            FormattedText::Text(_) => "",
        };
        let said: String = message.to_string().chars().take(300).collect();
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        // Vanilla sends a key, and plugins send their own words.
        let clues = format!("{key} {said}").to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| clues.contains(word));
        let ending = if has(&["outdated", "disconnect.incompatible", "unsupported client"]) {
            Self::other_version(&said)
        } else {
            Self::by_viaproxy(has).unwrap_or_else(|| Self::by_server(has, name))
        };
        Self { server_said: Some(said), ..ending }
    }

    /// The cause with the server's words, for those who may see both.
    pub(super) fn reason(&self) -> String {
        match &self.server_said {
            Some(said) => format!("{} The server said: \"{said}\".", self.cause),
            None => self.cause.clone(),
        }
    }

    fn other_version(said: &str) -> Self {
        let is_version = |word: &&str| word.contains('.') && word.split('.').all(|part| part.parse::<u16>().is_ok());
        let next = said.split(' ').rfind(is_version).map_or(Next::Rejoin, |version| Next::Translate(version.into()));
        let cause = format!(
            "The server does not speak Minecraft {GAME_VERSION}. Name its version in the config: \
             viaproxy_arguments = [\"--target-version\", \"VERSION\"]."
        );
        Self { next, ..Self::lasting(cause, 60) }
    }

    fn by_viaproxy(has: impl Fn(&[&str]) -> bool) -> Option<Self> {
        let (cause, seconds) = if has(&["unable to detect the server version", "not supported by viaproxy"]) {
            let cause = format!(
                "This ViaProxy does not know the server's version. Get a newer one from {VIAPROXY_RELEASES} and pass \
                 it to --viaproxy, or play the world in an older Minecraft until there is one."
            );
            (cause, 600)
        } else if has(&["automatic protocol detection failed"]) {
            let cause = "ViaProxy could not find out the server's version. If this repeats, name it in the config: \
                         viaproxy_arguments = [\"--target-version\", \"VERSION\"].";
            (cause.into(), 10)
        } else if has(&["requires a valid authentication mode"]) {
            let cause = "This ViaProxy lacks the plugin that a LAN world or an online-mode server needs. Leave out \
                         --viaproxy, and echo-loop fetches both, or put ViaProxyOpenAuthMod in its plugins folder.";
            (cause.into(), 600)
        } else if has(&["connect to the backend server", "connecting to the backend server"]) {
            ("ViaProxy cannot reach the server. The bot will rejoin when it is back.".into(), 0)
        } else {
            return None;
        };
        Some(Self::lasting(cause, seconds))
    }

    fn by_server(has: impl Fn(&[&str]) -> bool, name: &str) -> Self {
        let (cause, seconds) = if has(&["banned"]) {
            (format!("{name} is banned. An operator can lift that with /pardon {name}."), 600)
        } else if has(&["whitelist", "white-list"]) {
            (format!("{name} is not on the whitelist. An operator can run /whitelist add {name}."), 30)
        } else if has(&["duplicate_login", "name_taken", "another location", "already connected", "already playing"]) {
            (format!("Someone else is logged in as {name}. Close the other client, or choose another --username."), 120)
        } else if has(&["unverified_username", "verify username", "not authenticated", "public_key", "invalid session"])
        {
            let remedy = "Run `echo-loop login`, and set account = \"microsoft\".";
            (format!("The server needs a Microsoft account. {remedy}"), 120)
        } else if has(&["wrong password", "incorrect password"]) {
            ("The server refused the password. Correct ECHO_LOOP_SERVER_PASSWORD.".into(), 600)
        } else if has(&["server_full", "server is full"]) {
            ("The server is full. The bot will keep trying.".into(), 30)
        } else if has(&["throttled", "too fast"]) {
            ("The server limits how often one address joins. The bot will try again.".into(), 5)
        } else if has(&["spam"]) {
            ("The bot spoke too fast for this server. Raise line_interval_seconds in the config.".into(), 10)
        } else if has(&["server_shutdown", "server closed", "restarting"]) {
            ("The server stopped. The bot will rejoin when it is back.".into(), 0)
        } else {
            (format!("{name} was kicked, and will rejoin. `echo-loop chat status` shows why."), 0)
        };
        Self::lasting(cause, seconds)
    }
}
