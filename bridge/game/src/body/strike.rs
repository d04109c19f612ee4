//! One blow.

use azalea::protocol::packets::game::ServerboundAttack;
use echo_tools::{ToolError, words};

use super::{Body, Keys, Outcome, Tick};
use crate::{
    rules::{
        combat::{aim, has_bystander},
        gear,
        property::{Reason, Verdict},
    },
    world::{Entity, Traits, cells_around},
};

/// A body is immune for this long after each blow.
const IMMUNE_TICKS: u32 = 10;
/// A bot that has not left the ground this long after it was ready puts its sword away.
const HOP_TICKS: u64 = 12;
/// A jump starts to fall after this long. A blow on the way down is critical, and does half as much again.
const RISE_TICKS: u64 = 7;

impl Body {
    /// Refuses what is not alive, and asks an owner about a player, a villager, a pet or livestock.
    pub(crate) async fn ask_to_attack(&self, target: &Entity, reason: Reason) -> Outcome {
        self.require_hands("fight")?;
        if !target.is_living() {
            return Err(ToolError::invalid(words!("not-alive", kind = target.name)));
        }
        let act = match &target.username {
            Some(player) => words!("act-attack-player", player = player),
            None if target.is_pet() => words!("act-attack-pet", mob = target.name),
            None => words!("act-attack-mob", mob = target.name),
        };
        match self.policy().await?.strike(target, reason, &self.config().attack) {
            Verdict::NeedsApproval => self.ask(&act, &format!("{act} {}", target.id)).await,
            verdict => self.obey(verdict, &act).await,
        }
    }

    /// Strikes with what is held, once the arm has recovered. Returns false if the target got out of reach first.
    pub(crate) async fn strike(&self, id: i32, reason: Reason) -> Outcome<bool> {
        let target = self.world().entities.living(id).filter(|_| aim(&self.world(), id).is_some()).cloned();
        let Some(target) = target else { return Ok(false) };
        self.ask_to_attack(&target, reason).await?;
        if self.world().inventory.held().is_some_and(|held| gear::is_spared(&held)) {
            self.hold_tool(None).await?;
        }
        let ready_at = self.now() + u64::from(self.ticks_to_recover());
        let mut has_leapt = false;
        loop {
            let Some(point) = aim(&self.world(), id) else { return Ok(false) };
            self.release();
            self.look_at(point);
            if self.now() + 1 >= ready_at && self.would_sweep(id) {
                self.avoid_sweep(self.now() > ready_at + HOP_TICKS).await?;
            }
            if self.now() + RISE_TICKS == ready_at && target.is_threat() && self.can_leap() {
                self.press(Keys { jump: true, ..Keys::default() });
                has_leapt = true;
            }
            if self.tick().await? == Tick::Resumed {
                return Ok(false);
            }
            let now = self.now();
            let is_rising = has_leapt && !self.me().on_ground && self.me().fallen <= 0.0 && now < ready_at + RISE_TICKS;
            if now >= ready_at && !is_rising && aim(&self.world(), id).is_some() && !self.would_sweep(id) {
                self.send(ServerboundAttack { entity_id: id.into() });
                self.swing();
                self.control(|controls| controls.last_swing = now);
                return self.pause(1).await.map(|()| true);
            }
        }
    }

    /// How long until a blow would have its full strength.
    pub(crate) fn ticks_to_recover(&self) -> u32 {
        let cooldown =
            self.world().inventory.held().and_then(|held| held.facts()).map_or(0, |item| item.cooldown_ticks());
        let recovered_at = self.avatar().controls.lock().last_swing + u64::from(cooldown.max(IMMUNE_TICKS));
        recovered_at.saturating_sub(self.now()) as u32
    }

    /// A blow taken in mid-air throws the bot further, so it needs firm ground all round that is no field.
    fn can_leap(&self) -> bool {
        let me = self.me();
        let terrain = self.terrain();
        let mut floor = cells_around(me.cell().down(1), 1).filter(|cell| cell.y == me.cell().y - 1);
        let is_firm = floor.all(|cell| terrain.is(cell, Traits::FLOOR) && !terrain.is(cell, Traits::FARMLAND));
        me.on_ground && !me.in_water && is_firm && !terrain.is(me.cell().up(2), Traits::SOLID)
    }

    /// A sword sweeps only when it is swung from the ground.
    fn would_sweep(&self, id: i32) -> bool {
        let world = self.world();
        world.me.on_ground
            && world.inventory.held().is_some_and(|held| gear::is_sword(&held))
            && world.entities.get(id).is_some_and(|target| has_bystander(&world, target))
    }

    /// Hops, or uses a fist where a hop has failed or would trample a field.
    async fn avoid_sweep(&self, cannot_hop: bool) -> Outcome {
        if cannot_hop || self.terrain().touches(self.me().position.down(0.5), Traits::FARMLAND) {
            return self.hold_tool(None).await;
        }
        self.press(Keys { jump: true, ..Keys::default() });
        Ok(())
    }
}
