//! The smallest Nether portal: two blocks wide and three high inside.

use azalea::BlockPos;

use crate::world::{Side, Terrain, Traits};

pub(crate) const OBSIDIAN: u32 = 10;
/// Any block will do for a corner.
pub(crate) const CORNERS: u32 = 4;
/// Blocks to stand on while building it.
pub(crate) const SCAFFOLD: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    /// The first cell of the opening's lowest row.
    pub(crate) inside: BlockPos,
    /// The way to that row's other cell.
    pub(crate) along: Side,
}

impl Frame {
    /// Each cell of the frame and its opening, with how many of the frame's edges it lies on.
    fn cells(self) -> impl Iterator<Item = (BlockPos, u8)> {
        (-1..=3).flat_map(move |height| {
            (-1..=2).map(move |width| {
                let edges = u8::from(matches!(height, -1 | 3)) + u8::from(matches!(width, -1 | 2));
                (self.inside.up(height) + self.along.step() * width, edges)
            })
        })
    }

    /// Each block to place, and whether it is a corner.
    pub(crate) fn blocks(self) -> impl Iterator<Item = (BlockPos, bool)> {
        self.cells().filter(|(_, edges)| *edges > 0).map(|(cell, edges)| (cell, edges == 2))
    }

    /// Whether a spark inside would become a portal.
    pub(crate) fn is_closed(self, terrain: &Terrain) -> bool {
        self.cells().all(|(cell, edges)| match edges {
            0 => terrain.is(cell, Traits::AIR),
            1 => terrain.name(cell) == "obsidian",
            _ => true,
        })
    }

    /// Whether there is level ground for it, with room to walk on both sides.
    pub(crate) fn has_room(self, terrain: &Terrain) -> bool {
        let across = self.along.clockwise().step();
        self.cells().all(|(cell, edges)| {
            let is_lowest = cell.y < self.inside.y;
            let is_free = |cell: BlockPos| {
                let is_clear = terrain.is(cell, if edges == 0 { Traits::AIR } else { Traits::REPLACEABLE });
                is_clear
                    && !terrain.is(cell, Traits::WATER | Traits::HAZARD)
                    && (!is_lowest
                        || terrain.is(cell.down(1), Traits::EARTH) && !terrain.is(cell.down(1), Traits::FOLIAGE))
            };
            [cell, cell + across, cell - across].into_iter().all(is_free)
        })
    }
}

/// The two cells from which a portal's block is entered.
pub(crate) fn thresholds(terrain: &Terrain, cell: BlockPos) -> [BlockPos; 2] {
    let across = if terrain.at(cell).property("axis") == Some("x") { Side::South } else { Side::East }.step();
    [cell + across, cell - across]
}
