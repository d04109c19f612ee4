//! Building a Nether portal, and going through one.

use std::sync::Arc;

use azalea::{BlockPos, Vec3, core::direction::Direction, registry::builtin::BlockKind};

use echo_tools::{ToolError, words};

use super::build::build;
use crate::{
    body::{Avatar, Body, Outcome},
    data::Stock,
    rules::{
        placement::Piece,
        portal::{self, Frame},
        property::{Origin, Verdict},
    },
    search::Goal,
    travel::{Walk, settle_at, travel},
    world::{EYE_HEIGHT, Side, Terrain, Traits, blocks, shown},
};

/// The game links a portal to any within this range, so a second one so near would only confuse the way back.
const SEARCH_RADIUS: u32 = 128;
const SITE_RADIUS: u32 = 40;
/// The game waits 80 ticks by default, and a server may take a while to make the far side.
const CROSSING_TICKS: u32 = 400;
const STEP_TICKS: u32 = 60;

/// The foot of the nearest lit portal in sight, or of the one that the bot last used in this dimension.
pub(crate) fn known(avatar: &Avatar) -> Option<BlockPos> {
    let world = avatar.world();
    let terrain = &world.terrain;
    let last_used = avatar.notes.lock().portals.get(&world.dimension).copied();
    let may_be_lit =
        |cell: &BlockPos| terrain.is(*cell, Traits::UNKNOWN) || terrain.at(*cell).kind == BlockKind::NetherPortal;
    let is_foot = |cell: BlockPos| terrain.is(cell.down(1), Traits::FLOOR);
    last_used
        .filter(may_be_lit)
        .or_else(|| terrain.find(world.me.cell(), SEARCH_RADIUS, 1, blocks::named(&["nether_portal"]), is_foot).pop())
}

fn remember(body: &Body, cell: BlockPos) {
    let dimension = body.world().dimension.clone();
    body.notes().portals.insert(dimension, cell);
}

/// Builds one on level wild ground nearby, from carried obsidian and cobblestone, and lights it.
pub(crate) async fn build_and_light(body: &Body) -> Outcome<BlockPos> {
    let terrain = body.terrain();
    let here = body.me().cell();
    let mut policy = body.policy().await?;
    let search = move || {
        let mut site = None;
        let mut suits = |ground: BlockPos| {
            let mut frames = [Side::East, Side::South].into_iter().map(|along| Frame { inside: ground.up(2), along });
            let found = frames.find(|frame| {
                frame.has_room(&terrain)
                    && frame
                        .blocks()
                        .all(|(cell, _)| policy.place(cell, BlockKind::Obsidian, Origin::Foothold) == Verdict::Allowed)
            });
            site = site.or(found);
            found.is_some()
        };
        let is_earth = |state| blocks::facts(state).is(Traits::EARTH);
        terrain.find(here, SITE_RADIUS, 1, is_earth, |ground| terrain.is(ground.up(2), Traits::AIR) && suits(ground));
        site
    };
    let frame =
        body.think(search).await?.ok_or_else(|| ToolError::failed(words!("no-portal-site", radius = SITE_RADIUS)))?;
    let reserved = body.reserved();
    body.reserve(Stock::from([("obsidian".into(), portal::OBSIDIAN), ("cobblestone".into(), portal::CORNERS)]));
    let pieces =
        frame.blocks().map(|(cell, is_corner)| Piece::plain(cell, if is_corner { "cobblestone" } else { "obsidian" }));
    let built = build(body, pieces.collect()).await;
    body.reserve(reserved);
    built?;
    let sill = frame.inside.down(1);
    let can_light = move |terrain: &Terrain, feet: Vec3, reach| {
        let across = frame.along.clockwise().step().to_vec3_floored();
        let is_outside = (feet - sill.center()).dot(across).abs() > 0.9;
        is_outside && terrain.aim_at_face(feet.up(EYE_HEIGHT), sill, Direction::Up, reach, |_| true).is_some()
    };
    let goal = Goal::Where(sill, Arc::new(can_light));
    body.resuming(async || {
        settle_at(body, &goal, Walk::Plain).await?;
        body.light_portal(frame).await
    })
    .await?;
    remember(body, frame.inside);
    Ok(frame.inside)
}

