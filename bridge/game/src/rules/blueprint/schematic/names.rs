//! Block names in files: those of older games, and those that no item places.

use crate::world::{plain, states};

/// The data version in which `stone_slab` became the name of a new block, on the way to 1.14.
const NEW_STONE_SLAB: i32 = 1802;

/// The state under the name that this game has for it.
pub(super) fn current(written: &str, data_version: i32) -> String {
    let (name, properties) = states::split(written);
    let properties: Vec<_> = properties.collect();
    let name = match plain(name) {
        "grass" => "short_grass",
        "grass_path" => "dirt_path",
        "sign" => "oak_sign",
        "wall_sign" => "oak_wall_sign",
        "chain" => "iron_chain",
        "stone_slab" if data_version < NEW_STONE_SLAB => "smooth_stone_slab",
        "cauldron" if properties.iter().any(|(key, value)| *key == "level" && *value != "0") => "water_cauldron",
        "cave_air" | "void_air" => "air",
        name => name,
    };
    states::join(name, properties)
}

/// It marks a cell to leave alone, or comes by itself with another block.
pub(super) fn is_no_block(name: &str) -> bool {
    matches!(name, "structure_void" | "structure_block" | "jigsaw" | "piston_head" | "moving_piston" | "light")
}

/// What a player would place to have most of a block that no item places.
pub(super) fn placeable_form(name: &str) -> Option<&str> {
    match name {
        _ if name.starts_with("potted_") => Some("flower_pot"),
        _ if name.ends_with("_cauldron") => Some("cauldron"),
        _ if name.ends_with("candle_cake") => Some("cake"),
        "bamboo_sapling" => Some("bamboo"),
        _ => name.strip_suffix("_plant").or(name.strip_prefix("attached_")),
    }
}
