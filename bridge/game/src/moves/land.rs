//! The terrain as one search sees it: what the bot is able to do there, and what each step costs.

use azalea::{BlockPos, block::BlockState, registry::builtin::BlockKind};
use rustc_hash::FxHashMap;

use super::{MOVES, Manner, Move, Route, Step, walk};
use crate::{
    body::Danger,
    data::Digging,
    rules::{
        collapse::would_fill,
        footing::{Ground, Stance, Support},
        gear,
        property::{Origin, Policy, Reason, Verdict},
    },
    search::{self, Ending, Gap, Goal, Graph},
    world::{Grid, Side, Stack, Terrain, Traits},
};

/// Nothing slower than stone by hand is tunnelled through.
const SLOWEST_DIG_TICKS: u32 = 160;
/// The rest after a dig, and the look before it.
const DIG_OVERHEAD_TICKS: u32 = 6;
const COST_OF_A_TICK: f64 = 2.8;
const BURN: u32 = 300;
const SKIRT_LAVA: u32 = 40;
const HOLD_BREATH: u32 = 60;
const PASS_DANGER: u32 = 200;
const RETRY: u32 = 60;
/// Reaching the edge of the loaded world counts as progress only after this many steps.
const WORTHWHILE_LEG: f64 = 12.0;

#[derive(Clone, Default)]
pub(crate) struct Abilities {
    pub(crate) can_sprint: bool,
    pub(crate) tools: Vec<Stack>,
    /// Without it, only the bot's own blocks are dug.
    pub(crate) digs_wild_ground: bool,
    /// Straight down, which is for a job that will come back up the same way and fill the hole.
    pub(crate) digs_shafts: bool,
    pub(crate) spare_blocks: u32,
    /// Added for each block dug or placed, beyond the time that it takes.
    pub(crate) reluctance: u32,
}

/// What a walk has learnt from going wrong.
#[derive(Clone, Default)]
pub(crate) struct Lessons {
    /// Steps on which it stuck, as their two cells.
    pub(crate) failed: Vec<(BlockPos, BlockPos)>,
    /// Cells that should have met the goal, and did not.
    pub(crate) misses: Vec<BlockPos>,
    pub(crate) dangers: Vec<Danger>,
}

/// What a search expects each remaining block to cost. The higher they are, the straighter it heads for the goal.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    along: f64,
    height: f64,
}

impl Weights {
    pub(crate) const WALKING: Self = Self { along: 12.0, height: 5.0 };
    /// Expects to walk along the surface, and to dig or build for the height.
    pub(crate) const WORKING: Self = Self { along: 14.0, height: 42.0 };
    /// Expects the way round to be three times as long.
    pub(crate) const ROAMING: Self = Self { along: 34.0, height: 30.0 };
    /// Expects to bridge all the way.
    pub(crate) const HURRIED: Self = Self { along: 70.0, height: 60.0 };
    /// Expects to dig all the way, so it tries no long detour first.
    pub(crate) const BORING: Self = Self { along: 260.0, height: 100.0 };
}

pub(crate) struct Land {
    pub(super) ground: Ground,
    pub(super) abilities: Abilities,
    /// Without one, nothing is dug or placed.
    policy: Option<Policy>,
    lessons: Lessons,
    dig_times: FxHashMap<BlockState, Option<u32>>,
    permitted_digs: FxHashMap<BlockPos, bool>,
}

impl Land {
    pub(crate) fn new(terrain: Terrain, abilities: Abilities, policy: Option<Policy>, lessons: Lessons) -> Self {
        let ground = Ground::new(Grid::new(terrain));
        Self {
            ground,
            abilities,
            policy,
            lessons,
            dig_times: FxHashMap::default(),
            permitted_digs: FxHashMap::default(),
        }
    }

    pub(super) fn is_own(&mut self, cell: BlockPos) -> bool {
        self.policy.as_mut().is_some_and(|policy| policy.dig(cell, Reason::Tidy) == Verdict::Allowed)
    }

