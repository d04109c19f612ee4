//! Finds the cheapest way to an item, from an inventory and what is nearby. Nothing here touches the game.
//!
//! `book` lists every `rule` that gives an item, and `estimate` prices them roughly, in seconds. `search`
//! tries the promising ones against a simulated inventory, and `tidy` merges the steps of the winner.

mod book;
mod chests;
mod draft;
mod estimate;
mod explain;
mod rule;
mod search;
mod step;
#[cfg(test)]
mod tests;
mod tidy;

use std::collections::{BTreeMap, BTreeSet};

use echo_tools::ToolError;

use self::{
    book::Rules,
    rule::{Id, Site},
    search::{Means, Search},
};
use crate::{
    data::{self, Name, Stock},
    world::Offer,
};
pub(crate) use step::{Chore, Step, Work};

/// A full inventory of the largest stacks.
const MOST: u32 = 36 * 64;

/// What the bot can see and may take.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Surroundings {
    /// The distance to the nearest block of each kind. A crop belongs here only when ripe.
    pub(crate) blocks: BTreeMap<String, f32>,
    pub(crate) mobs: BTreeMap<String, f32>,
    /// The kinds of workstation that stand near.
    pub(crate) stations: BTreeSet<Name>,
    /// What is in the chests that the job may use.
    pub(crate) stored: Stock,
    /// What the merchants in sight are known to offer, each with the merchant and its place in their list.
    pub(crate) offers: Vec<(i32, usize, Offer)>,
    /// Whether a lit portal is known in this dimension.
    pub(crate) portal: bool,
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
    let mut all = stock.clone();
    surroundings.stored.iter().for_each(|(item, count)| *all.entry(item.clone()).or_default() += count);
    let rules = Rules::new(&all, surroundings);
    let steps = search(&rules, &ids, count, &all, surroundings);
    let steps = steps.ok_or_else(|| explain::unobtainable(&rules, &ids, count, &all, surroundings))?;
    Ok(chests::with_fetching(tidy::tidy(steps, &all, surroundings), (wanted, count), stock, surroundings))
}

/// A portal is built only when nothing on this side will do, and then before anything else.
fn search(rules: &Rules, wanted: &[Id], count: u32, stock: &Stock, near: &Surroundings) -> Option<Vec<Step>> {
    let mut closed = near.clone();
    closed.unavailable.extend((!near.portal).then(|| "nether_portal".into()));
    let this_side = Search::new(rules, wanted, stock, &closed);
    this_side.run(wanted, count, Means::Everything).or_else(|| {
        let open = Surroundings { portal: true, ..near.clone() };
        if near.portal || near.here() != "overworld" || !Search::new(rules, wanted, stock, &open).has_hope(wanted) {
            return None;
        }
        let mut steps = Search::new(rules, wanted, stock, &closed).open_nether()?;
        let mut left = stock.clone();
        steps.iter().for_each(|step| step.apply(&mut left));
        steps.extend(Search::new(rules, wanted, &left, &open).run(wanted, count, Means::Everything)?);
        Some(steps)
    })
}

/// The crafting steps that make `count` more of `wanted` from `stock` alone, with any parts and table they need.
pub(crate) fn plan_craft(wanted: &[Name], count: u32, stock: &Stock, table_near: bool) -> Result<Vec<Step>, ToolError> {
    let ids = checked(wanted, count)?;
    let stations = table_near.then_some("crafting_table").into_iter().collect();
    let surroundings = Surroundings { stations, ..Surroundings::default() };
    let held = wanted.iter().filter_map(|name| stock.get(*name)).fold(0, |sum: u32, count| sum.saturating_add(*count));
    let rules = Rules::default();
    let steps = Search::new(&rules, &ids, stock, &surroundings).run(&ids, held.saturating_add(count), Means::Crafting);
    let steps = steps.ok_or_else(|| explain::uncraftable(&rules, &ids, count, stock))?;
    Ok(tidy::tidy(steps, stock, &surroundings))
}

/// The blocks and the mobs that a plan for `wanted` could use, so that only they need be looked for.
pub(crate) fn sources(wanted: &[Name]) -> (Vec<Name>, Vec<Name>) {
    let rules = Rules::default();
    let mut blocks = BTreeSet::new();
    let mut mobs = BTreeSet::new();
    for rule in rules.involved(&rule::ids(wanted)).into_iter().flat_map(|item| rules.of(item)) {
        match rule.site {
            Site::Block(block) => blocks.insert(block.name),
            Site::Mob(mob) => mobs.insert(mob.name),
            Site::Anywhere | Site::Station(_) => false,
        };
    }
    (blocks.into_iter().collect(), mobs.into_iter().collect())
}

fn checked(wanted: &[Name], count: u32) -> Result<Vec<Id>, ToolError> {
    let ids = rule::ids(wanted);
    if ids.is_empty() {
        return Err(ToolError::invalid(format!("{} is not an item that can be carried.", data::label(wanted))));
    }
    if count > MOST {
        return Err(ToolError::invalid(format!("An inventory cannot hold {count} items. Ask for {MOST} at most.")));
    }
    Ok(ids)
}
