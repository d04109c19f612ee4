//! The game settings.

use serde::{Deserialize, Serialize};

use crate::ChatConfig;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GameConfig {
    /// How far the bot sees, in chunks. A change applies at the next join.
    pub view_distance: u8,
    /// How long the server may stay silent before the bot reconnects.
    pub watchdog_seconds: u64,
    /// Whether the bot goes only for ore that is open to the air. Unset, it does on a server at a public address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fair_play: Option<bool>,
    pub walks: WalkConfig,
    pub reflexes: ReflexConfig,
    pub attack: AttackConfig,
    pub chat: ChatConfig,
}

/// What a walk may do to natural ground when it finds no plain route.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WalkConfig {
    /// Digs steps and tunnels.
    pub dig: bool,
    /// Places pillars and bridges.
    pub build: bool,
}

/// What the bot does unasked, with no model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReflexConfig {
    /// Eats when hungry or hurt.
    pub eat: bool,
    /// Fights monsters that come close, and mobs that hit it.
    pub defend: bool,
    /// Runs from creepers, hides from a shooter that it cannot reach, and at low health runs from any attacker.
    pub flee: bool,
    /// Leaves lava, fire and deep water, gets out when buried, and holds its place in a current.
    pub escape: bool,
    /// Wears the best armour that it carries.
    pub armour: bool,
    /// Picks up drops within a few steps while idle.
    pub pick_up: bool,
    /// Looks at whoever speaks while idle.
    pub look: bool,
}

/// Whom the bot may attack without asking an owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AttackConfig {
    /// Other players.
    pub players: bool,
    /// Villagers, wandering traders and golems.
    pub villagers: bool,
    /// Tamed and named animals.
    pub pets: bool,
}

impl Default for GameConfig {
    fn default() -> Self {
        Self {
            view_distance: 6,
            watchdog_seconds: 30,
            fair_play: None,
            walks: WalkConfig::default(),
            reflexes: ReflexConfig::default(),
            attack: AttackConfig::default(),
            chat: ChatConfig::default(),
        }
    }
}

impl Default for WalkConfig {
    fn default() -> Self {
        Self { dig: true, build: true }
    }
}

impl Default for ReflexConfig {
    fn default() -> Self {
        Self { eat: true, defend: true, flee: true, escape: true, armour: true, pick_up: true, look: true }
    }
}

impl ReflexConfig {
    pub const NAMES: [&str; 7] = ["eat", "defend", "flee", "escape", "armour", "pick_up", "look"];

    /// The switches, in the order of [`Self::NAMES`].
    fn switches(&mut self) -> [&mut bool; Self::NAMES.len()] {
        let Self { eat, defend, flee, escape, armour, pick_up, look } = self;
        [eat, defend, flee, escape, armour, pick_up, look]
    }

    pub(crate) fn with(&self, changed: impl Fn(&str) -> Option<bool>) -> Self {
        let mut config = self.clone();
        for (name, switch) in Self::NAMES.into_iter().zip(config.switches()) {
            *switch = changed(name).unwrap_or(*switch);
        }
        config
    }
}

impl GameConfig {
    /// The error names the setting and the remedy.
    pub fn validate(&self) -> Result<(), String> {
        if !(2..=32).contains(&self.view_distance) {
            return Err("view_distance must be from 2 to 32 chunks.".into());
        }
        if !(1..=3600).contains(&self.watchdog_seconds) {
            return Err("watchdog_seconds must be from 1 to 3600. A quiet server speaks every 15 seconds.".into());
        }
        self.chat.validate()
    }
}
