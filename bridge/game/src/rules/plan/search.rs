//! A depth-first search over a simulated inventory, which keeps the cheapest of the likely sources.

use std::{cell::Cell, mem::discriminant};

use super::{
    Chore, Step, Stock, Surroundings, Work,
    book::{BOOK, Rules},
    draft::{Draft, Taken, grids},
    estimate::{Estimate, Trip},
    rule::{self, Id, Method, Rule, Site, Slot},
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
    fn would_dye_twice(&self, rule: &Rule) -> bool {
        let takes_it =
            |slot: &Slot| slot.options.len() == 15 && self.making.is_some_and(|id| slot.options.contains(&id));
        rule.consumes.iter().any(takes_it)
    }
}

pub(super) struct Search<'a> {
    rules: &'a Rules,
    surroundings: &'a Surroundings,
    start: Draft,
    /// Costs with empty hands, with what is held, and with nothing but what is held.
    afresh: Estimate<'a>,
    hopeful: Estimate<'a>,
    from_stock: Estimate<'a>,
    attempts: Cell<u32>,
}

impl<'a> Search<'a> {
    pub(super) fn new(rules: &'a Rules, wanted: &[Id], stock: &Stock, surroundings: &'a Surroundings) -> Self {
        let start = Draft::holding(stock);
        let involved = rules.involved(wanted);
        let held = |id| start.free.contains_key(&id);
        Self {
            rules,
            surroundings,
            afresh: Estimate::new(rules, &involved, |_| false, surroundings, true),
            hopeful: Estimate::new(rules, &involved, held, surroundings, true),
            from_stock: Estimate::new(rules, &involved, held, surroundings, false),
            start,
            attempts: Cell::new(0),
        }
    }

    pub(super) fn run(&self, wanted: &[Id], count: u32, means: Means) -> Option<Vec<Step>> {
        let mut draft = self.start.clone();
        self.acquire(&mut draft, wanted, count, Place { means, making: None, instead: &[], outer: None })?;
        Some(draft.steps)
    }

    pub(super) fn has_hope(&self, wanted: &[Id]) -> bool {
        self.hopeful.of_any(wanted).is_finite()
    }

