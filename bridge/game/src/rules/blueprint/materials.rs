//! Changing what something is made of, while its stairs stay stairs.

use std::collections::BTreeMap;

use azalea::BlockPos;
use echo_tools::{ToolError, Words, did_you_mean, words};

use super::Blueprint;
use crate::{
    data::{self, Name},
    rules::placement::Piece,
    world::{Inventory, Terrain, Traits, blocks, kinds, states},
};

/// The endings by which the blocks of one material differ. The longer comes first where one ends another.
const FORMS: [&str; 11] =
    ["fence_gate", "trapdoor", "pressure_plate", "stairs", "slab", "fence", "wall", "door", "button", "pane", "planks"];
const TREES_SEEN_WITHIN: u32 = 48;

/// Blocks that survival play does not yield, or only with Silk Touch, and what looks most like each.
const STAND_INS: [(&str, Name); 14] = [
    ("grass_block", "dirt"),
    ("mycelium", "dirt"),
    ("podzol", "dirt"),
    ("bedrock", "obsidian"),
    ("barrier", "glass"),
    ("spawner", "iron_bars"),
    ("trial_spawner", "iron_bars"),
    ("vault", "iron_bars"),
    ("budding_amethyst", "amethyst_block"),
    ("reinforced_deepslate", "polished_deepslate"),
    ("petrified_oak_slab", "oak_slab"),
    ("end_portal_frame", "end_stone"),
    ("suspicious_sand", "sand"),
    ("suspicious_gravel", "gravel"),
];

pub(crate) fn stand_in(block: &str) -> Option<Name> {
    let listed = STAND_INS.iter().find(|(name, _)| *name == block).map(|(_, stand_in)| *stand_in);
    let command = block.ends_with("command_block").then_some("terracotta");
    listed.or(command).or_else(|| Some(data::block(block.strip_prefix("infested_")?)?.name))
}

fn form_of(block: &str) -> Option<Name> {
    FORMS.into_iter().find(|form| block.strip_suffix(form).is_some_and(|stem| stem.ends_with('_')))
}

/// The block of the same material in another form: `stone_bricks` as `stairs` is `stone_brick_stairs`.
pub(crate) fn in_form(block: &str, form: &str) -> Option<Name> {
    let stem = form_of(block).map_or(block, |own| &block[..block.len() - own.len() - 1]);
    let stems = [stem, stem.trim_end_matches('s'), stem.trim_end_matches("_block"), stem.trim_end_matches("_log")];
    stems.iter().find_map(|stem| data::block(&format!("{stem}_{form}"))).map(|block| block.name)
}

/// The block that a player means by a material. A wood, such as `spruce`, means its planks.
pub(crate) fn named(typed: &str, inventory: &Inventory) -> Result<Piece, ToolError> {
    let planks = format!("{}_planks", typed.trim().to_lowercase().trim_end_matches(" wood").replace(' ', "_"));
    let typed = match planks.as_str() {
        "wood_planks" | "wooden_planks" => "planks",
        _ if data::block(&planks).is_some() => &planks,
        _ => typed,
    };
    Piece::parse(BlockPos::default(), typed, inventory)
}

/// The piece in another material. Stairs and slabs become whole blocks of a material that has none, and a door or a
/// gate stays as it is, since a block in its place would shut the building.
pub(crate) fn restyle(piece: &Piece, material: &Piece) -> Piece {
    let block = match form_of(piece.block) {
        _ if material.is_air() => "air",
        Some("fence") => in_form(material.block, "fence").or(in_form(material.block, "wall")).unwrap_or(material.block),
        Some(form @ ("door" | "fence_gate" | "trapdoor")) => in_form(material.block, form).unwrap_or(piece.block),
        Some(form) if form != "planks" => in_form(material.block, form).unwrap_or(material.block),
        _ => material.block,
    };
    let text = states::join(block, piece.properties.iter().chain(material.properties.iter()).copied());
    let restyled = Piece::exact(piece.cell, &text).unwrap_or_else(|| piece.clone());
    Piece { part: piece.part.clone(), ..restyled }
}

/// Whether a word names the piece's part or its block, in the singular or the plural.
pub(crate) fn is_named_by(piece: &Piece, word: &str) -> bool {
    let word = word.trim().to_lowercase().replace(' ', "_");
    let is_it = |name: &str| name.trim_end_matches('s') == word.trim_end_matches('s');
    !piece.is_air() && (is_it(piece.block) || piece.part.as_deref().is_some_and(|part| is_it(&part.replace(' ', "_"))))
}

/// The error for a word that names nothing in these pieces.
pub(crate) fn no_such_part<'a>(word: &str, pieces: impl Iterator<Item = &'a Piece>) -> ToolError {
    let solid = pieces.filter(|piece| !piece.is_air());
    let names: std::collections::BTreeSet<_> =
        solid.map(|piece| piece.part.as_deref().unwrap_or(piece.block)).collect();
    let hint = did_you_mean(word, names.iter().copied());
    let listed: Vec<_> = names.into_iter().take(12).collect();
    let missing = words!("no-such-part", name = format!("{word:.40}"), parts = Words::list(listed));
    ToolError::invalid(missing).and(hint)
}

impl Blueprint {
    /// Each key is a part, such as `roof`, or a block.
    pub(crate) fn replace(
        &mut self,
        changes: &BTreeMap<String, String>,
        inventory: &Inventory,
    ) -> Result<(), ToolError> {
        let original = self.palette.clone();
        for (word, material) in changes {
            let material = named(material, inventory)?;
            if !original.iter().any(|piece| is_named_by(piece, word)) {
                return Err(no_such_part(word, original.iter()));
            }
            for (piece, was) in self.palette.iter_mut().zip(&original).filter(|(_, was)| is_named_by(was, word)) {
                *piece = restyle(was, &material);
            }
        }
        Ok(())
    }

    pub(crate) fn use_stand_ins(&mut self) {
        for piece in &mut self.palette {
            if let Some(block) = stand_in(piece.block) {
                *piece = restyle(piece, &Piece::plain(piece.cell, block));
            }
        }
    }
}

/// The wood that is most carried, or else that of the nearest tree, or else oak.
pub(crate) fn wood_at_hand(inventory: &Inventory, terrain: &Terrain, here: BlockPos) -> Name {
    let woods = || data::blocks().iter().filter_map(|block| block.name.strip_suffix("_planks"));
    let carried = |wood: &str| {
        let count = |form: &str| inventory.count(&[&format!("{wood}_{form}")]);
        count("planks") + 4 * (count("log") + count("stem"))
    };
    let of_nearest_tree = || {
        let is_log = |state| blocks::facts(state).is(Traits::LOG) && !blocks::facts(state).is(Traits::MADE);
        let trunk = terrain.find(here, TREES_SEEN_WITHIN, 1, is_log, |_| true).pop()?;
        let (wood, _) = kinds::name(terrain.at(trunk).kind).rsplit_once('_')?;
        woods().find(|known| *known == wood)
    };
    woods().filter(|wood| carried(wood) > 0).max_by_key(|wood| carried(wood)).or_else(of_nearest_tree).unwrap_or("oak")
}
