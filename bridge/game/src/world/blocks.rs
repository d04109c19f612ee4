//! What a block state means to a body, worked out once for each state.

use std::sync::OnceLock;

use azalea::{
    BlockPos,
    block::{
        BlockState, BlockTrait,
        fluid_state::{FluidKind, FluidState},
    },
    core::aabb::Aabb,
    physics::collision::BlockWithShape,
    registry::{Registry, builtin::BlockKind, tags::blocks as tags},
};
use echo_tools::BlockInfo;

use super::{kinds, states};
use crate::data;

/// The tallest thing that the feet count as being within, in sixteenths: a carpet, a lily pad or a closed trapdoor.
pub(crate) const CARPET_HEIGHT: i32 = 3;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u32 {
        const AIR = 1;
        /// A body cannot be in the middle of it.
        const SOLID = 1 << 1;
        /// A body can stand on its middle.
        const FLOOR = 1 << 2;
        /// It fills its whole cell.
        const CUBE = 1 << 3;
        const WATER = 1 << 4;
        const LAVA = 1 << 5;
        /// It hurts, traps or teleports.
        const HAZARD = 1 << 6;
        /// The hazards that burn.
        const HOT = 1 << 7;
        const LADDER = 1 << 8;
        /// A door or gate that a hand can open.
        const DOOR = 1 << 9;
        /// A trapdoor that a hand can open.
        const HATCH = 1 << 10;
        /// It falls when the block beneath goes.
        const LOOSE = 1 << 11;
        /// A placed block takes its place.
        const REPLACEABLE = 1 << 12;
        /// It is not found in the wild, so someone put it there.
        const MADE = 1 << 13;
        /// Soil, rock, ore or wild leaves: what a tunnel may go through.
        const EARTH = 1 << 14;
        /// Wild leaves, roots and the caps of huge fungi.
        const FOLIAGE = 1 << 15;
        const LOG = 1 << 16;
        const ORE = 1 << 17;
        const FARMLAND = 1 << 18;
        /// A right click works it.
        const INTERACTIVE = 1 << 19;
        /// Not in a loaded chunk.
        const UNKNOWN = 1 << 20;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    East,
    South,
    West,
    North,
}

impl Side {
    pub(crate) const ALL: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    pub(crate) const fn step(self) -> BlockPos {
        match self {
            Self::East => BlockPos::new(1, 0, 0),
            Self::South => BlockPos::new(0, 0, 1),
            Self::West => BlockPos::new(-1, 0, 0),
            Self::North => BlockPos::new(0, 0, -1),
        }
    }

    pub(crate) const fn clockwise(self) -> Self {
        Self::ALL[(self as usize + 1) % 4]
    }

    pub(crate) const fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

/// The heights that a part of a block fills, in sixteenths. A fence reaches 24.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) bottom: i32,
    /// Zero if that part is empty.
    pub(crate) top: i32,
}

#[derive(Debug)]
pub(crate) struct BlockFacts {
    pub(crate) state: BlockState,
    pub(crate) kind: BlockKind,
    pub(crate) traits: Traits,
    /// The collision shape, within the block's own cell.
    pub(crate) boxes: &'static [Aabb],
    /// What a body in the middle of the cell would meet. A door counts as open.
    pub(crate) middle: Span,
    /// What it would meet on leaving by each side.
    edges: [Span; 4],
    pub(crate) friction: f64,
    /// The only dimension where it is wild, if that is not the overworld.
    pub(crate) home: Option<&'static str>,
}

const WHOLE: Span = Span { bottom: 0, top: 16 };

pub(crate) static UNLOADED: BlockFacts = BlockFacts {
    state: BlockState::AIR,
    kind: BlockKind::VoidAir,
    traits: Traits::UNKNOWN.union(Traits::SOLID),
    boxes: &[Aabb { min: azalea::Vec3::ZERO, max: azalea::Vec3::new(1.0, 1.0, 1.0) }],
    middle: WHOLE,
    edges: [WHOLE; 4],
    friction: 0.6,
    home: None,
};

pub(crate) fn facts(state: BlockState) -> &'static BlockFacts {
    static TABLE: [OnceLock<Box<BlockFacts>>; BlockState::MAX_STATE as usize + 1] = [const { OnceLock::new() }; _];
    TABLE[usize::from(state.id())].get_or_init(|| Box::new(BlockFacts::of(state)))
}

