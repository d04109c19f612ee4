//! Kinds of block, from the game's tags. Blocks are listed by hand only where the game has no tag for the idea.

use std::sync::LazyLock;

use azalea::registry::{
    builtin::BlockKind::{self, *},
    tags::{RegistryTag, blocks as tags},
};

use super::plain;
use crate::data;

type Tag = LazyLock<RegistryTag<BlockKind>>;

pub(crate) fn has_any_tag(kind: BlockKind, any_of: &[&Tag]) -> bool {
    any_of.iter().any(|tag| tag.contains(&kind))
}

pub(crate) fn name(kind: BlockKind) -> &'static str {
    plain(kind.to_str())
}

fn is_gatherable(kind: BlockKind) -> bool {
    data::block(name(kind)).is_some_and(|block| block.natural)
}

/// Soil and rock, as the world generator lays them.
fn is_ground(kind: BlockKind) -> bool {
    has_any_tag(kind, &[&tags::NETHER_CARVER_REPLACEABLES, &tags::BADLANDS_TERRACOTTA]) || kind == Sculk
}

/// Whether the world generator makes it outside structures.
pub(super) fn is_wild(kind: BlockKind) -> bool {
    let tagged = [
        &tags::REPLACEABLE,
        &tags::REPLACEABLE_BY_TREES,
        &tags::FLOWERS,
        &tags::SAPLINGS,
        &tags::ICE,
        &tags::SNOW,
        &tags::SAND,
        &tags::CAVE_VINES,
        &tags::CORALS,
        &tags::CORAL_BLOCKS,
        &tags::WALL_CORALS,
    ];
    let plant = matches!(
        kind,
        SweetBerryBush
            | Cocoa
            | MossCarpet
            | PaleHangingMoss
            | MushroomStem
            | BambooSapling
            | BigDripleaf
            | BigDripleafStem
            | SmallDripleaf
            | WeepingVines
            | WeepingVinesPlant
            | TwistingVines
            | TwistingVinesPlant
            | BeeNest
            | CreakingHeart
    );
    let mineral = matches!(
        kind,
        Bedrock
            | InfestedStone
            | InfestedDeepslate
            | SuspiciousGravel
            | BuddingAmethyst
            | SmallAmethystBud
            | MediumAmethystBud
            | LargeAmethystBud
            | SculkVein
            | SculkSensor
            | SculkShrieker
            | SculkCatalyst
    );
    is_gatherable(kind) || is_ground(kind) || has_any_tag(kind, &tagged) || plant || mineral
}

/// Whether a route may be dug through it. Ice would leave water behind.
pub(super) fn is_earth(kind: BlockKind) -> bool {
    let is_spared = has_any_tag(kind, &[&tags::LOGS, &tags::ICE]) || matches!(kind, Pumpkin | Melon | CreakingHeart);
    (is_gatherable(kind) || is_ground(kind)) && !is_spared
}

/// The solid parts of trees and huge fungi, other than the trunk.
pub(super) fn is_foliage(kind: BlockKind) -> bool {
    has_any_tag(kind, &[&tags::LEAVES, &tags::WART_BLOCKS])
        || matches!(kind, RedMushroomBlock | BrownMushroomBlock | MushroomStem | Shroomlight | MangroveRoots)
}

pub(super) fn is_ore(kind: BlockKind) -> bool {
    let ores = [
        &tags::COAL_ORES,
        &tags::COPPER_ORES,
        &tags::IRON_ORES,
        &tags::GOLD_ORES,
        &tags::LAPIS_ORES,
        &tags::REDSTONE_ORES,
        &tags::DIAMOND_ORES,
        &tags::EMERALD_ORES,
    ];
    has_any_tag(kind, &ores) || matches!(kind, NetherQuartzOre | AncientDebris)
}

/// It burns whoever is in it or on it.
pub(super) fn is_hot(kind: BlockKind) -> bool {
    has_any_tag(kind, &[&tags::FIRE, &tags::CAMPFIRES]) || matches!(kind, Lava | LavaCauldron | MagmaBlock)
}

/// It hurts, traps or teleports.
pub(super) fn is_hazard(kind: BlockKind) -> bool {
    is_hot(kind)
        || tags::PORTALS.contains(&kind)
        || matches!(
            kind,
            Cactus | SweetBerryBush | Cobweb | PowderSnow | WitherRose | PointedDripstone | BubbleColumn | Tripwire
        )
}

/// It falls when the block beneath goes.
pub(super) fn is_loose(kind: BlockKind) -> bool {
    has_any_tag(kind, &[&tags::SAND, &tags::CONCRETE_POWDER, &tags::ANVIL]) || matches!(kind, Gravel | SuspiciousGravel)
}

/// These always hold water, though no property of theirs says so.
pub(crate) fn is_water_plant(kind: BlockKind) -> bool {
    matches!(kind, Kelp | KelpPlant | Seagrass | TallSeagrass)
}

/// A door, gate or trapdoor that needs no redstone.
pub(crate) fn opens_by_hand(kind: BlockKind) -> bool {
    has_any_tag(kind, &[&tags::DOORS, &tags::FENCE_GATES, &tags::TRAPDOORS]) && !matches!(kind, IronDoor | IronTrapdoor)
}

/// It holds items, with no slots of a special meaning.
pub(crate) fn is_container(kind: BlockKind) -> bool {
    has_any_tag(kind, &[&tags::SHULKER_BOXES, &tags::COPPER_CHESTS])
        || matches!(kind, Chest | TrappedChest | EnderChest | Barrel | Hopper | Dispenser | Dropper)
}

/// Whether a right click would work it rather than place against it.
pub(super) fn is_interactive(kind: BlockKind) -> bool {
    let tagged = [
        &tags::DOORS,
        &tags::TRAPDOORS,
        &tags::FENCE_GATES,
        &tags::BUTTONS,
        &tags::BEDS,
        &tags::ANVIL,
        &tags::ALL_SIGNS,
        &tags::FLOWER_POTS,
        &tags::CANDLE_CAKES,
        &tags::WOODEN_SHELVES,
        &tags::COPPER_GOLEM_STATUES,
    ];
    let station = matches!(
        kind,
        CraftingTable
            | CartographyTable
            | SmithingTable
            | EnchantingTable
            | Furnace
            | BlastFurnace
            | Smoker
            | BrewingStand
            | Crafter
            | Loom
            | Stonecutter
            | Grindstone
            | Lectern
            | Beacon
            | Composter
    );
    let gadget = matches!(
        kind,
        Lever
            | Bell
            | NoteBlock
            | Jukebox
            | Repeater
            | Comparator
            | DaylightDetector
            | Cake
            | DecoratedPot
            | ChiseledBookshelf
            | RespawnAnchor
    );
    is_container(kind) || has_any_tag(kind, &tagged) || station || gadget
}

/// Whether the two could be one block at different times: grass spreads to dirt, and dies under cover.
pub(crate) fn is_same_block(one: BlockKind, other: BlockKind) -> bool {
    let is_soil = |kind| matches!(kind, Dirt | GrassBlock | Mycelium | Podzol);
    one == other || (is_soil(one) && is_soil(other))
}
