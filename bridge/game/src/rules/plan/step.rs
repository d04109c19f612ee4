//! One thing to do, with what it takes and leaves.

use std::fmt;

use echo_tools::{Words, words};

use super::estimate::{CRAFT_SECONDS, SMELT_SECONDS, dig_seconds, kill_seconds};
use crate::data::{self, Name, Stock, label};

/// The walk to something that is in sight.
const APPROACH_SECONDS: f32 = 5.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    /// Dig any of `blocks` until there are `count` more of `items`. The plan counts on the first of each.
    Mine {
        blocks: Vec<Name>,
        items: Vec<Name>,
        count: u32,
        in_sight: bool,
    },
    /// Kill any of `mobs` until there are `count` more of `item`.
    Hunt {
        mobs: Vec<Name>,
        item: Name,
        count: u32,
        in_sight: bool,
    },
    /// Craft `grid`, which is in rows from the top left, `times` over. That makes `count` items.
    Craft {
        item: Name,
        times: u32,
        count: u32,
        grid: [[Option<Name>; 3]; 3],
        needs_table: bool,
    },
    /// One load of a furnace.
    Smelt {
        input: Name,
        output: Name,
        count: u32,
        fuel: Name,
        fuel_count: u32,
    },
    Work(Chore),
}

/// Any other work, done until there are `count` more of `item`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chore {
    pub(crate) work: Work,
    pub(crate) item: Name,
    pub(crate) count: u32,
    pub(crate) inputs: Vec<(Name, u32)>,
    /// One from each list.
    pub(crate) tools: Vec<Vec<Name>>,
    pub(super) seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// From a chest that the job may use.
    Take,
    /// Dig this plant with shears.
    Snip(Name),
    /// A bucket or a bottle, with this fluid.
    Fill(Name),
    /// Pour lava beside water, and mine the obsidian.
    Cast,
    /// Put concrete powder beside water, and mine it.
    Harden,
    /// Put a block down, use a tool on it, and take it back.
    Carve,
    /// Use an item on this kind of animal.
    Handle(Name),
    Hive,
    Grow,
    Fish,
    /// At the stonecutter.
    Cut,
    Smith,
    Trade {
        merchant: i32,
        index: usize,
    },
    /// Build and light one. It gives no item.
    Portal,
}

impl Step {
    /// What it uses up.
    pub(crate) fn inputs(&self) -> Vec<(Name, u32)> {
        match self {
            Self::Mine { .. } | Self::Hunt { .. } => Vec::new(),
            Self::Craft { times, grid, .. } => {
                grid.as_flattened().iter().flatten().map(|name| (*name, *times)).collect()
            }
            Self::Smelt { input, count, fuel, fuel_count, .. } => vec![(*input, *count), (*fuel, *fuel_count)],
            Self::Work(chore) => chore.inputs.clone(),
        }
    }

    pub(crate) fn output(&self) -> (Name, u32) {
        match self {
            Self::Mine { items, count, .. } => (items[0], *count),
            Self::Hunt { item, count, .. }
            | Self::Craft { item, count, .. }
            | Self::Smelt { output: item, count, .. }
            | Self::Work(Chore { item, count, .. }) => (item, *count),
        }
    }

    /// The tools that it takes, one from each list.
    pub(crate) fn tools(&self) -> Vec<Vec<Name>> {
        let mut tools = match self {
            Self::Mine { blocks, .. } => {
                data::block(blocks[0]).iter().map(|block| block.harvest_tools.clone()).collect()
            }
            Self::Hunt { mobs, .. } => data::mob(mobs[0]).into_iter().map(super::book::weapons_for).collect(),
            Self::Work(chore) => chore.tools.clone(),
            _ => Vec::new(),
        };
        tools.retain(|options| !options.is_empty());
        tools
    }

    pub(crate) fn station(&self) -> Option<Name> {
        match self {
            Self::Craft { needs_table: true, .. } => Some("crafting_table"),
            Self::Smelt { .. } => Some("furnace"),
            Self::Work(Chore { work: Work::Cut, .. }) => Some("stonecutter"),
            Self::Work(Chore { work: Work::Smith, .. }) => Some("smithing_table"),
            _ => None,
        }
    }

