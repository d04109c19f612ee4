//! Opening windows and clicking their slots.

use azalea::{BlockPos, inventory::operations::ClickType, protocol::packets::game::ServerboundContainerClose};
use echo_tools::ToolError;

use super::{Act, Outcome, PATIENCE, Way};
use crate::{
    net::wire,
    sense::{REACH, Session, Window, shown},
};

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

    fn right(slot: u16) -> Self {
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
    let (mut clicks, mut sources) = (Vec::new(), sources.iter());
    let (mut origin, mut in_hand) = (0, 0);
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
            (wanted, in_hand) = (wanted - moved, in_hand - moved);
        }
    }
    clicks.extend((in_hand > 0).then(|| Click::left(origin)));
    clicks
}

impl Act {
    /// Returns once the server has answered every click.
    pub(super) async fn click(&self, clicks: &[Click]) -> Outcome {
        let (window, before) = (self.window_id(), self.see().inventory.refreshes);
        self.release();
        for batch in clicks.chunks(CLICKS_PER_TICK) {
            if self.window_id() != window {
                return Err(ToolError::failed("The server closed the window while I was using it."));
            }
            batch.iter().for_each(|click| self.send(wire::click(window, click.slot as i16, click.button, click.kind)));
            self.tick().await?;
        }
        // Whoever clicked checks the slots, so a missing answer is no error here.
        self.wait_for(PATIENCE, |session| session.inventory.refreshes >= before + clicks.len() as u64).await.map(drop)
    }

    fn window_id(&self) -> i32 {
        self.see().inventory.window.as_ref().map_or(0, |window| window.id)
    }

    /// The pockets that hold `item`, by their slots in the open window.
    pub(super) fn sources(&self, item: &str) -> Vec<(u16, u32)> {
        let inventory = &self.see().inventory;
        let stacks = inventory.pockets().filter(|(_, stack)| stack.name == item);
        stacks.map(|(slot, stack)| (inventory.in_window(slot), stack.count)).collect()
    }

    /// Walks to a block and opens its window.
    pub(super) async fn open(&self, cell: BlockPos) -> Outcome<Window> {
        self.close_window().await?;
        self.reach(cell, Way::Walk).await?;
        let (name, at) = (self.terrain().name(cell), shown(cell));
        let shut = || ToolError::failed(format!("The {name} at {at} did not open. It may be blocked or protected."));
        let hit = self.terrain().aim(self.me().eye(), cell, REACH).ok_or_else(shut)?;
        let opened = |session: &Session| session.inventory.window.clone().filter(|window| !window.slots.is_empty());
        let sequence = self.click_block(hit, false).await?;
        self.confirmed(sequence, |session| opened(session).is_some()).await?;
        opened(&self.see()).ok_or_else(shut)
    }

    pub(crate) async fn close_window(&self) -> Outcome {
        if self.see().inventory.is_in_use() {
            self.shut_window();
            self.tick().await?;
        }
        Ok(())
    }

    pub(super) fn shut_window(&self) {
        self.send(ServerboundContainerClose { container_id: self.window_id() });
    }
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
