//! One bot among people: who each of them is to it. Every [`Caller`] from chat is made here.

use std::{collections::BTreeMap, sync::Arc};

use echo_game::Bot;
use echo_tools::{Caller, Channel, ChatLine, Identity, Origin, Proof, Registry, Role, World};

use super::{Common, voice::Voice};
use crate::config::{Circle, Profile};

#[derive(Clone)]
pub(crate) struct Presence {
    pub(super) common: Arc<Common>,
    /// The bot's place in the config.
    pub(super) index: usize,
    pub(crate) bot: Bot,
    pub(super) registry: Registry,
    pub(super) voice: Arc<Voice>,
}

impl Presence {
    pub(super) fn name(&self) -> &str {
        self.bot.name()
    }

    pub(super) fn profile(&self) -> Profile {
        self.common.config().profiles().swap_remove(self.index)
    }

    pub(super) fn circle(&self) -> Circle {
        self.common.circles()[self.index].clone()
    }

    /// The sender of a line, with who will hear the answer.
    pub(super) fn caller(&self, line: &ChatLine) -> Caller {
        let channel = match line.whisper {
            true => Channel::Whisper,
            false if self.is_a_guest_online() => Channel::Aloud,
            false => Channel::AloudAmongFriends,
        };
        self.identify(line).on(channel)
    }

    fn identify(&self, line: &ChatLine) -> Caller {
        let (circles, grants) = (self.common.circles(), &self.common.grants);
        let mut roles: BTreeMap<_, _> =
            circles.iter().map(|it| (it.bot.to_lowercase(), grants.role(line, it))).collect();
        let identity = self.identity(line, roles.values().any(|role| *role > Role::Guest));
        if identity == Identity::Doubted {
            roles.values_mut().for_each(|role| *role = Role::Guest);
        }
        let role = roles.get(&self.name().to_lowercase()).copied().unwrap_or(Role::Guest);
        Caller { identity, roles, uuid: line.uuid.clone(), ..Caller::player(&line.sender, role) }
    }

    /// The caller of a stored request, with no more rights than their name has now. They need not be in the game.
    pub(super) fn rights_now(&self, caller: &Caller) -> Caller {
        let Some(player) = caller.player.as_deref().filter(|_| caller.origin == Origin::Chat) else {
            return caller.clone();
        };
        let line = ChatLine { uuid: caller.uuid.clone(), ..self.common.grants.line_from(player) };
        let role_with = |circle: &Circle| (circle.bot.to_lowercase(), self.common.grants.role(&line, circle));
        let roles: BTreeMap<_, _> = self.common.circles().iter().map(role_with).collect();
        let role = roles.get(&self.name().to_lowercase()).copied().unwrap_or(Role::Guest);
        Caller { roles, ..caller.clone().at_most(role) }
    }

    fn identity(&self, line: &ChatLine, name_has_rights: bool) -> Identity {
        let is_confirmed = self.common.names.is_confirmed(&line.sender);
        let is_proved = self.bot.proves_name(&line.sender);
        let is_believed = self.common.config().trust_names.unwrap_or(is_proved || !self.bot.server_is_public());
        match line.proof {
            Proof::Guess => Identity::Doubted,
            _ if name_has_rights && !is_believed && !is_confirmed => Identity::Doubted,
            Proof::Uuid if is_proved || is_confirmed => Identity::Proved,
            Proof::Uuid | Proof::Format => Identity::Unproved,
        }
    }

    pub(super) fn role(&self, line: &ChatLine) -> Role {
        self.identify(line).role
    }

    /// The role of a player on the player list.
    pub(super) fn role_of(&self, player: &str) -> Role {
        self.role(&self.common.grants.line_from(player))
    }

    /// Whether the player's name would give them rights, once they have confirmed it.
    pub(super) fn awaits_code(&self, player: &str) -> bool {
        self.identify(&self.common.grants.line_from(player)).identity == Identity::Doubted
    }

    /// From the config, or else from a claim.
    pub(crate) fn owners(&self) -> Vec<String> {
        self.common.grants.owners(&self.circle())
    }

    /// Everyone on the player list.
    pub(super) fn players(&self) -> Vec<String> {
        self.bot.snapshot().map(|snapshot| snapshot.players).unwrap_or_default()
    }

    /// Everyone on the player list but the bots of this process.
    pub(super) fn people(&self) -> Vec<String> {
        let circles = self.common.circles();
        let is_our_bot = |player: &String| circles.iter().any(|circle| circle.is_running && circle.bot == *player);
        self.players().into_iter().filter(|player| player != self.name() && !is_our_bot(player)).collect()
    }

    pub(super) fn owners_online(&self) -> Vec<String> {
        self.people().into_iter().filter(|player| self.role_of(player) == Role::Owner).collect()
    }

    pub(super) fn is_a_guest_online(&self) -> bool {
        self.people().iter().any(|player| self.role_of(player) == Role::Guest)
    }
}
