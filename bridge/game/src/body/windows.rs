//! Opening windows and clicking their slots.

use std::ops::Range;

use azalea::{
    BlockPos, inventory::operations::ClickType, protocol::packets::game::ServerboundContainerClose,
    registry::builtin::MenuKind,
};
use echo_tools::{ToolError, words};

use super::{Body, Outcome, Recipient, SERVER_ANSWER_TICKS, packets};
use crate::{
    data::Name,
    world::{REACH, Session, Stack, Window, shown},
};

const POCKET_SLOTS: u16 = 36;
/// The slot number of a click beside the window.
const OUTSIDE: u16 = -999_i16 as u16;
/// Servers limit how many packets a second a client sends.
const CLICKS_PER_TICK: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Click {
    slot: u16,
    button: u8,
    kind: ClickType,
}

impl Click {
    pub(super) fn left(slot: u16) -> Self {
        Self { slot, button: 0, kind: ClickType::Pickup }
    }

    /// It changes nothing while the cursor is empty.
    pub(super) fn nothing() -> Self {
        Self::left(OUTSIDE)
    }

    pub(super) fn right(slot: u16) -> Self {
        Self { slot, button: 1, kind: ClickType::Pickup }
    }

    pub(super) fn shift(slot: u16) -> Self {
        Self { slot, button: 0, kind: ClickType::QuickMove }
    }

    pub(super) fn swap(slot: u16, key: u8) -> Self {
        Self { slot, button: key, kind: ClickType::Swap }
    }

    pub(super) fn throw(slot: u16, whole: bool) -> Self {
        Self { slot, button: whole.into(), kind: ClickType::Throw }
    }
}

/// The clicks that move items of one kind from `sources` to `targets`. Each is a slot with a count.
pub(super) fn deal(sources: &[(u16, u32)], targets: &[(u16, u32)]) -> Vec<Click> {
    let mut clicks = Vec::new();
    let mut sources = sources.iter();
    let mut origin = 0;
    let mut in_hand = 0;
    for &(target, mut wanted) in targets {
        while wanted > 0 {
            if in_hand == 0 {
                let Some(source) = sources.next() else { return clicks };
                (origin, in_hand) = *source;
                clicks.push(Click::left(origin));
            }
            let moved = wanted.min(in_hand);
            if moved == in_hand {
                clicks.push(Click::left(target));
            } else {
                clicks.extend(std::iter::repeat_n(Click::right(target), moved as usize));
            }
            wanted -= moved;
            in_hand -= moved;
        }
    }
    clicks.extend((in_hand > 0).then(|| Click::left(origin)));
    clicks
}

impl Body {
    /// Returns once the server has answered every click.
    pub(super) async fn click(&self, clicks: &[Click]) -> Outcome {
        let _mid_click = self.uninterrupted();
        let window_id = || self.world().inventory.window.as_ref().map_or(0, |window| window.id);
        let window = window_id();
        let answered = self.world().inventory.refreshes + clicks.len() as u64;
        self.release();
        for batch in clicks.chunks(CLICKS_PER_TICK) {
            batch
                .iter()
                .for_each(|click| self.send(packets::click(window, click.slot as i16, click.button, click.kind)));
            self.tick().await?;
            if window_id() != window {
                return Err(closed());
            }
        }
        // Whoever clicked checks the slots, so a missing answer is no error here.
        self.wait_for(SERVER_ANSWER_TICKS, |world| world.inventory.refreshes >= answered).await?;
        if window_id() == window { Ok(()) } else { Err(closed()) }
    }

    /// Opens the window of a block in reach. It refuses a furnace that holds someone else's things.
    pub(crate) async fn open(&self, cell: BlockPos) -> Outcome<Window> {
        self.close_window().await?;
        let name = self.terrain().name(cell);
        let at = shown(cell);
        let shut = || ToolError::failed(words!("did-not-open", block = name, at = &at));
        let hit = self.terrain().aim(self.me().eye(), cell, REACH).ok_or_else(shut)?;
        let opened = |world: &Session| world.inventory.window.clone().filter(|window| !window.slots.is_empty());
        let sequence = self.use_block(hit).await?;
        self.confirmed(sequence, |world| opened(world).is_some()).await?;
        let window = opened(&self.world()).ok_or_else(shut)?;
        // Blaze powder stays in a brewing stand between batches.
        let working_slots = match window.kind {
            MenuKind::Furnace | MenuKind::BlastFurnace | MenuKind::Smoker => 3,
            MenuKind::BrewingStand => 4,
            _ => 0,
        };
        let is_loaded = window.slots.iter().take(working_slots).any(Option::is_some);
        if is_loaded && !self.notes().loaded_stations.contains(&cell) {
            self.close_window().await?;
            return Err(ToolError::failed(words!("station-in-use", block = name, at = &at)));
        }
        Ok(window)
    }

