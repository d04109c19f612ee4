//! Working a furnace.

use echo_tools::ToolError;

use super::{
    Act, Outcome,
    window::{Click, deal},
};
use crate::{
    data::{self, SMELT_TICKS},
    sense::{Window, shown},
};

const INPUT: u16 = 0;
const FUEL: u16 = 1;
const OUTPUT: u16 = 2;

impl Act {
    /// The plain fuel carried that best smelts `count` of `input`, and how much of it.
    pub(crate) fn choose_fuel(&self, input: &str, count: u32) -> Outcome<(&'static str, u32)> {
        const BEST_FIRST: [&str; 8] =
            ["coal", "_planks", "_log", "stick", "_slab", "kelp_block", "coal_block", "bamboo"];
        let stock = self.see().inventory.stock();
        let fuels = stock.iter().filter_map(|(name, have)| {
            let item = data::item(name).filter(|item| item.fuel_ticks > 0)?;
            let needed = (count * SMELT_TICKS).div_ceil(item.fuel_ticks);
            let spare = have.saturating_sub(if name == input { count } else { 0 });
            let rank = BEST_FIRST.iter().position(|ending| name.ends_with(ending))?;
            (needed <= spare.min(item.stack_size)).then_some((rank, item.name, needed))
        });
        let (coal, planks) = (count.div_ceil(8), (count * 2).div_ceil(3));
        let none = || ToolError::failed(format!("I need fuel for {count} {input}: {coal} coal or {planks} planks."));
        fuels.min().map(|(_, fuel, needed)| (fuel, needed)).ok_or_else(none)
    }

    /// Smelts at most a stack, and waits for it.
    pub(crate) async fn smelt(
        &self,
        input: &'static str,
        output: &'static str,
        count: u32,
        fuel: (&'static str, u32),
    ) -> Outcome {
        let is_free = |window: &Window| {
            let holds_only = |slot: u16, item| {
                window.slots.get(usize::from(slot)).is_some_and(|stack| stack.is_none_or(|stack| stack.name == item))
            };
            holds_only(INPUT, input) && holds_only(OUTPUT, output)
        };
        let furnace = self.open_station("furnace", is_free).await?;
        let slot = |slot: u16| self.see().inventory.window_slot(slot);
        let had = self.count(&[output]);
        // Fuel that someone left is used if it is the same, and otherwise set aside.
        if slot(FUEL).is_some_and(|stack| stack.name != fuel.0) {
            self.click(&[Click::shift(FUEL)]).await?;
        }
        for (target, (item, wanted)) in [(INPUT, (input, count)), (FUEL, fuel)] {
            let missing = wanted.saturating_sub(slot(target).map_or(0, |stack| stack.count));
            self.click(&deal(&self.sources(item), &[(target, missing)])).await?;
        }
        let waited = async {
            let (mut done, mut idle) = (0, 0);
            while done < count && idle < 2 * SMELT_TICKS {
                self.tick().await?;
                if self.heed().await? || self.see().inventory.window.is_none() {
                    self.open(furnace).await?;
                }
                let now = slot(OUTPUT).map_or(0, |stack| stack.count);
                if now != done {
                    self.progress(format!("Smelted {now} of {count} {output}"), now, count);
                }
                (done, idle) = (now, if now == done { idle + 1 } else { 0 });
            }
            let filled: Vec<_> =
                [OUTPUT, INPUT, FUEL].into_iter().filter(|at| slot(*at).is_some()).map(Click::shift).collect();
            self.click(&filled).await?;
            self.close_window().await
        };
        waited
            .await
            .map_err(|error: ToolError| error.and(format!("The {input} is in the furnace at {}.", shown(furnace))))?;
        match self.count(&[output]).saturating_sub(had) {
            made if made >= count => Ok(()),
            made => {
                self.stations.lock().retain(|station| *station != furnace);
                let at = shown(furnace);
                Err(ToolError::failed(format!(
                    "I got {made} of {count} {output} from the furnace at {at}: it stopped, or I have no room."
                )))
            }
        }
    }
}
