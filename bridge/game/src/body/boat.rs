//! Launching a boat, rowing it, and taking it along again.

use azalea::{
    BlockPos, WalkDirection,
    protocol::packets::game::{ServerboundAttack, ServerboundInteract, s_interact::InteractionHand},
};

use echo_tools::{ToolError, words};

use super::{Body, Keys, Outcome};
use crate::{
    data::Name,
    rules::{
        boating::{Boat, Oars},
        combat::aim,
        gear,
    },
    world::{REACH, Session, shown},
};

const ANSWER_TICKS: u32 = 40;
/// A fist breaks a boat in about eight blows.
const MOST_BLOWS: u32 = 20;

/// A boat that this job put on the water. The bot boards and breaks no other.
#[derive(Clone, Copy)]
pub(crate) struct OwnBoat(i32);

impl Body {
    pub(crate) async fn launch(&self, boats: &[Name], water: BlockPos) -> Outcome<OwnBoat> {
        let refused = || ToolError::failed(words!("cannot-launch", at = shown(water)));
        self.hold(boats).await?;
        let point = self.terrain().aim_to_scoop(self.me().eye(), water, REACH).ok_or_else(refused)?;
        let since = self.now();
        self.use_towards(point).await?;
        let launched = |world: &Session| {
            world.entities.nearest(point, 2.0, |entity| entity.is_boat() && entity.since >= since).map(|boat| boat.id)
        };
        self.wait_for(ANSWER_TICKS, |world| launched(world).is_some()).await?;
        launched(&self.world()).map(OwnBoat).ok_or_else(refused)
    }

    /// Its id, for walking up to it.
    pub(crate) fn boat_in_sight(&self, OwnBoat(id): OwnBoat) -> Option<i32> {
        self.world().entities.get(id).map(|boat| boat.id)
    }

    pub(crate) async fn board(&self, OwnBoat(id): OwnBoat) -> Outcome {
        let sight = aim(&self.world(), id).zip(self.world().entities.get(id).map(|boat| boat.position));
        if let Some((point, keel)) = sight {
            self.press(Keys::default());
            self.look_at(point);
            self.tick().await?;
            let location = (point - keel).into();
            self.send(ServerboundInteract {
                entity_id: id.into(),
                hand: InteractionHand::MainHand,
                location,
                using_secondary_action: false,
            });
        }
        if self.wait_for(ANSWER_TICKS, |_| self.boat().is_some()).await? {
            return Ok(());
        }
        Err(ToolError::failed(words!("cannot-board")))
    }

    /// The boat that the bot rows.
    pub(crate) fn boat(&self) -> Option<Boat> {
        self.avatar().controls.lock().boat
    }

    pub(crate) fn row(&self, oars: Oars) {
        let walk = match (oars.forward, oars.turn.signum()) {
            (true, 1) => WalkDirection::ForwardRight,
            (true, -1) => WalkDirection::ForwardLeft,
            (true, _) => WalkDirection::Forward,
            (false, 1) => WalkDirection::Right,
            (false, -1) => WalkDirection::Left,
            (false, _) => WalkDirection::None,
        };
        self.press(Keys { walk, ..Keys::default() });
    }

    /// Gets out of whatever it rides.
    pub(crate) async fn dismount(&self) -> Outcome {
        if self.world().vehicle.is_some() {
            self.press(Keys { sneak: true, ..Keys::default() });
            self.wait_for(ANSWER_TICKS, |world| world.vehicle.is_none()).await?;
            self.pause(2).await?;
        }
        Ok(())
    }

    /// Strikes it until it drops as an item. Returns whether it did.
    pub(crate) async fn break_boat(&self, OwnBoat(id): OwnBoat) -> Outcome<bool> {
        // A sword's sweep would hit whoever stood by.
        self.hold_nothing_that(|stack| gear::is_sword(stack) || gear::is_spared(stack)).await?;
        for _ in 0..MOST_BLOWS {
            let Some(point) = aim(&self.world(), id) else { break };
            self.look_at(point);
            self.pause(1).await?;
            self.send(ServerboundAttack { entity_id: id.into() });
            self.swing();
            self.pause(4).await?;
        }
        Ok(self.world().entities.get(id).is_none())
    }
}
