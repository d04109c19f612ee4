//! Where a design goes, and how it meets the ground there.

use azalea::{BlockPos, Vec3, core::direction::Direction};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Blueprint, Turn, cells_between, corners, designs::LARGEST_SIDE};
use crate::{
    rules::{placement::Piece, property::Sanctuary},
    world::{BlockFacts, Terrain, Traits},
};

/// The ground is looked for this far above and below.
const SOUGHT: i32 = 24;
/// A door is put between these distances from whoever asked.
const NEAREST: i32 = 3;
const FURTHEST: i32 = 16;
/// No spot is chosen where the ground is further than this from the level of the door.
const STEEPEST: i32 = 5;
/// What each thing adds to a spot's cost. Filling one block adds 1.
const COST_OF_DIGGING: i32 = 2;
const COST_OF_A_TREE: i32 = 12;
const COST_OF_A_STEP_AWAY: i32 = 2;
const COST_OF_BEING_OUT_OF_VIEW: i32 = 5;

/// The top of one column of land.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    pub(crate) y: i32,
    pub(crate) block: &'static BlockFacts,
    /// Whether a trunk or low leaves stand on it.
    pub(crate) is_wooded: bool,
}

/// The surface nearest to the height of `near`, so that in a cave it is the cave's floor. Trees and plants are no
/// surface, and water is one.
pub(crate) fn surface(terrain: &Terrain, near: BlockPos) -> Option<Surface> {
    let is_ground = |y: &i32| {
        let block = terrain.at(near.with_y(*y));
        let is_tree = block.is(Traits::FOLIAGE | Traits::LOG) && !block.is(Traits::MADE);
        block.is(Traits::SOLID | Traits::WATER | Traits::LAVA) && !is_tree
    };
    let y = match is_ground(&near.y) {
        true => (near.y..near.y + SOUGHT).find(|y| !is_ground(y))? - 1,
        false => (near.y - SOUGHT..near.y).rev().find(is_ground)?,
    };
    let block = terrain.at(near.with_y(y));
    let is_wooded = (1..=3).any(|up| terrain.is(near.with_y(y + up), Traits::LOG | Traits::FOLIAGE));
    (!block.is(Traits::UNKNOWN)).then_some(Surface { y, block, is_wooded })
}

/// Where a design's origin goes, and how it is turned about that.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub(crate) origin: BlockPos,
    pub(crate) turn: Turn,
}

/// Whoever a design is built for.
pub(crate) struct Onlooker {
    pub(crate) feet: BlockPos,
    pub(crate) looks: Direction,
}

fn turned(quarters: u8) -> Turn {
    Turn { mirror: None, quarters }
}

/// The turn after which a design's front faces this way.
pub(crate) fn facing(front: Direction) -> Turn {
    (0..4).map(turned).find(|turn| turn.direction(Direction::North) == front).unwrap_or_default()
}

/// The spot near the onlooker that takes least levelling, with its door to them. It keeps off water, buildings,
/// protected places and people.
pub(crate) fn choose(
    terrain: &Terrain,
    [width, _, length]: [i32; 3],
    onlooker: &Onlooker,
    people: &[Vec3],
    sanctuaries: &[Sanctuary],
) -> Option<Spot> {
    let taken: FxHashSet<_> = people.iter().map(|feet| BlockPos::from(*feet).xz()).collect();
    let mut known = FxHashMap::default();
    let mut free_ground = |cell: BlockPos| {
        *known.entry(cell.xz()).or_insert_with(|| {
            let surface = surface(terrain, cell.with_y(onlooker.feet.y))?;
            let top = cell.with_y(surface.y);
            let is_used = (0..=6).any(|up| terrain.is(top.up(up), Traits::MADE))
                || sanctuaries
                    .iter()
                    .any(|sanctuary| sanctuary.distance_to(top) <= 0.0 && sanctuary.distance_to(onlooker.feet) > 0.0);
            let is_firm = surface.block.is(Traits::FLOOR) && !surface.block.is(Traits::WATER);
            (is_firm && !is_used).then_some(surface)
        })
    };
    let mut best: Option<(i32, Spot)> = None;
    for (away, turn) in (NEAREST..=FURTHEST).flat_map(|away| (0..4).map(move |quarters| (away, turned(quarters)))) {
        for aside in 1 - away..away {
            let door = onlooker.feet + turn.cell(BlockPos::new(aside, 0, away));
            let origin = door - turn.cell(BlockPos::new(width / 2, 0, 0));
            let Some(doorstep) = free_ground(door + turn.cell(BlockPos::new(0, 0, -1))) else { continue };
            let is_in_view = turn.direction(Direction::South) == onlooker.looks;
            let mut cost = COST_OF_A_STEP_AWAY * (away + aside.abs() + (doorstep.y + 1 - onlooker.feet.y).abs())
                + if is_in_view { 0 } else { COST_OF_BEING_OUT_OF_VIEW };
            let mut columns = cells_between(BlockPos::new(-1, 0, -1), BlockPos::new(width, 0, length));
            let is_better = columns.all(|offset| {
                let column = origin + turn.cell(offset);
                let Some(ground) = free_ground(column).filter(|_| !taken.contains(&column.xz())) else { return false };
                let rise = ground.y - doorstep.y;
                cost += if rise > 0 { rise * COST_OF_DIGGING } else { -rise }
                    + i32::from(ground.is_wooded) * COST_OF_A_TREE;
                rise.abs() <= STEEPEST && best.is_none_or(|(least, _)| cost < least)
            });
            if is_better {
                best = Some((cost, Spot { origin: origin.with_y(doorstep.y + 1), turn }));
            }
        }
    }
    best.map(|(_, spot)| spot)
}

