//! What a block state means to a walker, worked out once for each state.

use std::sync::atomic::{AtomicU32, Ordering};

use azalea::{
    block::{
        BlockState, BlockTrait,
        fluid_state::{FluidKind, FluidState},
    },
    physics::collision::BlockWithShape,
    registry::{Registry, builtin::BlockKind, tags::blocks as tags},
};
use echo_tools::BlockInfo;

use super::plain;
use crate::data;

/// A set of the flags below, with the height of the collision shape in its top byte.
pub(crate) type Traits = u32;

/// A body cannot be in it.
pub(crate) const SOLID: Traits = 1;
/// A body can stand on its middle.
pub(crate) const FLOOR: Traits = 1 << 1;
pub(crate) const WATER: Traits = 1 << 2;
pub(crate) const LAVA: Traits = 1 << 3;
/// It hurts, traps or teleports.
pub(crate) const HAZARD: Traits = 1 << 4;
pub(crate) const LADDER: Traits = 1 << 5;
/// A door or gate that a hand can open.
pub(crate) const DOOR: Traits = 1 << 6;
/// A trapdoor that a hand can open.
pub(crate) const HATCH: Traits = 1 << 7;
/// It falls when the block beneath goes.
pub(crate) const LOOSE: Traits = 1 << 8;
/// A placed block takes its place.
pub(crate) const REPLACEABLE: Traits = 1 << 9;
/// Someone put it there.
pub(crate) const MADE: Traits = 1 << 10;
/// Soil, rock, ore or wild leaves: what a tunnel may go through.
pub(crate) const EARTH: Traits = 1 << 11;
pub(crate) const WILD_LEAVES: Traits = 1 << 12;
pub(crate) const LOG: Traits = 1 << 13;
pub(crate) const AIR: Traits = 1 << 14;
pub(crate) const FARMLAND: Traits = 1 << 15;
/// Not in a loaded chunk.
pub(crate) const UNKNOWN: Traits = 1 << 16;
const KNOWN: Traits = 1 << 17;
pub(crate) const UNLOADED: Traits = SOLID | UNKNOWN | KNOWN;

static TABLE: [AtomicU32; BlockState::MAX_STATE as usize + 1] = [const { AtomicU32::new(0) }; _];

pub(crate) fn traits(state: BlockState) -> Traits {
    let entry = &TABLE[usize::from(state.id())];
    if entry.load(Ordering::Relaxed) == 0 {
        entry.store(classify(state), Ordering::Relaxed);
    }
    entry.load(Ordering::Relaxed)
}

/// The top of the collision shape, in sixteenths of a block.
pub(crate) const fn height(traits: Traits) -> i32 {
    (traits >> 24) as i32
}

pub(crate) fn name(state: BlockState) -> &'static str {
    plain(BlockKind::from(state).to_str())
}

pub(crate) fn facts(state: BlockState) -> Option<&'static data::Block> {
    data::block(name(state))
}

pub(crate) fn property(state: BlockState, name: &str) -> Option<&'static str> {
    Box::<dyn BlockTrait>::from(state).get_property(name)
}

pub(crate) fn info(state: BlockState) -> BlockInfo {
    let properties = Box::<dyn BlockTrait>::from(state).property_map();
    BlockInfo {
        id: BlockKind::from(state).to_u32(),
        state_id: state.into(),
        name: name(state).into(),
        solid: !state.is_collision_shape_empty(),
        properties: properties.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
    }
}

/// A quick test for any state of the named blocks.
pub(crate) fn named(names: &[&str]) -> impl Fn(BlockState) -> bool + Clone + use<> {
    let kinds: Vec<BlockKind> = names.iter().filter_map(|name| name.parse().ok()).collect();
    move |state| kinds.contains(&state.into())
}

/// A field crop at its last age.
pub(crate) fn is_ripe(state: BlockState) -> bool {
    let last = match name(state) {
        "wheat" | "carrots" | "potatoes" => "7",
        "beetroots" | "nether_wart" => "3",
        _ => return false,
    };
    property(state, "age") == Some(last)
}

