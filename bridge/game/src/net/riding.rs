//! Keeps a rider in their seat, and moves the boat that they row. azalea knows nothing of either.

use azalea::{
    Vec3, WalkDirection,
    ecs::{component::Component, entity::Entity, world::World},
    entity::{LookDirection, Physics, Position},
    protocol::{
        common::movements::MoveFlags,
        packets::game::{ServerboundMovePlayerRot, ServerboundMoveVehicle, ServerboundPaddleBoat},
    },
};

// The derive of `Component` looks for the crate under this name.
use azalea::ecs as bevy_ecs;

use super::ecs;
use crate::{
    Bot,
    rules::boating::{Boat, Oars},
};

/// A rider sends no position of their own, so azalea's are dropped.
#[derive(Component)]
pub(super) struct Seated(pub(super) Vec3);

pub(super) fn tick(bot: &Bot, world: &mut World, entity: Entity) {
    let avatar = &bot.0.avatar;
    let mut session = avatar.session.write();
    let mut controls = avatar.controls.lock();
    let correction = session.vehicle_correction.take();
    let ridden = session.vehicle.and_then(|(id, is_in_front)| Some((session.entities.get(id)?, is_in_front)));
    let Some((vehicle, is_in_front)) = ridden else {
        session.vehicle = None;
        controls.boat = None;
        if world.get::<Seated>(entity).is_some() {
            world.entity_mut(entity).remove::<Seated>();
        }
        return;
    };
    let me = session.me;
    let flags = MoveFlags { on_ground: false, horizontal_collision: false };
    ecs::send(world, entity, ServerboundMovePlayerRot { look_direction: LookDirection::new(me.yaw, me.pitch), flags });
    let mut boat = Boat { position: vehicle.position, yaw: vehicle.info().yaw.into(), ..Boat::default() };
    if is_in_front && vehicle.is_boat() {
        let id = vehicle.id;
        let oars = oars_for(controls.keys.walk);
        boat = controls.boat.unwrap_or(boat);
        boat.position = correction.unwrap_or(boat.position);
        boat.row(oars, &session.terrain);
        controls.boat = Some(boat);
        session.entities.move_own(id, boat.position);
        ecs::send(
            world,
            entity,
            ServerboundPaddleBoat { left: oars.forward || oars.turn > 0, right: oars.forward || oars.turn < 0 },
        );
        let look_direction = LookDirection::new(boat.yaw as f32, 0.0);
        ecs::send(world, entity, ServerboundMoveVehicle { pos: boat.position, look_direction });
    }
    let mut rider = world.entity_mut(entity);
    rider.insert(Seated(boat.seat()));
    rider.get_mut::<Position>().into_iter().for_each(|mut position| **position = boat.seat());
    rider.get_mut::<Physics>().into_iter().for_each(|mut physics| physics.velocity = Vec3::ZERO);
}

fn oars_for(walk: WalkDirection) -> Oars {
    use WalkDirection::*;
    let turn = i8::from(matches!(walk, Right | ForwardRight)) - i8::from(matches!(walk, Left | ForwardLeft));
    Oars { forward: matches!(walk, Forward | ForwardLeft | ForwardRight), turn }
}
