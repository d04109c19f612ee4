//! Choosing which natural block to go for.

use azalea::{BlockPos, Vec3, block::BlockState};
use rustc_hash::FxHashSet;

use super::Job;
use crate::{
    body::{Avatar, Body, Danger, Outcome},
    data::Name,
    rules::property::{Policy, Reason, Verdict},
    world::{FACES, Terrain, Traits, blocks, cells_around},
};

/// How far the bot looks for something to gather.
pub(super) const SIGHT: u32 = 96;
/// How many of the nearest blocks are weighed against each other.
const SHORTLIST: usize = 96;
/// A teammate's target covers this many blocks to each side, so that each bot has a tree of its own.
const ELBOW_ROOM: i32 = 2;
/// Logs higher than this above the ground stay in the tree.
const HIGHEST_LOG: i32 = 6;
const DEEPEST_DIVE: i32 = 1;

/// What one block of each costs, in blocks of walking.
const SHAFT_EFFORT: f64 = 8.0;
const TUNNEL_EFFORT: f64 = 12.0;
/// Water may flood the way to a block, or bar it.
const WATER_EFFORT: f64 = 60.0;
/// For each block that a vein is short of what is needed, since the rest means another tunnel.
const SHORTFALL_EFFORT: f64 = 45.0;

/// Judges blocks for one search. It is slow, so it runs off the game thread.
pub(super) struct Prospector {
    pub(super) terrain: Terrain,
    pub(super) policy: Policy,
    feet: Vec3,
    unusable: FxHashSet<BlockPos>,
    dangers: Vec<Danger>,
    teammates_targets: Vec<BlockPos>,
    plays_fair: bool,
}

impl Prospector {
    pub(super) fn new(avatar: &Avatar, policy: Policy, unusable: FxHashSet<BlockPos>) -> Self {
        let world = avatar.world();
        Self {
            terrain: world.terrain.clone(),
            policy,
            feet: world.me.position,
            unusable,
            dangers: avatar.notes.lock().dangers(&world),
            teammates_targets: targets_of_others(avatar),
            plays_fair: avatar.commons.plays_fair(),
        }
    }

    /// The nearest blocks of these kinds that the bot may take, and could without harm.
    pub(super) fn find(&mut self, kinds: &[Name], limit: usize) -> Vec<BlockPos> {
        let centre = BlockPos::from(self.feet.up(1.5));
        self.terrain.clone().find(centre, SIGHT, limit, wanted(kinds), |cell| self.is_available(cell))
    }

    fn is_available(&mut self, cell: BlockPos) -> bool {
        let terrain = &self.terrain;
        let block = terrain.at(cell);
        // Ore that shows only under deep water is more than one breath away.
        let is_open = |near: BlockPos| {
            let is_deep = (0..=DEEPEST_DIVE).all(|height| terrain.is(near.up(height), Traits::WATER));
            !terrain.is(near, Traits::SOLID | Traits::LAVA) && !is_deep
        };
        let is_hidden =
            self.plays_fair && block.is(Traits::ORE) && !FACES.iter().any(|face| is_open(cell + face.normal()));
        let is_ground =
            |below: BlockPos| terrain.is(below, Traits::FLOOR) && !terrain.is(below, Traits::LOG | Traits::FOLIAGE);
        let is_too_high =
            || block.is(Traits::LOG | Traits::FOLIAGE) && !(1..=HIGHEST_LOG).any(|depth| is_ground(cell.down(depth)));
        !is_hidden
            && !self.unusable.contains(&cell)
            && !self.teammates_targets.iter().any(|target| overlaps(*target, cell))
            && !self.dangers.iter().any(|danger| danger.covers(cell))
            && !is_too_high()
            && !FACES.iter().any(|face| terrain.is(cell + face.normal(), Traits::LAVA))
            && self.policy.dig(cell, Reason::Gather) == Verdict::Allowed
    }

    fn best(&mut self, kinds: &[Name], needed: u32) -> Option<BlockPos> {
        let here = BlockPos::from(self.feet);
        let own_depth = self.terrain.ground_above(here).map_or(0, |surface| surface - here.y);
        let shortlist = self.find(kinds, SHORTLIST);
        shortlist.into_iter().min_by_key(|cell| (self.effort(*cell, own_depth, needed) * 10.0) as u32)
    }

    /// Roughly what getting the block takes, in blocks of walking.
    fn effort(&self, cell: BlockPos, own_depth: i32, needed: u32) -> f64 {
        let terrain = &self.terrain;
        let offset = cell.center_bottom() - self.feet;
        let across = offset.horizontal_distance();
        let height = if offset.y < -0.5 { -offset.y * 3.0 } else { offset.y * 0.2 };
        let is_wet = FACES.iter().any(|face| terrain.is(cell + face.normal(), Traits::WATER));
        let mut effort = if is_wet { WATER_EFFORT } else { 0.0 };
        let block = terrain.at(cell);
        if block.is(Traits::ORE) && !self.plays_fair {
            let vein = cells_around(cell, 2).filter(|near| terrain.at(*near).kind == block.kind).count() as u32;
            effort += SHORTFALL_EFFORT * f64::from(needed.min(4).saturating_sub(vein));
        }
        let is_at_hand = across < 4.0 && offset.y.abs() < 4.0 && terrain.is_exposed(cell);
        let Some(surface) = terrain.ground_above(cell).filter(|_| !is_at_hand) else {
            return effort + across + height.abs() + if is_at_hand { 0.0 } else { f64::from(own_depth) * 3.0 };
        };
        let is_under_water = terrain.is(cell.with_y(surface + 1), Traits::WATER);
        let from_above = across
            + SHAFT_EFFORT * f64::from(surface - cell.y + own_depth)
            + if is_under_water { 2.0 * WATER_EFFORT } else { 0.0 };
        let straight = TUNNEL_EFFORT * across + SHAFT_EFFORT * (-offset.y).max(offset.y - 1.0);
        effort + from_above.min(straight)
    }
}

/// Picks the cheapest block to go for, and tells the team.
pub(super) async fn choose(body: &Body, job: &Job, kinds: &[Name], needed: u32) -> Outcome<Option<BlockPos>> {
    let avatar = body.avatar();
    loop {
        let mut prospector = Prospector::new(avatar, body.policy().await?, job.unusable.clone());
        let kinds = kinds.to_vec();
        let Some(cell) = body.think(move || prospector.best(&kinds, needed)).await? else { return Ok(None) };
        // A teammate may have chosen during the search.
        if !targets_of_others(avatar).iter().any(|target| overlaps(*target, cell)) {
            avatar.commons.targets.lock().insert(avatar.name.clone(), cell);
            return Ok(Some(cell));
        }
    }
}

/// Any state of these blocks, but of a crop only the ripe one.
pub(super) fn wanted(kinds: &[Name]) -> impl Fn(BlockState) -> bool + use<> {
    let is_named = blocks::named(kinds);
    move |state| {
        is_named(state)
            && (blocks::facts(state).is_ripe() || !blocks::facts(state).data().is_some_and(|block| block.crop))
    }
}

fn targets_of_others(avatar: &Avatar) -> Vec<BlockPos> {
    avatar.commons.targets.lock().iter().filter(|(bot, _)| **bot != avatar.name).map(|(_, cell)| *cell).collect()
}

fn overlaps(target: BlockPos, cell: BlockPos) -> bool {
    (target.x - cell.x).abs() <= ELBOW_ROOM && (target.z - cell.z).abs() <= ELBOW_ROOM && (target.y - cell.y).abs() <= 8
}