    /// The cost of clearing the cell for a body, if that is safe and allowed. It is zero where nothing is in the way.
    pub(super) fn clearing_cost(&mut self, cell: BlockPos, above_is_cleared: bool) -> Option<u32> {
        let block = self.ground.at(cell);
        if block.boxes.is_empty() {
            return (!block.is(Traits::HAZARD | Traits::WATER)).then_some(0);
        }
        let is_diggable = (self.abilities.digs_wild_ground && block.is(Traits::EARTH)) || self.is_own(cell);
        if !is_diggable || would_fill(&mut self.ground.grid, cell, above_is_cleared) {
            return None;
        }
        let tools = &self.abilities.tools;
        let ticks = (*self.dig_times.entry(block.state).or_insert_with(|| {
            let facts = block.data()?;
            let tool = gear::best_tool(facts, tools, true);
            let wastes_ore = block.is(Traits::ORE) && !facts.can_harvest(tool.map(|tool| tool.name));
            gear::dig_ticks(facts, tool.as_ref(), Digging::default()).filter(|_| !wastes_ore)
        }))?;
        if ticks > SLOWEST_DIG_TICKS && !self.is_own(cell) {
            return None;
        }
        let policy = self.policy.as_mut()?;
        let is_permitted =
            self.permitted_digs.entry(cell).or_insert_with(|| policy.dig(cell, Reason::Route) == Verdict::Allowed);
        is_permitted
            .then(|| (f64::from(ticks + DIG_OVERHEAD_TICKS) * COST_OF_A_TICK) as u32 + self.abilities.reluctance)
    }

    /// Whether a route may put a block there.
    pub(super) fn may_fill(&mut self, cell: BlockPos) -> bool {
        let is_allowed =
            |policy: &mut Policy| policy.place(cell, BlockKind::Dirt, Origin::Foothold) == Verdict::Allowed;
        self.policy.as_mut().is_some_and(is_allowed)
    }

    /// Whether it will still be there when the block on it is gone: loose blocks over a cave fall at the first touch.
    pub(super) fn is_firm(&mut self, floor: BlockPos) -> bool {
        let mut column = (0..8).map(|depth| self.ground.at(floor.down(depth)));
        let base = column.find(|block| !block.is(Traits::LOOSE));
        base.is_none_or(|block| block.is(Traits::SOLID)) && self.ground.is(floor, Traits::FLOOR)
    }

    pub(super) fn passes_a_door(&mut self, from: BlockPos, to: BlockPos) -> bool {
        [from, from.up(1), to, to.up(1)].iter().any(|cell| self.ground.is(*cell, Traits::DOOR))
    }

    /// What it costs to be in a place, however the bot got there.
    fn toll(&mut self, from: BlockPos, to: &Stance) -> Option<u32> {
        let cell = to.cell;
        let mut toll = 0;
        if self.ground.is_escaping && [cell, cell.down(1)].iter().any(|part| self.ground.is(*part, Traits::HAZARD)) {
            toll += BURN;
        }
        if to.support == Support::Water && self.ground.is(cell.up(1), Traits::WATER) {
            toll += HOLD_BREATH;
        }
        let is_hot = |side: &Side| {
            self.ground.is(cell + side.step(), Traits::HOT) || self.ground.is(cell.down(1) + side.step(), Traits::LAVA)
        };
        if Side::ALL.iter().any(is_hot) {
            toll += SKIRT_LAVA;
        }
        for failed in self.lessons.failed.iter().filter(|failed| failed.1 == cell) {
            if failed.0 == from {
                return None;
            }
            toll += RETRY;
        }
        if self.lessons.dangers.iter().any(|danger| danger.covers(cell)) {
            toll += PASS_DANGER;
        }
        Some(toll)
    }
}

/// A stance in the next column, with the greatest rise on the way there.
type Beside = Option<(Stance, i32)>;

/// Collects the steps that the moves offer from one place.
pub(crate) struct Offers<'a> {
    pub(super) land: &'a mut Land,
    pub(super) from: Stance,
    /// The step that led here. The search does not track what a route digs, so this is all that it knows.
    pub(super) arrival: &'a Step,
    kind: &'static Move,
    found: &'a mut Vec<(Step, u32)>,
    /// By side and by height from -1 to 1, once it is worked out. Several moves ask about the same cells.
    beside: [[Option<Beside>; 3]; 4],
}

