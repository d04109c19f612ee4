//! The right click on a creature, and in the air.

use azalea::{
    Vec3,
    core::direction::Direction,
    protocol::packets::game::{ServerboundInteract, s_interact::InteractionHand},
    registry::builtin::ItemKind,
};
use echo_tools::{ToolError, words};

use super::{Body, Outcome, SERVER_ANSWER_TICKS, packets};
use crate::{
    rules::{combat::aim, portal::Frame, property::Reason},
    world::{Entity, REACH, Session, Stack, shown},
};

/// The server acknowledges no click on a creature, so this long without a sign means that nothing happened.
const REACTION_TICKS: u32 = 40;

impl Body {
    /// Right-clicks a creature in reach with what is held. Returns whether the server showed any effect.
    pub(crate) async fn interact(&self, id: i32, reason: Reason) -> Outcome<bool> {
        self.require_hands("touch anything")?;
        self.close_window().await?;
        let out_of_reach = || ToolError::failed(words!("creature-moved"));
        let target = self.world().entities.living(id).cloned().ok_or_else(out_of_reach)?;
        let held = self.world().inventory.held();
        let verdict = self.policy().await?.handle(&target, held.map(|held| held.kind), reason);
        let what = held.map_or("hand", |held| held.name);
        self.obey(
            verdict,
            &words!("act-use-on-creature", what = what, kind = target.label(), at = shown(target.position)),
        )
        .await?;

        let _mid_click = self.uninterrupted();
        self.release();
        self.look_at(aim(&self.world(), id).ok_or_else(out_of_reach)?);
        self.tick().await?;
        let point = aim(&self.world(), id).ok_or_else(out_of_reach)?;
        let before = signs(&self.world(), id);
        let feet = self.world().entities.get(id).map_or(target.position, |now| now.position);
        self.send(ServerboundInteract {
            entity_id: id.into(),
            hand: InteractionHand::MainHand,
            location: (point - feet).into(),
            using_secondary_action: false,
        });
        self.swing();
        let has_reacted = self.wait_for(REACTION_TICKS, |world| signs(world, id) != before).await?;
        // The other packets about it follow within a tick or two.
        self.pause(2).await.map(|()| has_reacted)
    }

    /// Asks an owner before an animal that is someone's is taken from where it is.
    pub(crate) async fn ask_to_lead_away(&self, animal: &Entity) -> Outcome {
        let verdict = self.policy().await?.handle(animal, Some(ItemKind::Lead), Reason::Order);
        self.obey(verdict, &words!("act-lead-away", kind = animal.name, at = shown(animal.position))).await
    }

    /// Lights a portal's frame from within reach. No fire results, so it needs nobody's leave.
    pub(crate) async fn light_portal(&self, frame: Frame) -> Outcome {
        self.require_building("light a portal")?;
        self.hold(&["flint_and_steel"]).await?;
        let _mid_click = self.uninterrupted();
        self.settle().await?;
        let unlit = || ToolError::failed(words!("portal-unlit", at = shown(frame.inside)));
        let sill = frame.inside.down(1);
        let hit =
            self.terrain().aim_at_face(self.me().eye(), sill, Direction::Up, REACH, |_| true).ok_or_else(unlit)?;
        self.look_at(hit.point);
        self.tick().await?;
        if !frame.is_closed(&self.terrain()) {
            return Err(unlit());
        }
        let sequence = self.next_sequence();
        self.send(packets::use_on(hit, sequence));
        self.swing();
        let is_lit = self.confirmed(sequence, |world| world.terrain.name(frame.inside) == "nether_portal").await?;
        if is_lit { Ok(()) } else { Err(unlit()) }
    }

    /// Looks at a point and clicks once with what is held, as for a bucket, a rod or a snowball.
    /// Returns once the server has dealt with it.
    pub(crate) async fn use_towards(&self, point: Vec3) -> Outcome {
        self.require_hands("use items")?;
        let held = self.world().inventory.held().ok_or_else(|| ToolError::failed(words!("hand-is-empty")))?;
        let verdict = self.policy().await?.use_item(held.kind, point.into());
        self.obey(verdict, &words!("act-use-at", item = held.name, at = shown(point))).await?;
        let _mid_click = self.uninterrupted();
        self.close_window().await?;
        self.release();
        self.look_at(point);
        self.tick().await?;
        if self.world().inventory.held().is_none_or(|now| now.kind != held.kind) {
            return Err(ToolError::failed(words!("left-hand-unused", item = held.name)));
        }
        let sequence = self.send_use(false);
        if held.kind == ItemKind::FishingRod {
            self.swing();
        }
        if !self.wait_for(SERVER_ANSWER_TICKS, |world| world.acknowledged >= sequence).await? {
            return Err(ToolError::failed(words!("use-unanswered", item = held.name)));
        }
        Ok(())
    }
}

/// Everything by which the effect of a click on a creature can show.
fn signs(world: &Session, id: i32) -> (Option<u32>, Option<Stack>, u32, bool) {
    let inventory = &world.inventory;
    let carried = inventory.pockets().map(|(_, stack)| stack.count).sum();
    (world.entities.get(id).map(|target| target.changes), inventory.held(), carried, inventory.window.is_some())
}
