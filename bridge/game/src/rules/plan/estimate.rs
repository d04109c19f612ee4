//! What things cost, in seconds.

use super::{
    Surroundings,
    book::{BOOK, Rules},
    rule::{self, Id, Method, Rule, Site},
};
use crate::data::{self, Block, Category, Digging, Mob};

pub(super) const CRAFT_SECONDS: f32 = 0.5;
pub(super) const SMELT_SECONDS: f32 = 10.0;
const BLOCKS_A_SECOND: f32 = 4.3;
/// Stepping to the next block and picking up the drop.
const HANDLING_SECONDS: f32 = 1.5;
/// An estimate spreads a journey, a tool or a station over this many items.
const SHARED_BY: f32 = 4.0;

/// The Nether is dangerous, so a trip there or back counts for far more than it takes.
const CROSSING_SECONDS: f32 = 900.0;

/// The way to a rule's site.
#[derive(Clone, Copy)]
pub(super) struct Trip {
    pub(super) seconds: f32,
    /// `None` if it must be searched for.
    pub(super) distance: Option<f32>,
    /// It leads through a portal that is still to be built.
    pub(super) needs_portal: bool,
}

impl Surroundings {
    /// `None` if there is no way there.
    pub(super) fn trip(&self, site: Site) -> Option<Trip> {
        let (name, seen, search, home) = match site {
            Site::Block(block) => (block.name, self.blocks.get(block.name), block.search_seconds, block.dimension),
            Site::Mob(mob) => (mob.name, self.mobs.get(mob.name), mob.search_seconds, mob.dimension),
            Site::Anywhere | Site::Station(_) => {
                return Some(Trip { seconds: 0.0, distance: Some(0.0), needs_portal: false });
            }
        };
        if self.unavailable.contains(name) {
            return None;
        }
        if let Some(&distance) = seen.filter(|distance| distance.is_finite()) {
            let seconds = distance.max(0.0) / BLOCKS_A_SECOND;
            return Some(Trip { seconds, distance: Some(distance), needs_portal: false });
        }
        let search = Trip { seconds: search?, distance: None, needs_portal: false };
        let crossing = Trip { seconds: search.seconds + CROSSING_SECONDS, needs_portal: !self.portal, ..search };
        match (self.here(), home.unwrap_or("overworld")) {
            (here, home) if here == home => Some(search),
            _ if self.unavailable.contains("nether_portal") => None,
            ("overworld", "the_nether") => Some(crossing),
            // A portal that is built in the Nether comes out far from home.
            ("the_nether", "overworld") if self.portal => Some(crossing),
            _ => None,
        }
    }

    /// A dimension of a server's own is taken to be like the overworld.
    pub(super) fn here(&self) -> &str {
        match self.dimension.trim_start_matches("minecraft:") {
            here @ ("the_nether" | "the_end") => here,
            _ => "overworld",
        }
    }

    pub(super) fn has_station(&self, station: Id) -> bool {
        self.stations.contains(rule::name(station))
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
        rules: &Rules,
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
                for rule in rules.of(item) {
                    let cost = estimate.of_rule(rule);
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

    /// The cost of one item by this rule.
    pub(super) fn of_rule(&self, rule: &Rule) -> f32 {
        let near = self.surroundings;
        let Some(trip) = near.trip(rule.site).filter(|_| self.gathers || !rule.is_outdoors()) else {
            return f32::INFINITY;
        };
        let mut each = rule.seconds;
        for slot in &rule.consumes {
            each += self.of_any(&slot.options) * slot.count as f32;
        }
        if matches!(rule.method, Method::Smelt) {
            each += (self.of_any(&BOOK.coals) / 8.0).min(self.of_any(&BOOK.planks) / 1.5);
        }
        let mut once = trip.seconds;
        for tools in &rule.needs {
            once += self.of_any(tools);
        }
        if trip.needs_portal {
            once += self.of_rule(&BOOK.portal);
        }
        if let Site::Station(station) = rule.site
            && !near.has_station(station)
        {
            each += self.costs[station] / SHARED_BY;
        }
        each / rule.yields + once / SHARED_BY
    }
}
