//! Holding, wearing, using, eating and handing over items.

use azalea::{
    BlockPos,
    core::direction::Direction,
    protocol::packets::game::{
        ServerboundPlayerAction, ServerboundSetCarriedItem, ServerboundSwing, ServerboundUseItem,
        s_interact::InteractionHand, s_player_action::Action,
    },
};
use echo_tools::ToolError;

use super::{Act, Keys, Outcome, PATIENCE, Way, amount, window::Click};
use crate::{
    data::{self, ArmourSlot},
    net::wire,
    sense::{HOTBAR, Hit, OFF_HAND, Session, Stack},
};

/// The swap button that means the off hand.
const OFF_HAND_KEY: u8 = 40;

/// Where an item is equipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Wear {
    Hand,
    OffHand,
    Head,
    Torso,
    Legs,
    Feet,
}

impl Wear {
    pub(crate) fn usual(item: &str) -> Self {
        match data::item(item).and_then(|item| item.armour.as_ref()).map(|armour| armour.slot) {
            Some(ArmourSlot::Head) => Self::Head,
            Some(ArmourSlot::Torso) => Self::Torso,
            Some(ArmourSlot::Legs) => Self::Legs,
            Some(ArmourSlot::Feet) => Self::Feet,
            None if item == "elytra" => Self::Torso,
            None if matches!(item, "shield" | "totem_of_undying") => Self::OffHand,
            None => Self::Hand,
        }
    }

    pub(super) fn slot(self) -> Option<u16> {
        match self {
            Self::Hand => None,
            Self::OffHand => Some(OFF_HAND),
            Self::Head => Some(5),
            Self::Torso => Some(6),
            Self::Legs => Some(7),
            Self::Feet => Some(8),
        }
    }
}