impl BlockFacts {
    #[inline]
    pub(crate) fn is(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }

    #[inline]
    pub(crate) fn edge(&self, side: Side) -> Span {
        self.edges[side as usize]
    }

    pub(crate) fn name(&self) -> &'static str {
        if self.is(Traits::UNKNOWN) { "unloaded" } else { kinds::name(self.kind) }
    }

    /// Its hardness, tools and drops.
    pub(crate) fn data(&self) -> Option<&'static data::Block> {
        data::block(self.name())
    }

    pub(crate) fn property(&self, name: &str) -> Option<&'static str> {
        states::describe(self.state).get_property(name)
    }

    /// A field crop at its last age.
    pub(crate) fn is_ripe(&self) -> bool {
        let last_age = match self.kind {
            BlockKind::Wheat | BlockKind::Carrots | BlockKind::Potatoes => "7",
            BlockKind::Beetroots | BlockKind::NetherWart => "3",
            BlockKind::SweetBerryBush => "3",
            BlockKind::Cocoa => "2",
            _ => return false,
        };
        self.property("age") == Some(last_age)
    }

    /// Still water or lava, which a bucket can take.
    pub(crate) fn is_source(&self) -> bool {
        matches!(self.kind, BlockKind::Water | BlockKind::Lava) && self.property("level") == Some("0")
    }

    fn of(state: BlockState) -> Self {
        let kind = BlockKind::from(state);
        let block = Box::<dyn BlockTrait>::from(state);
        let boxes: &[Aabb] = state.collision_shape().to_aabbs().leak();
        let is_door = kinds::opens_by_hand(kind) && !tags::TRAPDOORS.contains(&kind);
        let in_the_way = if is_door { &[] } else { boxes };
        // A body is 0.6 wide, so in the middle of a cell it spans 0.2 to 0.8.
        let middle = span(in_the_way, (0.2, 0.8), (0.2, 0.8));
        let edges = Side::ALL.map(|side| span(in_the_way, strip(side.step().x), strip(side.step().z)));

        let fluid = FluidState::from(state).kind;
        let is_solid = middle.top > CARPET_HEIGHT;
        let is_hazard = kinds::is_hazard(kind);
        let is_placed_leaves = block.get_property("persistent") == Some("true");
        // A dripleaf gives way, and only a sneaking player goes down through scaffolding.
        let is_firm = middle.top <= 16 && !is_hazard && kind != BlockKind::BigDripleaf && is_broad(boxes);
        let traits = [
            (Traits::AIR, tags::AIR.contains(&kind)),
            (Traits::SOLID, is_solid),
            (Traits::FLOOR, is_solid && is_firm),
            (Traits::CUBE, state.is_collision_shape_full()),
            (Traits::WATER, fluid == FluidKind::Water || kinds::is_water_plant(kind)),
            (Traits::LAVA, fluid == FluidKind::Lava),
            (Traits::HAZARD, is_hazard),
            (Traits::HOT, kinds::is_hot(kind)),
            (Traits::LADDER, tags::CLIMBABLE.contains(&kind) && kind != BlockKind::Scaffolding),
            (Traits::DOOR, is_door),
            (Traits::HATCH, kinds::opens_by_hand(kind) && !is_door),
            (Traits::LOOSE, kinds::is_loose(kind)),
            // Only a single layer of snow gives way, and that one has no collision.
            (Traits::REPLACEABLE, tags::REPLACEABLE.contains(&kind) && boxes.is_empty()),
            (Traits::MADE, !kinds::is_wild(kind) || is_placed_leaves),
            (Traits::EARTH, kinds::is_earth(kind) && !boxes.is_empty() && !is_hazard && !is_placed_leaves),
            (Traits::FOLIAGE, kinds::is_foliage(kind) && !is_placed_leaves),
            (Traits::LOG, tags::LOGS.contains(&kind)),
            (Traits::ORE, kinds::is_ore(kind)),
            (Traits::FARMLAND, kind == BlockKind::Farmland),
            (Traits::INTERACTIVE, kinds::is_interactive(kind)),
        ];
        let traits = traits.into_iter().filter(|(_, holds)| *holds).map(|(flag, _)| flag).collect();
        // Magma lines the overworld's sea floor too.
        let home = data::block(kinds::name(kind)).and_then(|block| block.dimension).filter(|_| !is_hazard);
        Self { state, kind, traits, boxes, middle, edges, friction: block.behavior().friction.into(), home }
    }
}

