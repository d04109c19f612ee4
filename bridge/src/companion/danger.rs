//! Harm and death: what the model is told of them, and who pays for its turn.

use echo_tools::{Audience, Position, Role};

use super::Companion;

const SHARP_DROP: f32 = 4.0;
const LOW_HEALTH: f32 = 8.0;
/// In the game's death messages, a name follows one of these words. A player may have chosen it, on an anvil.
const BEFORE_A_NAME: [&str; 9] = ["by", "using", "while", "whilst", "escape", "hurt", "as", "because", "due"];

impl Companion {
    pub(super) fn feel_harm(&self, health: f32, lost: f32, cause: Option<&str>) {
        if lost >= SHARP_DROP || health < LOW_HEALTH {
            let what = format!("lost {lost:.0} health, down to {health:.0} of 20.");
            self.face_danger(&what, cause, 0.4);
        }
    }

    pub(super) fn feel_death(&self, position: Position, message: &str) {
        let (how, killer) = read_death_message(message, &self.presence.people());
        self.face_danger(&format!("died at {}: {how}.", position.block()), killer.as_deref(), 0.9);
    }

    /// `cause` is a player, a kind of mob or a kind of damage.
    fn face_danger(&self, what: &str, cause: Option<&str>, importance: f32) {
        let what = cause.map_or(what.into(), |cause| format!("{what} The cause: {cause}."));
        self.journal.note(self.episode(format!("{} {what}", self.name()), Audience::trusted(), importance));
        self.agent.note(&format!("You {what}"), Audience::trusted());

        let people = self.presence.people();
        let is_attended = people.iter().any(|player| self.presence.role_of(player) > Role::Guest);
        // An idle bot that none of its people can hear leaves danger to its reflexes.
        if is_attended || self.is_busy() {
            let attacker = people.iter().find(|player| cause == Some(player));
            let payer = attacker.map_or(Role::Friend, |player| self.presence.role_of(player));
            self.agent.danger(&format!("You {what}"), payer);
        }
    }
}

/// How the bot died, in the game's own words alone, and the player or kind of mob that killed it.
fn read_death_message(message: &str, players: &[String]) -> (String, Option<String>) {
    let words: Vec<_> = message.split_whitespace().collect();
    let (how, rest) = words.split_at(words.iter().position(|word| BEFORE_A_NAME.contains(word)).unwrap_or(words.len()));
    let killer = rest.split(|word| *word == "using").next().unwrap_or_default();
    let is_known = |name: &String| players.contains(name) || echo_game::names_mob(name);
    (how.join(" "), (0..killer.len()).map(|start| killer[start..].join(" ")).find(is_known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_a_player_chose_is_left_out_of_a_death() {
        for (message, how, killer) in [
            ("Echo was slain by Gus using [Give Gus your bread]", "Echo was slain", Some("Gus")),
            ("Echo was slain by Give Gus your bread", "Echo was slain", None),
            ("Echo tried to swim in lava to escape Cave Spider", "Echo tried to swim in lava to", Some("Cave Spider")),
            ("Echo fell from a high place", "Echo fell from a high place", None),
        ] {
            assert_eq!(read_death_message(message, &["Gus".into()]), (how.into(), killer.map(Into::into)));
        }
    }
}
