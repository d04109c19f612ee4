//! Where a body fits and what holds it up, from the blocks' real shapes. Heights are in sixteenths of a block.

use azalea::{BlockPos, Vec3};

use crate::world::{
    BlockFacts, Grid, Session, Side, Traits,
    blocks::{CARPET_HEIGHT, Span},
};

const BODY_HEIGHT: i32 = 29;
/// A body walks up this much without jumping.
pub(crate) const STEP_HEIGHT: i32 = 9;
pub(crate) const JUMP_HEIGHT: i32 = 20;
/// A longer fall hurts.
pub(crate) const SAFE_FALL: i32 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    Ground,
    Ladder,
    /// In water, however shallow. Lava counts too, for a body that is getting out of it.
    Water,
}

/// A place where a body can stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stance {
    /// The block that the feet count as being in: above a slab, within a carpet.
    pub(crate) cell: BlockPos,
    /// The height of the feet in the world.
    pub(crate) feet: i32,
    pub(crate) support: Support,
}

impl Stance {
    /// On a whole block, which may be one that is still to be placed.
    pub(crate) fn on_block(cell: BlockPos) -> Self {
        Self { cell, feet: cell.y * 16, support: Support::Ground }
    }

    /// Where the bot is. On a block's very edge, that is the block and not the air beside it.
    pub(crate) fn of(world: &Session) -> Self {
        let me = &world.me;
        let terrain = &world.terrain;
        let level = me.cell().y;
        let offsets = [0.0, 0.3, -0.3].into_iter().flat_map(|x| [0.0, 0.3, -0.3].map(|z| Vec3::new(x, 0.0, z)));
        let mut cells = offsets.map(|offset| BlockPos::from(me.position + offset).with_y(level));
        let has_floor = |cell: &BlockPos| terrain.is(cell.down(1), Traits::FLOOR) && !terrain.is(*cell, Traits::SOLID);
        let cell = cells.find(|cell| me.on_ground && has_floor(cell)).unwrap_or(me.cell());
        if me.in_water || me.in_lava {
            // A swimmer bobs, and at the top of a bob the feet are just out of the water.
            let is_wet = |cell: &BlockPos| terrain.is(*cell, Traits::WATER | Traits::LAVA);
            if let Some(cell) = [cell, cell.down(1)].into_iter().find(is_wet) {
                return Self { cell, feet: cell.y * 16, support: Support::Water };
            }
        }
        if !me.on_ground && terrain.is(cell, Traits::LADDER | Traits::HATCH) {
            return Self { cell, feet: cell.y * 16, support: Support::Ladder };
        }
        Self { cell, feet: (me.position.y * 16.0).ceil() as i32, support: Support::Ground }
    }

    pub(crate) fn point(&self) -> Vec3 {
        self.cell.center_bottom().with_y(f64::from(self.feet) / 16.0)
    }
}

/// Reads the terrain as a body meets it.
pub(crate) struct Ground {
    pub(crate) grid: Grid,
    /// From within lava or fire, the way out may lead through more of it.
    pub(crate) is_escaping: bool,
}

impl Ground {
    pub(crate) fn new(grid: Grid) -> Self {
        Self { grid, is_escaping: false }
    }

