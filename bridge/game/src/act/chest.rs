//! Chests, barrels and other plain containers.

use azalea::{BlockPos, registry::builtin::MenuKind};
use echo_tools::{Place, ToolError};

use super::{
    Act, Outcome, amount,
    window::{Click, deal},
};
use crate::{
    plan::Stock,
    sense::{Stack, point_out, shown},
};

/// Some of an item or a group, or all of it.
pub(crate) struct Amount {
    pub(crate) items: Vec<&'static str>,
    pub(crate) count: Option<u32>,
}

impl Act {
    /// Moves items, remembers what is left inside, and returns that with an account of the moves.
    pub(crate) async fn use_chest(&self, cell: BlockPos, put: &[Amount], take: &[Amount]) -> Outcome<(Stock, String)> {
        let name = self.terrain().name(cell);
        let is_container = ["chest", "barrel", "shulker_box", "hopper", "dispenser", "dropper", "unloaded"];
        if !is_container.iter().any(|ending| name.ends_with(ending)) {
            let at = shown(cell);
            return Err(ToolError::failed(format!(
                "There is {name} at {at}, and no chest. Use find_blocks to find one."
            )));
        }
        let window = self.open(cell).await?;
        if matches!(window.kind, MenuKind::Crafting | MenuKind::Furnace) {
            return Err(ToolError::failed(format!("The block at {} is not a chest.", shown(cell))));
        }
        let size = window.slots.len() as u16;
        let (mut account, mut short) = (String::new(), false);
        let moves = put.iter().map(|wanted| (wanted, true)).chain(take.iter().map(|wanted| (wanted, false)));
        for (wanted, inward) in moves {
            let (from, to) = if inward { (size..size + 36, 0..size) } else { (0..size, size..size + 36) };
            let held = self.total(from.clone(), &wanted.items);
            let count = wanted.count.unwrap_or(held);
            self.shift(from.clone(), to, &wanted.items, count).await.map_err(|error| error.and(&account))?;
            let moved = held.saturating_sub(self.total(from, &wanted.items));
            account += &format!("{} {}", if inward { "Put in" } else { "Took" }, amount(moved, &wanted.items));
            if moved < count || count == 0 {
                short = true;
                account += match (moved < held, inward) {
                    (true, true) => ": the chest has no more room",
                    (true, false) => ": I have no more room",
                    (false, true) => ": I have no more",
                    (false, false) => ": the chest has no more",
                };
            }
            account += ". ";
        }
        let mut contents = Stock::new();
        for (_, stack) in self.stacks_in(0..size) {
            *contents.entry(stack.name.into()).or_default() += stack.count;
        }
        self.close_window().await?;
        let listed: Vec<_> = contents.iter().map(|(item, count)| format!("{count} {item}")).collect();
        let note = format!("It holds {}.", if listed.is_empty() { "nothing".into() } else { listed.join(", ") });
        account += &note;
        self.remember_chest(cell, note).await;
        if short { Err(ToolError::failed(account)) } else { Ok((contents, account)) }
    }

    async fn remember_chest(&self, cell: BlockPos, note: String) {
        let (name, places) = (format!("chest at {} {} {}", cell.x, cell.y, cell.z), &self.0.setup.places);
        let known = places.places().await.unwrap_or_default().into_iter().find(|place| place.name == name);
        let place = Place {
            name,
            position: point_out(cell.to_vec3_floored()),
            dimension: self.see().dimension.clone(),
            protected_radius: known.as_ref().and_then(|place| place.protected_radius),
            note: Some(note),
        };
        if known.as_ref() != Some(&place)
            && let Err(error) = places.save_place(place).await
        {
            tracing::warn!(kind = ?error.kind, "a chest's contents were not saved");
        }
    }

    fn stacks_in(&self, slots: std::ops::Range<u16>) -> Vec<(u16, Stack)> {
        let inventory = &self.see().inventory;
        slots.filter_map(|slot| Some((slot, inventory.window_slot(slot)?))).collect()
    }

    fn total(&self, slots: std::ops::Range<u16>, items: &[&str]) -> u32 {
        self.stacks_in(slots)
            .iter()
            .filter(|(_, stack)| items.contains(&stack.name))
            .map(|(_, stack)| stack.count)
            .sum()
    }

    /// Shift-clicks whole stacks, and deals out the last part.
    async fn shift(
        &self,
        from: std::ops::Range<u16>,
        to: std::ops::Range<u16>,
        items: &[&str],
        mut left: u32,
    ) -> Outcome {
        for (slot, stack) in self.stacks_in(from).into_iter().filter(|(_, stack)| items.contains(&stack.name)) {
            let clicks = if stack.count <= left {
                vec![Click::shift(slot)]
            } else {
                let inventory = &self.see().inventory;
                let fits = |target: &u16| {
                    inventory.window_slot(*target).is_some_and(|there| there.name == stack.name && there.room() >= left)
                };
                let target = to
                    .clone()
                    .find(|target| inventory.window_slot(*target).is_none())
                    .or_else(|| to.clone().find(fits));
                target.map(|target| deal(&[(slot, stack.count)], &[(target, left)])).unwrap_or_default()
            };
            self.click(&clicks).await?;
            left -= stack.count.min(left);
        }
        Ok(())
    }
}
