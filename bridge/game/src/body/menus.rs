//! What windows have besides slots to fill: buttons, a text box, a merchant's list, and a result to take.

use azalea::protocol::packets::game::{ServerboundContainerButtonClick, ServerboundRenameItem, ServerboundSelectTrade};
use echo_tools::{Role, ToolError, words};

use super::{
    Body, Outcome,
    windows::{Click, closed, deal},
};
use crate::world::Window;

/// The game ignores a longer name.
const LONGEST_NAME: usize = 50;

/// A click that a caller chose, on a slot by its number in the open window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Press {
    #[default]
    Left,
    Right,
    Shift,
}

impl Body {
    pub(crate) fn window(&self) -> Outcome<Window> {
        self.world().inventory.window.clone().ok_or_else(closed)
    }

    /// Leaves the window open when the job ends.
    pub(crate) fn keep_window(&self) {
        self.0.keeps_window.set(true);
    }

    /// A menu can spend, sell or give away anything, and the bot cannot tell which. So only an owner clicks unasked.
    pub(crate) async fn ask_to_work_menu(&self) -> Outcome {
        if self.call().is_some_and(|call| call.caller().role == Role::Owner) {
            return Ok(());
        }
        let act = words!("act-click-menu", title = self.window()?.title);
        self.ask(&act, &act.to_string()).await
    }

    /// A plugin's menu may answer by closing, or by opening another.
    pub(crate) async fn press_slot(&self, slot: u16, press: Press) -> Outcome {
        self.ask_to_work_menu().await?;
        let window = self.window()?;
        let last = window.slots.len() as u16 + 35;
        if slot > last {
            return Err(ToolError::invalid(words!("no-such-slot", last = last, slot = slot)));
        }
        let click = match press {
            Press::Left => Click::left(slot),
            Press::Right => Click::right(slot),
            Press::Shift => Click::shift(slot),
        };
        let outcome = self.click(&[click]).await;
        self.check()?;
        if self.window().is_ok_and(|now| now.id == window.id) { outcome } else { Ok(()) }
    }

    /// Presses one of an enchanting table's, a stonecutter's or a loom's choices.
    pub(crate) async fn press_button(&self, button_id: u32) -> Outcome {
        self.send(ServerboundContainerButtonClick { container_id: self.window()?.id, button_id });
        self.read_window_again().await
    }

    /// Types in an anvil's text box.
    pub(crate) async fn type_name(&self, name: &str) -> Outcome {
        let is_illegal = |letter: char| letter.is_control() || letter == '§';
        if name.encode_utf16().count() > LONGEST_NAME || name.chars().any(is_illegal) {
            return Err(ToolError::invalid(words!("bad-item-name", most = LONGEST_NAME)));
        }
        self.send(ServerboundRenameItem { name: name.into() });
        self.read_window_again().await
    }

    /// Picks a merchant's offer. The server then moves the payment into the window.
    pub(crate) async fn choose_offer(&self, index: usize) -> Outcome {
        self.send(ServerboundSelectTrade { item: index as u32 });
        self.read_window_again().await
    }

    /// Moves `count` from one slot of the pockets to a slot of the window.
    pub(crate) async fn load_from(&self, pocket: u16, slot: u16, count: u32) -> Outcome {
        let source = self.world().inventory.in_window(pocket);
        let held = self.world().inventory.slot(pocket).map_or(0, |stack| stack.count);
        self.click(&deal(&[(source, held)], &[(slot, count.min(held))])).await
    }

    /// Takes a result once, where a shift-click would take it as often as it could.
    pub(crate) async fn take_once(&self, slot: u16) -> Outcome {
        let target = {
            let inventory = &self.world().inventory;
            let result = inventory.window_slot(slot).ok_or_else(|| ToolError::failed(words!("no-result")))?;
            let mut pockets = inventory.pockets();
            let heap = pockets.find(|(_, there)| {
                (there.kind, there.variant) == (result.kind, result.variant) && there.room() >= result.count
            });
            let free = heap.map(|(pocket, _)| pocket).or_else(|| inventory.empty_slots().next());
            inventory.in_window(free.ok_or_else(|| ToolError::failed(words!("pockets-full")))?)
        };
        self.click(&[Click::left(slot), Click::left(target)]).await
    }

    /// Those packets have no answer of their own, but a click after one brings the whole window.
    async fn read_window_again(&self) -> Outcome {
        if self.world().inventory.cursor.is_some() {
            return self.pause(10).await;
        }
        self.click(&[Click::nothing()]).await?;
        self.pause(1).await
    }
}
