//! What kind of server the bot is on: whether strangers can reach it, and whether it proves who they are.

use std::sync::atomic::Ordering;

use uuid::{Uuid, Version};

use crate::Bot;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Standing {
    pub(super) asked_to_authenticate: bool,
    /// Lasts across rejoins, since such a plugin may let the bot back in without asking again.
    pub(super) has_login_plugin: bool,
    /// Set while a transfer has taken the bot to another host than the user named.
    pub(super) is_elsewhere: bool,
}

impl Standing {
    /// A LAN world asks for authentication and then admits a name that fails it, with a UUID made from the name.
    fn proves(self, player: Uuid) -> bool {
        let is_from_floodgate = player.as_u64_pair().0 == 0 && !player.is_nil();
        let is_real = player.get_version() == Some(Version::Random) || is_from_floodgate;
        (self.asked_to_authenticate && is_real) || (self.has_login_plugin && !self.is_elsewhere)
    }
}

impl Bot {
    /// Whether the address that the user named, or one that it sent the bot on to, is public. A local proxy's never counts.
    pub fn server_is_public(&self) -> bool {
        self.0.team.commons.server_is_public.load(Ordering::Relaxed)
    }

    /// Whether this player is online, and had to show the server an account or a password for that.
    pub fn proves_name(&self, player: &str) -> bool {
        let standing = *self.0.standing.lock();
        let session = self.world();
        let mut namesakes = session.players.iter().filter(|listed| listed.name.eq_ignore_ascii_case(player)).peekable();
        namesakes.peek().is_some() && namesakes.all(|listed| standing.proves(listed.uuid))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_proved_by_authentication_with_a_real_uuid_or_by_a_login_plugin() {
        let players =
            [Uuid::new_v4(), Uuid::from_u64_pair(0, 9), azalea_crypto::offline::generate_uuid("Sam"), Uuid::nil()];
        let proved = |standing: Standing| players.map(|player| standing.proves(player));
        let offline = Standing::default();
        assert_eq!(proved(offline), [false; 4]);
        assert_eq!(proved(Standing { asked_to_authenticate: true, ..offline }), [true, true, false, false]);
        assert_eq!(proved(Standing { has_login_plugin: true, ..offline }), [true; 4]);
        assert_eq!(proved(Standing { has_login_plugin: true, is_elsewhere: true, ..offline }), [false; 4]);
    }
}
