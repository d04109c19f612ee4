//! Mirroring and rotating cells, with the states of their blocks.

use azalea::{BlockPos, core::direction::Direction};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::rules::placement::{Piece, clockwise, compass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Axis {
    X,
    Z,
}

/// The mirror comes first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Turn {
    /// The axis that is reversed: `X` swaps east and west.
    pub(crate) mirror: Option<Axis>,
    /// Clockwise, as seen from above.
    pub(crate) quarters: u8,
}

impl Turn {
    pub(crate) fn cell(self, cell: BlockPos) -> BlockPos {
        let mirrored = match self.mirror {
            Some(Axis::X) => BlockPos::new(-cell.x, cell.y, cell.z),
            Some(Axis::Z) => BlockPos::new(cell.x, cell.y, -cell.z),
            None => cell,
        };
        (0..self.quarters).fold(mirrored, |cell, _| BlockPos::new(-cell.z, cell.y, cell.x))
    }

    pub(crate) fn direction(self, direction: Direction) -> Direction {
        let is_reversed = match self.mirror {
            Some(Axis::X) => direction.x() != 0,
            Some(Axis::Z) => direction.z() != 0,
            None => false,
        };
        let mirrored = if is_reversed { direction.opposite() } else { direction };
        (0..self.quarters).fold(mirrored, |direction, _| clockwise(direction))
    }

    pub(crate) fn piece(self, piece: &Piece) -> Piece {
        let is_crosswise = self.quarters % 2 == 1;
        let turned = |&(key, value): &(&'static str, &'static str)| {
            let value = match (key, value) {
                ("facing", _) => piece.facing().map_or(value, |facing| compass(self.direction(facing))),
                ("axis", "x") if is_crosswise => "z",
                ("axis", "z") if is_crosswise => "x",
                ("hinge" | "type", "left") if self.mirror.is_some() => "right",
                ("hinge" | "type", "right") if self.mirror.is_some() => "left",
                ("rotation", _) => return (key, self.sixteenths(value.parse().unwrap_or(0)).to_string()),
                _ => value,
            };
            (key, value.to_owned())
        };
        let properties: Vec<_> = piece.properties.iter().map(turned).collect();
        piece.clone().with(properties.iter().map(|(key, value)| (*key, value.as_str())))
    }

    /// A sign's rotation counts clockwise from south.
    fn sixteenths(self, rotation: i32) -> i32 {
        let mirrored = match self.mirror {
            Some(Axis::X) => -rotation,
            Some(Axis::Z) => 8 - rotation,
            None => rotation,
        };
        (mirrored + 4 * i32::from(self.quarters)).rem_euclid(16)
    }
}