impl Offers<'_> {
    pub(super) fn is_on_ground(&self) -> bool {
        self.from.support == Support::Ground
    }

    pub(super) fn has_spare_block(&self) -> bool {
        self.arrival.placed < self.land.abilities.spare_blocks
    }

    /// The dry ground in the next column, so many cells higher, with the greatest rise on the way there.
    pub(super) fn ground_beside(&mut self, side: Side, up: i32) -> Beside {
        self.stance_beside(side, up).filter(|(to, _)| to.support == Support::Ground)
    }

    pub(super) fn stance_beside(&mut self, side: Side, up: i32) -> Beside {
        let mut look = || {
            let to = self.land.ground.stance(self.from.cell.up(up) + side.step())?;
            Some((to, self.land.ground.crossing(&self.from, side, &to)?))
        };
        match up {
            -1..=1 => *self.beside[side as usize][(up + 1) as usize].get_or_insert_with(look),
            _ => look(),
        }
    }

    /// Where a body that walks off this side comes down, if it is no further than `deepest` blocks.
    pub(super) fn landing(&mut self, side: Side, deepest: i32) -> Option<Stance> {
        let beside = self.from.cell + side.step();
        let ground = &mut self.land.ground;
        let stops_a_fall = Traits::SOLID | Traits::WATER | Traits::LAVA;
        let depth = (0..=deepest).find(|depth| {
            let cell = beside.down(*depth);
            ground.is(cell, stops_a_fall) || ground.is(cell.down(1), Traits::SOLID) || ground.at(cell).middle.top > 0
        })?;
        if depth == 0 {
            return None;
        }
        self.stance_beside(side, -depth).map(|(to, _)| to)
    }

    pub(super) fn is_farmland(&mut self, to: &Stance) -> bool {
        self.land.ground.is(to.cell.down(1), Traits::FARMLAND)
    }

    pub(super) fn add(&mut self, to: Stance, cost: u32) {
        let placed = self.arrival.placed + u32::from(self.kind.manner == Manner::Building);
        self.found.push((Step { from: self.from.cell, to, kind: self.kind, placed }, cost));
    }
}

struct Quest<'a> {
    land: &'a mut Land,
    goal: &'a Goal,
    weights: Weights,
    /// The goal's distance from the start, if it lies beyond the loaded world.
    unseen_distance: Option<f64>,
}

impl Graph for Quest<'_> {
    type Node = Step;

    fn cell(step: &Step) -> BlockPos {
        step.to.cell
    }

    fn successors(&mut self, arrival: &Step, found: &mut Vec<(Step, u32)>) {
        let from = arrival.to;
        let ground = &mut self.land.ground;
        ground.is_escaping = ground.is(from.cell, Traits::HAZARD) || ground.is(from.cell.down(1), Traits::HOT);
        let mut offers = Offers { land: self.land, from, arrival, kind: MOVES[0], found, beside: Default::default() };
        for kind in MOVES {
            if offers.land.policy.is_some() || matches!(kind.manner, Manner::Running | Manner::Careful) {
                offers.kind = kind;
                (kind.offer)(&mut offers);
            }
        }
    }

    fn toll(&mut self, step: &Step) -> Option<u32> {
        if step.kind.manner != Manner::Careful && self.land.passes_a_door(step.from, step.to.cell) {
            return None;
        }
        self.land.toll(step.from, &step.to)
    }

    fn estimate(&self, cell: BlockPos) -> f64 {
        let Gap { along, height } = self.goal.gap(cell);
        self.weights.along * along.max(height) + self.weights.height * height
    }

    fn ending(&mut self, step: &Step) -> Option<Ending> {
        let cell = step.to.cell;
        if self.goal.accepts(self.land.ground.grid.terrain(), &step.to) && !self.land.lessons.misses.contains(&cell) {
            return Some(Ending::Goal);
        }
        let is_at_edge = self.unseen_distance? - self.goal.distance(cell) > WORTHWHILE_LEG
            && Side::ALL.iter().any(|side| self.land.ground.is(cell + side.step() * 4, Traits::UNKNOWN));
        (is_at_edge && self.is_resting_place(step)).then_some(Ending::Frontier)
    }

    fn is_resting_place(&mut self, step: &Step) -> bool {
        let ground = &mut self.land.ground;
        !ground.is(step.to.cell.up(1), Traits::WATER) && !ground.is(step.to.cell, Traits::DOOR | Traits::HAZARD)
    }
}

pub(crate) fn find_route(land: &mut Land, start: Stance, goal: &Goal, weights: Weights, budget: usize) -> Route {
    let place = goal.point(start.point());
    let is_unseen =
        place.is_some_and(|place| land.ground.is(BlockPos::from(place).with_y(start.cell.y), Traits::UNKNOWN));
    let unseen_distance = is_unseen.then(|| goal.distance(start.cell));
    let start = Step { from: start.cell, to: start, kind: &walk::WALK, placed: 0 };
    search::search(&mut Quest { land, goal, weights, unseen_distance }, start, budget)
}
