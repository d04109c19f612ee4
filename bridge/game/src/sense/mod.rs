//! What one bot knows of the game. The engine writes it, and everything else reads it.

pub(crate) mod blocks;
mod entities;
mod hearing;
mod inventory;
mod life;
mod packets;
mod sight;
mod terrain;
mod wild;

use azalea::{BlockPos, Vec3, core::game_type::GameMode};
use echo_tools::{Position, ToolError};
pub(crate) use entities::{Entities, Seen};
pub(crate) use inventory::{HOTBAR, Inventory, OFF_HAND, Stack, Window};
pub(crate) use sight::{FACES, Hit, REACH, box_between};
pub(crate) use terrain::Terrain;
#[cfg(test)]
pub(crate) use terrain::tests::flat;
pub(crate) use wild::Wilds;

use crate::chat::Listed;

pub(crate) const EYE_HEIGHT: f64 = 1.62;
pub(crate) const FULL_AIR: i32 = 300;
const DAY: u64 = 24_000;

/// One connection's worth of knowledge.
#[derive(Default)]
pub(crate) struct Session {
    /// Why the bot is not in a game.
    pub(crate) offline: Option<String>,
    /// Rises with each spawn, so that an action notices a death or a new dimension.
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
    pub(crate) players: Vec<Listed>,
    pub(crate) entities: Entities,
    pub(crate) inventory: Inventory,
    /// The last dig or click that the server has dealt with.
    pub(crate) acknowledged: u32,
    pub(crate) unacknowledged_chat: u32,
    /// Ticks since joining.
    pub(crate) ticks: u64,
    /// Who last hurt the bot, and on which tick.
    pub(crate) attacker: Option<(i32, u64)>,
    /// Who last spoke, and on which tick.
    pub(crate) speaker: Option<(String, u64)>,
    /// The server's last remark above the hotbar, such as why a bed cannot be used, and its tick.
    pub(crate) remark: Option<(String, u64)>,
    clock: Clock,
    phase: life::Phase,
    harm_cause: Option<(String, u64)>,
    login_tries: hearing::LoginTries,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Me {
    pub(crate) id: i32,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) yaw: f32,
    pub(crate) pitch: f32,
    pub(crate) on_ground: bool,
    pub(crate) in_water: bool,
    pub(crate) in_lava: bool,
    /// Pressed against a wall.
    pub(crate) blocked: bool,
    pub(crate) burning: bool,
    pub(crate) sleeping: bool,
    pub(crate) health: f32,
    pub(crate) food: u32,
    pub(crate) air: i32,
    pub(crate) haste: u8,
    pub(crate) fatigue: u8,
}

/// The time of day at one moment of the game's own time.
#[derive(Clone, Copy, Default)]
struct Clock {
    day_time: f64,
    rate: f64,
    game_time: u64,
}

impl Session {
    pub(crate) fn offline(reason: String, life: u64) -> Self {
        Self { offline: Some(reason), life, ..Self::default() }
    }

    pub(crate) fn time_of_day(&self) -> u32 {
        (self.clock.day_time as u64 % DAY) as u32
    }

    /// Whether a bed would work.
    pub(crate) fn is_night(&self) -> bool {
        (12_542..23_460).contains(&self.time_of_day())
    }

    pub(crate) fn player(&self, name: &str) -> Option<&Seen> {
        self.entities.iter().find(|seen| seen.username.as_ref().is_some_and(|known| known.eq_ignore_ascii_case(name)))
    }
}

impl Me {
    pub(crate) fn eye(&self) -> Vec3 {
        self.position.up(EYE_HEIGHT)
    }

    /// The block that a path counts the feet in: above a slab or farmland, within a carpet.
    pub(crate) fn cell(&self) -> BlockPos {
        BlockPos::from(self.position.up(if self.on_ground { 0.8 } else { 0.1 }))
    }
}

pub(crate) fn point_out(point: Vec3) -> Position {
    Position { x: point.x, y: point.y, z: point.z }
}

pub(crate) fn cell_out(cell: BlockPos) -> echo_tools::BlockPos {
    echo_tools::BlockPos { x: cell.x, y: cell.y, z: cell.z }
}

/// Refuses what lies beyond any world, so that no later sum overflows.
pub(crate) fn point_in(Position { x, y, z }: Position) -> Result<Vec3, ToolError> {
    if x.abs() <= 3e7 && z.abs() <= 3e7 && y.abs() <= 4096.0 {
        return Ok(Vec3::new(x, y, z));
    }
    Err(ToolError::invalid("That is outside the world: x and z end at 30,000,000, and y (the height) at 4,096."))
}

pub(crate) fn cell_in(cell: echo_tools::BlockPos) -> Result<BlockPos, ToolError> {
    point_in(Position { x: cell.x.into(), y: cell.y.into(), z: cell.z.into() }).map(BlockPos::from)
}

/// `(x, y, z)`, for a sentence.
pub(crate) fn shown(cell: impl Into<BlockPos>) -> String {
    cell_out(cell.into()).to_string()
}

/// A registry name without `minecraft:`.
pub(crate) fn plain(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}
