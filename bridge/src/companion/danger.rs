//! Harm and death: what the model is told of them, and who pays for its turn.

use std::{sync::Arc, time::Duration};

use echo_tools::{Audience, Event, Position, Role, Words, words};

use super::Companion;

const SHARP_DROP: f32 = 4.0;
const LOW_HEALTH: f32 = 8.0;
const RESPAWN_TIME: Duration = Duration::from_secs(5);
/// The server may send the inventory just after the respawn.
const INVENTORY_TIME: Duration = Duration::from_millis(200);
/// The kinds of lost item that are named.
const MOST_LISTED: usize = 8;
/// In the game's death messages, a name follows one of these words. A player may have chosen it, on an anvil.
const BEFORE_A_NAME: [&str; 9] = ["by", "using", "while", "whilst", "escape", "hurt", "as", "because", "due"];

impl Companion {
    pub(super) fn feel_harm(&self, health: f32, lost: f32, cause: Option<&str>) {
        if lost >= SHARP_DROP || health < LOW_HEALTH {
            let what = format!("lost {lost:.0} health, down to {health:.0} of 20.");
            self.face_danger(&what, cause, 0.4);
        }
    }

    /// What was lost shows only once the bot is back, as a server may let it keep its things.
    pub(super) async fn feel_death(self: Arc<Self>, event_id: u64, position: Position, message: String) {
        let (how, killer) = read_death_message(&message, &self.presence.people());
        let asker = self.registry.jobs().open().first().and_then(|job| job.caller().player.clone());
        let _ = tokio::time::timeout(RESPAWN_TIME, self.next_spawn(event_id)).await;
        tokio::time::sleep(INVENTORY_TIME).await;

        let mut lost = self.presence.bot.lost_at_death();
        // Tools and armour come one to a stack, and are what is missed most.
        lost.sort_by_key(|(_, count)| *count);
        let more = lost.len().saturating_sub(MOST_LISTED);
        let amounts =
            lost.into_iter().take(MOST_LISTED).map(|(item, count)| words!("amount", count = count, item = item));
        let items = Words::list(amounts.chain((more > 0).then(|| words!("more-kinds", count = more))));
        let at = position.block();
        let loss = if items.is_empty() { "Nothing was lost.".into() } else { format!("Lost there: {items}.") };
        self.face_danger(&format!("died at {at}: {how}. {loss}"), killer.as_deref(), 0.9);
        if !items.is_empty() {
            self.presence.tell_owners(words!("died-and-lost", at = at, items = items), asker.as_deref());
        }
        self.standing.on_death();
    }

    /// Health is no sign of a respawn, since a death can be told before the health falls.
    async fn next_spawn(&self, mut after: u64) {
        loop {
            let page = self.registry.events().next(after, 64).await;
            if page.events.iter().any(|logged| matches!(logged.event, Event::Spawn { .. })) {
                return;
            }
            after = page.cursor;
        }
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
