//! One thing to do.

use std::fmt;

use crate::data::{Name, label};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// Dig any of `blocks` until there are `count` more of `items`. The plan counts on the first of each.
    Mine { blocks: Vec<Name>, items: Vec<Name>, count: u32, in_sight: bool },
    /// Kill any of `mobs` until there are `count` more of `item`.
    Hunt { mobs: Vec<Name>, item: Name, count: u32, in_sight: bool },
    /// Craft `grid`, which is in rows from the top left, `times` over. That makes `count` items.
    Craft { item: Name, times: u32, count: u32, grid: [[Option<Name>; 3]; 3], needs_table: bool },
    /// One load of a furnace.
    Smelt { input: Name, output: Name, count: u32, fuel: Name, fuel_count: u32 },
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
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let find = |in_sight: &bool| if *in_sight { "" } else { "find and " };
        match self {
            Self::Mine { blocks, items, count, in_sight } if blocks == items => {
                write!(f, "{}mine {count} {}", find(in_sight), label(blocks))
            }
            Self::Mine { blocks, items, count, in_sight } => {
                write!(f, "{}mine {} for {count} {}", find(in_sight), blocks.first().unwrap_or(&""), label(items))
            }
            Self::Hunt { mobs, item, count, in_sight } => {
                write!(f, "{}hunt {} for {count} {item}", find(in_sight), label(mobs))
            }
            Self::Craft { item, count, needs_table, .. } => {
                write!(f, "craft {count} {item}{}", if *needs_table { " at a table" } else { "" })
            }
            Self::Smelt { input, output, count, fuel, fuel_count } => {
                write!(f, "smelt {count} {input} into {output} with {fuel_count} {fuel}")
            }
        }
    }
}
