//! Tells what someone built from the wild land: by material, by the ledger, and by form.
//!
//! It judges the land as the bots found it. Their own holes count as filled, and their own blocks as air.

use std::sync::Arc;

use azalea::{BlockPos, block::BlockState, registry::builtin::BlockKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Marks, Origin};
use crate::world::{BlockFacts, FACES, Grid, Side, Traits, blocks, cells_around};

/// More joined logs than this are judged by the first ones.
const BIGGEST_TREE: usize = 256;
/// How many cells of a covered space are searched for a door or furniture.
const BIGGEST_ROOM: usize = 300;
const HIGHEST_CEILING: i32 = 6;
/// Nothing is tunnelled this far beneath a building.
const FOUNDATION_DEPTH: i32 = 16;
/// No foothold is placed this far above one.
const AIRSPACE: i32 = 8;

pub(super) struct Survey {
    pub(super) grid: Grid,
    marks: Arc<Marks>,
    parts: FxHashMap<BlockPos, bool>,
    rooms: FxHashMap<BlockPos, bool>,
    trees: FxHashMap<BlockPos, bool>,
}

impl Survey {
    pub(super) fn new(grid: Grid, marks: Arc<Marks>) -> Self {
        Self { grid, marks, parts: FxHashMap::default(), rooms: FxHashMap::default(), trees: FxHashMap::default() }
    }

    fn origin(&mut self, cell: BlockPos) -> Option<Origin> {
        self.marks.origin(cell, self.grid.at(cell).kind)
    }

    pub(super) fn is_own(&mut self, cell: BlockPos) -> bool {
        self.origin(cell).is_some_and(|origin| origin != Origin::Player)
    }

    /// Whether the ledger says that it is a player's.
    pub(super) fn is_marked(&mut self, cell: BlockPos) -> bool {
        self.origin(cell) == Some(Origin::Player)
    }

    pub(super) fn was_dug(&self, cell: BlockPos) -> bool {
        self.marks.dug_from(cell).is_some()
    }

