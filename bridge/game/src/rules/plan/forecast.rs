//! What a step would take and leave, for judging a plan without acting.

use super::{
    Step,
    estimate::{CRAFT_SECONDS, SMELT_SECONDS, dig_seconds, kill_seconds},
};
use crate::data::{self, Stock};

/// The walk to something that is in sight.
const APPROACH_SECONDS: f32 = 5.0;

impl Step {
    pub(crate) fn seconds(&self) -> f32 {
        let trip = |in_sight: bool, search: Option<f32>| search.filter(|_| !in_sight).unwrap_or(APPROACH_SECONDS);
        match self {
            Self::Mine { blocks, count, in_sight, .. } => {
                let Some(block) = blocks.first().and_then(|name| data::block(name)) else { return 0.0 };
                trip(*in_sight, block.search_seconds) + dig_seconds(block) * *count as f32
            }
            Self::Hunt { mobs, count, in_sight, .. } => {
                let Some(mob) = mobs.first().and_then(|name| data::mob(name)) else { return 0.0 };
                trip(*in_sight, mob.search_seconds) + kill_seconds(mob) * *count as f32
            }
            Self::Craft { times, .. } => CRAFT_SECONDS * *times as f32,
            Self::Smelt { count, .. } => SMELT_SECONDS * *count as f32,
        }
    }

    /// Changes `stock` as the step would.
    pub(crate) fn apply(&self, stock: &mut Stock) {
        for (item, count) in self.inputs() {
            stock.entry(item.into()).and_modify(|held| *held = held.saturating_sub(count));
        }
        let (made, count) = match self {
            Self::Mine { items, count, .. } => (items.first(), count),
            Self::Hunt { item, count, .. } | Self::Craft { item, count, .. } => (Some(item), count),
            Self::Smelt { output, count, .. } => (Some(output), count),
        };
        if let Some(item) = made {
            *stock.entry(item.to_string()).or_default() += count;
        }
    }
}
