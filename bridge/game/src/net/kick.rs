//! Why a connection ended, in plain words.

use std::time::Duration;

use azalea::FormattedText;

use crate::GAME_VERSION;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ending {
    /// What happened, and the remedy.
    pub(crate) reason: String,
    /// The least wait before another try, for what a quick retry cannot cure.
    pub(crate) wait: Duration,
}

impl Ending {
    pub(crate) fn passing(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), wait: Duration::ZERO }
    }

    pub(crate) fn lasting(reason: impl Into<String>, seconds: u64) -> Self {
        Self { reason: reason.into(), wait: Duration::from_secs(seconds) }
    }

    pub(crate) fn kicked(message: &FormattedText, name: &str) -> Self {
        let key = match message {
            FormattedText::Translatable(component) => component.key.as_str(),
            FormattedText::Text(_) => "",
        };
        let said: String = message.to_string().chars().take(300).collect();
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        // Vanilla sends a key, and plugins send their own words.
        let clues = format!("{key} {said}").to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| clues.contains(word));
        let (meaning, seconds) = if has(&["banned"]) {
            (format!("{name} is banned. An operator can lift that with /pardon {name}."), 600)
        } else if has(&["whitelist", "white-list"]) {
            (format!("{name} is not on the whitelist. An operator can run /whitelist add {name}."), 30)
        } else if has(&["duplicate_login", "name_taken", "another location", "already connected", "already playing"]) {
            (format!("Someone else is logged in as {name}. Close the other client, or choose another --username."), 120)
        } else if has(&["unverified_username", "verify username", "not authenticated", "public_key", "invalid session"])
        {
            (
                "The server needs a Microsoft account. Run `echo-loop login`, and set account = \"microsoft\".".into(),
                120,
            )
        } else if has(&["outdated", "disconnect.incompatible", "unsupported client"]) {
            (format!("The server does not speak Minecraft {GAME_VERSION}. Start echo-loop with --viaproxy JAR."), 60)
        } else if has(&["wrong password", "incorrect password"]) {
            ("The server refused the password. Correct login_password in the config.".into(), 600)
        } else if has(&["server_full", "server is full"]) {
            ("The server is full. The bot will keep trying.".into(), 30)
        } else if has(&["throttled", "too fast"]) {
            ("The server limits how often one address joins. The bot will try again.".into(), 5)
        } else if has(&["spam"]) {
            ("The bot spoke too fast for this server. Raise line_interval_seconds in the config.".into(), 10)
        } else if has(&["server_shutdown", "server closed", "restarting"]) {
            ("The server stopped. The bot will rejoin when it is back.".into(), 0)
        } else {
            (format!("{name} was kicked, and will rejoin."), 0)
        };
        Self::lasting(format!("{meaning} The server said: \"{said}\"."), seconds)
    }
}