impl Act {
    pub(super) fn tools_carried(&self) -> Vec<&'static str> {
        let is_tool = |stack: &Stack| stack.facts().is_some_and(|item| item.tool.is_some());
        self.see().inventory.pockets().map(|(_, stack)| stack).filter(is_tool).map(|stack| stack.name).collect()
    }

    /// Puts one of `items` in the hand, and returns which.
    pub(crate) async fn hold(&self, items: &[&'static str]) -> Outcome<&'static str> {
        self.equip(items, Wear::Hand).await
    }

    /// With no tool to use, holds something that does not wear out.
    pub(super) async fn hold_tool(&self, tool: Option<&'static str>) -> Outcome {
        if let Some(tool) = tool {
            return self.hold(&[tool]).await.map(drop);
        }
        let inventory = self.see().inventory.clone();
        let wears =
            |key: u8| inventory.slot(HOTBAR + u16::from(key)).and_then(|stack| stack.facts()?.durability).is_some();
        match (0..9).find(|key| wears(inventory.selected) && !wears(*key)) {
            Some(key) => self.select(key).await,
            None => Ok(()),
        }
    }

    /// Frees the hand if it can, so that a click does not place or use what it held.
    pub(crate) async fn empty_hand(&self) -> Outcome {
        let inventory = self.see().inventory.clone();
        match inventory.empty_slots().next_back().filter(|_| inventory.held().is_some()) {
            Some(slot @ HOTBAR..) => self.select((slot - HOTBAR) as u8).await,
            Some(slot) => self.click(&[Click::swap(slot, inventory.selected)]).await,
            None => Ok(()),
        }
    }

    async fn select(&self, key: u8) -> Outcome {
        if self.see().inventory.selected != key {
            self.send(ServerboundSetCarriedItem { slot: key.into() });
            self.tick().await?;
        }
        Ok(())
    }

    pub(crate) async fn equip(&self, items: &[&'static str], wear: Wear) -> Outcome<&'static str> {
        let equipped = |session: &Session| {
            let stack = wear.slot().map_or(session.inventory.held(), |slot| session.inventory.slot(slot));
            stack.map(|stack| stack.name).filter(|name| items.contains(name))
        };
        if let Some(name) = equipped(&self.see()) {
            return Ok(name);
        }
        self.close_window().await?;
        let inventory = self.see().inventory.clone();
        let candidates = inventory.stacks().filter(|(_, stack)| items.contains(&stack.name));
        let nearest = candidates.max_by_key(|(slot, _)| if *slot == OFF_HAND { 0 } else { *slot });
        let (source, stack) = nearest.ok_or_else(|| self.lacking(items, 1))?;
        match wear.slot() {
            None if (HOTBAR..OFF_HAND).contains(&source) => self.select((source - HOTBAR) as u8).await?,
            None => {
                let free = inventory.empty_slots().find(|slot| *slot >= HOTBAR);
                let key = free.map_or(inventory.selected, |slot| (slot - HOTBAR) as u8);
                self.click(&[Click::swap(source, key)]).await?;
                self.select(key).await?;
            }
            Some(OFF_HAND) => self.click(&[Click::swap(source, OFF_HAND_KEY)]).await?,
            Some(slot) => self.click(&[Click::left(source), Click::left(slot), Click::left(source)]).await?,
        }
        if wear == Wear::Hand {
            let now = self.see().ticks;
            self.0.controls.lock().last_swing = now;
        }
        let refused = || ToolError::failed(format!("The server did not let me equip the {} there.", stack.name));
        equipped(&self.see()).ok_or_else(refused)
    }

    pub(crate) fn lacking(&self, items: &[&'static str], wanted: u32) -> ToolError {
        let message = match self.count(items) {
            0 => format!("I have no {}.", data::label(items)),
            have => format!("I have {have} of {}.", amount(wanted, items)),
        };
        ToolError::failed(message).and("Use obtain to get more.")
    }

    pub(super) fn swing(&self) {
        self.send(ServerboundSwing { hand: InteractionHand::MainHand });
    }

    /// Looks at the point and right-clicks it. Returns the click's number.
    pub(crate) async fn click_block(&self, hit: Hit, sneak: bool) -> Outcome<u32> {
        self.release();
        self.0.controls.lock().keys.sneak = sneak;
        self.look_at(hit.point);
        self.tick().await?;
        let sequence = self.next_sequence();
        self.send(wire::use_on(hit.block, hit.face, hit.point, sequence));
        self.swing();
        self.tick().await?;
        self.release();
        Ok(sequence)
    }

    /// Presses the use key. With `keep`, the reflexes leave the hand alone until it is released.
    pub(crate) fn use_item(&self, off_hand: bool, keep: bool) {
        let (me, seq) = (self.me(), self.next_sequence());
        let hand = if off_hand { InteractionHand::OffHand } else { InteractionHand::MainHand };
        self.send(ServerboundUseItem { hand, seq, y_rot: me.yaw, x_rot: me.pitch });
        let now = self.see().ticks;
        self.0.controls.lock().reflexes.keep_hand(keep.then_some(now));
    }

    pub(crate) fn release_item(&self) {
        let (action, pos) = (Action::ReleaseUseItem, BlockPos::default());
        self.send(ServerboundPlayerAction { action, pos, direction: Direction::Down, seq: 0 });
        self.0.controls.lock().reflexes.keep_hand(None);
    }

    /// The most filling food that is safe and ordinary. A starving bot also takes rotten flesh.
    pub(crate) fn best_food(&self) -> Option<&'static str> {
        let session = self.see();
        let foods =
            session.inventory.pockets().filter_map(|(_, stack)| Some((stack.name, stack.facts()?.food.as_ref()?)));
        let ordinary = foods.filter(|(name, food)| {
            (food.safe && !name.ends_with("golden_apple"))
                || (session.me.food <= 4 && matches!(*name, "rotten_flesh" | "chicken"))
        });
        ordinary.max_by_key(|(_, food)| (food.safe, food.points + food.saturation as u32)).map(|(name, _)| name)
    }

    pub(crate) async fn eat(&self, foods: &[&'static str]) -> Outcome<&'static str> {
        let food = self.hold(foods).await?;
        let (had, fed) = (self.count(&[food]), self.me().food);
        self.press(Keys { jump: self.me().in_water, ..Keys::default() });
        self.use_item(false, false);
        let eaten = self.wait_for(32 + PATIENCE, |session| session.inventory.count(&[food]) < had).await;
        if eaten != Ok(true) {
            self.release_item();
            eaten?;
            return Err(ToolError::failed(format!("The server did not let me eat the {food}.")));
        }
        self.wait_for(10, |session| session.me.food != fed).await?;
        Ok(food)
    }

    /// Whether any of these that the bot carries is valuable.
    pub(crate) fn treasures(&self, items: &[&str]) -> bool {
        self.see().inventory.pockets().any(|(_, stack)| items.contains(&stack.name) && stack.is_valuable())
    }

    /// Throws `count` of the items the way the bot is looking.
    pub(crate) async fn throw(&self, items: &[&'static str], count: u32) -> Outcome {
        self.close_window().await?;
        let (had, since, mut left, mut clicks) = (self.count(items), self.see().ticks, count, Vec::new());
        if had < count {
            return Err(self.lacking(items, count));
        }
        for (slot, stack) in self.see().inventory.pockets().filter(|(_, stack)| items.contains(&stack.name)) {
            let whole = stack.count <= left;
            clicks.extend(std::iter::repeat_n(Click::throw(slot, whole), if whole { 1 } else { left as usize }));
            left -= stack.count.min(left);
        }
        self.click(&clicks).await?;
        let thrown = had.saturating_sub(self.count(items));
        self.tick().await?;
        let fresh: Vec<_> = self.see().entities.iter().filter(|seen| seen.since >= since).map(|seen| seen.id).collect();
        self.0.controls.lock().reflexes.leave_alone(fresh);
        if thrown < count {
            return Err(ToolError::failed(format!(
                "The server let me drop only {thrown} of {}.",
                amount(count, items)
            )));
        }
        Ok(())
    }

    /// Walks up to a player and throws them the items. Returns how many they were seen to pick up.
    pub(crate) async fn give(&self, player: i32, items: &[&'static str], count: u32) -> Outcome<u32> {
        self.approach(player, 2.2, Way::Walk).await?;
        self.settle().await?;
        let feet = self.see().entities.get(player).map(|seen| seen.position);
        self.look_at(feet.ok_or_else(|| ToolError::failed("I lost sight of them, and kept the items."))?.up(0.3));
        self.tick().await?;
        let before = self.see().entities.taken_by(player, items);
        let taken = |session: &Session| session.entities.taken_by(player, items).saturating_sub(before).min(count);
        self.throw(items, count).await?;
        // A thrown item cannot be picked up for two seconds.
        self.wait_for(40 + PATIENCE, |session| taken(session) == count).await?;
        Ok(taken(&self.see()))
    }
}