    /// The block that was here before the bots changed anything.
    fn found(&mut self, cell: BlockPos) -> &'static BlockFacts {
        let block = self.grid.at(cell);
        if block.is(Traits::AIR) || self.is_own(cell) {
            return blocks::facts(self.marks.dug_from(cell).unwrap_or(BlockState::AIR));
        }
        block
    }

    /// Whether breaking the block would harm a building: it is a part of one, holds one up, or bounds a room.
    pub(super) fn is_built(&mut self, cell: BlockPos) -> bool {
        let block = self.grid.at(cell);
        if self.is_made(cell) {
            return true;
        }
        if block.is(Traits::LOG) {
            return !self.is_tree(cell);
        }
        // Nobody builds with ore, and a plant is no part of the wall beside it.
        if block.is(Traits::ORE) || !block.is(Traits::SOLID) {
            return self.touches_made(cell);
        }
        cells_around(cell, 1).any(|near| self.is_part(near))
            || FACES.iter().any(|face| self.is_room(cell + face.normal()))
    }

    pub(super) fn undermines(&mut self, cell: BlockPos) -> bool {
        (2..=FOUNDATION_DEPTH).any(|height| self.is_part(cell.up(height)))
    }

    /// Whether a block here would stand against, under or over a building.
    pub(super) fn overlooks(&mut self, cell: BlockPos) -> bool {
        cells_around(cell, 1).any(|near| self.is_part(near))
            || (2..=AIRSPACE).any(|gap| self.is_part(cell.down(gap)) || self.is_part(cell.up(gap)))
    }

    pub(super) fn has_part_within(&mut self, cell: BlockPos, radius: u32) -> bool {
        cells_around(cell, radius as i32).any(|near| self.is_part(near))
    }

    /// Whether the block itself is a part of a building.
    pub(super) fn is_part(&mut self, cell: BlockPos) -> bool {
        if self.grid.is(cell, Traits::AIR) {
            return false;
        }
        if let Some(known) = self.parts.get(&cell) {
            return *known;
        }
        let block = self.found(cell);
        let is_masonry =
            block.is(Traits::CUBE) && !block.is(Traits::FOLIAGE | Traits::LOG) && block.kind != BlockKind::Bedrock;
        let is_part = self.is_made(cell)
            || (block.is(Traits::LOG) && !self.is_tree(cell))
            || (is_masonry && (self.is_wall(cell) || self.is_roof(cell)));
        self.parts.insert(cell, is_part);
        is_part
    }

    /// By material or by the ledger. Glowstone outside the Nether was carried there.
    fn is_made(&mut self, cell: BlockPos) -> bool {
        let block = self.found(cell);
        let is_foreign = block.home.is_some_and(|home| home != self.marks.dimension);
        block.is(Traits::MADE) || is_foreign || self.is_marked(cell)
    }

    fn touches_made(&mut self, cell: BlockPos) -> bool {
        FACES.iter().any(|face| self.is_made(cell + face.normal()))
    }

    fn is_open(&mut self, cell: BlockPos) -> bool {
        !self.found(cell).is(Traits::SOLID | Traits::WATER | Traits::LAVA)
    }

    /// One block thick, at least two high and three long. The world generator hardly ever makes that.
    fn is_wall(&mut self, cell: BlockPos) -> bool {
        [Side::East, Side::South].into_iter().any(|side| {
            let across = side.step();
            let along = side.clockwise().step();
            let mut is_thin = |cell: BlockPos| {
                self.is_open(cell + across)
                    && self.is_open(cell - across)
                    && [cell, cell + along, cell - along].into_iter().all(|part| !self.is_open(part))
            };
            is_thin(cell) && (is_thin(cell.up(1)) || is_thin(cell.down(1)))
        })
    }

    /// One block thick, with room to stand beneath, and joined on every side.
    fn is_roof(&mut self, cell: BlockPos) -> bool {
        [cell.up(1), cell.down(1), cell.down(2)].into_iter().all(|near| self.is_open(near))
            && Side::ALL.into_iter().all(|side| !self.is_open(cell + side.step()))
    }

    fn is_covered_space(&mut self, cell: BlockPos) -> bool {
        let is_ceiling = |block: &BlockFacts| block.is(Traits::SOLID) && !block.is(Traits::FOLIAGE | Traits::UNKNOWN);
        self.is_open(cell) && (1..=HIGHEST_CEILING).any(|height| is_ceiling(self.found(cell.up(height))))
    }

    /// A covered space with a door or furniture, such as a home dug into a hill.
    fn is_room(&mut self, start: BlockPos) -> bool {
        if let Some(known) = self.rooms.get(&start) {
            return *known;
        }
        if !self.is_covered_space(start) {
            return false;
        }
        let mut space = vec![start];
        let mut tried = FxHashSet::from_iter([start]);
        let mut is_furnished = false;
        let mut next = 0;
        while next < space.len().min(BIGGEST_ROOM) && !is_furnished {
            for near in FACES.map(|face| space[next] + face.normal()) {
                if self.found(near).is(Traits::INTERACTIVE) {
                    is_furnished = true;
                } else if tried.insert(near) && self.is_covered_space(near) {
                    space.push(near);
                }
            }
            next += 1;
        }
        self.rooms.extend(space.into_iter().map(|cell| (cell, is_furnished)));
        is_furnished
    }

    /// Joined logs are a tree if they carry wild leaves, touch nothing made, and form no wall.
    fn is_tree(&mut self, log: BlockPos) -> bool {
        if let Some(known) = self.trees.get(&log) {
            return *known;
        }
        let mut joined = vec![log];
        let mut tried = FxHashSet::from_iter([log]);
        let mut is_leafy = false;
        let mut is_built = false;
        let mut next = 0;
        while next < joined.len().min(BIGGEST_TREE) {
            let cell = joined[next];
            next += 1;
            is_built |= self.is_made(cell) || self.touches_made(cell) || self.is_log_wall(cell);
            for near in cells_around(cell, 1).filter(|near| tried.insert(*near)) {
                let block = self.found(near);
                is_leafy |= block.is(Traits::FOLIAGE);
                joined.extend(block.is(Traits::LOG).then_some(near));
            }
        }
        let is_tree = is_leafy && !is_built;
        self.trees.extend(joined.into_iter().map(|cell| (cell, is_tree)));
        is_tree
    }

    /// No trunk is three logs wide where it meets the ground.
    fn is_log_wall(&mut self, log: BlockPos) -> bool {
        let mut is_footing = |cell: BlockPos| {
            let below = self.found(cell.down(1));
            self.found(cell).is(Traits::LOG) && below.is(Traits::FLOOR) && !below.is(Traits::LOG | Traits::FOLIAGE)
        };
        (0..3).all(|step| is_footing(log.east(step))) || (0..3).all(|step| is_footing(log.south(step)))
    }
}
