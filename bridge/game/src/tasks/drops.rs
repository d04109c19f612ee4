//! Picking up items that lie on the ground.

use azalea::{BlockPos, Vec3};

use crate::{
    body::{Body, Outcome},
    data::Name,
    search::Goal,
    travel::{Walk, travel_until},
    world::{Entity, Session, Terrain, Traits},
};

const SWEPT_RADIUS: f64 = 8.0;
const MOST_DROPS: usize = 48;
/// A fresh drop cannot be picked up for ten ticks.
const PICKUP_TICKS: u32 = 14;

/// Picks up the `items` that lie near `place`, or anything if none is named.
pub(crate) async fn pick_up_near(body: &Body, items: &[Name], place: Vec3, walk: Walk) -> Outcome {
    body.wait_for(5, |world| lying_near(world, items, place).next().is_some()).await?;
    for _ in 0..MOST_DROPS {
        let next = {
            let world = body.world();
            let distance = |drop: &&Entity| (drop.position.distance_to(world.me.position) * 16.0) as u32;
            let wanted = lying_near(&world, items, place).filter(|drop| !body.notes().is_unwanted(drop.id));
            wanted.min_by_key(distance).map(|drop| drop.id)
        };
        let Some(id) = next else { break };
        fetch(body, id, walk).await?;
    }
    Ok(())
}

/// Goes for one dropped item, and returns whether it is gone. One that cannot be had is left alone from then on.
pub(crate) async fn fetch(body: &Body, id: i32, walk: Walk) -> Outcome<bool> {
    let is_gone = |world: &Session| world.entities.get(id).is_none();
    for attempt in 0..3 {
        let Some(position) = body.world().entities.get(id).map(|drop| drop.position) else { break };
        let place = resting_place(&body.terrain(), position);
        // The server reports a rolling item late, so a second try goes to its very block.
        let (goal, walk) =
            if attempt == 1 { (Goal::Near(place, 0.4), Walk::Short) } else { (Goal::Pickup(place), walk) };
        if travel_until(body, &goal, walk, &is_gone).await.is_ok() {
            body.wait_for(PICKUP_TICKS, is_gone).await?;
        }
        body.check()?;
    }
    let is_gone = is_gone(&body.world());
    if !is_gone {
        body.notes().leave_alone([id]);
    }
    Ok(is_gone)
}

/// The drops of these items, or of any, that the bot has room for.
pub(super) fn lying_near<'a>(world: &'a Session, items: &'a [Name], place: Vec3) -> impl Iterator<Item = &'a Entity> {
    world.entities.iter().filter(move |entity| {
        let is_wanted = |name| (items.is_empty() || items.contains(&name)) && world.inventory.has_room_for(name);
        entity.position.distance_to(place) <= SWEPT_RADIUS && entity.item.is_some_and(|stack| is_wanted(stack.name))
    })
}

/// Where a falling item will land.
fn resting_place(terrain: &Terrain, item: Vec3) -> Vec3 {
    let cell = BlockPos::from(item);
    let fall = (0..16).find(|depth| terrain.is(cell.down(*depth), Traits::SOLID | Traits::WATER));
    fall.filter(|depth| *depth > 0).map_or(item, |depth| item.with_y(f64::from(cell.y - depth + 1)))
}
