//! Merges like steps, so that the bot goes to the trees once and loads the furnace once.

use std::collections::BTreeMap;

use super::{Step, Stock, Surroundings, search::FURNACE_LOAD};
use crate::data::{self, Name, SMELT_TICKS};

pub(super) fn tidy(mut steps: Vec<Step>, stock: &Stock, surroundings: &Surroundings) -> Vec<Step> {
    // A pass can clear the way for another: logs merge, then planks, then sticks.
    let mut merged_any = true;
    while std::mem::take(&mut merged_any) {
        let mut later = 1;
        while later < steps.len() {
            let shorter = (0..later).find_map(|earlier| {
                if comes_on_the_way(&steps[later], &steps[earlier..later]) {
                    return None;
                }
                let both = merge(&steps[earlier], &steps[later])?;
                [(earlier, later), (later, earlier)].into_iter().find_map(|(kept, dropped)| {
                    let mut shorter = steps.clone();
                    shorter[kept] = both.clone();
                    shorter.remove(dropped);
                    works(&shorter, stock, surroundings).then_some(shorter)
                })
            });
            match shorter {
                Some(shorter) => (steps, merged_any) = (shorter, true),
                None => later += 1,
            }
        }
    }
    steps
}

/// Digging to ore yields stone, so stone that is needed only afterwards is not worth fetching first.
fn comes_on_the_way(step: &Step, before: &[Step]) -> bool {
    let digs_deep = |step: &Step| matches!(step, Step::Mine { blocks, .. } if data::ore_depth(blocks[0]).is_some());
    matches!(step, Step::Mine { blocks, .. } if blocks[0] == "stone") && before.iter().any(digs_deep)
}

fn merge(first: &Step, second: &Step) -> Option<Step> {
    let mut both = first.clone();
    match (&mut both, second) {
        (Step::Mine { blocks, items, count, .. }, Step::Mine { blocks: also, items: others, count: more, .. })
            if blocks[0] == also[0] && items[0] == others[0] =>
        {
            blocks.retain(|block| also.contains(block));
            items.retain(|item| others.contains(item));
            *count += more;
        }
        (Step::Hunt { mobs, item, count, .. }, Step::Hunt { mobs: also, item: other, count: more, .. })
            if mobs == also && item == other =>
        {
            *count += more;
        }
        (Step::Craft { grid, times, count, .. }, Step::Craft { grid: other, times: again, count: more, .. })
            if grid == other =>
        {
            *times += again;
            *count += more;
        }
        (
            Step::Smelt { input, count, fuel, fuel_count, .. },
            Step::Smelt { input: other, count: more, fuel: same, .. },
        ) if input == other && fuel == same && *count + more <= FURNACE_LOAD => {
            *count += more;
            *fuel_count = (*count * SMELT_TICKS).div_ceil(data::item(fuel)?.fuel_ticks);
        }
        (Step::Work(chore), Step::Work(other)) if (chore.work, chore.item) == (other.work, other.item) => {
            chore.count += other.count;
            chore.seconds += other.seconds;
            for (item, more) in &other.inputs {
                chore.inputs.iter_mut().find(|(input, _)| input == item)?.1 += more;
            }
        }
        _ => return None,
    }
    Some(both)
}

/// Whether every step has its ingredients, its tools and its station in time.
fn works(steps: &[Step], stock: &Stock, near: &Surroundings) -> bool {
    let mut changes: BTreeMap<Name, i64> = BTreeMap::new();
    steps.iter().all(|step| {
        let held = |changes: &BTreeMap<Name, i64>, name: Name| {
            i64::from(stock.get(name).copied().unwrap_or(0)) + changes.get(name).copied().unwrap_or(0)
        };
        let has = |name: Name| held(&changes, name) > 0;
        let is_equipped = step.tools().iter().all(|options| options.iter().any(|tool| has(tool)))
            && step.station().is_none_or(|station| near.stations.contains(station) || has(station));
        let spent = step.inputs();
        spent.iter().for_each(|(name, count)| *changes.entry(name).or_default() -= i64::from(*count));
        let affordable = spent.iter().all(|(name, _)| held(&changes, name) >= 0);
        let (made, count) = step.output();
        *changes.entry(made).or_default() += i64::from(count);
        is_equipped && affordable
    })
}
