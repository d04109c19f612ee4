//! The ground of a site as a builder moves over it: on foot, up a new tower, and down one of its own.
//!
//! The searches here are coarse, and never walk. They choose where to stand, and whether there is still a way out.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use azalea::{BlockPos, block::BlockState, registry::builtin::BlockKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::site::Site;
use crate::{
    rules::footing::{Ground, JUMP_HEIGHT, SAFE_FALL, Stance, Support},
    world::{Grid, Side, Terrain, Traits},
};

/// Costs are in ticks.
pub(super) const WALK: u32 = 4;
pub(super) const CLIMB: u32 = 7;
const SWIM: u32 = 16;
/// A block of a tower is placed, and later dug out and picked up.
const RISE: u32 = 26;
const NEW_TOWER: u32 = 50;
const SINK: u32 = 4;
/// A tower stands at most this far from the site.
const TOWER_MARGIN: i32 = 4;
/// A way out is sought among this many places. Whoever can reach more is not shut in.
const ROOMY: usize = 3_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    Walk,
    /// Up, on a block placed underfoot.
    Rise,
    /// Down, by digging out the scaffolding underfoot.
    Sink,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub(super) to: Stance,
    pub(super) way: Way,
    /// The cost of the whole route, to the end of this step.
    pub(super) cost: u32,
    /// How many blocks the route has placed by then.
    pub(super) blocks: u32,
    parent: usize,
}

pub(super) struct Yard {
    pub(super) ground: Ground,
    pub(super) site: Arc<Site>,
    /// The bot's own scaffolding.
    pub(super) towers: FxHashSet<BlockPos>,
    /// Its teammates', which they may take away at any time.
    pub(super) others: FxHashSet<BlockPos>,
}

/// The places that can be reached, cheapest first.
pub(super) struct Flood {
    steps: Vec<Step>,
    best: FxHashMap<BlockPos, usize>,
    open: BinaryHeap<Reverse<(u32, usize)>>,
    spare_blocks: u32,
}

impl Flood {
    pub(super) fn new(start: Stance, spare_blocks: u32) -> Self {
        let first = Step { to: start, way: Way::Walk, cost: 0, blocks: 0, parent: 0 };
        let best = FxHashMap::from_iter([(start.cell, 0)]);
        Self { steps: vec![first], best, open: BinaryHeap::from([Reverse((0, 0))]), spare_blocks }
    }

    /// The next place, with its number. `estimate` draws the search towards where it is low.
    pub(super) fn next(&mut self, yard: &mut Yard, estimate: impl Fn(BlockPos) -> u32) -> Option<(usize, Step)> {
        let Reverse((_, parent)) = std::iter::from_fn(|| self.open.pop())
            .find(|Reverse((_, index))| self.best[&self.steps[*index].to.cell] == *index)?;
        let from = self.steps[parent];
        for (to, way, price) in yard.steps_from(&from, from.blocks < self.spare_blocks) {
            let cost = from.cost + price;
            if self.best.get(&to.cell).is_none_or(|known| cost < self.steps[*known].cost) {
                self.best.insert(to.cell, self.steps.len());
                self.open.push(Reverse((cost + estimate(to.cell), self.steps.len())));
                self.steps.push(Step { to, way, cost, blocks: from.blocks + u32::from(way == Way::Rise), parent });
            }
        }
        Some((parent, from))
    }

    /// The steps to a place, without the start.
    pub(super) fn route(&self, number: usize) -> Vec<Step> {
        let back = std::iter::successors(Some(number), |index| Some(self.steps[*index].parent));
        let mut route: Vec<_> = back.take_while(|index| *index != 0).map(|index| self.steps[index]).collect();
        route.reverse();
        route
    }
}

/// A way from one place to the open ground around the site.
pub(super) struct Exit {
    pub(super) from: Stance,
    /// `None` if there is no way.
    cells: Option<Vec<BlockPos>>,
}

impl Exit {
    pub(super) fn exists(&self) -> bool {
        self.cells.is_some()
    }
}

impl Yard {
    pub(super) fn new(
        terrain: Terrain,
        site: Arc<Site>,
        towers: FxHashSet<BlockPos>,
        others: FxHashSet<BlockPos>,
    ) -> Self {
        Self { ground: Ground::new(Grid::new(terrain)), site, towers, others }
    }

    /// The yard as it will be once the bot has taken this route.
    pub(super) fn after(&self, route: &[Step]) -> Self {
        let mut yard =
            Self::new(self.ground.grid.terrain().clone(), self.site.clone(), self.towers.clone(), self.others.clone());
        for step in route {
            match step.way {
                Way::Rise => {
                    yard.towers.insert(step.to.cell.down(1));
                    yard.ground.grid.suppose(step.to.cell.down(1), BlockKind::Dirt.into());
                }
                Way::Sink => {
                    yard.towers.remove(&step.to.cell);
                    yard.ground.grid.suppose(step.to.cell, BlockState::AIR);
                }
                Way::Walk => {}
            }
        }
        yard
    }

