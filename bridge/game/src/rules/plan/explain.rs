//! Says why there is no plan, and what would help.

use echo_tools::ToolError;

use super::{
    Stock, Surroundings,
    estimate::Estimate,
    graph::{self, GRAPH, Id, Slot, Source},
};
use crate::data::{self, label};

fn named(ids: &[Id]) -> String {
    label(&graph::names(ids))
}

fn held(options: &[Id], stock: &Stock) -> u32 {
    options.iter().filter_map(|id| stock.get(graph::name(*id))).fold(0, |sum, count| sum.saturating_add(*count))
}

/// The options that are held, or all of them if none is.
fn in_use(options: &[Id], stock: &Stock) -> Vec<Id> {
    let none_held = held(options, stock) == 0;
    options.iter().copied().filter(|id| none_held || held(&[*id], stock) > 0).collect()
}

pub(super) fn unobtainable(wanted: &[Id], count: u32, stock: &Stock, near: &Surroundings) -> ToolError {
    let involved = graph::involved(wanted);
    // What is held and never used up is as good as endless.
    let lasts = |id: Id| data::items()[id].tool.is_some() || id == GRAPH.table || id == GRAPH.furnace;
    let estimate = Estimate::new(&involved, |id| lasts(id) && held(&[id], stock) > 0, near, true);
    let mut trail = Vec::new();
    let (mut lacking, mut needed) = (wanted.to_vec(), count);
    loop {
        trail.extend(&lacking);
        let missing = needed.saturating_sub(held(&lacking, stock));
        let is_short = |(options, needed): &(Vec<Id>, u32)| {
            estimate.of_any(options).is_infinite() && held(options, stock) < *needed
        };
        let sources = || lacking.iter().flat_map(|item| graph::sources(*item));
        // Something that the world can give is not explained by its storage block.
        let is_wild = |source: &Source| matches!(source, Source::Mine { .. } | Source::Hunt { .. });
        let wild = sources().any(is_wild);
        let deeper = sources()
            .filter(|source| is_wild(source) == wild)
            .map(|source| needs(source, missing, near))
            .filter(|needs| !needs.iter().any(|(options, _)| options.iter().all(|id| trail.contains(id))))
            .find_map(|needs| needs.into_iter().find(is_short));
        match deeper {
            Some(deeper) => (lacking, needed) = deeper,
            None => break,
        }
    }
    let (goal, part, have) = (named(wanted), named(&lacking), held(&lacking, stock));
    let cause = if lacking == wanted {
        format!("Cannot obtain {count} {goal}; have {have}.")
    } else {
        format!("Cannot obtain {count} {goal}: it takes {part}; have {have} of {needed}.")
    };
    ToolError::failed(cause).and(remedy(&lacking, near))
}

/// What making `count` from a source takes.
fn needs(source: &Source, count: u32, near: &Surroundings) -> Vec<(Vec<Id>, u32)> {
    let station = |id: Id, at_hand: bool| (!at_hand).then(|| (vec![id], 1));
    match source {
        Source::Mine { block, tools, .. } if !tools.is_empty() && near.trip_to_block(block).is_some() => {
            vec![(tools.clone(), 1)]
        }
        Source::Mine { .. } | Source::Hunt { .. } => Vec::new(),
        Source::Craft { recipe, slots, needs_table } => {
            let times = count.div_ceil(recipe.count);
            let parts = slots.iter().map(|slot| (slot.options.clone(), times.saturating_mul(slot.cells.len() as u32)));
            parts.chain(station(GRAPH.table, near.table || !needs_table)).collect()
        }
        Source::Smelt { input } => {
            let fuel = ([&GRAPH.coals[..], &GRAPH.planks].concat(), 1);
            [(vec![*input], count), fuel].into_iter().chain(station(GRAPH.furnace, near.furnace)).collect()
        }
    }
}

fn remedy(lacking: &[Id], near: &Surroundings) -> String {
    let wild = lacking.iter().flat_map(|item| graph::sources(*item)).find_map(|source| match source {
        Source::Mine { block, .. } if near.trip_to_block(block).is_none() => Some((block.name, block.dimension)),
        Source::Hunt { mob, .. } if near.trip_to_mob(mob).is_none() => Some((mob.name, None)),
        _ => None,
    });
    let mined = data::block(graph::name(lacking[0])).filter(|block| block.natural);
    let other_drop = mined.and_then(|block| block.drops.first()).filter(|loot| loot.item != graph::name(lacking[0]));
    match (wild, other_drop) {
        (Some((source, _)), _) if near.unavailable.contains(source) => {
            format!("I searched for {source} and found none. Lead me to some, or give me what is missing.")
        }
        (Some((source, Some(dimension))), _) if !near.is_in(Some(dimension)) => {
            format!("It comes from {source} in {dimension}. Take me there, or give me what is missing.")
        }
        (Some((source, _)), _) => {
            format!("It comes from {source}, and none is in sight. Lead me to some, or give me what is missing.")
        }
        (None, Some(loot)) => format!("Mining it gives {0} instead. Ask for {0}.", loot.item),
        (None, None) => "I cannot mine, hunt, craft or smelt that here. Give it to me, or take it from a chest.".into(),
    }
}

pub(super) fn uncraftable(wanted: &[Id], count: u32, stock: &Stock) -> ToolError {
    let goal = named(wanted);
    let shortfalls = wanted.iter().flat_map(|item| graph::sources(*item)).filter_map(|source| {
        let Source::Craft { recipe, slots, needs_table } = source else { return None };
        let amounts =
            |slot: &Slot| (held(&slot.options, stock), count.div_ceil(recipe.count) * slot.cells.len() as u32);
        let short: Vec<_> =
            slots.iter().map(|slot| (amounts(slot), slot)).filter(|((has, needs), _)| has < needs).collect();
        let lack: f32 = short.iter().map(|((has, needs), _)| 1.0 - *has as f32 / *needs as f32).sum();
        Some((lack, short, *needs_table))
    });
    let Some((_, short, needs_table)) = shortfalls.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return ToolError::failed(format!(
            "{goal} has no crafting recipe. Use obtain, which also mines, hunts and smelts."
        ));
    };
    let mut lacks: Vec<_> = short
        .iter()
        .map(|((has, needs), slot)| format!("have {has} of {needs} {}", named(&in_use(&slot.options, stock))))
        .collect();
    if lacks.is_empty() {
        lacks.push(if needs_table { "need a crafting_table, or 4 more planks" } else { "too few ingredients" }.into());
    }
    ToolError::failed(format!(
        "Cannot craft {count} {goal}: {}. Use obtain to gather what is missing.",
        lacks.join("; ")
    ))
}
