//! What a player is pointing at: what their crosshair is on, what they hold and where they stand.

use azalea::{
    BlockPos, Vec3,
    entity::{LookDirection, view_vector},
    physics::clip::{BlockShapeType, ClipContext, FluidPickType, clip},
};
use echo_tools::{Pointing, Sighted};

use super::{EYE_HEIGHT, Entity, Session, body_box, cell_out};

/// The server tells of a look to within a degree and a half, which is most of a block at this distance.
const FARTHEST: f64 = 32.0;
const CROUCHING_EYE_HEIGHT: f64 = 1.27;

impl Session {
    /// `None` for a player who is out of sight.
    pub(crate) fn pointing(&self, name: &str) -> Option<Pointing> {
        let player = self.player(name)?;
        let info = player.info();
        let eye = player.position.up(if player.is_crouching { CROUCHING_EYE_HEIGHT } else { EYE_HEIGHT });
        let far = eye + view_vector(LookDirection::new(info.yaw, info.pitch)) * FARTHEST;
        let quarter_turns = (info.yaw / 90.0).round().rem_euclid(4.0) as usize;
        Some(Pointing {
            feet: cell_out(player.position.up(0.01).into()),
            standing_on: self.terrain.name(player.position.down(0.05).into()).into(),
            facing: ["south", "west", "north", "east"][quarter_turns % 4],
            held: player.held().map(|stack| stack.name.into()),
            looking_at: self.first_on_ray(player, eye, far),
        })
    }

    /// As the player's own client picks it: by outline, so that glass and flowers count.
    fn first_on_ray(&self, viewer: &Entity, eye: Vec3, far: Vec3) -> Option<Sighted> {
        let ray = ClipContext {
            from: eye,
            to: far,
            block_shape_type: BlockShapeType::Outline,
            fluid_pick_type: FluidPickType::None,
        };
        let hit = clip(&self.terrain.0.read().chunks, ray);
        let end = if hit.miss { far } else { hit.location };

        let others = self.entities.iter().filter(|other| other.id != viewer.id && other.item.is_none());
        let bodies = others.map(|other| (other.bounds(), Some(other))).chain([(body_box(self.me.position), None)]);
        let struck = bodies.filter_map(|(bounds, who)| Some((bounds.clip(eye, end)?.distance_to(eye), who)));
        match struck.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, Some(other))) => Some(Sighted::Entity(other.info())),
            Some((_, None)) => Some(Sighted::Me),
            None if hit.miss => None,
            None => Some(self.sighted_block(hit.block_pos, hit.block_pos + hit.direction.normal())),
        }
    }

    fn sighted_block(&self, cell: BlockPos, beside: BlockPos) -> Sighted {
        let block = self.terrain.at(cell);
        // A block that is placed on a tuft of grass takes its place.
        let in_front = if block.is(super::Traits::REPLACEABLE) { cell } else { beside };
        Sighted::Block { name: block.name().into(), at: cell_out(cell), in_front: cell_out(in_front) }
    }
}