/// Whether a right click would work it rather than place against it.
pub(crate) fn is_interactive(state: BlockState) -> bool {
    const ENDINGS: [&str; 34] = [
        "chest",
        "barrel",
        "table",
        "furnace",
        "smoker",
        "door",
        "gate",
        "button",
        "lever",
        "bed",
        "anvil",
        "box",
        "sign",
        "hopper",
        "dispenser",
        "dropper",
        "crafter",
        "stand",
        "loom",
        "stonecutter",
        "grindstone",
        "lectern",
        "beacon",
        "bell",
        "note_block",
        "jukebox",
        "repeater",
        "comparator",
        "detector",
        "cake",
        "pot",
        "shelf",
        "anchor",
        "composter",
    ];
    ENDINGS.iter().any(|ending| name(state).ends_with(ending))
}

fn classify(state: BlockState) -> Traits {
    let (kind, name) = (BlockKind::from(state), name(state));
    let boxes = state.collision_shape().to_aabbs();
    let top = boxes.iter().map(|part| (part.max.y * 16.0).round() as u32).max().unwrap_or(0);
    let under_middle = |part: &azalea::core::aabb::Aabb| {
        part.min.x < 0.45 && part.max.x > 0.55 && part.min.z < 0.45 && part.max.z > 0.55
    };
    let fluid = FluidState::from(state).kind;
    let by_hand = !name.starts_with("iron_");
    let is_open = property(state, "open") == Some("true");
    let door = (tags::DOORS.contains(&kind) || tags::FENCE_GATES.contains(&kind)) && (by_hand || is_open);
    let ladder = tags::CLIMBABLE.contains(&kind) && name != "scaffolding";
    let hazard = fluid == FluidKind::Lava || is_hazard(name);
    // A carpet is low enough to walk through.
    let solid = top > 3 && !door && !ladder;
    let leaves = tags::LEAVES.contains(&kind);
    let wild_leaves = leaves && property(state, "persistent") != Some("true");
    let natural = data::block(name).is_some_and(|block| block.natural);
    let (log, air) = (tags::LOGS.contains(&kind), tags::AIR.contains(&kind));
    let replaceable = tags::REPLACEABLE.contains(&kind);
    let wild = if leaves { wild_leaves } else { natural || replaceable || air || is_scenery(name) };
    let flags = [
        (SOLID, solid),
        (FLOOR, solid && top <= 16 && !hazard && boxes.iter().any(under_middle) && name != "bamboo"),
        (WATER, fluid == FluidKind::Water || matches!(name, "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass")),
        (LAVA, fluid == FluidKind::Lava),
        (HAZARD, hazard),
        (LADDER, ladder),
        (DOOR, door),
        (HATCH, tags::TRAPDOORS.contains(&kind) && by_hand),
        (LOOSE, matches!(name, "sand" | "red_sand" | "gravel") || name.ends_with("concrete_powder")),
        (REPLACEABLE, replaceable || air),
        (MADE, !wild),
        (EARTH, wild && solid && !log && !hazard && (natural || wild_leaves)),
        (WILD_LEAVES, wild_leaves),
        (LOG, log),
        (AIR, air),
        (FARMLAND, name == "farmland"),
    ];
    flags.into_iter().filter(|(_, holds)| *holds).fold(KNOWN | top << 24, |traits, (flag, _)| traits | flag)
}

fn is_hazard(name: &str) -> bool {
    matches!(name, "cactus" | "magma_block" | "sweet_berry_bush" | "cobweb" | "powder_snow" | "wither_rose")
        || matches!(name, "pointed_dripstone" | "bubble_column" | "lava_cauldron" | "tripwire" | "end_gateway")
        || name.ends_with("fire")
        || name.ends_with("_portal")
}

/// Wild blocks that nobody gathers, which would otherwise mark their neighbours as built.
fn is_scenery(name: &str) -> bool {
    const PARTS: [&str; 20] = [
        "bedrock",
        "bee_nest",
        "cocoa",
        "vine",
        "sculk",
        "coral",
        "kelp",
        "dripstone",
        "amethyst",
        "infested",
        "moss_",
        "mushroom",
        "roots",
        "propagule",
        "sapling",
        "azalea",
        "dripleaf",
        "cobweb",
        "petals",
        "wildflowers",
    ];
    PARTS.iter().any(|part| name.contains(part)) && !name.starts_with("potted")
}
