//! One bot among people: who they are to it, and how it speaks to them.

use std::sync::Arc;

use async_trait::async_trait;
use echo_game::Bot;
use echo_tools::{Approver, Caller, ChatLine, Origin, Role, ToolError, World};
use serde_json::json;

use super::{Common, feed::Kind};
use crate::config::Profile;

#[derive(Clone)]
pub(crate) struct Presence {
    pub(super) common: Arc<Common>,
    /// The bot's place in the config.
    pub(super) index: usize,
    pub(crate) bot: Bot,
}

impl Presence {
    pub(super) fn name(&self) -> &str {
        self.bot.name()
    }

    pub(super) fn profile(&self) -> Profile {
        self.common.config().profiles().swap_remove(self.index)
    }

    pub(super) fn role(&self, line: &ChatLine) -> Role {
        let profile = self.profile();
        self.common.grants.role(line, &profile.owners, &profile.friends)
    }

    pub(super) fn role_of(&self, player: &str) -> Role {
        let profile = self.profile();
        self.common.grants.role_of(player, &profile.owners, &profile.friends)
    }

    /// From the config, or else from a claim.
    pub(crate) fn owners(&self) -> Vec<String> {
        Some(self.profile().owners)
            .filter(|owners| !owners.is_empty())
            .unwrap_or_else(|| self.common.grants.claimed_owners())
    }

    /// Everyone on the player list.
    pub(super) fn players(&self) -> Vec<String> {
        self.bot.snapshot().map(|snapshot| snapshot.players).unwrap_or_default()
    }

    pub(super) fn owners_online(&self) -> Vec<String> {
        let profile = self.profile();
        let owns = |player: &String| self.common.grants.role_of(player, &profile.owners, &[]) == Role::Owner;
        self.players().into_iter().filter(owns).collect()
    }

    /// Answers through the door that the request came in by.
    pub(super) fn reply(&self, to: &Caller, whisper: bool, text: &str) {
        match (to.origin, &to.player) {
            (Origin::Console | Origin::Mcp, _) => {
                self.common.feed.push(self.name(), Kind::Reply, json!({ "text": text }))
            }
            (_, Some(player)) => {
                self.common.attention.spoke_with(player, self.name());
                self.say(text, whisper.then_some(player));
            }
            // A whisper from someone unknown is not answered aloud.
            (_, None) if whisper => {}
            (_, None) => self.say(text, None),
        }
    }

    /// Tells the terminal, the dashboard, the owners in the game, and `also` if they are there.
    pub(super) fn tell_owners(&self, text: &str, also: Option<&str>) {
        self.reply(&Caller::console(), false, text);
        let owners = self.owners_online();
        for player in self.players().iter().filter(|player| owners.contains(player) || also == Some(player)) {
            self.say(text, Some(player));
        }
    }

    fn say(&self, text: &str, to: Option<&str>) {
        if let Err(error) = self.bot.say(text, to) {
            tracing::debug!(kind = ?error.kind, "a line was not said");
        }
    }
}

#[async_trait]
impl Approver for Presence {
    async fn approve(&self, caller: &Caller, act: &str) -> Result<(), ToolError> {
        let asked_by =
            if caller.role == Role::Owner { String::new() } else { format!(" It is for {}.", caller.name()) };
        let text = format!("May I {}?{asked_by}", act.trim_end_matches(['.', '?']));
        let asking = self.common.questions.ask(self.name(), text, |question| {
            self.common.feed.push(self.name(), Kind::Question, question);
            for owner in self.owners_online() {
                self.say(&format!("{} Say yes or no.", question.text), Some(&owner));
            }
        });
        asking.await
    }
}
