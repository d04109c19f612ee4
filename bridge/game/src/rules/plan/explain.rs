//! Says why there is no plan, and what would help.

use echo_tools::{ToolError, Words, words};

use super::{
    Stock, Surroundings,
    book::{BOOK, Rules},
    estimate::Estimate,
    rule::{self, Id, Method, Rule, Site, Slot},
};
use crate::data::{self, label};

fn named(ids: &[Id]) -> String {
    label(&rule::names(ids))
}

fn held(options: &[Id], stock: &Stock) -> u32 {
    options.iter().filter_map(|id| stock.get(rule::name(*id))).fold(0, |sum, count| sum.saturating_add(*count))
}

/// The options that are held, or all of them if none is.
fn in_use(options: &[Id], stock: &Stock) -> Vec<Id> {
    let none_held = held(options, stock) == 0;
    options.iter().copied().filter(|id| none_held || held(&[*id], stock) > 0).collect()
}

pub(super) fn unobtainable(rules: &Rules, wanted: &[Id], count: u32, stock: &Stock, near: &Surroundings) -> ToolError {
    // What is held and never used up is as good as endless.
    let lasts =
        |id: Id| data::items()[id].durability.is_some() || matches!(rule::name(id), "crafting_table" | "furnace");
    let estimate = Estimate::new(rules, &rules.involved(wanted), |id| lasts(id) && held(&[id], stock) > 0, near, true);
    let mut trail = Vec::new();
    let (mut lacking, mut needed) = (wanted.to_vec(), count);
    loop {
        trail.extend(&lacking);
        let missing = needed.saturating_sub(held(&lacking, stock));
        let is_short = |(options, needed): &(Vec<Id>, u32)| {
            estimate.of_any(options).is_infinite() && held(options, stock) < *needed
        };
        let ways = || lacking.iter().flat_map(|item| rules.of(*item));
        // Something that the world can give is not explained by its storage block.
        let is_wild = ways().any(Rule::is_outdoors);
        let deeper = ways()
            .filter(|rule| rule.is_outdoors() == is_wild)
            .map(|rule| needs(rule, missing, near))
            .filter(|needs| !needs.iter().any(|(options, _)| options.iter().all(|id| trail.contains(id))))
            .find_map(|needs| needs.into_iter().find(is_short));
        match deeper {
            Some(deeper) => (lacking, needed) = deeper,
            None => break,
        }
    }
    let goal = named(wanted);
    let have = held(&lacking, stock);
    let cause = if lacking == wanted {
        words!("no-plan", count = count, goal = goal, have = have)
    } else {
        words!("no-plan-for-part", count = count, goal = goal, have = have, needed = needed, part = named(&lacking))
    };
    ToolError::failed(cause).and(remedy(rules, &lacking, near))
}

/// What making `count` by a rule takes. Empty if its site cannot be reached anyway.
fn needs(rule: &Rule, count: u32, near: &Surroundings) -> Vec<(Vec<Id>, u32)> {
    let Some(trip) = near.trip(rule.site) else { return Vec::new() };
    let parts =
        rule.consumes.iter().map(|slot| (slot.options.clone(), rule.times_for(count).saturating_mul(slot.count)));
    let mut all: Vec<_> = parts.chain(rule.needs.iter().map(|tools| (tools.clone(), 1))).collect();
    if matches!(rule.method, Method::Smelt) {
        all.push(([&BOOK.coals[..], &BOOK.planks].concat(), 1));
    }
    if let Site::Station(station) = rule.site
        && !near.has_station(station)
    {
        all.push((vec![station], 1));
    }
    if trip.needs_portal {
        all.extend(needs(&BOOK.portal, 1, near));
    }
    all
}

fn remedy(rules: &Rules, lacking: &[Id], near: &Surroundings) -> Words {
    let mut out_of_reach =
        lacking.iter().flat_map(|item| rules.of(*item)).filter(|rule| near.trip(rule.site).is_none());
    let wild = out_of_reach.find_map(|rule| match rule.site {
        Site::Block(block) => Some((block.name, block.dimension)),
        Site::Mob(mob) => Some((mob.name, mob.dimension)),
        _ => None,
    });
    let mined = data::block(rule::name(lacking[0])).filter(|block| block.natural);
    let other_drop = mined.and_then(|block| block.drops.first()).filter(|loot| loot.item != rule::name(lacking[0]));
    match (wild, other_drop) {
        (Some((source, _)), _) if near.unavailable.contains(source) => words!("source-not-found", source = source),
        (Some((source, Some(dimension))), _) if near.here() != dimension => {
            words!("source-elsewhere", source = source, dimension = dimension)
        }
        (Some((source, _)), _) => words!("source-unseen", source = source),
        (None, Some(loot)) => words!("drops-other", item = loot.item),
        (None, None) => words!("no-source"),
    }
}

pub(super) fn uncraftable(rules: &Rules, wanted: &[Id], count: u32, stock: &Stock) -> ToolError {
    let goal = named(wanted);
    let shortfalls = wanted.iter().flat_map(|item| rules.of(*item)).filter_map(|rule| {
        let Method::Craft(recipe) = rule.method else { return None };
        let amounts = |slot: &Slot| (held(&slot.options, stock), rule.times_for(count) * slot.count);
        let short: Vec<_> =
            rule.consumes.iter().map(|slot| (amounts(slot), slot)).filter(|((has, needs), _)| has < needs).collect();
        let lack: f32 = short.iter().map(|((has, needs), _)| 1.0 - *has as f32 / *needs as f32).sum();
        Some((lack, short, recipe.needs_table()))
    });
    let Some((_, short, needs_table)) = shortfalls.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return ToolError::failed(words!("no-crafting-recipe", goal = goal));
    };
    let mut lacks: Vec<_> = short
        .iter()
        .map(|((has, needs), slot)| {
            words!("short-of-part", has = has, needs = needs, part = named(&in_use(&slot.options, stock)))
        })
        .collect();
    if lacks.is_empty() && needs_table {
        lacks.push(words!("short-of-table"));
    } else if lacks.is_empty() {
        lacks.push(words!("short-of-parts"));
    }
    ToolError::failed(words!("cannot-craft", count = count, goal = goal, lacks = Words::clauses(lacks)))
}
