//! The movement keys and the look.

use azalea::{
    Vec3, WalkDirection,
    entity::LookDirection,
    protocol::packets::game::{ServerboundPlayerCommand, s_player_command::Action},
};

use super::{Body, Keys, Outcome, SERVER_ANSWER_TICKS, Tick};
use crate::{
    rules::motion::{Input, Motion},
    world::Traits,
};

/// One tick of walking carries about a fifth of a block, so a smaller miss than half of that cannot be mended.
const CLOSE_ENOUGH: f64 = 0.11;
/// Slower than this, in blocks a tick, counts as standing.
const STILL: f64 = 0.02;

impl Body {
    pub(crate) fn press(&self, keys: Keys) {
        self.control(|controls| controls.keys = keys);
    }

    /// Lets go of the keys, but keeps the head above water and does not slide off an edge.
    pub(crate) fn release(&self) {
        let me = self.me();
        let terrain = self.terrain();
        let jump = me.in_water && terrain.is(me.position.up(1.2).into(), Traits::WATER);
        let ends_over = (me.position + Motion::from(&me).coast()).down(0.5);
        let sneak = me.on_ground && me.speed() > STILL && !terrain.is(ends_over.into(), Traits::SOLID);
        self.press(Keys { jump, sneak, ..Keys::default() });
    }

    /// The server learns of it at the end of the tick.
    pub(crate) fn look_at(&self, point: Vec3) {
        let me = self.me();
        let Vec3 { x, y, z } = point - me.eye();
        let yaw = if x.hypot(z) < 1e-4 { me.yaw } else { (-x).atan2(z).to_degrees() as f32 };
        let pitch = -y.atan2(x.hypot(z)).to_degrees() as f32;
        self.control(|controls| controls.look = Some(LookDirection::new(yaw, pitch)));
    }

    pub(crate) fn apply(&self, input: Input) {
        if let Some(heading) = input.heading {
            self.look_at(self.me().eye() + heading);
        }
        let walk = if input.heading.is_some() { WalkDirection::Forward } else { WalkDirection::None };
        self.press(Keys { walk, sprint: input.sprint, jump: input.jump, sneak: false });
    }

    /// Heads for `target` so as to come to rest there. Returns how far from it the bot would stop now.
    pub(crate) fn steer(&self, target: Vec3, jump: bool) -> f64 {
        let me = self.me();
        let coast = Motion::from(&me).coast() * if me.in_water && me.on_ground { 2.0 } else { 1.0 };
        let miss = (target - me.position - coast).xz();
        let heading = (miss.length() > CLOSE_ENOUGH).then(|| miss.normalize());
        self.apply(Input { heading, sprint: false, jump });
        miss.length()
    }

    /// Comes to rest at a point a step or less away.
    pub(crate) async fn stand_at(&self, target: Vec3) -> Outcome {
        for _ in 0..20 {
            let me = self.me();
            let is_sinking = me.in_water && !me.on_ground && me.position.y < target.y + 0.3;
            let has_arrived = self.steer(target, is_sinking) <= CLOSE_ENOUGH && me.speed() < STILL;
            if has_arrived || self.tick().await? == Tick::Resumed {
                break;
            }
        }
        self.release();
        Ok(())
    }

    /// Waits until the last step's momentum is spent.
    pub(crate) async fn brake(&self) -> Outcome {
        for _ in 0..20 {
            if self.me().speed() < STILL {
                break;
            }
            self.pause(1).await?;
        }
        self.release();
        Ok(())
    }

    /// Comes to rest, and waits for the server to hear of it, so that a reported position is the final one.
    pub(crate) async fn settle(&self) -> Outcome {
        self.brake().await?;
        self.pause(1).await
    }

    pub(crate) async fn get_up(&self) -> Outcome {
        let me = self.me();
        if me.sleeping {
            self.send(ServerboundPlayerCommand { id: me.id.into(), action: Action::StopSleeping, data: 0 });
            self.wait_for(SERVER_ANSWER_TICKS, |world| !world.me.sleeping).await?;
        }
        Ok(())
    }
}
