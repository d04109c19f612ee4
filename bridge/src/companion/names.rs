//! The codes with which owners and friends confirm their names, on a server that does not prove them.
//!
//! Each player has a code of their own, so that a friend's does not serve to pose as an owner.

use std::{
    collections::{BTreeMap, HashSet},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::broadcast;

use crate::secrets::short_code;

/// A try this soon after a wrong one fails unseen, so that guessing would take a lifetime.
const PAUSE_AFTER_WRONG_CODE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct NameCode {
    pub(crate) player: String,
    /// What they type in the game.
    pub(crate) command: String,
    #[serde(skip)]
    code: String,
    #[serde(skip)]
    last_wrong_try: Option<Instant>,
}

impl NameCode {
    pub(crate) fn instruction(&self) -> String {
        format!("{} is a guest until they type this in the game: {}", self.player, self.command)
    }
}

pub(crate) struct Names {
    ledger: Mutex<Ledger>,
    issued: broadcast::Sender<NameCode>,
}

/// Players are named in lower case.
#[derive(Default)]
struct Ledger {
    codes: BTreeMap<String, NameCode>,
    /// Who has given their code during this stay in the game.
    confirmed: HashSet<String>,
    /// The bots that are in the game, and so would see a player leave.
    watching: HashSet<String>,
}

impl Default for Names {
    fn default() -> Self {
        Self { ledger: Mutex::default(), issued: broadcast::Sender::new(64) }
    }
}

impl Names {
    /// Makes the player's code, unless they have one, and returns it if it is new.
    pub(super) fn issue(&self, player: &str, bot: &str) -> Option<NameCode> {
        let mut ledger = self.ledger.lock();
        if ledger.codes.contains_key(&player.to_lowercase()) {
            return None;
        }
        let code = short_code().inspect_err(|error| tracing::warn!("No code could be made: {error}")).ok()?;
        let command = format!("/msg {bot} code {code}");
        let issued = NameCode { player: player.into(), command, code, last_wrong_try: None };
        ledger.codes.insert(player.to_lowercase(), issued.clone());
        let _ = self.issued.send(issued.clone());
        Some(issued)
    }

    /// The codes that are waited for, and each later one.
    pub(crate) fn watch(&self) -> (Vec<NameCode>, broadcast::Receiver<NameCode>) {
        let ledger = self.ledger.lock();
        let waited_for = ledger.codes.iter().filter(|(player, _)| !ledger.confirmed.contains(*player));
        (waited_for.map(|(_, code)| code.clone()).collect(), self.issued.subscribe())
    }

    /// Confirms the player's name if the code is theirs.
    pub(super) fn try_code(&self, player: &str, typed: &str) -> bool {
        let mut ledger = self.ledger.lock();
        let Some(own) = ledger.codes.get_mut(&player.to_lowercase()) else { return false };
        if own.last_wrong_try.is_some_and(|time| time.elapsed() < PAUSE_AFTER_WRONG_CODE) {
            return false;
        }
        if !own.code.eq_ignore_ascii_case(typed) {
            own.last_wrong_try = Some(Instant::now());
            return false;
        }
        ledger.confirmed.insert(player.to_lowercase());
        true
    }

    /// Voids every code that a public line holds. True if there was one.
    pub(super) fn void_overheard(&self, line: &str) -> bool {
        let line = line.to_uppercase();
        self.ledger.lock().codes.extract_if(.., |_, own| line.contains(&own.code)).count() > 0
    }

    pub(super) fn confirm(&self, player: &str) {
        self.ledger.lock().confirmed.insert(player.to_lowercase());
    }

    pub(super) fn is_confirmed(&self, player: &str) -> bool {
        self.ledger.lock().confirmed.contains(&player.to_lowercase())
    }

    pub(super) fn player_left(&self, player: &str) {
        self.ledger.lock().confirmed.remove(&player.to_lowercase());
    }

    pub(super) fn bot_joined(&self, bot: &str) {
        self.ledger.lock().watching.insert(bot.into());
    }

    /// With no bot in the game, anyone may leave and another take their name unseen.
    pub(super) fn bot_left(&self, bot: &str) {
        let mut ledger = self.ledger.lock();
        ledger.watching.remove(bot);
        if ledger.watching.is_empty() {
            ledger.confirmed.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_serves_its_own_player_for_one_stay_that_a_bot_has_watched() {
        let names = Names::default();
        let [sams, fays] = ["Sam", "Fay"].map(|player| names.issue(player, "Echo").unwrap().code);
        ["Echo", "Ada"].iter().for_each(|bot| names.bot_joined(bot));
        assert!(names.try_code("fay", &fays.to_lowercase()) && names.is_confirmed("Fay"));
        names.player_left("Fay");
        assert!(!names.is_confirmed("Fay") && names.try_code("Fay", &fays));
        names.bot_left("Echo");
        assert!(names.is_confirmed("Fay"));
        names.bot_left("Ada");
        assert!(!names.is_confirmed("Fay"));

        assert!(!names.try_code("Sam", &fays));
        assert!(!names.try_code("Sam", &sams), "a try straight after a wrong one is not looked at");
    }

    #[test]
    fn a_code_that_was_said_aloud_is_void() {
        let names = Names::default();
        let code = names.issue("Sam", "Echo").unwrap().code;
        assert!(names.void_overheard(&format!("msg Echo code {}", code.to_lowercase())));
        assert!(!names.try_code("Sam", &code) && names.issue("Sam", "Echo").is_some());
    }
}
