//! The bow and the shield.

use azalea::Vec3;

use super::{Body, Outcome, Tick};
use crate::{
    rules::{
        ballistics,
        gear::{self, Wear},
        property::Reason,
    },
    world::{OFF_HAND, Session, Stack},
};

/// A bow is fully drawn after 20 ticks. The rest allows for a server that lags.
const DRAW_TICKS: u32 = 23;

fn is_usable(stack: &Stack, name: &str) -> bool {
    stack.name == name && !gear::is_spared(stack)
}

impl Body {
    pub(crate) fn can_shoot(&self) -> bool {
        self.carried().iter().any(|stack| is_usable(stack, "bow")) && self.arrows() > 0
    }

    fn arrows(&self) -> u32 {
        self.world().inventory.count_all(&["arrow", "spectral_arrow", "tipped_arrow"])
    }

    /// Draws fully, and shoots at where the target will be. Returns the arrow's ticks of flight, or `None` if
    /// there was no clear shot.
    pub(crate) async fn shoot(&self, id: i32, reason: Reason) -> Outcome<Option<u32>> {
        let Some(target) = self.world().entities.living(id).cloned() else { return Ok(None) };
        self.ask_to_attack(&target, reason).await?;
        if self.equip_matching(|stack| is_usable(stack, "bow"), Wear::Hand).await?.is_none() {
            return Ok(None);
        }
        self.brake().await?;
        self.send_use(false);
        self.control(|controls| controls.is_using = true);
        let mut shot = None;
        for _ in 0..DRAW_TICKS {
            shot = ballistics::clear_shot(&self.world(), id);
            if let Some(shot) = shot {
                self.look_at(self.me().eye() + shot.direction * 8.0);
            }
            self.release();
            if self.tick().await? == Tick::Resumed {
                return Ok(None);
            }
        }
        if shot.is_none() {
            // Letting go would shoot. Changing what the hand holds does not.
            self.hold_nothing_that(|stack| stack.name == "bow").await?;
        }
        self.lower();
        self.tick().await?;
        Ok(shot.map(|shot| shot.ticks))
    }

    /// Takes up a shield that it carries, if the off hand is free. Returns whether that hand holds one.
    pub(crate) async fn take_up_shield(&self) -> Outcome<bool> {
        let off_hand = self.world().inventory.slot(OFF_HAND);
        if off_hand.is_some() || self.notes().taken_off.contains(&"shield") {
            return Ok(off_hand.is_some_and(|stack| is_usable(&stack, "shield")));
        }
        Ok(self.equip_matching(|stack| is_usable(stack, "shield"), Wear::OffHand).await?.is_some())
    }

    /// Stands behind the shield, facing `threat`, until that gives `None` or so many ticks have passed.
    pub(crate) async fn block(&self, ticks: u32, threat: impl Fn(&Session) -> Option<Vec3>) -> Outcome {
        self.send_use(true);
        self.control(|controls| controls.is_using = true);
        for _ in 0..ticks {
            let Some(point) = threat(&self.world()) else { break };
            self.release();
            self.look_at(point);
            if self.tick().await? == Tick::Resumed {
                return Ok(());
            }
        }
        self.lower();
        self.tick().await.map(drop)
    }

    fn lower(&self) {
        self.control(|controls| controls.is_using = false);
        self.stop_using();
    }
}
