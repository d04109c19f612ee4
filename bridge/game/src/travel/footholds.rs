//! Taking back the pillars and bridges of a walk.

use azalea::BlockPos;

use crate::{
    body::{Body, Outcome},
    data::Digging,
    moves::{Manner, Step},
    rules::{
        collapse::would_fill,
        footing::Stance,
        gear,
        property::{Origin, Reason},
    },
    world::{Grid, REACH, cells_around},
};

/// A block that takes longer to break is left.
const SLOWEST_DIG_TICKS: u32 = 40;

/// Removes the footholds in reach that nobody needs, once the bot is on firm ground. Returns whether it was.
pub(super) async fn take_back(body: &Body, ahead: &[Step]) -> Outcome<bool> {
    let stance = Stance::of(&body.world());
    let builds_on = ahead.first().is_some_and(|step| step.kind.manner == Manner::Building);
    if builds_on || !body.me().on_ground || body.origin_of(stance.cell.down(1)) == Some(Origin::Foothold) {
        return Ok(false);
    }
    let mut footholds: Vec<_> =
        cells_around(stance.cell, 4).filter(|cell| body.origin_of(*cell) == Some(Origin::Foothold)).collect();
    // From the top, since each block of a pillar hides the next. A bridge is taken from its far end.
    footholds.sort_by_key(|cell| (-cell.y, -cell.distance_squared_to(stance.cell)));
    for cell in footholds {
        body.brake().await?;
        if is_spare(body, cell, ahead) && body.dig(cell, body.terrain().at(cell), Reason::Tidy).await.is_err() {
            break;
        }
    }
    body.check().map(|()| true)
}

fn is_spare(body: &Body, cell: BlockPos, ahead: &[Step]) -> bool {
    let world = body.world();
    let terrain = &world.terrain;
    let stands_on_it = |feet: azalea::Vec3| {
        let offset = feet - cell.up(1).center_bottom();
        offset.x.abs() < 0.8 && offset.z.abs() < 0.8 && (-0.1..1.5).contains(&offset.y)
    };
    let is_needed = stands_on_it(world.me.position)
        || ahead.iter().any(|step| step.to.cell == cell.up(1))
        || world.entities.iter().any(|entity| entity.is_living() && stands_on_it(entity.position));
    let is_quick = terrain.at(cell).data().is_some_and(|block| {
        let tool = gear::best_tool(block, &body.carried(), true);
        gear::dig_ticks(block, tool.as_ref(), Digging::default()).is_some_and(|ticks| ticks <= SLOWEST_DIG_TICKS)
    });
    !is_needed
        && is_quick
        && terrain.aim(world.me.eye(), cell, REACH).is_some()
        && !would_fill(&mut Grid::new(terrain.clone()), cell, false)
}