/// The part of one axis that a body crosses between the middle of a cell and its side in this direction.
fn strip(direction: i32) -> (f64, f64) {
    match direction {
        1 => (0.8, 1.0),
        -1 => (0.0, 0.2),
        _ => (0.2, 0.8),
    }
}

/// The heights that `boxes` fill above a rectangle of the cell.
fn span(boxes: &[Aabb], (west, east): (f64, f64), (north, south): (f64, f64)) -> Span {
    let above =
        boxes.iter().filter(|part| part.min.x < east && part.max.x > west && part.min.z < south && part.max.z > north);
    let spans = above.map(|part| Span { bottom: (part.min.y * 16.0) as i32, top: (part.max.y * 16.0).ceil() as i32 });
    spans.reduce(|a, b| Span { bottom: a.bottom.min(b.bottom), top: a.top.max(b.top) }).unwrap_or_default()
}

/// Panes, chains and bamboo are too narrow to plan a step onto.
fn is_broad(boxes: &[Aabb]) -> bool {
    boxes.iter().any(|part| part.max.x - part.min.x > 0.4 && part.max.z - part.min.z > 0.4)
}

pub(crate) fn info(state: BlockState) -> BlockInfo {
    let properties = states::describe(state).property_map();
    BlockInfo {
        id: BlockKind::from(state).to_u32(),
        state_id: state.into(),
        name: facts(state).name().into(),
        solid: !state.is_collision_shape_empty(),
        properties: properties.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
    }
}

/// A quick test for any state of the named blocks.
pub(crate) fn named(names: &[&str]) -> impl Fn(BlockState) -> bool + Clone + use<> {
    let kinds: Vec<BlockKind> = names.iter().filter_map(|name| name.parse().ok()).collect();
    move |state| kinds.contains(&state.into())
}

/// Reads a state such as `oak_stairs[facing=east]`.
#[cfg(test)]
pub(crate) fn parse(text: &str) -> BlockState {
    let (name, properties) = text.trim_end_matches(']').split_once('[').unwrap_or((text, ""));
    let mut block = Box::<dyn BlockTrait>::from(name.parse::<BlockKind>().unwrap());
    for (key, value) in properties.split(',').filter_map(|pair| pair.split_once('=')) {
        block.set_property(key, value).unwrap();
    }
    block.as_block_state()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(text: &str) -> &'static BlockFacts {
        facts(parse(text))
    }

    #[test]
    fn what_grows_wild_is_not_made_and_its_likenesses_are() {
        let wild = "orange_terracotta ice packed_ice sweet_berry_bush firefly_bush pale_hanging_moss moss_block \
                    creaking_heart leaf_litter red_tulip kelp_plant muddy_mangrove_roots";
        for name in wild.split_whitespace() {
            assert!(!block(name).is(Traits::MADE), "{name}");
        }
        for name in ["potted_red_tulip", "blue_terracotta", "mossy_cobblestone", "oak_leaves[persistent=true]"] {
            assert!(block(name).is(Traits::MADE), "{name}");
        }
    }

    #[test]
    fn plants_and_waterlogged_blocks_hold_water() {
        for name in ["kelp", "kelp_plant", "seagrass", "tall_seagrass", "oak_slab[waterlogged=true]"] {
            assert!(block(name).is(Traits::WATER), "{name}");
        }
    }

    #[test]
    fn heights_come_from_the_real_shape() {
        let heights = [("oak_slab", 8), ("snow[layers=5]", 8), ("oak_trapdoor", 3), ("oak_fence", 24), ("mud", 14)];
        for (name, top) in heights {
            assert_eq!(block(name).middle.top, top, "{name}");
        }
        let stairs = block("oak_stairs[facing=east]");
        assert_eq!([Side::West, Side::East].map(|side| stairs.edge(side).top), [8, 16]);
        let open = block("oak_trapdoor[open=true,facing=east]");
        assert_eq!((open.middle.top, open.edge(Side::West).top, open.edge(Side::East).top), (0, 16, 0));
        for shape in ["straight", "inner_left", "outer_right"] {
            for half in ["top", "bottom"] {
                assert!(block(&format!("oak_stairs[shape={shape},half={half}]")).is(Traits::FLOOR), "{shape} {half}");
            }
        }
    }
}
