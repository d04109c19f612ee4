//! A depth-first search over a simulated inventory, which keeps the cheapest of the likely sources.

use std::cell::Cell;

use super::{
    Step, Stock, Surroundings,
    draft::{Draft, Taken, grids},
    estimate::{CRAFT_SECONDS, Estimate, SMELT_SECONDS, Trip, dig_seconds, kill_seconds},
    graph::{self, GRAPH, Id, Slot, Source},
};
use crate::data::{self, Block, Recipe, SMELT_TICKS};

/// How many working sources of one item are compared.
const COMPARED: usize = 3;
/// After this many attempts the first source that works is taken, and after the second the search ends.
const HURRY_AFTER: u32 = 3_000;
const GIVE_UP_AFTER: u32 = 30_000;
pub(super) const FURNACE_LOAD: u32 = 64;

/// What a plan may do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Means {
    Crafting,
    /// Crafting and smelting.
    Stock,
    Everything,
}

/// Where the search is.
#[derive(Clone, Copy)]
struct Place<'a> {
    means: Means,
    /// The item being made, which may not be made again on the way to itself.
    making: Option<Id>,
    /// What would have served instead of it.
    instead: &'a [Id],
    outer: Option<&'a Place<'a>>,
}

impl Place<'_> {
    fn is_making(&self, id: Id) -> bool {
        self.making == Some(id) || self.outer.is_some_and(|outer| outer.is_making(id))
    }

    /// Any colour can be dyed any other, and the chains through all sixteen are countless and useless.
    fn would_dye_twice(&self, source: &Source) -> bool {
        let takes_it =
            |slot: &Slot| slot.options.len() == 15 && self.making.is_some_and(|id| slot.options.contains(&id));
        matches!(source, Source::Craft { slots, .. } if slots.iter().any(takes_it))
    }
}

pub(super) struct Search<'a> {
    surroundings: &'a Surroundings,
    start: Draft,
    /// Costs with empty hands, with what is held, and with nothing but what is held.
    afresh: Estimate<'a>,
    hopeful: Estimate<'a>,
    from_stock: Estimate<'a>,
    attempts: Cell<u32>,
}

impl<'a> Search<'a> {
    pub(super) fn new(wanted: &[Id], stock: &Stock, surroundings: &'a Surroundings) -> Self {
        let start = Draft::holding(stock);
        let involved = graph::involved(wanted);
        let held = |id| start.free.contains_key(&id);
        Self {
            surroundings,
            afresh: Estimate::new(&involved, |_| false, surroundings, true),
            hopeful: Estimate::new(&involved, held, surroundings, true),
            from_stock: Estimate::new(&involved, held, surroundings, false),
            start,
            attempts: Cell::new(0),
        }
    }

    pub(super) fn run(&self, wanted: &[Id], count: u32, means: Means) -> Option<Vec<Step>> {
        let mut draft = self.start.clone();
        self.acquire(&mut draft, wanted, count, Place { means, making: None, instead: &[], outer: None })?;
        Some(draft.steps)
    }

    /// Claims `count` of `options`: what is held, then what that can make, then what must be gathered.
    /// After a failure the draft is useless.
    fn acquire(&self, draft: &mut Draft, options: &[Id], count: u32, place: Place) -> Option<Taken> {
        let mut taken = Taken::new();
        let mut missing = draft.claim(options, count, &mut taken);
        let indoors = Place { means: if place.means == Means::Crafting { place.means } else { Means::Stock }, ..place };
        let mut batch = missing;
        while batch > 0 {
            match self.cheapest(draft, options, batch, indoors) {
                Some(better) => {
                    *draft = better;
                    missing = draft.claim(options, missing, &mut taken);
                    batch = batch.min(missing);
                }
                None => batch /= 2,
            }
        }
        if missing > 0 && place.means == Means::Everything {
            *draft = self.cheapest(draft, options, missing, place)?;
            missing = draft.claim(options, missing, &mut taken);
        }
        (missing == 0).then_some(taken)
    }

