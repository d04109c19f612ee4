//! What things cost, in seconds.

use super::{
    Surroundings,
    graph::{self, GRAPH, Id, Source},
};
use crate::data::{self, Block, Category, Digging, Mob};

pub(super) const CRAFT_SECONDS: f32 = 0.5;
pub(super) const SMELT_SECONDS: f32 = 10.0;
const BLOCKS_A_SECOND: f32 = 4.3;
/// Stepping to the next block and picking up the drop.
const HANDLING_SECONDS: f32 = 1.5;
/// An estimate spreads a journey, a tool or a station over this many items.
const SHARED_BY: f32 = 4.0;

/// The way to a block or a mob.
#[derive(Clone, Copy)]
pub(super) struct Trip {
    pub(super) seconds: f32,
    /// `None` if it must be searched for.
    pub(super) distance: Option<f32>,
}

impl Surroundings {
    pub(super) fn trip_to_block(&self, block: &Block) -> Option<Trip> {
        self.trip(block.name, self.blocks.get(block.name), block.search_seconds, block.dimension)
    }

    pub(super) fn trip_to_mob(&self, mob: &Mob) -> Option<Trip> {
        self.trip(mob.name, self.mobs.get(mob.name), mob.search_seconds, None)
    }

    fn trip(&self, name: &str, seen: Option<&f32>, search: Option<f32>, dimension: Option<&str>) -> Option<Trip> {
        if self.unavailable.contains(name) {
            return None;
        }
        match seen.filter(|distance| distance.is_finite()) {
            Some(&distance) => Some(Trip { seconds: distance.max(0.0) / BLOCKS_A_SECOND, distance: Some(distance) }),
            None => search.filter(|_| self.is_in(dimension)).map(|seconds| Trip { seconds, distance: None }),
        }
    }

    pub(super) fn is_in(&self, dimension: Option<&str>) -> bool {
        match self.dimension.trim_start_matches("minecraft:") {
            here @ ("the_nether" | "the_end") => dimension == Some(here),
            _ => dimension.is_none(),
        }
    }
}

/// The time to dig one block with the least tool that harvests it.
pub(super) fn dig_seconds(block: &Block) -> f32 {
    let ticks = block.dig_ticks(block.harvest_tools.first().copied(), Digging::default());
    ticks.map_or(f32::INFINITY, |ticks| ticks as f32 / 20.0 + HANDLING_SECONDS)
}

pub(super) fn kill_seconds(mob: &Mob) -> f32 {
    if mob.category == Category::Hostile { 40.0 } else { 12.0 }
}

/// The rough cost of one of each item. Infinite where there is no way.
pub(super) struct Estimate<'a> {
    costs: Vec<f32>,
    surroundings: &'a Surroundings,
    gathers: bool,
}

impl<'a> Estimate<'a> {
    /// The items that are `free` are taken to be endless. Without `gathers`, they are all there is.
    pub(super) fn new(
        involved: &[Id],
        free: impl Fn(Id) -> bool,
        surroundings: &'a Surroundings,
        gathers: bool,
    ) -> Self {
        let mut estimate = Self { costs: vec![f32::INFINITY; data::items().len()], surroundings, gathers };
        for &item in involved.iter().filter(|item| free(**item)) {
            estimate.costs[item] = 0.0;
        }
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for &item in involved {
                for source in graph::sources(item) {
                    let cost = estimate.of_source(source);
                    // The margin ends the cycles that would shave off ever less.
                    if cost < estimate.costs[item] * 0.99 {
                        (estimate.costs[item], improved) = (cost, true);
                    }
                }
            }
        }
        estimate
    }

    pub(super) fn of_any(&self, options: &[Id]) -> f32 {
        let mut least = f32::INFINITY;
        for &option in options {
            if self.costs[option] < least {
                least = self.costs[option];
            }
        }
        least
    }

    pub(super) fn of_source(&self, source: &Source) -> f32 {
        let near = self.surroundings;
        let shared = |at_hand: bool, options: &[Id]| if at_hand { 0.0 } else { self.of_any(options) / SHARED_BY };
        match source {
            Source::Mine { .. } | Source::Hunt { .. } if !self.gathers => f32::INFINITY,
            Source::Mine { block, mean, tools } => near.trip_to_block(block).map_or(f32::INFINITY, |trip| {
                trip.seconds / SHARED_BY + dig_seconds(block) / mean + shared(tools.is_empty(), tools)
            }),
            Source::Hunt { mob, mean } => {
                near.trip_to_mob(mob).map_or(f32::INFINITY, |trip| trip.seconds / SHARED_BY + kill_seconds(mob) / mean)
            }
            Source::Craft { recipe, slots, needs_table } => {
                let parts: f32 = slots.iter().map(|slot| self.of_any(&slot.options) * slot.cells.len() as f32).sum();
                (parts + CRAFT_SECONDS + shared(near.table || !needs_table, &[GRAPH.table])) / recipe.count as f32
            }
            Source::Smelt { input } => {
                let fuel = (self.of_any(&GRAPH.coals) / 8.0).min(self.of_any(&GRAPH.planks) / 1.5);
                self.costs[*input] + SMELT_SECONDS + fuel + shared(near.furnace, &[GRAPH.furnace])
            }
        }
    }
}
