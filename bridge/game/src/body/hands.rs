//! Holding, wearing, using, eating and throwing items.

use azalea::{
    inventory::ItemStack,
    protocol::packets::game::{
        ServerboundSetCarriedItem, ServerboundSetCreativeModeSlot, ServerboundSwing, ServerboundUseItem,
        s_interact::InteractionHand,
    },
    registry::builtin::ItemKind,
};
use echo_tools::{ToolError, words};

use super::{Body, Keys, Outcome, Recipient, SERVER_ANSWER_TICKS, Tick, packets, windows::Click};
use crate::{
    data::{self, Name},
    rules::gear::{self, Wear},
    world::{HOTBAR, OFF_HAND, Session, Stack, mentions, shown},
};

/// The swap button that means the off hand.
const OFF_HAND_KEY: u8 = 40;
const EATING_TICKS: u32 = 32;
/// The reflexes leave the hand alone for at most this long while a script holds the use key.
const LONGEST_USE_TICKS: u64 = 200;

impl Body {
    /// Puts one of `items` in the hand, and returns which.
    pub(crate) async fn hold(&self, items: &[Name]) -> Outcome<Name> {
        self.equip(items, Wear::Hand).await
    }

    pub(crate) async fn equip(&self, items: &[Name], wear: Wear) -> Outcome<Name> {
        self.notes().taken_off.retain(|name| !items.contains(name));
        let equipped = self.equip_matching(|stack| self.is_meant(stack, items), wear).await?;
        equipped.map(|stack| stack.name).ok_or_else(|| self.lacking(items, 1))
    }

    /// From now on the job holds, stores, takes and throws only items whose description has these words.
    pub(crate) fn single_out(&self, words: Option<&str>) {
        self.0.singled_out.replace(words.filter(|words| !words.trim().is_empty()).map(Into::into));
    }

    /// Whether it is one of `items`, and fits any words that single one out.
    pub(crate) fn is_meant(&self, stack: &Stack, items: &[Name]) -> bool {
        let fits = |words: &String| mentions(self.world().inventory.describe(stack), words);
        items.contains(&stack.name) && self.0.singled_out.borrow().as_ref().is_none_or(fits)
    }

    /// The stacks in the pockets that are meant, with their slots. Plain ones come first, so that they go first.
    pub(crate) fn meant(&self, items: &[Name]) -> Vec<(u16, Stack)> {
        let mut stacks: Vec<_> = self.world().inventory.pockets().collect();
        stacks.retain(|(_, stack)| self.is_meant(stack, items));
        stacks.sort_by_key(|(_, stack)| stack.is_special);
        stacks
    }

    /// Returns `None` if the bot has nothing that `suits`.
    pub(crate) async fn equip_matching(&self, suits: impl Fn(&Stack) -> bool, wear: Wear) -> Outcome<Option<Stack>> {
        let equipped = |world: &Session| {
            wear.slot().map_or(world.inventory.held(), |slot| world.inventory.slot(slot)).filter(&suits)
        };
        if let Some(stack) = equipped(&self.world()) {
            return Ok(Some(stack));
        }
        self.require_hands("hold anything")?;
        let _mid_click = self.uninterrupted();
        self.close_window().await?;
        let inventory = self.world().inventory.clone();
        // The hotbar has the highest numbers but for the off hand, and needs no click.
        let handiness = |(slot, _): &(u16, Stack)| if *slot == OFF_HAND { 0 } else { *slot };
        let Some((source, stack)) = inventory.stacks().filter(|(_, stack)| suits(stack)).max_by_key(handiness) else {
            return Ok(None);
        };
        match wear.slot() {
            None => self.take_in_hand(source).await?,
            Some(OFF_HAND) => self.click(&[Click::swap(source, OFF_HAND_KEY)]).await?,
            Some(slot) => self.click(&[Click::left(source), Click::left(slot), Click::left(source)]).await?,
        }
        let refused = || ToolError::failed(words!("equip-refused", item = stack.name));
        equipped(&self.world()).ok_or_else(refused).map(Some)
    }

