//! Finds the cheapest way to an item, from an inventory and what is nearby. Nothing here touches the game.
//!
//! `graph` lists every source of every item, and `estimate` prices them roughly, in seconds. `search`
//! tries the promising ones against a simulated inventory, and `tidy` merges the steps of the winner.

mod draft;
mod estimate;
mod explain;
mod forecast;
mod graph;
mod search;
mod step;
#[cfg(test)]
mod tests;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};

use echo_tools::ToolError;

use self::{
    graph::{Id, Source},
    search::{Means, Search},
};
use crate::data::{self, Name, Stock};
pub(crate) use step::Step;

/// A full inventory of the largest stacks.
const MOST: u32 = 36 * 64;

/// What the bot can see and may take.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Surroundings {
    /// The distance to the nearest block of each kind. A crop belongs here only when ripe.
    pub(crate) blocks: BTreeMap<String, f32>,
    pub(crate) mobs: BTreeMap<String, f32>,
    /// Whether a crafting table is at hand.
    pub(crate) table: bool,
    pub(crate) furnace: bool,
    /// Empty for the overworld.
    pub(crate) dimension: String,
    /// Blocks and mobs that were sought in vain.
    pub(crate) unavailable: BTreeSet<String>,
}

/// The steps after which `stock` has `count` of `wanted`, in any mixture. Empty if it has already.
pub(crate) fn plan(
    wanted: &[Name],
    count: u32,
    stock: &Stock,
    surroundings: &Surroundings,
) -> Result<Vec<Step>, ToolError> {
    let ids = checked(wanted, count)?;
    let steps = Search::new(&ids, stock, surroundings).run(&ids, count, Means::Everything);
    let steps = steps.ok_or_else(|| explain::unobtainable(&ids, count, stock, surroundings))?;
    Ok(tidy::tidy(steps, stock, surroundings))
}

/// The crafting steps that make `count` more of `wanted` from `stock` alone, with any parts and table they need.
pub(crate) fn plan_craft(wanted: &[Name], count: u32, stock: &Stock, table_near: bool) -> Result<Vec<Step>, ToolError> {
    let ids = checked(wanted, count)?;
    let surroundings = Surroundings { table: table_near, ..Surroundings::default() };
    let held = wanted.iter().filter_map(|name| stock.get(*name)).fold(0, |sum: u32, count| sum.saturating_add(*count));
    let steps = Search::new(&ids, stock, &surroundings).run(&ids, held.saturating_add(count), Means::Crafting);
    let steps = steps.ok_or_else(|| explain::uncraftable(&ids, count, stock))?;
    Ok(tidy::tidy(steps, stock, &surroundings))
}

/// The blocks and the mobs that a plan for `wanted` could use, so that only they need be looked for.
pub(crate) fn sources(wanted: &[Name]) -> (Vec<Name>, Vec<Name>) {
    let (mut blocks, mut mobs) = (BTreeSet::new(), BTreeSet::new());
    for source in graph::involved(&graph::ids(wanted)).into_iter().flat_map(graph::sources) {
        match source {
            Source::Mine { block, .. } => blocks.insert(block.name),
            Source::Hunt { mob, .. } => mobs.insert(mob.name),
            Source::Craft { .. } | Source::Smelt { .. } => false,
        };
    }
    (blocks.into_iter().collect(), mobs.into_iter().collect())
}

fn checked(wanted: &[Name], count: u32) -> Result<Vec<Id>, ToolError> {
    let ids = graph::ids(wanted);
    if ids.is_empty() {
        return Err(ToolError::invalid(format!("{} is not an item that can be carried.", data::label(wanted))));
    }
    if count > MOST {
        return Err(ToolError::invalid(format!("An inventory cannot hold {count} items. Ask for {MOST} at most.")));
    }
    Ok(ids)
}
