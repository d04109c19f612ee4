//! What one bot knows of the game.
//!
//! The engine feeds it packets, and everything else reads it. It does not know the bot: what should
//! follow from a packet comes back as an [`Effect`].

pub(crate) mod blocks;
mod coordinates;
mod details;
mod entities;
mod faces;
mod grid;
mod hearing;
mod inventory;
pub(crate) mod kinds;
mod life;
mod locator;
mod me;
mod packets;
mod placements;
mod pointing;
mod sight;
pub(crate) mod states;
mod terrain;
mod window;

use azalea::{BlockPos, Vec3, core::game_type::GameMode, registry::builtin::BlockKind};
pub(crate) use blocks::{BlockFacts, Side, Traits};
pub(crate) use coordinates::{bounds_of, cell_in, cell_out, cells_around, point_in, point_out, shown};
pub(crate) use details::mentions;
use echo_tools::Event;
pub(crate) use entities::{Entities, Entity, is_boat};
pub(crate) use grid::Grid;
pub(crate) use inventory::{ARMOUR, HOTBAR, Inventory, OFF_HAND, Stack};
pub(crate) use locator::Lead;
pub(crate) use me::{EYE_HEIGHT, FULL_AIR, Me, body_box};
pub(crate) use sight::{FACES, Hit, REACH, box_between};
pub(crate) use terrain::Terrain;
#[cfg(test)]
pub(crate) use terrain::tests::flat;
pub(crate) use window::{Offer, Window};

use crate::{
    chat::{Listed, RawLine},
    data::Stock,
};

/// The saved place where the bot's things lie.
pub(crate) const LAST_DEATH: &str = "last death";
const TICKS_IN_A_DAY: u64 = 24_000;

/// What should follow from a packet or a tick.
pub(crate) enum Effect {
    Report(Event),
    Respawn,
    /// A line of chat, from a player or the server.
    Line(RawLine),
    /// Text above the hotbar.
    Remark(String),
    Died {
        at: Vec3,
        message: String,
    },
    /// A player in sight placed this block.
    Placed {
        cell: BlockPos,
        kind: BlockKind,
        player: String,
    },
    /// The block here is now air.
    Cleared(BlockPos),
}

/// One connection's worth of knowledge.
#[derive(Default)]
pub(crate) struct Session {
    /// Why the bot is not in a game.
    pub(crate) offline: Option<String>,
    /// Rises with each spawn, so that a job notices a death or a new dimension.
    pub(crate) life: u64,
    pub(crate) has_spawned: bool,
    /// The name that the server knows, which a Microsoft account chooses.
    pub(crate) name: String,
    pub(crate) me: Me,
    pub(crate) terrain: Terrain,
    /// Whether the chunk underfoot has arrived.
    pub(crate) loaded: bool,
    pub(crate) dimension: String,
    pub(crate) game_mode: GameMode,
    pub(crate) raining: bool,
    /// The middle of the land that a dedicated server protects.
    pub(crate) world_spawn: Option<BlockPos>,
    pub(crate) players: Vec<Listed>,
    pub(crate) entities: Entities,
    pub(crate) inventory: Inventory,
    /// The last dig or click that the server has dealt with.
    pub(crate) acknowledged: u32,
    pub(crate) unacknowledged_chat: u32,
    /// Ticks since joining.
    pub(crate) ticks: u64,
    /// The boat or other entity that the bot rides, and whether it has the front seat.
    pub(crate) vehicle: Option<(i32, bool)>,
    /// Where the server has put the vehicle back, until that is applied.
    pub(crate) vehicle_correction: Option<Vec3>,
    /// Who last hurt the bot.
    pub(crate) last_blow: Option<Blow>,
    /// Who last spoke, and on which tick.
    pub(crate) speaker: Option<(String, u64)>,
    /// The server's last remark above the hotbar, such as why a bed cannot be used, and its tick.
    pub(crate) remark: Option<(String, u64)>,
    /// What it had when it last died.
    pub(crate) carried_at_death: Stock,
    locator: locator::Locator,
    clock: Clock,
    phase: life::Phase,
    harm_cause: Option<(String, u64)>,
    changes: placements::Changes,
    effects: Vec<Effect>,
}

/// Harm that one entity did to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blow {
    pub(crate) attacker: i32,
    pub(crate) tick: u64,
}

/// The time of day at one moment of the game's own time.
#[derive(Clone, Copy, Default)]
struct Clock {
    day_time: f64,
    rate: f64,
    game_time: u64,
    /// The session's own count of ticks at that moment.
    told_at: u64,
}

impl Session {
    pub(crate) fn offline(reason: String) -> Self {
        Self { offline: Some(reason), ..Self::default() }
    }

    /// Forgets the connection. The last known place and items stay, so that a job can still say what it did.
    pub(crate) fn disconnect(&mut self, reason: String) {
        let mut inventory = std::mem::take(&mut self.inventory);
        inventory.close();
        let me = Me { position: self.me.position, ..Me::default() };
        *self = Self { life: self.life, inventory, me, ..Self::offline(reason) };
    }

    pub(crate) fn time_of_day(&self) -> u32 {
        (self.clock.day_time as u64 % TICKS_IN_A_DAY) as u32
    }

    /// The world's age in ticks. The server states it once a second.
    pub(crate) fn game_time(&self) -> u64 {
        self.clock.game_time.saturating_add(self.ticks.saturating_sub(self.clock.told_at))
    }

    /// Whether a bed would work.
    pub(crate) fn is_night(&self) -> bool {
        (12_542..23_460).contains(&self.time_of_day())
    }

    pub(crate) fn player(&self, name: &str) -> Option<&Entity> {
        let has_name = |entity: &&Entity| entity.username.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name));
        self.entities.iter().find(has_name)
    }

    /// Whoever hurt the bot within the last `ticks`, if they are still in sight.
    pub(crate) fn attacker(&self, ticks: u64) -> Option<&Entity> {
        let blow = self.last_blow.filter(|blow| self.ticks - blow.tick < ticks)?;
        self.entities.living(blow.attacker)
    }

    /// Whether the bot could stop here: it is neither jumping nor falling.
    pub(crate) fn is_supported(&self) -> bool {
        let me = &self.me;
        me.on_ground || me.in_water || me.in_lava || self.terrain.is(me.position.into(), Traits::LADDER)
    }
}

/// A registry name without `minecraft:`.
pub(crate) fn plain(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}
