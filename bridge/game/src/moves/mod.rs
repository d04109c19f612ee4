//! The ways in which a body gets from one cell to another.
//!
//! Each file holds one move: where it is possible, what it costs, and how it is carried out.
//! To add one, write its file and list it in [`MOVES`]. A cost of 10 is one block of sprinting, about 3.6 ticks.

mod bridge;
mod climb;
mod diagonal;
mod dig_down;
pub(crate) mod door;
mod drop;
mod jump;
mod land;
mod leg;
pub(crate) mod pillar;
mod pilot;
mod step_up;
mod swim;
#[cfg(test)]
mod tests;
mod tunnel;
mod walk;

use azalea::BlockPos;
use futures::future::LocalBoxFuture;
pub(crate) use land::{Abilities, Land, Lessons, Offers, Weights, find_route};
pub(crate) use leg::{Leg, StepOutcome};

use crate::{body::Outcome, rules::footing::Stance};

static MOVES: [&Move; 12] = [
    &walk::WALK,
    &diagonal::DIAGONAL,
    &step_up::STEP_UP,
    &drop::DROP,
    &jump::JUMP,
    &climb::CLIMB,
    &swim::SWIM,
    &door::DOOR,
    &tunnel::TUNNEL,
    &dig_down::DIG_DOWN,
    &pillar::PILLAR,
    &bridge::BRIDGE,
];

pub(crate) type Route = crate::search::Route<Step>;

pub(crate) struct Move {
    pub(crate) name: &'static str,
    pub(crate) manner: Manner,
    /// Adds each step of this kind that is possible from one place.
    offer: fn(&mut Offers),
    /// Carries out the leg's first step.
    pub(crate) take: for<'a> fn(&'a Leg<'a>) -> LocalBoxFuture<'a, Outcome<StepOutcome>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    /// Taken at a run, together with its neighbours of the same manner.
    Running,
    /// Taken by itself.
    Careful,
    Digging,
    /// It uses up a block.
    Building,
}

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) from: BlockPos,
    pub(crate) to: Stance,
    pub(crate) kind: &'static Move,
    /// How many blocks the route has placed by the end of this step.
    placed: u32,
}

impl std::fmt::Debug for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} to {}", self.kind.name, self.to.cell)
    }
}