    fn steps_from(&mut self, arrival: &Step, has_block: bool) -> Vec<(Stance, Way, u32)> {
        let from = arrival.to;
        let floor = from.cell.down(1);
        let is_on_tower = arrival.way == Way::Rise || self.towers.contains(&floor);
        let mut steps = Vec::new();
        // A tower indoors is never left standing, since the building could close around it.
        if !(is_on_tower && (self.site.surrounds(floor) || self.site.covers(floor))) {
            for side in Side::ALL {
                steps.extend(self.step_to(&from, side, if is_on_tower { 1 } else { 3 }));
            }
        }
        for up in [1, -1] {
            let lower = from.cell.up(up.min(0));
            if self.ground.is(lower, Traits::LADDER) || (up > 0 && from.support == Support::Water) {
                steps.extend(self.ground.stance(from.cell.up(up)).map(|to| (to, Way::Walk, CLIMB)));
            }
        }
        if self.towers.contains(&floor) && self.ground.is(floor.down(1), Traits::FLOOR) {
            steps.push((Stance::on_block(floor), Way::Sink, SINK));
        }
        if has_block && arrival.way != Way::Sink && self.can_rise(&from, is_on_tower) {
            steps.push((Stance::on_block(from.cell.up(1)), Way::Rise, RISE + if is_on_tower { 0 } else { NEW_TOWER }));
        }
        steps
    }

    fn step_to(&mut self, from: &Stance, side: Side, deepest: i32) -> Option<(Stance, Way, u32)> {
        let beside = from.cell + side.step();
        let to = [0, 1].into_iter().chain((1..=deepest).map(|down| -down)).find_map(|up| {
            let to = self.ground.stance(beside.up(up))?;
            let rise = self.ground.crossing(from, side, &to)?;
            (rise <= JUMP_HEIGHT && from.feet - to.feet <= SAFE_FALL).then_some(to)
        })?;
        let cost = match to.support {
            Support::Water => SWIM,
            _ if self.ground.is(to.cell, Traits::DOOR) => SWIM,
            _ if to.feet != from.feet => CLIMB,
            _ => WALK,
        };
        (!self.others.contains(&to.cell.down(1))).then_some((to, Way::Walk, cost))
    }

    fn can_rise(&mut self, from: &Stance, is_on_tower: bool) -> bool {
        let cell = from.cell;
        let overhead = self.ground.at(cell.up(2));
        let is_firm = is_on_tower || !self.ground.is(cell.down(1), Traits::INTERACTIVE | Traits::FARMLAND);
        from.support == Support::Ground
            && from.feet == cell.y * 16
            && is_firm
            && cell.y <= self.site.high.y
            && self.site.gap(cell) <= TOWER_MARGIN
            && !self.site.fills(cell)
            && self.ground.is(cell, Traits::REPLACEABLE)
            && self.ground.at(cell.up(1)).boxes.is_empty()
            && overhead.boxes.is_empty()
            && !overhead.is(Traits::HAZARD | Traits::WATER)
    }

    pub(super) fn exit(&mut self, from: Stance) -> Exit {
        let site = self.site.clone();
        let estimate = |cell: BlockPos| 2 * WALK * (1 - site.gap(cell)).max(0) as u32;
        let mut flood = Flood::new(from, 0);
        for _ in 0..ROOMY {
            let Some((number, step)) = flood.next(self, estimate) else { return Exit { from, cells: None } };
            let cell = step.to.cell;
            if site.gap(cell) > 0 && !self.towers.contains(&cell.down(1)) && self.is_landing(cell) {
                let cells = flood.route(number).iter().map(|step| step.to.cell).chain([from.cell]).collect();
                return Exit { from, cells: Some(cells) };
            }
        }
        Exit { from, cells: Some(Vec::new()) }
    }

    /// The crown of a tree beside a roof is no way down.
    fn is_landing(&mut self, cell: BlockPos) -> bool {
        !self.ground.is(cell.down(1), Traits::FOLIAGE)
    }

    /// Whether this block in the cell would close the last way out.
    pub(super) fn would_shut_in(&mut self, exit: &Exit, cell: BlockPos, state: BlockState) -> bool {
        // A jump or a drop passes through the cells above a step.
        let is_on_the_way = |step: &BlockPos| step.xz() == cell.xz() && (-1..=5).contains(&(cell.y - step.y));
        if !exit.cells.iter().flatten().any(is_on_the_way) {
            return false;
        }
        let before = self.ground.at(cell).state;
        self.ground.grid.suppose(cell, state);
        let was_tower = self.towers.remove(&cell);
        let is_shut_in = !self.exit(exit.from).exists();
        self.towers.extend(was_tower.then_some(cell));
        self.ground.grid.suppose(cell, before);
        is_shut_in
    }
}