    /// Holds what is in a slot of the player's own window, which may be nothing.
    async fn take_in_hand(&self, slot: u16) -> Outcome {
        let inventory = self.world().inventory.clone();
        let mut key = slot.wrapping_sub(HOTBAR) as u8;
        if !(HOTBAR..OFF_HAND).contains(&slot) {
            let free = inventory.empty_slots().find(|free| *free >= HOTBAR);
            key = free.map_or(inventory.selected, |free| (free - HOTBAR) as u8);
            self.click(&[Click::swap(slot, key)]).await?;
        }
        if inventory.selected != key {
            self.send(ServerboundSetCarriedItem { slot: key.into() });
            self.tick().await?;
        }
        // A change of weapon starts the arm's recovery again.
        let now = self.now();
        self.control(|controls| controls.last_swing = now);
        Ok(())
    }

    /// Holds this very tool. With none, holds something that does not wear out.
    pub(crate) async fn hold_tool(&self, tool: Option<Stack>) -> Outcome {
        let Some(tool) = tool else {
            self.hold_nothing_that(|stack| stack.uses_left().is_some()).await?;
            let still_held = self.world().inventory.held().filter(gear::is_spared);
            let full = |held: Stack| words!("no-room-to-spare", item = held.name);
            return still_held.map_or(Ok(()), |held| Err(ToolError::failed(full(held))));
        };
        self.equip_matching(|stack| *stack == tool, Wear::Hand).await.map(drop)
    }

    /// Empties the hand, or fills it with something harmless, if it can.
    pub(crate) async fn hold_nothing_that(&self, is_unwanted: impl Fn(&Stack) -> bool) -> Outcome {
        let inventory = self.world().inventory.clone();
        if !inventory.held().is_some_and(|held| is_unwanted(&held)) {
            return Ok(());
        }
        let harmless = inventory.pockets().filter(|(_, stack)| !is_unwanted(stack)).map(|(slot, _)| slot);
        let Some(slot) = inventory.empty_slots().chain(harmless).max() else { return Ok(()) };
        self.close_window().await?;
        self.take_in_hand(slot).await
    }

    /// Moves worn and off-hand items that `suit` into the pockets, and returns their names.
    pub(crate) async fn take_off(&self, suits: impl Fn(&Stack) -> bool) -> Outcome<Vec<Name>> {
        self.require_hands("take anything off")?;
        let _mid_click = self.uninterrupted();
        self.close_window().await?;
        let worn: Vec<_> = self.world().inventory.worn().filter(|(_, stack)| suits(stack)).collect();
        for (slot, stack) in &worn {
            self.notes().taken_off.push(stack.name);
            self.click(&[Click::shift(*slot)]).await?;
            if self.world().inventory.slot(*slot).is_some() {
                let name = stack.name;
                return Err(ToolError::failed(words!("stays-on", item = name)));
            }
        }
        Ok(worn.iter().map(|(_, stack)| stack.name).collect())
    }

    /// Takes off what it wears of these items, if the pockets alone hold fewer than `count`.
    pub(crate) async fn pocket(&self, items: &[Name], count: u32) -> Outcome {
        if self.count(items) < count && self.count(items) < self.world().inventory.count_all(items) {
            self.take_off(|stack| items.contains(&stack.name)).await?;
        }
        Ok(())
    }

    pub(crate) fn lacking(&self, items: &[Name], wanted: u32) -> ToolError {
        if let Err(unknown) = self.world().inventory.require_known() {
            return unknown;
        }
        let message = match self.world().inventory.count_all(items) {
            0 => words!("have-none", item = data::label(items)),
            have if have >= wanted && self.0.singled_out.borrow().is_some() => {
                words!("none-that-fits", item = data::label(items))
            }
            have => words!("have-too-few", have = have, count = wanted, item = data::label(items)),
        };
        ToolError::failed(message)
    }

    /// In creative mode, takes `count` more from the creative inventory.
    pub(crate) async fn take_from_creative(&self, item: Name, count: u32) -> Outcome {
        let kind: ItemKind = item.parse().map_err(|_| ToolError::invalid(format!("{item} is not an item.")))?;
        let _mid_click = self.uninterrupted();
        self.close_window().await?;
        let wanted = self.count(&[item]) + count;
        let mut left = count;
        let slots: Vec<_> = self.world().inventory.empty_slots().rev().collect();
        for slot_num in slots {
            let portion = left.min(Stack::new(kind, 0).room());
            if portion > 0 {
                self.send(ServerboundSetCreativeModeSlot {
                    slot_num,
                    item_stack: ItemStack::new(kind, portion as i32),
                });
            }
            left -= portion;
        }
        // The server does not echo those packets, but it answers a click with the whole inventory.
        self.click(&[Click::nothing()]).await?;
        if self.count(&[item]) < wanted {
            let cause = if left > 0 { words!("cause-full") } else { words!("cause-refused") };
            return Err(ToolError::failed(words!("creative-not-taken", count = count, item = item, cause = cause)));
        }
        Ok(())
    }

