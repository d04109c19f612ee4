//! A synchronous, read-only view of the game, for scripts and the dashboard.

use std::{collections::BTreeMap, fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ToolError;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Position {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct BlockPos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

impl Position {
    pub fn block(self) -> BlockPos {
        BlockPos { x: self.x.floor() as i32, y: self.y.floor() as i32, z: self.z.floor() as i32 }
    }

    pub fn distance_to(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y).hypot(self.z - other.z)
    }
}

impl fmt::Display for BlockPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockInfo {
    /// The block's registry id, as in [`Catalog::blocks`].
    pub id: u32,
    pub state_id: u32,
    pub name: String,
    /// Whether it has a collision shape.
    pub solid: bool,
    pub properties: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ItemStack {
    pub id: u32,
    pub name: String,
    pub count: u32,
    /// The slot in the player's own window: 5 to 8 armour, 9 to 35 main, 36 to 44 hotbar, 45 off hand.
    pub slot: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EntityInfo {
    /// The server's entity id.
    pub id: i32,
    /// The kind: `player`, `zombie`, `item`.
    pub name: String,
    /// mineflayer's `type`: `player`, `hostile`, `animal`, `mob` or `other`.
    pub category: String,
    pub username: Option<String>,
    pub position: Position,
    /// In the game's degrees.
    pub yaw: f32,
    pub pitch: f32,
    pub on_ground: bool,
    pub health: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    pub me: EntityInfo,
    pub health: f32,
    pub food: u32,
    pub dimension: String,
    pub game_mode: String,
    /// Ticks since dawn, below 24,000.
    pub time_of_day: u32,
    pub inventory: Vec<ItemStack>,
    /// The selected hotbar slot, 0 to 8.
    pub selected_slot: u8,
    /// Everyone on the player list, in sight or not, with the bot.
    pub players: Vec<String>,
    /// Everything in sight, without the bot.
    pub entities: Vec<EntityInfo>,
}

/// What a player looked at, held and stood on at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointing {
    pub feet: BlockPos,
    pub standing_on: String,
    /// `north`, `east`, `south` or `west`.
    pub facing: &'static str,
    pub held: Option<String>,
    /// `None` for the sky, or anything far away.
    pub looking_at: Option<Sighted>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sighted {
    /// `in_front` is where a block would go if the player placed one.
    Block {
        name: String,
        at: BlockPos,
        in_front: BlockPos,
    },
    Entity(EntityInfo),
    /// The bot itself.
    Me,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CatalogEntry {
    pub id: u32,
    pub name: String,
    /// More facts, under minecraft-data's names: `displayName`, `stackSize`, `hardness`, `foodPoints`.
    #[serde(flatten)]
    pub facts: BTreeMap<String, Value>,
}

/// The names and ids of this game version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub blocks: Vec<CatalogEntry>,
    pub items: Vec<CatalogEntry>,
    pub entities: Vec<CatalogEntry>,
    /// Generic names, such as `log`, with the names that they stand for.
    pub groups: BTreeMap<String, Vec<String>>,
}

/// Every method but `catalog` fails with the reason while the bot is offline.
pub trait World: Send + Sync {
    fn catalog(&self) -> Arc<Catalog>;

    fn snapshot(&self) -> Result<Snapshot, ToolError>;

    /// `None` where the world is not loaded.
    fn block_at(&self, position: BlockPos) -> Result<Option<BlockInfo>, ToolError>;

    /// Every distinct block state that may lie within `radius`, so that a predicate runs once for each.
    fn states_near(&self, centre: BlockPos, radius: u32) -> Result<Vec<BlockInfo>, ToolError>;

    /// The nearest `limit` blocks within `radius` that have one of these states, nearest first.
    fn find_states(
        &self,
        state_ids: &[u32],
        centre: BlockPos,
        radius: u32,
        limit: usize,
    ) -> Result<Vec<BlockPos>, ToolError>;
}
