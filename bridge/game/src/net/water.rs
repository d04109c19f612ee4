//! Kelp and seagrass are water to the game, and air to azalea 0.16's physics.

use azalea::{
    BlockPos,
    app::App,
    core::tick::GameTick,
    ecs::prelude::*,
    entity::{HasClientLoaded, LocalEntity, Physics},
    local_player::WorldHolder,
    physics::{PhysicsSystems, ai_step, fluids::update_in_water_state_and_do_fluid_pushing},
};

use crate::world::kinds::is_water_plant;

/// How much of its block still water fills.
const SURFACE: f64 = 8.0 / 9.0;

pub(super) fn add_to(app: &mut App) {
    let system =
        swim_in_plants.in_set(PhysicsSystems).after(update_in_water_state_and_do_fluid_pushing).before(ai_step);
    app.add_systems(GameTick, system);
}

type Playing = (With<LocalEntity>, With<HasClientLoaded>);

fn swim_in_plants(mut bots: Query<(&mut Physics, &WorldHolder), Playing>) {
    for (mut physics, holder) in &mut bots {
        let world = holder.shared.read();
        let body = physics.bounding_box.deflate_all(0.001);
        for cell in BlockPos::between_closed(body.min.into(), body.max.into()) {
            let depth = f64::from(cell.y) + SURFACE - body.min.y;
            if depth >= 0.0 && world.get_block_state(cell).is_some_and(|state| is_water_plant(state.into())) {
                physics.was_touching_water = true;
                physics.water_fluid_height = physics.water_fluid_height.max(depth);
                physics.reset_fall_distance();
            }
        }
    }
}