    /// The draft after making `count` of one of the options in the cheapest way.
    fn cheapest(&self, draft: &Draft, options: &[Id], count: u32, place: Place) -> Option<Draft> {
        let estimate = if place.means == Means::Everything { &self.hopeful } else { &self.from_stock };
        let mut candidates = Vec::new();
        for &item in options.iter().filter(|item| !place.is_making(**item)) {
            for source in graph::sources(item).iter().filter(|source| !place.would_dye_twice(source)) {
                let least = estimate.of_source(source);
                if least.is_finite() {
                    candidates.push((least, self.afresh.of_source(source), item, source));
                }
            }
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        // What is held may run out, so the best source for empty hands always gets its turn.
        if let Some(surest) = (0..candidates.len()).min_by(|a, b| candidates[*a].1.total_cmp(&candidates[*b].1))
            && surest > 1
        {
            candidates[1..=surest].rotate_right(1);
        }

        let (mut best, mut compared) = (None::<Draft>, Vec::new());
        for (least, afresh, item, source) in candidates {
            let attempts = self.attempts.get();
            if attempts > GIVE_UP_AFTER || compared.len() >= if attempts > HURRY_AFTER { 1 } else { COMPARED } {
                break;
            }
            let hopeless = best.as_ref().is_some_and(|best| least > best.seconds - draft.seconds);
            if hopeless || compared.contains(&(least, afresh)) {
                continue;
            }
            self.attempts.set(attempts + 1);
            let mut attempt = draft.clone();
            let instead = if place.instead.contains(&item) { place.instead } else { options };
            let inner = Place { making: Some(item), instead, outer: Some(&place), means: place.means };
            if self.make(&mut attempt, item, source, count, inner).is_some() {
                compared.push((least, afresh));
                if best.as_ref().is_none_or(|best| attempt.seconds < best.seconds) {
                    best = Some(attempt);
                }
            }
        }
        best
    }

    fn make(&self, draft: &mut Draft, item: Id, source: &Source, count: u32, place: Place) -> Option<()> {
        match source {
            Source::Mine { block, mean, tools } => {
                let trip = self.surroundings.trip_to_block(block)?;
                self.have_harvester(draft, tools, place)?;
                draft.travel(block.name, trip);
                draft.seconds += dig_seconds(block) * (count as f32 / mean).ceil();
                draft.steps.push(self.mining(block, *mean, item, count, trip, place.instead));
                draft.gain(item, count);
            }
            Source::Hunt { mob, mean } => {
                let trip = self.surroundings.trip_to_mob(mob)?;
                draft.travel(mob.name, trip);
                draft.seconds += kill_seconds(mob) * (count as f32 / mean).ceil();
                let in_sight = trip.distance.is_some();
                draft.steps.push(Step::Hunt { mobs: vec![mob.name], item: graph::name(item), count, in_sight });
                draft.gain(item, count);
            }
            Source::Craft { recipe, slots, needs_table } => {
                self.craft(draft, recipe, slots, *needs_table, count, place)?
            }
            Source::Smelt { input } if place.means != Means::Crafting => {
                self.smelt(draft, *input, item, count, place)?
            }
            Source::Smelt { .. } => return None,
        }
        Some(())
    }

    /// Lists every block that would do as well. Whoever must search should stop at the first of them.
    fn mining(&self, block: &Block, mean: f32, item: Id, count: u32, trip: Trip, instead: &[Id]) -> Step {
        let in_sight = trip.distance.is_some();
        let (mut blocks, mut items) = (vec![block.name], vec![graph::name(item)]);
        for &other in std::iter::once(&item).chain(instead.iter().filter(|_| !in_sight)) {
            for source in graph::sources(other) {
                if let Source::Mine { block: like, mean: like_mean, .. } = source
                    && like.harvest_tools == block.harvest_tools
                    && *like_mean >= mean
                    && self.surroundings.trip_to_block(like).is_some()
                    && !blocks.contains(&like.name)
                {
                    blocks.push(like.name);
                    items.extend(Some(graph::name(other)).filter(|name| !items.contains(name)));
                }
            }
        }
        Step::Mine { blocks, items, count, in_sight }
    }

    /// Prefers the humblest tool, or a stone one, so that no diamond is spent on digging stone.
    fn have_harvester(&self, draft: &mut Draft, tools: &[Id], place: Place) -> Option<()> {
        if tools.is_empty() || draft.has_any(tools) {
            return Some(());
        }
        let humble = if graph::name(tools[0]).starts_with("wooden_") { &tools[..2] } else { &tools[..1] };
        let mut attempt = draft.clone();
        if self.have(&mut attempt, humble, place).is_none() {
            return self.have(draft, tools, place);
        }
        *draft = attempt;
        Some(())
    }

    /// Gets something that is used but not used up.
    fn have(&self, draft: &mut Draft, options: &[Id], place: Place) -> Option<()> {
        if !draft.has_any(options) {
            let taken = self.acquire(draft, options, 1, Place { instead: &[], ..place })?;
            draft.release(&taken);
        }
        Some(())
    }

    fn have_station(&self, draft: &mut Draft, station: Id, near: bool, place: Place) -> Option<()> {
        if near && !draft.travelled {
            return Some(());
        }
        let mut attempt = draft.clone();
        match self.have(&mut attempt, &[station], place) {
            Some(()) => *draft = attempt,
            None if near => {}
            None => return None,
        }
        Some(())
    }

    fn craft(
        &self,
        draft: &mut Draft,
        recipe: &Recipe,
        slots: &[Slot],
        needs_table: bool,
        count: u32,
        place: Place,
    ) -> Option<()> {
        let times = count.div_ceil(recipe.count);
        let instead = if slots.len() == 1 { like_ingredients(recipe, place.instead) } else { Vec::new() };
        let mut parts = Vec::new();
        for slot in slots {
            let needed = times.checked_mul(slot.cells.len() as u32).filter(|needed| *needed <= 16 * super::MOST)?;
            parts.push(self.acquire(draft, &slot.options, needed, Place { instead: &instead, ..place })?);
        }
        if needs_table {
            self.have_station(draft, GRAPH.table, self.surroundings.table, place)?;
        }
        parts.iter().for_each(|taken| draft.spend(taken));
        for (grid, times) in grids(slots, parts, times) {
            draft.steps.push(Step::Craft { item: recipe.item, times, count: times * recipe.count, grid, needs_table });
        }
        draft.seconds += CRAFT_SECONDS * times as f32;
        draft.gain(graph::id(recipe.item), times * recipe.count);
        Some(())
    }

    fn smelt(&self, draft: &mut Draft, input: Id, output: Id, count: u32, place: Place) -> Option<()> {
        let instead: Vec<_> = graph::sources(output)
            .iter()
            .filter_map(|source| if let Source::Smelt { input } = source { Some(*input) } else { None })
            .collect();
        let load = self.acquire(draft, &[input], count, Place { instead: &instead, ..place })?;
        let place = Place { instead: &[], ..place };
        let mut left = count;
        while left > 0 {
            let taken = self.fuel(draft, left.min(FURNACE_LOAD), place)?;
            self.have_station(draft, GRAPH.furnace, self.surroundings.furnace, place)?;
            draft.release(&taken);
            for (id, held) in taken {
                let fuel = &data::items()[id];
                let count = (held * fuel.fuel_ticks / SMELT_TICKS).min(left).min(FURNACE_LOAD);
                if count > 0 {
                    let fuel_count = (count * SMELT_TICKS).div_ceil(fuel.fuel_ticks);
                    *draft.free.entry(id).or_default() -= fuel_count;
                    let (input, output) = (graph::name(input), graph::name(output));
                    draft.steps.push(Step::Smelt { input, output, count, fuel: fuel.name, fuel_count });
                    left -= count;
                }
            }
        }
        draft.spend(&load);
        draft.seconds += SMELT_SECONDS * count as f32;
        draft.gain(output, count);
        Some(())
    }

    /// Claims fuel for up to `count` items: any coal that is held, or else whatever is cheapest to get.
    fn fuel(&self, draft: &mut Draft, count: u32, place: Place) -> Option<Taken> {
        let needed = |family: &[Id]| (count * SMELT_TICKS).div_ceil(data::items()[family[0]].fuel_ticks);
        let mut held = Taken::new();
        draft.claim(&GRAPH.coals, needed(&GRAPH.coals), &mut held);
        if !held.is_empty() {
            return Some(held);
        }
        let attempts = [&GRAPH.planks, &GRAPH.coals].into_iter().filter_map(|family| {
            let mut attempt = draft.clone();
            self.acquire(&mut attempt, family, needed(family), place).map(|taken| (attempt, taken))
        });
        let (best, taken) = attempts.min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds))?;
        *draft = best;
        Some(taken)
    }
}

/// What the alternatives to a one-ingredient recipe are made of: any log, where any planks would do.
fn like_ingredients(recipe: &Recipe, alternatives: &[Id]) -> Vec<Id> {
    let sources = alternatives.iter().flat_map(|item| graph::sources(*item));
    let alike = sources.filter_map(|source| match source {
        Source::Craft { recipe: other, slots, .. } if other.count == recipe.count && slots.len() == 1 => {
            Some(&slots[0].options)
        }
        _ => None,
    });
    alike.flatten().copied().collect()
}