    pub(super) fn swing(&self) {
        self.send(ServerboundSwing { hand: InteractionHand::MainHand });
    }

    /// Presses the use key and keeps it down, after the job too. Returns once the server has dealt with it.
    pub(crate) async fn start_using(&self, off_hand: bool) -> Outcome {
        self.require_hands("use items")?;
        let inventory = self.world().inventory.clone();
        let held = if off_hand { inventory.slot(OFF_HAND) } else { inventory.held() };
        let held = held.ok_or_else(|| ToolError::failed(words!("that-hand-is-empty")))?;
        let here = self.me().eye().into();
        let verdict = self.policy().await?.use_item(held.kind, here);
        self.obey(verdict, &words!("act-use-at", item = held.name, at = shown(here))).await?;
        let sequence = self.send_use(off_hand);
        let now = self.now();
        self.control(|controls| controls.using_since = Some(now));
        if !self.wait_for(SERVER_ANSWER_TICKS, |world| world.acknowledged >= sequence).await? {
            return Err(ToolError::failed(words!("no-answer-to-use", item = held.name)));
        }
        Ok(())
    }

    pub(crate) fn stop_using(&self) {
        self.send(packets::release_item());
        self.control(|controls| controls.using_since = None);
    }

    /// Whether a reflex may change what the hand holds for the sake of a chore.
    pub(crate) fn is_hand_free(&self) -> bool {
        let using_since = self.avatar().controls.lock().using_since;
        using_since.is_none_or(|since| self.now() - since > LONGEST_USE_TICKS) && !self.me().sleeping
    }

    pub(super) fn send_use(&self, off_hand: bool) -> u32 {
        let me = self.me();
        let seq = self.next_sequence();
        let hand = if off_hand { InteractionHand::OffHand } else { InteractionHand::MainHand };
        self.send(ServerboundUseItem { hand, seq, y_rot: me.yaw, x_rot: me.pitch });
        seq
    }

    pub(crate) async fn eat(&self, foods: &[Name]) -> Outcome<Name> {
        let _mid_meal = self.uninterrupted();
        let food = self.hold(foods).await?;
        let had = self.count(&[food]);
        let fed = self.me().food;
        self.press(Keys { jump: self.me().in_water, ..Keys::default() });
        self.send_use(false);
        self.control(|controls| controls.is_using = true);
        for _ in 0..EATING_TICKS + SERVER_ANSWER_TICKS {
            if self.count(&[food]) < had || self.tick().await? == Tick::Resumed {
                break;
            }
        }
        self.control(|controls| controls.is_using = false);
        if self.count(&[food]) >= had {
            self.stop_using();
            return Err(ToolError::failed(words!("meal-refused", item = food)));
        }
        self.wait_for(10, |world| world.me.food != fed).await?;
        Ok(food)
    }

    /// Throws `count` of the items at a point.
    pub(crate) async fn throw(&self, items: &[Name], count: u32, at: azalea::Vec3, to: Recipient<'_>) -> Outcome {
        self.require_hands("hand anything over")?;
        self.ask_to_part_with(items, count, to).await?;
        let _mid_click = self.uninterrupted();
        self.pocket(items, count).await?;
        self.close_window().await?;
        self.look_at(at);
        self.tick().await?;
        let had = self.count(items);
        if had < count {
            return Err(self.lacking(items, count));
        }
        let since = self.now();
        let mut clicks = Vec::new();
        let mut left = count;
        for (slot, stack) in self.meant(items) {
            let whole = stack.count <= left;
            clicks.extend(std::iter::repeat_n(Click::throw(slot, whole), if whole { 1 } else { left as usize }));
            left -= stack.count.min(left);
        }
        self.click(&clicks).await?;
        let thrown = had.saturating_sub(self.count(items));
        self.tick().await?;
        let world = self.world();
        self.notes().leave_alone(world.entities.iter().filter(|entity| entity.since >= since).map(|entity| entity.id));
        if thrown < count {
            return Err(ToolError::failed(words!(
                "dropped-too-few",
                thrown = thrown,
                count = count,
                item = data::label(items)
            )));
        }
        Ok(())
    }
}