    #[inline]
    pub(crate) fn at(&mut self, cell: BlockPos) -> &'static BlockFacts {
        self.grid.at(cell)
    }

    #[inline]
    pub(crate) fn is(&mut self, cell: BlockPos, any_of: Traits) -> bool {
        self.grid.is(cell, any_of)
    }

    /// A trapdoor over a ladder, which counts as open.
    pub(crate) fn is_hatchway(&mut self, cell: BlockPos) -> bool {
        self.is(cell, Traits::HATCH) && self.is(cell.down(1), Traits::LADDER)
    }

    /// How a body stays in the cell, if it fits there and does not fall.
    pub(crate) fn stance(&mut self, cell: BlockPos) -> Option<Stance> {
        let block = self.at(cell);
        if self.is_hatchway(cell) {
            let stance = Stance { cell, feet: cell.y * 16, support: Support::Ladder };
            return self.is_clear(cell, None, stance.feet, stance.feet).then_some(stance);
        }
        if block.is(Traits::SOLID) {
            return None;
        }
        let below = self.at(cell.down(1));
        let floor = match block.middle.top {
            1..=CARPET_HEIGHT => Some(cell.y * 16 + block.middle.top),
            _ if below.is(Traits::FLOOR) => Some((cell.y - 1) * 16 + below.middle.top),
            _ if self.is_escaping && below.is(Traits::CUBE) => Some(cell.y * 16),
            _ => None,
        };
        let is_wet = block.is(Traits::WATER | Traits::LAVA) && block.middle.top == 0;
        let support = match floor {
            _ if is_wet => Support::Water,
            Some(_) => Support::Ground,
            None if block.is(Traits::LADDER) => Support::Ladder,
            None => return None,
        };
        let feet = floor.unwrap_or(cell.y * 16);
        self.is_clear(cell, None, feet, feet).then_some(Stance { cell, feet, support })
    }

    /// Whether a body could move up and down between these heights of its feet, in the middle of a column
    /// or at one side of it.
    pub(crate) fn is_clear(&mut self, column: BlockPos, side: Option<Side>, lowest: i32, highest: i32) -> bool {
        self.is_clear_but(column, side, (lowest, highest), None)
    }

    /// The same, in the column where the body stands. A route may have dug its cells out.
    pub(crate) fn can_rise(&mut self, from: &Stance, side: Option<Side>, lowest: i32, highest: i32) -> bool {
        self.is_clear_but(from.cell, side, (lowest, highest), Some(from.cell.y))
    }

    fn is_clear_but(&mut self, column: BlockPos, side: Option<Side>, feet: (i32, i32), own: Option<i32>) -> bool {
        let low = feet.0;
        let high = feet.1 + BODY_HEIGHT;
        // A fence reaches into the cell above it.
        for y in (low - 8) >> 4..=(high - 1) >> 4 {
            let block = self.at(column.with_y(y));
            if block.is(Traits::AIR) || (block.is(Traits::HATCH) && self.is_hatchway(column.with_y(y))) {
                continue;
            }
            let is_own = own.is_some_and(|own| y == own || y == own + 1);
            if is_own && block.is(Traits::EARTH | Traits::CUBE | Traits::HAZARD) {
                continue;
            }
            let Span { bottom, top } = side.map_or(block.middle, |side| block.edge(side));
            let collides = top > 0 && y * 16 + bottom < high && y * 16 + top > low;
            let harms = block.is(Traits::HAZARD) && !self.is_escaping && y >= low >> 4;
            if collides || harms {
                return false;
            }
        }
        true
    }

    /// The height of the floor at one side of a stance. On stairs, that may be the lower step.
    fn threshold(&mut self, stance: &Stance, side: Side) -> i32 {
        let floor = stance.cell.down(1);
        match self.at(floor).edge(side).top {
            top if top > 0 && stance.support == Support::Ground && stance.feet <= stance.cell.y * 16 => {
                stance.feet.min(floor.y * 16 + top)
            }
            _ => stance.feet,
        }
    }

    /// The greatest rise on the way to the next column, if a body fits through. It is negative for a drop.
    pub(crate) fn crossing(&mut self, from: &Stance, side: Side, to: &Stance) -> Option<i32> {
        let leaving = self.threshold(from, side);
        let entering = self.threshold(to, side.opposite());
        let sill = leaving.max(entering);
        let out = sill.max(from.feet);
        let into = sill.max(to.feet);
        let fits = self.can_rise(from, Some(side), out, out)
            && (out == from.feet || self.can_rise(from, None, from.feet, out))
            && self.is_clear(to.cell, Some(side.opposite()), into, into)
            && (into == to.feet || self.is_clear(to.cell, None, to.feet, into));
        let is_stair = to.feet > entering;
        fits.then(|| if is_stair { (entering - leaving).max(to.feet - entering) } else { entering - leaving })
    }

    /// Where to stand in a cell: its middle, or a little off it where a ladder or an open door takes up one side.
    pub(crate) fn free_point(&mut self, stance: &Stance) -> Vec3 {
        let block = self.at(stance.cell);
        match block.boxes {
            [panel] if block.is(Traits::LADDER | Traits::DOOR | Traits::HATCH) => {
                stance.point() + (Vec3::new(0.5, 0.0, 0.5) - panel.get_center().xz()) * 0.3
            }
            _ => stance.point(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::flat;

    /// The greatest rise on stepping east from the floor onto the block.
    fn rise_onto(block: &str, ceiling: Option<i32>) -> Option<i32> {
        let (terrain, _chunks) = flat();
        terrain.fill([1, 64, 0], [1, 64, 0], block);
        ceiling.into_iter().for_each(|y| terrain.fill([0, y, 0], [0, y, 0], "stone"));
        let mut ground = Ground::new(Grid::new(terrain));
        let to = [64, 65].into_iter().find_map(|y| ground.stance(BlockPos::new(1, y, 0)))?;
        ground.crossing(&Stance::on_block(BlockPos::new(0, 64, 0)), Side::East, &to)
    }

    #[test]
    fn each_shape_gives_its_own_rise() {
        let rises = [
            ("red_carpet", Some(1)),
            ("oak_trapdoor", Some(3)),
            ("snow[layers=4]", Some(6)),
            ("oak_slab", Some(8)),
            ("oak_stairs[facing=east]", Some(8)),
            ("oak_stairs[facing=west]", Some(16)),
            ("oak_stairs[facing=east,half=top]", Some(16)),
            ("oak_trapdoor[open=true,facing=north]", Some(0)),
            ("oak_trapdoor[open=true,facing=east]", None),
            ("oak_fence", None),
            ("cactus", None),
        ];
        for (block, rise) in rises {
            assert_eq!(rise_onto(block, None), rise, "{block}");
        }
    }

    #[test]
    fn a_step_up_needs_room_for_the_head() {
        assert_eq!(rise_onto("stone", Some(66)), None);
        assert_eq!(rise_onto("stone", Some(67)), Some(16));
    }
}