/// Goes through the nearest portal, and steps out on the other side.
pub(crate) async fn cross(body: &Body) -> Outcome {
    let none = || ToolError::failed(words!("no-portal"));
    let from = body.world().dimension.clone();
    let mut cell = known(body.avatar()).ok_or_else(none)?;
    body.progress(words!("to-portal", at = shown(cell)), 0, 1);
    if let (Some(surface), None) = (body.terrain().ground_above(body.me().cell()), body.terrain().ground_above(cell)) {
        let _ = travel(body, &Goal::Sky(surface + 1), Walk::Mining).await;
    }
    if body.terrain().is(cell, Traits::UNKNOWN) {
        travel(body, &Goal::Column(cell.center(), 16.0), Walk::Mining).await?;
        cell = known(body.avatar()).ok_or_else(none)?;
    }
    remember(body, cell);
    let entered = body.resuming(async || step_in(body, cell).await).await;
    // Where the game has no delay, the crossing itself ends the last step.
    if body.world().dimension == from {
        entered?;
    }
    if !body.wait_for_crossing(&from, CROSSING_TICKS).await? {
        step_out(body).await?;
        return Err(ToolError::failed(words!("portal-inert", at = shown(cell))));
    }
    step_out(body).await
}

async fn step_in(body: &Body, cell: BlockPos) -> Outcome {
    let thresholds = portal::thresholds(&body.terrain(), cell);
    let is_on_threshold = move |_: &Terrain, feet: Vec3, _| {
        thresholds.iter().any(|edge| {
            feet.horizontal_distance_to(edge.center()) < 0.6 && (-1.1..0.6).contains(&(feet.y - f64::from(cell.y)))
        })
    };
    if travel(body, &Goal::Near(cell.center_bottom(), 3.0), Walk::Determined).await.is_err() {
        travel(body, &Goal::Near(cell.center_bottom(), 3.0), Walk::Mining).await?;
    }
    settle_at(body, &Goal::Where(cell, Arc::new(is_on_threshold)), Walk::Determined).await?;
    // Routes keep out of portals, so the last step is taken by hand.
    step_to(body, cell).await
}

async fn step_to(body: &Body, cell: BlockPos) -> Outcome {
    let target = cell.center_bottom();
    for _ in 0..STEP_TICKS {
        let me = body.me();
        let miss = body.steer(target, me.on_ground && me.position.y < target.y - 0.3);
        if miss < 0.2 && me.on_ground && me.position.horizontal_distance_to(target) < 0.25 {
            break;
        }
        body.tick().await?;
    }
    body.release();
    Ok(())
}

async fn step_out(body: &Body) -> Outcome {
    body.wait_for(20, |world| world.me.on_ground).await?;
    let terrain = body.terrain();
    let here = body.me().cell();
    let near =
        terrain.find(here, 2, 1, blocks::named(&["nether_portal"]), |cell| terrain.is(cell.down(1), Traits::FLOOR));
    let Some(&cell) = near.first() else { return Ok(()) };
    remember(body, cell);
    let is_clear = |cell: BlockPos| !terrain.is(cell, Traits::SOLID | Traits::HAZARD);
    let landings = (0..=2).flat_map(|drop| portal::thresholds(&terrain, cell).map(|edge| (edge, drop)));
    let mut safe = landings.filter(|(edge, drop)| {
        (-1..=*drop).all(|down| is_clear(edge.down(down))) && terrain.is(edge.down(drop + 1), Traits::FLOOR)
    });
    match safe.next() {
        Some((edge, drop)) => {
            step_to(body, cell).await?;
            step_to(body, edge.down(drop)).await
        }
        None => travel(body, &Goal::Land, Walk::Mining).await,
    }
}
