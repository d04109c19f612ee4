//! The people of each bot, as the config lists them.

use std::collections::BTreeSet;

use super::Config;

#[derive(Clone, Debug, Default)]
pub(crate) struct Circle {
    pub(crate) bot: String,
    /// Names or UUIDs.
    pub(crate) owners: Vec<String>,
    pub(crate) friends: Vec<String>,
    /// False for a bot that `--username` left out. What it stored is still its owners'.
    pub(crate) is_running: bool,
    /// Whether every other bot has the same owners.
    pub(crate) is_only_household: bool,
}

impl Circle {
    pub(crate) fn has_same_owners(&self, other: &Self) -> bool {
        let owners = |circle: &Self| circle.owners.iter().map(|it| it.trim().to_lowercase()).collect::<BTreeSet<_>>();
        owners(self) == owners(other)
    }
}

impl Config {
    /// The running bots come first, in the order of [`Config::profiles`].
    pub(crate) fn circles(&self) -> Vec<Circle> {
        let running = self.profiles().into_iter().map(|profile| (profile, true));
        let left_out = self.left_out_bots.iter().map(|bot| (self.profile(bot.clone()), false));
        let mut circles: Vec<_> = running
            .chain(left_out)
            .map(|(profile, is_running)| Circle {
                bot: profile.username.to_string(),
                owners: profile.owners,
                friends: profile.friends,
                is_running,
                is_only_household: false,
            })
            .collect();
        let is_only_household = circles.iter().all(|circle| circle.has_same_owners(&circles[0]));
        circles.iter_mut().for_each(|circle| circle.is_only_household = is_only_household);
        circles
    }
}
