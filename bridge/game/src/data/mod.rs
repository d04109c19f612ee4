//! Facts about the game's blocks, items, mobs and recipes.
//!
//! `game.json` is written by `scripts/game-data/main.js`, and parsed on first use.

mod block;
mod catalog;
mod item;
mod names;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::LazyLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;

pub use block::{Block, Digging};
pub use catalog::catalog;
pub use item::{Armour, ArmourSlot, Food, Item, SMELT_TICKS, ToolFacts, ToolKind};
pub use names::{amount, label, names_block, names_item, names_mob, resolve_block, resolve_item, resolve_mob};

/// A registry name, without `minecraft:`.
pub type Name = &'static str;

/// How many of each item there are.
pub type Stock = BTreeMap<String, u32>;

/// Something that a block or a mob drops.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Loot {
    pub item: Name,
    /// The mean number, without enchantments.
    pub count: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Player,
    Hostile,
    Animal,
    /// Villagers, golems and allays.
    Mob,
    /// Not alive: drops, boats, arrows.
    Other,
}

impl Category {
    /// mineflayer's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::Hostile => "hostile",
            Self::Animal => "animal",
            Self::Mob => "mob",
            Self::Other => "other",
        }
    }
}

/// A kind of entity, alive or not.
#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Mob {
    pub id: u32,
    pub name: Name,
    pub display_name: Name,
    pub category: Category,
    /// A hostile kind that leaves a player alone until provoked.
    #[serde(default)]
    pub neutral: bool,
    pub width: f32,
    pub height: f32,
    #[serde(default)]
    pub drops: Vec<Loot>,
    /// Roughly how long finding one takes. Without it, the mob is hunted only when in sight.
    pub(crate) search_seconds: Option<f32>,
    /// Where it lives, unless that is the overworld.
    pub(crate) dimension: Option<Name>,
}

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Ingredient {
    /// Any of these will do, in any mixture.
    pub options: Vec<Name>,
    /// Where it goes in a 3×3 grid, row by row from the top left.
    pub cells: Vec<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Recipe {
    pub item: Name,
    pub count: u32,
    pub ingredients: Vec<Ingredient>,
}

impl Recipe {
    pub fn needs_table(&self) -> bool {
        self.ingredients.iter().flat_map(|ingredient| &ingredient.cells).any(|cell| cell % 3 == 2 || cell / 3 == 2)
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
struct Tables {
    blocks: Vec<Block>,
    items: Vec<Item>,
    mobs: Vec<Mob>,
    /// In the order of their items.
    recipes: Vec<Recipe>,
}

static TABLES: LazyLock<Tables> =
    LazyLock::new(|| serde_json::from_str(include_str!("game.json")).expect("the tests parse game.json"));

type Index<T> = LazyLock<FxHashMap<Name, &'static T>>;

pub fn blocks() -> &'static [Block] {
    &TABLES.blocks
}

pub fn items() -> &'static [Item] {
    &TABLES.items
}

pub fn mobs() -> &'static [Mob] {
    &TABLES.mobs
}

pub fn block(name: &str) -> Option<&'static Block> {
    static INDEX: Index<Block> = LazyLock::new(|| blocks().iter().map(|block| (block.name, block)).collect());
    INDEX.get(name).copied()
}

pub fn item(name: &str) -> Option<&'static Item> {
    static INDEX: Index<Item> = LazyLock::new(|| items().iter().map(|item| (item.name, item)).collect());
    INDEX.get(name).copied()
}

pub fn mob(name: &str) -> Option<&'static Mob> {
    static INDEX: Index<Mob> = LazyLock::new(|| mobs().iter().map(|mob| (mob.name, mob)).collect());
    INDEX.get(name).copied()
}

/// The ways to craft an item.
pub fn recipes(item: &str) -> &'static [Recipe] {
    static INDEX: Index<[Recipe]> =
        LazyLock::new(|| TABLES.recipes.chunk_by(|a, b| a.item == b.item).map(|run| (run[0].item, run)).collect());
    INDEX.get(item).copied().unwrap_or_default()
}

/// What a furnace turns into `output`.
pub fn smelted_from(output: &str) -> Vec<Name> {
    items().iter().filter(|item| item.smelts_to == Some(output)).map(|item| item.name).collect()
}

/// The natural blocks and crops that drop `item`, the richest first.
pub fn blocks_dropping(item: &str) -> Vec<Name> {
    let wild = blocks().iter().filter(|block| block.natural || block.crop);
    let mut found: Vec<_> =
        wild.filter_map(|block| Some((block.drops.iter().find(|loot| loot.item == item)?.count, block.name))).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, name)| name).collect()
}

/// The best height at which to dig for a block, if it lies deep.
pub fn ore_depth(name: &str) -> Option<i32> {
    block(name)?.depth
}
