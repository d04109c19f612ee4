//! What can be grown, where, and when it is ready.

use azalea::{
    BlockPos,
    registry::{builtin::BlockKind, tags::blocks as tags},
};

use crate::{
    data::{self, Name},
    world::{Side, Terrain, Traits},
};

/// Water keeps farmland moist this far away.
const WATERED_RADIUS: i32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Soil {
    Farmland,
    /// Soil or sand with water beside it.
    Shore,
    /// Sand, with nothing solid beside the plant.
    Sand,
    SoulSand,
    Earth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Crop {
    /// The item that is planted.
    pub(crate) seed: Name,
    /// The block that it becomes.
    pub(crate) plant: Name,
    /// The item that it is grown for.
    pub(crate) produce: Name,
    pub(crate) soil: Soil,
    /// How many free blocks it wants between itself and the next.
    pub(crate) spacing: i32,
}

const fn crop(seed: Name, plant: Name, produce: Name, soil: Soil, spacing: i32) -> Crop {
    Crop { seed, plant, produce, soil, spacing }
}

/// These ripen where they are sown, and are sown again after each harvest.
pub(crate) const FIELD_CROPS: [Crop; 5] = [
    crop("wheat_seeds", "wheat", "wheat", Soil::Farmland, 0),
    crop("carrot", "carrots", "carrot", Soil::Farmland, 0),
    crop("potato", "potatoes", "potato", Soil::Farmland, 0),
    crop("beetroot_seeds", "beetroots", "beetroot", Soil::Farmland, 0),
    crop("nether_wart", "nether_wart", "nether_wart", Soil::SoulSand, 0),
];

const OTHER_CROPS: [Crop; 6] = [
    crop("melon_seeds", "melon_stem", "melon_slice", Soil::Farmland, 1),
    crop("pumpkin_seeds", "pumpkin_stem", "pumpkin", Soil::Farmland, 1),
    crop("sugar_cane", "sugar_cane", "sugar_cane", Soil::Shore, 0),
    crop("cactus", "cactus", "cactus", Soil::Sand, 1),
    crop("bamboo", "bamboo_sapling", "bamboo", Soil::Earth, 1),
    crop("sweet_berries", "sweet_berry_bush", "sweet_berries", Soil::Earth, 1),
];

/// The crop that an item is the seed or the produce of. A sapling is the crop of its tree's log.
pub(crate) fn named(item: Name) -> Option<Crop> {
    let item = if item == "melon" { "melon_slice" } else { item };
    let mut listed = FIELD_CROPS.into_iter().chain(OTHER_CROPS);
    listed.find(|crop| crop.seed == item || crop.produce == item).or_else(|| {
        let wood = item.strip_suffix("_sapling").or(item.strip_suffix("_log"))?;
        let sapling = data::item(&format!("{wood}_sapling"))?.name;
        Some(crop(sapling, sapling, data::item(&format!("{wood}_log"))?.name, Soil::Earth, 3))
    })
}

/// A path can be tilled too, but somebody made it.
fn is_tillable(kind: BlockKind) -> bool {
    matches!(kind, BlockKind::GrassBlock | BlockKind::Dirt)
}

/// Whether the crop could be planted on top of `ground`, once that is tilled and cleared of grass.
pub(crate) fn suits(terrain: &Terrain, ground: BlockPos, crop: &Crop) -> bool {
    let kind = terrain.at(ground).kind;
    let above = terrain.at(ground.up(1));
    if !above.is(Traits::REPLACEABLE) || above.is(Traits::WATER | Traits::HAZARD) {
        return false;
    }
    let beside = |cell: BlockPos, any_of| Side::ALL.iter().any(|side| terrain.is(cell + side.step(), any_of));
    let is_earth = tags::SUBSTRATE_OVERWORLD.contains(&kind);
    match crop.soil {
        Soil::Farmland => kind == BlockKind::Farmland || is_tillable(kind),
        Soil::Shore => (is_earth || tags::SAND.contains(&kind)) && beside(ground, Traits::WATER),
        Soil::Sand => tags::SAND.contains(&kind) && !beside(ground.up(1), Traits::SOLID),
        Soil::SoulSand => kind == BlockKind::SoulSand,
        Soil::Earth => is_earth,
    }
}

/// Whether farmland here would be moist, on which crops grow about three times as fast.
pub(crate) fn is_watered(water: &[BlockPos], ground: BlockPos) -> bool {
    water.iter().any(|source| {
        let offset = *source - ground;
        offset.x.abs().max(offset.z.abs()) <= WATERED_RADIUS && (0..=1).contains(&offset.y)
    })
}

/// Whether breaking the block is a harvest, after which the plant grows again or is sown again.
pub(crate) fn is_ready(terrain: &Terrain, cell: BlockPos) -> bool {
    let block = terrain.at(cell);
    match block.kind {
        // A melon with no stem is an ornament.
        BlockKind::Melon | BlockKind::Pumpkin => Side::ALL.iter().any(|side| {
            let stem = terrain.at(cell + side.step());
            let towards_fruit = format!("{:?}", side.opposite()).to_lowercase();
            stem.name().starts_with("attached_") && stem.property("facing") == Some(&towards_fruit)
        }),
        // The second block of the stalk. What is above falls with it, and the first grows on.
        BlockKind::SugarCane | BlockKind::Cactus | BlockKind::Bamboo => {
            terrain.at(cell.down(1)).kind == block.kind && terrain.at(cell.down(2)).kind != block.kind
        }
        _ => block.is_ripe(),
    }
}

/// Whether a block of this kind is ever ready.
pub(crate) fn bears(kind: BlockKind) -> bool {
    use BlockKind::*;
    matches!(
        kind,
        Wheat
            | Carrots
            | Potatoes
            | Beetroots
            | NetherWart
            | Cocoa
            | SweetBerryBush
            | Melon
            | Pumpkin
            | SugarCane
            | Cactus
            | Bamboo
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::flat;

    #[test]
    fn a_fruit_needs_its_stem_and_cane_keeps_its_foot() {
        let (terrain, _chunks) = flat();
        terrain.fill([0, 64, 0], [0, 66, 0], "sugar_cane");
        assert_eq!([64, 65, 66].map(|y| is_ready(&terrain, BlockPos::new(0, y, 0))), [false, true, false]);
        terrain.fill([4, 64, 0], [4, 64, 0], "melon");
        terrain.fill([6, 64, 0], [6, 64, 0], "melon");
        terrain.fill([5, 64, 0], [5, 64, 0], "attached_melon_stem[facing=east]");
        assert_eq!([4, 6].map(|x| is_ready(&terrain, BlockPos::new(x, 64, 0))), [false, true]);
    }
}