    /// The steps that end with a lit portal.
    pub(super) fn open_nether(&self) -> Option<Vec<Step>> {
        let mut draft = self.start.clone();
        self.make(
            &mut draft,
            &BOOK.portal,
            1,
            Place { means: Means::Everything, making: None, instead: &[], outer: None },
        )?;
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
            for rule in self.rules.of(item).filter(|rule| !place.would_dye_twice(rule) && !is_pointless(rule, options))
            {
                let least = estimate.of_rule(rule);
                if least.is_finite() {
                    candidates.push((least, self.afresh.of_rule(rule), item, rule));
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
        for (least, afresh, item, rule) in candidates {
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
            if self.make(&mut attempt, rule, count, inner).is_some() {
                compared.push((least, afresh));
                if best.as_ref().is_none_or(|best| attempt.seconds < best.seconds) {
                    best = Some(attempt);
                }
            }
        }
        best
    }

    /// Applies one rule often enough for `count`, after getting all that it takes.
    fn make(&self, draft: &mut Draft, rule: &Rule, count: u32, place: Place) -> Option<()> {
        let trip = self.surroundings.trip(rule.site).filter(|trip| !trip.needs_portal)?;
        let times = rule.times_for(count);
        let is_allowed = place.means != Means::Crafting || matches!(rule.method, Method::Craft(_));
        if !is_allowed || rule.limit.is_some_and(|limit| times_applied(draft, rule) + times > limit) {
            return None;
        }
        let instead = self.like_ingredients(rule, place.instead);
        let mut parts = Vec::new();
        for slot in &rule.consumes {
            let needed = times.checked_mul(slot.count).filter(|needed| *needed <= 16 * super::MOST)?;
            parts.push(self.acquire(draft, &slot.options, needed, Place { instead: &instead, ..place })?);
        }
        self.equip(draft, rule, trip, place)?;
        if matches!(rule.method, Method::Smelt) {
            self.smelt(draft, rule, count, place)?;
        } else if let Site::Station(station) = rule.site {
            self.have_station(draft, station, place)?;
        }
        parts.iter().for_each(|taken| draft.spend(taken));
        // Luck is not counted on, so what comes from the land is planned to the item.
        let made = if rule.item == 0 {
            0
        } else if rule.is_outdoors() {
            count
        } else {
            times * rule.yields as u32
        };
        let item = rule::name(rule.item);
        let seconds = rule.seconds * times as f32;
        match (rule.method, rule.site) {
            (Method::Mine, Site::Block(block)) => {
                draft.steps.push(self.mining(block, rule, count, trip, place.instead))
            }
            (Method::Hunt, Site::Mob(mob)) => {
                draft.steps.push(Step::Hunt { mobs: vec![mob.name], item, count, in_sight: trip.distance.is_some() });
            }
            (Method::Craft(recipe), _) => draft.steps.extend(crafting(recipe, &rule.consumes, parts, times)),
            (Method::Work(work), _) => {
                let inputs = parts.iter().flatten().map(|(id, count)| (rule::name(*id), *count)).collect();
                let tools = rule.needs.iter().map(|options| rule::names(options)).collect();
                draft.steps.push(Step::Work(Chore { work, item, count: made, inputs, tools, seconds }));
            }
            _ => {}
        }
        draft.seconds += seconds;
        draft.gain(rule.item, made);
        Some(())
    }

    /// Gets a rule's tools, and goes to its site.
    fn equip(&self, draft: &mut Draft, rule: &Rule, trip: Trip, place: Place) -> Option<()> {
        // Each tool is held back while the next is made, since a water bucket would use up the bucket.
        let mut held = Taken::new();
        for tools in &rule.needs {
            self.have_tool(draft, tools, place)?;
            draft.claim(tools, 1, &mut held);
        }
        draft.release(&held);
        match rule.site {
            Site::Block(block) => draft.travel(block.name, trip),
            Site::Mob(mob) => draft.travel(mob.name, trip),
            Site::Anywhere | Site::Station(_) => {}
        }
        Some(())
    }

    /// Lists every block that would do as well. Whoever must search should stop at the first of them.
    fn mining(&self, block: &Block, rule: &Rule, count: u32, trip: Trip, instead: &[Id]) -> Step {
        let in_sight = trip.distance.is_some();
        let (mut blocks, mut items) = (vec![block.name], vec![rule::name(rule.item)]);
        for &other in std::iter::once(&rule.item).chain(instead.iter().filter(|_| !in_sight)) {
            for alike in self.rules.of(other) {
                if let (Method::Mine, Site::Block(like)) = (alike.method, alike.site)
                    && like.harvest_tools == block.harvest_tools
                    && like.dimension == block.dimension
                    && alike.yields >= rule.yields
                    && self.surroundings.trip(alike.site).is_some()
                    && !blocks.contains(&like.name)
                {
                    blocks.push(like.name);
                    items.extend(Some(rule::name(other)).filter(|name| !items.contains(name)));
                }
            }
        }
        Step::Mine { blocks, items, count, in_sight }
    }

    /// Prefers the humblest tool, or a stone one, so that no diamond is spent on digging stone.
    fn have_tool(&self, draft: &mut Draft, tools: &[Id], place: Place) -> Option<()> {
        if draft.has_any(tools) {
            return Some(());
        }
        let humble = if rule::name(tools[0]).starts_with("wooden_") { &tools[..2] } else { &tools[..1] };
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

    fn have_station(&self, draft: &mut Draft, station: Id, place: Place) -> Option<()> {
        let near = self.surroundings.has_station(station);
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

    /// Adds the furnace's loads, each with its fuel.
    fn smelt(&self, draft: &mut Draft, rule: &Rule, count: u32, place: Place) -> Option<()> {
        let input = rule::name(rule.consumes[0].options[0]);
        let output = rule::name(rule.item);
        let place = Place { instead: &[], ..place };
        let mut left = count;
        while left > 0 {
            let taken = self.fuel(draft, left.min(FURNACE_LOAD), place)?;
            self.have_station(draft, rule::id("furnace"), place)?;
            draft.release(&taken);
            for (id, held) in taken {
                let fuel = &data::items()[id];
                let count = (held * fuel.fuel_ticks / SMELT_TICKS).min(left).min(FURNACE_LOAD);
                if count > 0 {
                    let fuel_count = (count * SMELT_TICKS).div_ceil(fuel.fuel_ticks);
                    *draft.free.entry(id).or_default() -= fuel_count;
                    draft.steps.push(Step::Smelt { input, output, count, fuel: fuel.name, fuel_count });
                    left -= count;
                }
            }
        }
        Some(())
    }

    /// What would serve in place of a rule's one ingredient: any log, where any planks would do.
    fn like_ingredients(&self, rule: &Rule, alternatives: &[Id]) -> Vec<Id> {
        let items = match rule.method {
            Method::Smelt => std::slice::from_ref(&rule.item),
            Method::Craft(_) if rule.consumes.len() == 1 => alternatives,
            _ => &[],
        };
        let is_alike = |other: &&Rule| {
            discriminant(&other.method) == discriminant(&rule.method)
                && other.yields == rule.yields
                && other.consumes.len() == 1
        };
        let alike = items.iter().flat_map(|item| self.rules.of(*item)).filter(is_alike);
        alike.flat_map(|other| &other.consumes[0].options).copied().collect()
    }

    /// Claims fuel for up to `count` items: any coal that is held, or else whatever is cheapest to get.
    fn fuel(&self, draft: &mut Draft, count: u32, place: Place) -> Option<Taken> {
        let needed = |family: &[Id]| (count * SMELT_TICKS).div_ceil(data::items()[family[0]].fuel_ticks);
        let mut held = Taken::new();
        draft.claim(&BOOK.coals, needed(&BOOK.coals), &mut held);
        if !held.is_empty() {
            return Some(held);
        }
        let attempts = [&BOOK.planks, &BOOK.coals].into_iter().filter_map(|family| {
            let mut attempt = draft.clone();
            self.acquire(&mut attempt, family, needed(family), place).map(|taken| (attempt, taken))
        });
        let (best, taken) = attempts.min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds))?;
        *draft = best;
        Some(taken)
    }
}

/// It would turn one of the options into no more of another, as stripping a log does where any log will do.
fn is_pointless(rule: &Rule, options: &[Id]) -> bool {
    let is_as_good =
        |slot: &Slot| slot.count as f32 >= rule.yields && slot.options.iter().all(|id| options.contains(id));
    rule.consumes.iter().any(is_as_good)
}

fn crafting(recipe: &'static Recipe, slots: &[Slot], parts: Vec<Taken>, times: u32) -> impl Iterator<Item = Step> {
    grids(slots, parts, times).into_iter().map(|(grid, times)| Step::Craft {
        item: recipe.item,
        times,
        count: times * recipe.count,
        grid,
        needs_table: recipe.needs_table(),
    })
}

/// Only a trade has a limit, and each offer is a work of its own.
fn times_applied(draft: &Draft, rule: &Rule) -> u32 {
    let Method::Work(work @ Work::Trade { .. }) = rule.method else { return 0 };
    let is_same = |step: &&Step| matches!(step, Step::Work(chore) if chore.work == work);
    draft.steps.iter().filter(is_same).map(|step| rule.times_for(step.output().1)).sum()
}
