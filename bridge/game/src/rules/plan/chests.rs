//! A plan counts what is in chests as held. This works out how much of that must really be fetched.

use super::{Chore, Step, Stock, Surroundings, Work};
use crate::data::Name;

const FETCH_SECONDS: f32 = 5.0;

/// The pockets as the steps go by, and what they have had to draw on.
struct Ledger {
    held: Stock,
    stored: Stock,
    fetched: Vec<(Name, u32)>,
}

impl Ledger {
    /// Makes sure of `count` of the items, in any mixture.
    fn require(&mut self, items: &[Name], count: u32) {
        let mut short = count.saturating_sub(items.iter().filter_map(|item| self.held.get(*item)).sum());
        for &item in items {
            let Some(stored) = self.stored.get_mut(item).filter(|stored| **stored > 0 && short > 0) else { continue };
            let share = short.min(*stored);
            *stored -= share;
            short -= share;
            *self.held.entry(item.into()).or_default() += share;
            match self.fetched.iter_mut().find(|(other, _)| *other == item) {
                Some((_, before)) => *before += share,
                None => self.fetched.push((item, share)),
            }
        }
    }
}

/// The steps, after those that fetch what they need and no more.
pub(super) fn with_fetching(steps: Vec<Step>, wish: (&[Name], u32), pockets: &Stock, near: &Surroundings) -> Vec<Step> {
    let mut ledger = Ledger { held: pockets.clone(), stored: near.stored.clone(), fetched: Vec::new() };
    for step in &steps {
        step.tools().iter().for_each(|options| ledger.require(options, 1));
        if let Some(station) = step.station().filter(|station| !near.stations.contains(station)) {
            ledger.require(&[station], 1);
        }
        let inputs = step.inputs();
        for (item, _) in &inputs {
            ledger.require(&[item], inputs.iter().filter(|(other, _)| other == item).map(|(_, count)| count).sum());
        }
        step.apply(&mut ledger.held);
    }
    ledger.require(wish.0, wish.1);
    let fetching = ledger.fetched.into_iter().map(|(item, count)| {
        Step::Work(Chore {
            work: Work::Take,
            item,
            count,
            inputs: Vec::new(),
            tools: Vec::new(),
            seconds: FETCH_SECONDS,
        })
    });
    fetching.chain(steps).collect()
}