    /// The blocks or the mobs that it goes to. Empty if it can be done where the bot stands.
    pub(crate) fn sources(&self) -> Vec<Name> {
        match self {
            Self::Mine { blocks: sources, .. } | Self::Hunt { mobs: sources, .. } => sources.clone(),
            Self::Work(chore) => match chore.work {
                Work::Snip(source) | Work::Fill(source) | Work::Handle(source) => vec![source],
                Work::Cast => vec!["lava"],
                Work::Fish => vec!["water"],
                Work::Hive => vec!["bee_nest"],
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    pub(crate) fn seconds(&self) -> f32 {
        let trip = |in_sight: bool, search: Option<f32>| search.filter(|_| !in_sight).unwrap_or(APPROACH_SECONDS);
        match self {
            Self::Mine { blocks, count, in_sight, .. } => {
                let Some(block) = data::block(blocks[0]) else { return 0.0 };
                trip(*in_sight, block.search_seconds) + dig_seconds(block) * *count as f32
            }
            Self::Hunt { mobs, count, in_sight, .. } => {
                let Some(mob) = data::mob(mobs[0]) else { return 0.0 };
                trip(*in_sight, mob.search_seconds) + kill_seconds(mob) * *count as f32
            }
            Self::Craft { times, .. } => CRAFT_SECONDS * *times as f32,
            Self::Smelt { count, .. } => SMELT_SECONDS * *count as f32,
            Self::Work(chore) => APPROACH_SECONDS + chore.seconds,
        }
    }

    /// Changes `stock` as the step would.
    pub(crate) fn apply(&self, stock: &mut Stock) {
        for (item, count) in self.inputs() {
            stock.entry(item.into()).and_modify(|held| *held = held.saturating_sub(count));
        }
        if let (item, count @ 1..) = self.output() {
            *stock.entry(item.into()).or_default() += count;
        }
    }

    pub(crate) fn words(&self) -> Words {
        let (item, count) = self.output();
        let sought = |in_sight: &bool, step: Words| if *in_sight { step } else { words!("step-find", step = step) };
        match self {
            Self::Mine { blocks, items, in_sight, .. } if blocks == items => {
                sought(in_sight, words!("step-mine", count = count, block = label(blocks)))
            }
            Self::Mine { blocks, items, in_sight, .. } => {
                sought(in_sight, words!("step-mine-for", count = count, block = blocks[0], item = label(items)))
            }
            Self::Hunt { mobs, in_sight, .. } => {
                sought(in_sight, words!("step-hunt", count = count, item = item, mob = label(mobs)))
            }
            Self::Craft { needs_table: true, .. } => words!("step-craft-at-table", count = count, item = item),
            Self::Craft { .. } => words!("step-craft", count = count, item = item),
            Self::Smelt { input, fuel, fuel_count, .. } => {
                words!("step-smelt", count = count, input = input, item = item, fuel_count = fuel_count, fuel = fuel)
            }
            Self::Work(chore) => match chore.work {
                Work::Take => words!("step-take", count = count, item = item),
                Work::Snip(source) | Work::Fill(source) | Work::Handle(source) => {
                    words!("step-get-from", count = count, item = item, source = source)
                }
                Work::Cast | Work::Harden => words!("step-cast", count = count, item = item),
                Work::Carve => words!("step-carve", count = count, item = item),
                Work::Hive => words!("step-get-from", count = count, item = item, source = "bee_nest"),
                Work::Grow => words!("step-grow", count = count, item = item),
                Work::Fish => words!("step-fish", count = count, item = item),
                Work::Cut => words!("step-cut", count = count, item = item),
                Work::Smith => words!("step-smith", count = count, item = item),
                Work::Trade { .. } => words!("step-trade", count = count, item = item),
                Work::Portal => words!("step-portal"),
            },
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.words().fmt(f)
    }
}
