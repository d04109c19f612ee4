//! What an item is good for.

use serde::Deserialize;

use super::{Loot, Name};

/// How long a furnace takes over one item.
pub const SMELT_TICKS: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Food {
    pub points: u32,
    pub saturation: f32,
    /// False if it can poison, starve or teleport.
    pub safe: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArmourSlot {
    Head,
    Torso,
    Legs,
    Feet,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Armour {
    pub slot: ArmourSlot,
    pub points: u32,
    pub toughness: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Pickaxe,
    Axe,
    Shovel,
    Hoe,
    Sword,
    Shears,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct ToolFacts {
    pub kind: ToolKind,
    /// How many times faster than a hand it digs the blocks of its kind.
    pub speed: f32,
}

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Item {
    pub id: u32,
    pub name: Name,
    pub display_name: Name,
    pub stack_size: u32,
    pub durability: Option<u32>,
    pub food: Option<Food>,
    pub armour: Option<Armour>,
    pub tool: Option<ToolFacts>,
    #[serde(default = "hand_damage")]
    pub attack_damage: f32,
    /// Full-strength blows a second.
    #[serde(default = "hand_speed")]
    pub attack_speed: f32,
    /// How long it keeps a furnace alight, or 0.
    #[serde(default)]
    pub fuel_ticks: u32,
    /// The block that it becomes.
    pub places: Option<Name>,
    pub smelts_to: Option<Name>,
    /// The blast furnace or the smoker, if one of them smelts it in half the time.
    pub quick_furnace: Option<Name>,
    /// What a stonecutter makes of one.
    #[serde(default)]
    pub cuts: Vec<Loot>,
}

impl Item {
    /// The wait between two full-strength blows.
    pub fn cooldown_ticks(&self) -> u32 {
        (20.0 / self.attack_speed).ceil() as u32
    }
}

fn hand_damage() -> f32 {
    1.0
}

fn hand_speed() -> f32 {
    4.0
}
