//! A block, and how long it takes to break.

use serde::Deserialize;

use super::{Loot, Name, ToolKind, item};

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Block {
    pub id: u32,
    pub name: Name,
    pub display_name: Name,
    /// Negative if it cannot be broken.
    pub hardness: f32,
    #[serde(default)]
    pub solid: bool,
    /// The kind of tool that digs it faster.
    pub tool: Option<ToolKind>,
    sword_speed: Option<f32>,
    shears_speed: Option<f32>,
    /// It drops nothing without one of these, the cheapest first. Empty if a hand will do.
    #[serde(default)]
    pub harvest_tools: Vec<Name>,
    /// For a crop, when it is ripe.
    #[serde(default)]
    pub drops: Vec<Loot>,
    /// What shears take from it in place of its drops.
    pub cutting: Option<Name>,
    /// Whether it occurs in the wild: ore, stone, soil, trees and plants.
    #[serde(default)]
    pub natural: bool,
    #[serde(default)]
    pub crop: bool,
    /// The best height at which to dig for it.
    pub depth: Option<i32>,
    /// Roughly how long finding it takes. Without it, the block is taken only when in sight.
    pub(crate) search_seconds: Option<f32>,
    /// Where to search, if not in the overworld.
    pub(crate) dimension: Option<Name>,
}

/// The digger's circumstances. The default is a player on dry ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Digging {
    pub on_ground: bool,
    /// The eyes are in water, without Aqua Affinity.
    pub underwater: bool,
    /// Levels, with 0 for none.
    pub efficiency: u8,
    pub haste: u8,
    pub fatigue: u8,
    /// The block break speed attribute.
    pub break_speed: f32,
}

impl Default for Digging {
    fn default() -> Self {
        Self { on_ground: true, underwater: false, efficiency: 0, haste: 0, fatigue: 0, break_speed: 1.0 }
    }
}

impl Block {
    /// Whether it drops anything when dug with `held`.
    pub fn can_harvest(&self, held: Option<&str>) -> bool {
        self.harvest_tools.is_empty() || self.harvest_tools.iter().any(|tool| Some(*tool) == held)
    }

    /// The ticks that vanilla takes to break it: 0 at the first touch, `None` never.
    pub fn dig_ticks(&self, held: Option<&str>, digging: Digging) -> Option<u32> {
        if self.hardness < 0.0 || digging.break_speed <= 0.0 {
            return None;
        }
        let mut speed = self.speed_of(held);
        if speed > 1.0 && digging.efficiency > 0 {
            speed += f32::from(digging.efficiency).powi(2) + 1.0;
        }
        speed *= 1.0 + 0.2 * f32::from(digging.haste);
        speed *= [1.0, 0.3, 0.09, 0.0027, 0.00081][usize::from(digging.fatigue.min(4))];
        speed *= digging.break_speed;
        for slowed in [digging.underwater, !digging.on_ground] {
            speed /= if slowed { 5.0 } else { 1.0 };
        }
        let ticks = self.hardness * if self.can_harvest(held) { 30.0 } else { 100.0 } / speed;
        // Hardness is not exact in binary, and must not add a tick to a whole number.
        let ticks = (ticks - 1e-4).ceil() as u32;
        Some(if ticks <= 1 { 0 } else { ticks })
    }

    fn speed_of(&self, held: Option<&str>) -> f32 {
        let speed = held.and_then(|name| item(name)?.tool).and_then(|tool| match tool.kind {
            ToolKind::Sword => self.sword_speed,
            ToolKind::Shears => self.shears_speed,
            kind => (self.tool == Some(kind)).then_some(tool.speed),
        });
        speed.unwrap_or(1.0)
    }
}
