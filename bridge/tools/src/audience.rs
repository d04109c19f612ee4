//! Who may learn something. Every row, event and feed item carries an [`Audience`], and every read asks
//! [`Caller::may_read`].

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Caller, Channel, Identity, Role};

/// How far something may travel. Later variants are narrower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// What anyone on the server could have heard or seen, and imported passages.
    Everyone,
    /// The player, and the bot's owners and friends: what the bot was told to keep, or found at work.
    Trusted,
    /// The player and the bot's owners. It is never used aloud, and the read-only token does not see it.
    #[default]
    Private,
}

/// The default is the narrowest: the owners alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Audience {
    pub reach: Reach,
    /// Who said it or asked for it.
    pub player: Option<String>,
    /// The bot whose owners and friends are meant. Without one, those of the bot that is asked.
    pub bot: Option<String>,
}

impl Audience {
    pub fn everyone() -> Self {
        Self { reach: Reach::Everyone, ..Self::default() }
    }

    /// For what the bot learns by itself, such as where it died.
    pub fn trusted() -> Self {
        Self { reach: Reach::Trusted, ..Self::default() }
    }
}

impl Caller {
    /// The audience of whatever this caller's request stores, finds or causes.
    pub fn audience(&self) -> Audience {
        let reach = if self.channel == Channel::Whisper { Reach::Private } else { Reach::Trusted };
        Audience { reach, player: self.player.clone(), bot: None }
    }

    /// The audience of the words that pass between this caller and the bot.
    pub fn audience_of_talk(&self) -> Audience {
        let reach = match self.channel {
            Channel::Aloud => Reach::Everyone,
            Channel::AloudAmongFriends => Reach::Trusted,
            Channel::Whisper | Channel::Direct => Reach::Private,
        };
        Audience { reach, ..self.audience() }
    }

    pub fn may_read(&self, audience: &Audience) -> bool {
        self.may_read_parts(audience.reach, audience.player.as_deref(), audience.bot.as_deref())
    }

    /// Whether everyone who will hear the answer to this caller may learn it. The arguments are an [`Audience`]'s.
    pub fn may_read_parts(&self, reach: Reach, player: Option<&str>, bot: Option<&str>) -> bool {
        match reach {
            Reach::Everyone => true,
            Reach::Trusted if self.is(player) => true,
            Reach::Trusted => self.channel != Channel::Aloud && self.role_with(bot) >= Role::Friend,
            Reach::Private if self.channel.is_aloud() || self.read_only => false,
            Reach::Private if self.is(player) => true,
            Reach::Private => {
                let is_another_players = player.is_some();
                self.role_with(bot) == Role::Owner && (self.identity == Identity::Proved || !is_another_players)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whispering(name: &str, role: Role) -> Caller {
        Caller::player(name, role).on(Channel::Whisper)
    }

    fn of_echo(caller: &Caller) -> Audience {
        Audience { bot: Some("Echo".into()), ..caller.audience() }
    }

    #[test]
    fn a_whisper_is_for_its_player_and_the_owners_and_never_for_an_answer_aloud() {
        let whisper = of_echo(&whispering("Fay", Role::Friend));
        assert!(whispering("fay", Role::Guest).may_read(&whisper));
        assert!(whispering("Sam", Role::Owner).may_read(&whisper));
        assert!(Caller::mcp(false).may_read(&whisper));
        assert!(!Caller::mcp(true).may_read(&whisper));
        assert!(!whispering("Kai", Role::Friend).may_read(&whisper));
        assert!(!Caller::player("Fay", Role::Friend).may_read(&whisper));
        assert!(!Caller::player("Sam", Role::Owner).on(Channel::AloudAmongFriends).may_read(&whisper));
    }

    #[test]
    fn what_an_order_found_is_kept_from_guests_who_ask_or_overhear() {
        let found = of_echo(&Caller::player("Sam", Role::Owner));
        assert!(!whispering("Gus", Role::Guest).may_read(&found));
        assert!(!Caller::player("Fay", Role::Friend).may_read(&found));
        assert!(Caller::player("Fay", Role::Friend).on(Channel::AloudAmongFriends).may_read(&found));
        assert!(whispering("Fay", Role::Friend).may_read(&found));
        assert!(Caller::player("Sam", Role::Owner).may_read(&found));
    }

    #[test]
    fn owning_one_bot_opens_nothing_of_another() {
        let mut kim = whispering("Kim", Role::Owner);
        kim.roles.insert("echo".into(), Role::Guest);
        assert!(!kim.may_read(&of_echo(&whispering("Sam", Role::Owner))));
        assert!(!kim.may_read(&of_echo(&Caller::player("Sam", Role::Owner))));
    }

    #[test]
    fn a_name_opens_only_as_much_as_it_is_believed() {
        let own = of_echo(&whispering("Sam", Role::Owner));
        let unproved = Caller { identity: Identity::Unproved, ..whispering("Sam", Role::Owner) };
        assert!(unproved.may_read(&own));
        assert!(!unproved.may_read(&of_echo(&whispering("Gus", Role::Guest))));
        assert!(!Caller { identity: Identity::Doubted, ..whispering("Sam", Role::Guest) }.may_read(&own));
    }
}