/// Where a bridge starts, and how long it must be: across the nearest water or drop, by choice the one in view.
pub(crate) fn crossing(terrain: &Terrain, width: i32, onlooker: &Onlooker) -> Option<(Spot, i32)> {
    let across = |turn: Turn| {
        let ahead = |steps: i32| onlooker.feet + turn.cell(BlockPos::new(0, 0, steps));
        let dry_height = |steps: i32| {
            Some(surface(terrain, ahead(steps)).filter(|top| !top.block.is(Traits::WATER | Traits::LAVA))?.y)
        };
        let mut bank = dry_height(0)?;
        let mut start = 1;
        while let Some(y) = dry_height(start).filter(|y| *y > bank - 2) {
            bank = y;
            start += 1;
            if start > FURTHEST {
                return None;
            }
        }
        let length = (1..=LARGEST_SIDE).find(|length| dry_height(start + length).is_some_and(|y| y >= bank - 1))?;
        let origin = (ahead(start) - turn.cell(BlockPos::new(width / 2, 0, 0))).with_y(bank + 1);
        let is_in_view = turn.direction(Direction::South) == onlooker.looks;
        Some((start + if is_in_view { 0 } else { FURTHEST / 2 }, Spot { origin, turn }, length))
    };
    (0..4).map(turned).filter_map(across).min_by_key(|(cost, ..)| *cost).map(|(_, spot, length)| (spot, length))
}

impl Blueprint {
    /// Moves each column, drawn to stand at `level`, onto the ground that is there.
    pub(crate) fn follow_ground(&mut self, terrain: &Terrain, level: i32) {
        for (cell, _) in &mut self.cells {
            cell.y += surface(terrain, cell.with_y(level)).map_or(0, |ground| ground.y + 1 - level);
        }
    }

    /// Fills the gap between the ground and what stands at the level of the plot, which has these corners.
    pub(crate) fn lay_foundation(&mut self, terrain: &Terrain, (a, b): (BlockPos, BlockPos), material: Piece) {
        let (low, high) = corners(a, b);
        let drawn: FxHashSet<_> = self.cells.iter().map(|(cell, _)| *cell).collect();
        let is_footing = |(cell, kind): &&(BlockPos, u32)| cell.y == low.y && !self.palette[*kind as usize].is_air();
        let footings: FxHashSet<_> = self.cells.iter().filter(is_footing).map(|(cell, _)| *cell).collect();
        let kind = self.kind(Piece { part: Some("foundation".into()), ..material });
        for cell in cells_between(low - BlockPos::new(1, 0, 1), high + BlockPos::new(1, 0, 1)) {
            let inset = (cell.x - low.x).min(high.x - cell.x).min(cell.z - low.z).min(high.z - cell.z);
            // Within the walls a floor is enough.
            let depth = match (inset, footings.contains(&cell)) {
                (0, _) | (..0, true) => SOUGHT,
                (1.., false) => 1,
                _ => 0,
            };
            let gap = (1..=depth).map(|down| cell.down(down)).take_while(|below| !terrain.is(*below, Traits::SOLID));
            self.cells.extend(gap.filter(|below| !drawn.contains(below)).map(|below| (below, kind)));
        }
    }
}

/// The height at which levelling these columns takes as much fill as it digs, or a little less.
pub(crate) fn middle_height(terrain: &Terrain, low: BlockPos, high: BlockPos) -> Option<i32> {
    let heights: Vec<_> = cells_between(low, high.with_y(low.y)).filter_map(|cell| surface(terrain, cell)).collect();
    let total: i64 = heights.iter().map(|surface| i64::from(surface.y)).sum();
    (!heights.is_empty()).then(|| (total as f64 / heights.len() as f64 + 0.25).floor() as i32)
}

/// What makes the top of the ground level at `low.y`. A column that holds something built is left alone, and counted.
pub(crate) fn levelling(terrain: &Terrain, low: BlockPos, high: BlockPos, fill: &Piece) -> (Vec<Piece>, u32) {
    let mut pieces = Vec::new();
    let mut spared = 0;
    for top in cells_between(low, high.with_y(low.y)) {
        let above = (1..=SOUGHT).map(|up| top.up(up));
        // The crown of a tree whose trunk is gone decays by itself.
        let is_in_the_way = |cell: &BlockPos| {
            !terrain.is(*cell, Traits::AIR | Traits::UNKNOWN)
                && (cell.y <= top.y + 2 || !terrain.is(*cell, Traits::FOLIAGE))
        };
        let cut: Vec<_> = above.filter(is_in_the_way).collect();
        let gap = (0..SOUGHT).map(|down| top.down(down)).take_while(|cell| !terrain.is(*cell, Traits::SOLID));
        let gap: Vec<_> = gap.collect();
        if cut.iter().chain(&gap).any(|cell| terrain.is(*cell, Traits::MADE)) {
            spared += 1;
            continue;
        }
        pieces.extend(cut.into_iter().map(|cell| Piece::plain(cell, "air")));
        pieces.extend(gap.into_iter().map(|cell| fill.at(cell)));
    }
    (pieces, spared)
}