    /// Says whose the things in a furnace are: the bot's from when it loads one until it has emptied it.
    pub(crate) fn note_loaded(&self, station: BlockPos, is_loaded: bool) {
        let loaded = &mut self.notes().loaded_stations;
        loaded.retain(|other| *other != station);
        loaded.extend(is_loaded.then_some(station));
    }

    pub(crate) async fn close_window(&self) -> Outcome {
        if let Some(container_id) = self.open_window_id() {
            self.send(ServerboundContainerClose { container_id });
            self.tick().await?;
        }
        Ok(())
    }

    /// The player's own window counts as open while something is on the cursor or in the grid.
    pub(super) fn open_window_id(&self) -> Option<i32> {
        let inventory = &self.world().inventory;
        inventory.is_in_use().then(|| inventory.window.as_ref().map_or(0, |window| window.id))
    }

    /// Fills slots of a crafting grid or a furnace from the pockets. Each target is a slot with a count.
    pub(crate) async fn load(&self, loads: &[(Name, Vec<(u16, u32)>)]) -> Outcome {
        self.require_hands("craft")?;
        let mut clicks = Vec::new();
        for (item, targets) in loads {
            let inventory = &self.world().inventory;
            let stacks = self.meant(&[item]).into_iter();
            let sources: Vec<_> = stacks.map(|(slot, stack)| (inventory.in_window(slot), stack.count)).collect();
            clicks.extend(deal(&sources, targets));
        }
        self.click(&clicks).await
    }

    /// Moves whatever is in these slots of a crafting grid or a furnace to the pockets.
    pub(crate) async fn unload(&self, slots: impl IntoIterator<Item = u16>) -> Outcome {
        let filled = slots.into_iter().filter(|slot| self.world().inventory.window_slot(*slot).is_some());
        self.click(&filled.map(Click::shift).collect::<Vec<_>>()).await
    }

    /// Moves up to `count` of the items from the pockets into the open container at `cell`.
    pub(crate) async fn store(&self, cell: BlockPos, items: &[Name], count: u32) -> Outcome {
        self.ask_to_part_with(items, count, Recipient::Block(cell)).await?;
        let (container, pockets) = self.halves()?;
        self.shift(pockets, container, items, count).await
    }

    /// Moves up to `count` of the items from the open container to the pockets.
    pub(crate) async fn withdraw(&self, items: &[Name], count: u32) -> Outcome {
        let (container, pockets) = self.halves()?;
        self.shift(container, pockets, items, count).await
    }

    /// The open window's own slots, and the pockets' slots in it.
    fn halves(&self) -> Outcome<(Range<u16>, Range<u16>)> {
        let size = self.world().inventory.window.as_ref().ok_or_else(closed)?.slots.len() as u16;
        Ok((0..size, size..size + POCKET_SLOTS))
    }

    /// Shift-clicks whole stacks, and deals out the last part.
    async fn shift(&self, from: Range<u16>, to: Range<u16>, items: &[Name], mut left: u32) -> Outcome {
        let stack_in = |slot: u16| self.world().inventory.window_slot(slot);
        let mut from: Vec<_> = from.collect();
        from.sort_by_key(|slot| stack_in(*slot).is_some_and(|stack| stack.is_special));
        for slot in from {
            let Some(stack) = stack_in(slot).filter(|stack| left > 0 && self.is_meant(stack, items)) else { continue };
            let has_room =
                |there: Stack| (there.name, there.variant) == (stack.name, stack.variant) && there.room() >= left;
            let empty = to.clone().find(|target| stack_in(*target).is_none());
            let clicks = match empty.or_else(|| to.clone().find(|target| stack_in(*target).is_some_and(has_room))) {
                _ if stack.count <= left => vec![Click::shift(slot)],
                Some(target) => deal(&[(slot, stack.count)], &[(target, left)]),
                None => Vec::new(),
            };
            self.click(&clicks).await?;
            left -= stack.count.min(left);
        }
        Ok(())
    }
}

pub(super) fn closed() -> ToolError {
    ToolError::failed(words!("window-was-closed"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dealing_splits_stacks_and_returns_the_rest() {
        let (left, right) = (Click::left, Click::right);
        let clicks = deal(&[(10, 3), (11, 5)], &[(1, 2), (2, 2)]);
        assert_eq!(clicks, [left(10), right(1), right(1), left(2), left(11), right(2), left(11)]);
        assert_eq!(deal(&[(10, 1)], &[(1, 2)]), [left(10), left(1)]);
    }
}
