//! What a considerate gatherer does besides: replanting, filling pits, and making room.

use std::sync::Arc;

use azalea::{
    BlockPos, Vec3,
    entity::{LookDirection, view_vector},
};

use super::{Job, field};
use crate::{
    body::{Body, Outcome, Recipient},
    data::Name,
    rules::{crops, placement::Piece, property::Origin, supplies},
    search::Goal,
    travel::{Walk, settle_at},
    world::{Side, Terrain, Traits, blocks, plain, point_in},
};

/// Pits are filled this near to a place that is protected or named home.
const HOME_RADIUS: f64 = 32.0;
/// A shaft deeper than this has its own lid.
const DEEPEST_PIT: i32 = 6;

/// Throws away rubble until a slot is free, if none is.
pub(super) async fn make_room(body: &Body, job: &Job) -> Outcome {
    while body.world().inventory.empty_slots().next().is_none() {
        let Some((item, count)) = supplies::junk(&body.carried(), &job.had, &body.reserved()) else { break };
        // Behind it, since it is working its way forwards.
        let me = body.me();
        let behind = me.eye() + view_vector(LookDirection::new(me.yaw + 180.0, -15.0)) * 8.0;
        body.throw(&[item], count, behind, Recipient::Ground).await?;
    }
    Ok(())
}

/// Plants a sapling where each felled tree stood, as far as it carries the right ones.
pub(super) async fn replant(body: &Body, stumps: &[(BlockPos, Name)]) -> Outcome {
    for (cell, log) in stumps {
        let Some(tree) = crops::named(log) else { continue };
        let terrain = body.terrain();
        if crops::suits(&terrain, cell.down(1), &tree) && !terrain.is(cell.up(1), Traits::SOLID) {
            field::sow(body, *cell, &tree).await?;
        }
    }
    Ok(())
}

/// Fills the holes that the job has left open to the sky near a home. Returns whether it filled any.
pub(super) async fn fill_pits(body: &Body) -> Outcome<bool> {
    let mut pits = body.dug();
    if pits.is_empty() {
        return Ok(false);
    }
    let dimension = body.world().dimension.clone();
    let places = body.known_places().await.unwrap_or_default();
    let is_home = |place: &&echo_tools::Place| {
        plain(&place.dimension) == dimension
            && (place.protected_radius.is_some() || place.name.eq_ignore_ascii_case("home"))
    };
    let homes: Vec<_> = places.iter().filter(is_home).collect();
    let is_near_home = |cell: &BlockPos| {
        homes.iter().any(|home| {
            let radius = HOME_RADIUS + f64::from(home.protected_radius.unwrap_or(0));
            point_in(home.position).is_ok_and(|point| point.distance_to(cell.center()) <= radius)
        })
    };
    let marks = body.avatar().commons.ledger.lock().marks(&dimension);
    let was_ground = |cell: &BlockPos| {
        let before = marks.dug_from(*cell).map(blocks::facts);
        before.is_some_and(|block| block.is(Traits::EARTH) && !block.is(Traits::FOLIAGE))
    };
    let terrain = body.terrain();
    let level = body.me().cell().y;
    pits.retain(|cell| {
        cell.y >= level - DEEPEST_PIT && is_near_home(cell) && was_ground(cell) && terrain.ground_above(*cell).is_none()
    });
    // The top of each column comes first. If blocks run short, a lid still stops a fall.
    pits.sort_by_key(|cell| -cell.y);
    let mut has_filled = false;
    for cell in pits {
        let Some((block, _)) = supplies::spare_blocks(&body.carried(), &body.reserved(), false).into_iter().next()
        else {
            break;
        };
        let is_open = terrain.is(cell, Traits::AIR) && terrain.ground_above(cell).is_none();
        if is_open && Side::ALL.iter().any(|side| terrain.is(cell + side.step(), Traits::SOLID)) {
            has_filled |= go_place_own(body, &Piece::plain(cell, block), Origin::Filling).await.is_ok();
            body.check()?;
        }
    }
    Ok(has_filled)
}

/// Places a block that stays the bot's own. A hole is filled from above.
pub(super) async fn go_place_own(body: &Body, piece: &Piece, origin: Origin) -> Outcome {
    let wanted = piece.clone();
    let can_place = move |terrain: &Terrain, feet: Vec3, reach| {
        let is_shut_in = origin == Origin::Filling && feet.y < f64::from(wanted.cell.y) + 0.5;
        !is_shut_in && wanted.click(terrain, feet, reach).is_some()
    };
    let goal = Goal::Where(piece.cell, Arc::new(can_place));
    body.resuming(async || {
        settle_at(body, &goal, Walk::Short).await?;
        body.place(piece, origin).await
    })
    .await
}
