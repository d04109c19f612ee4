//! A plan in the making, with the inventory that it would leave.

use std::collections::BTreeMap;

use super::{
    Step, Stock,
    estimate::Trip,
    rule::{self, Id, Slot},
};
use crate::data::Name;

/// A station is left behind on a longer walk than this.
const WITHIN_REACH: f32 = 16.0;

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// What no step has claimed.
    pub(super) free: BTreeMap<Id, u32>,
    /// Claimed for a step to come, but still usable as a tool.
    claimed: BTreeMap<Id, u32>,
    pub(super) steps: Vec<Step>,
    /// The blocks and mobs whose journey is paid for, since `tidy` makes the visits one.
    visited: Vec<Name>,
    pub(super) travelled: bool,
    pub(super) seconds: f32,
}

/// Items claimed, by kind.
pub(super) type Taken = Vec<(Id, u32)>;

impl Draft {
    pub(super) fn holding(stock: &Stock) -> Self {
        let held = stock.iter().filter(|(_, count)| **count > 0).map(|(name, count)| (rule::id(name), *count));
        Self { free: held.collect(), ..Self::default() }
    }

    pub(super) fn has_any(&self, options: &[Id]) -> bool {
        options.iter().any(|id| [&self.free, &self.claimed].iter().any(|held| held.get(id).is_some_and(|n| *n > 0)))
    }

    /// Claims up to `count`, from the largest heaps first so that grids are seldom mixed. Returns the rest.
    pub(super) fn claim(&mut self, options: &[Id], mut count: u32, taken: &mut Taken) -> u32 {
        let mut heaps: Taken = options.iter().filter_map(|id| Some((*id, *self.free.get(id)?))).collect();
        heaps.sort_by_key(|(_, held)| std::cmp::Reverse(*held));
        for (id, held) in heaps {
            let share = held.min(count);
            if share > 0 {
                self.free.insert(id, held - share);
                *self.claimed.entry(id).or_default() += share;
                match taken.iter_mut().find(|(kind, _)| *kind == id) {
                    Some((_, before)) => *before += share,
                    None => taken.push((id, share)),
                }
                count -= share;
            }
        }
        count
    }

    pub(super) fn spend(&mut self, taken: &[(Id, u32)]) {
        for (id, count) in taken {
            *self.claimed.entry(*id).or_default() -= count;
        }
    }

    pub(super) fn gain(&mut self, id: Id, count: u32) {
        let held = self.free.entry(id).or_default();
        *held = held.saturating_add(count);
    }

    pub(super) fn release(&mut self, taken: &[(Id, u32)]) {
        self.spend(taken);
        taken.iter().for_each(|(id, count)| self.gain(*id, *count));
    }

    pub(super) fn travel(&mut self, to: Name, trip: Trip) {
        if !self.visited.contains(&to) {
            self.visited.push(to);
            self.seconds += trip.seconds;
        }
        self.travelled |= trip.distance.is_none_or(|distance| distance > WITHIN_REACH);
    }
}

type Grid = [[Option<Name>; 3]; 3];

/// Lays the claimed items out, as runs of equal grids.
pub(super) fn grids(slots: &[Slot], parts: Vec<Taken>, times: u32) -> Vec<(Grid, u32)> {
    let one_by_one =
        |taken: Taken| taken.into_iter().flat_map(|(id, n)| std::iter::repeat_n(rule::name(id), n as usize));
    let mut supplies: Vec<_> = parts.into_iter().map(one_by_one).collect();
    let mut runs: Vec<(Grid, u32)> = Vec::new();
    for _ in 0..times {
        let mut grid = Grid::default();
        for (slot, supply) in slots.iter().zip(&mut supplies) {
            slot.cells.iter().for_each(|cell| grid[cell / 3][cell % 3] = supply.next());
        }
        match runs.last_mut() {
            Some((last, times)) if *last == grid => *times += 1,
            _ => runs.push((grid, 1)),
        }
    }
    runs
}
