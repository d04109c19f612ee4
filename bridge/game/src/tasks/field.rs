//! Starting a field: choosing the ground, tilling, sowing, and waiting for a crop.

use std::sync::Arc;

use azalea::{
    BlockPos, Vec3,
    core::direction::Direction,
    registry::builtin::{BlockKind, ItemKind},
};

use echo_tools::{ToolError, words};

use super::{farm, fluids, place::go_place};
use crate::{
    body::{Body, Outcome},
    data::{self, Name},
    rules::{
        crops::{self, Crop, Soil},
        gear,
        placement::Piece,
        property::{Origin, Policy, Reason, Verdict},
    },
    search::Goal,
    travel::{Walk, reach, settle_at, travel},
    world::{BlockFacts, EYE_HEIGHT, REACH, Side, Terrain, Traits, blocks, shown},
};

const SEARCH_RADIUS: u32 = 24;
const MOST_CANDIDATES: usize = 2048;
/// How many plots in a row may fail.
const MOST_FAILURES: u32 = 4;
/// A dry, crowded crop takes about this long over one stage on average, so twice it means that nothing grows.
const SLOWEST_STAGE_TICKS: u32 = 18_000;
const LOOK_EVERY_TICKS: u32 = 20;
/// Dry ground counts as this much further off than watered ground, in blocks.
const DRY_PENALTY: i32 = 24;

/// Plants up to `count` around `centre`, and adds each plant's cell to `planted`.
/// For a job's own `reason` it keeps away from buildings. On an order it may till a lawn.
pub(crate) async fn plant(
    body: &Body,
    crop: Crop,
    count: u32,
    centre: BlockPos,
    reason: Reason,
    planted: &mut Vec<BlockPos>,
) -> Outcome {
    body.require_building("farm")?;
    if body.count(&[crop.seed]) == 0 {
        return Err(body.lacking(&[crop.seed], count));
    }
    let mut plots = choose(body, crop, count, centre, reason).await?;
    if crop.soil == Soil::Farmland && water_field(body, &plots, reason).await? {
        plots = choose(body, crop, count, plots[0], reason).await?;
    }
    let mut failures = 0;
    while let Some(ground) = farm::take_nearest(body, &mut plots) {
        body.progress(words!("planting", seed = crop.seed), planted.len() as u32, count);
        if body.count(&[crop.seed]) == 0 {
            return Err(body.lacking(&[crop.seed], count - planted.len() as u32));
        }
        let outcome = body.resuming(async || prepare(body, ground, &crop).await).await;
        if outcome.is_ok() && sow(body, ground.up(1), &crop).await? {
            planted.push(ground.up(1));
            failures = 0;
            continue;
        }
        body.check()?;
        failures += 1;
        if failures == MOST_FAILURES || plots.is_empty() {
            return outcome.and(Err(ToolError::failed(words!("cannot-sow", at = shown(ground.up(1))))));
        }
    }
    if planted.len() < count as usize { Err(no_ground(&crop)) } else { Ok(()) }
}

fn no_ground(crop: &Crop) -> ToolError {
    let ground = match crop.soil {
        Soil::Farmland | Soil::Earth => words!("soil-earth"),
        Soil::Shore => words!("soil-shore"),
        Soil::Sand => words!("soil-sand"),
        Soil::SoulSand => words!("soil-soul-sand"),
    };
    ToolError::failed(words!("no-ground", ground = ground, radius = SEARCH_RADIUS, seed = crop.seed))
}

fn water_near(terrain: &Terrain, centre: BlockPos) -> Vec<BlockPos> {
    let is_surface = |cell: BlockPos| !terrain.is(cell.up(1), Traits::WATER);
    terrain.find(centre, SEARCH_RADIUS + 4, 512, blocks::named(&["water"]), is_surface)
}

async fn choose(body: &Body, crop: Crop, count: u32, centre: BlockPos, reason: Reason) -> Outcome<Vec<BlockPos>> {
    let terrain = body.terrain();
    let policy = body.policy().await?;
    let plots = body.think(move || best_plots(&terrain, policy, &crop, count as usize, centre, reason)).await?;
    if plots.is_empty() { Err(no_ground(&crop)) } else { Ok(plots) }
}

/// Bare farmland first, then watered ground, and all close together.
fn best_plots(
    terrain: &Terrain,
    mut policy: Policy,
    crop: &Crop,
    count: usize,
    centre: BlockPos,
    reason: Reason,
) -> Vec<BlockPos> {
    let is_ground =
        |state| blocks::facts(state).is(Traits::FLOOR) && blocks::facts(state).is(Traits::EARTH | Traits::FARMLAND);
    let is_free = |ground| crops::suits(terrain, ground, crop);
    let mut candidates = terrain.find(centre, SEARCH_RADIUS, MOST_CANDIDATES, is_ground, is_free);
    let water = water_near(terrain, centre);
    let cost = |ground: &BlockPos, from: BlockPos| {
        let is_tilled = terrain.is(*ground, Traits::FARMLAND) && crop.soil == Soil::Farmland;
        let is_dry = crop.soil == Soil::Farmland && !crops::is_watered(&water, *ground);
        let penalty = DRY_PENALTY * (i32::from(is_dry) + i32::from(!is_tilled));
        ground.distance_squared_to(from) + penalty * penalty
    };
    let mut is_allowed = |ground: BlockPos| {
        let is_wild = reason == Reason::Order || policy.dig(ground, Reason::Route) == Verdict::Allowed;
        terrain.is(ground, Traits::FARMLAND)
            || (is_wild
                && policy.use_item(ItemKind::WoodenHoe, ground) == Verdict::Allowed
                && policy.place(ground.up(1), BlockKind::Wheat, Origin::Station) == Verdict::Allowed)
    };
    candidates.sort_by_cached_key(|ground| cost(ground, centre));
    let Some(first) = candidates.iter().copied().find(|ground| is_allowed(*ground)) else { return Vec::new() };
    candidates.sort_by_cached_key(|ground| cost(ground, first));
    let mut plots: Vec<BlockPos> = Vec::new();
    for ground in candidates {
        let crowds = |other: &BlockPos| (other.x - ground.x).abs().max((other.z - ground.z).abs()) <= crop.spacing;
        if plots.len() < count && !plots.iter().any(crowds) && is_allowed(ground) {
            plots.push(ground);
        }
    }
    plots
}

/// With a bucket of water and none near, sinks it in the first plot. Returns whether it did.
async fn water_field(body: &Body, plots: &[BlockPos], reason: Reason) -> Outcome<bool> {
    let terrain = body.terrain();
    let hole = plots[0];
    let mut rim = Side::ALL.iter().map(|side| hole + side.step()).chain([hole.down(1)]);
    let is_needed = !crops::is_watered(&water_near(&terrain, hole), hole) && !terrain.is(hole, Traits::FARMLAND);
    // A job's own bucket may be meant for something else.
    if reason != Reason::Order
        || body.count(&["water_bucket"]) == 0
        || !is_needed
        || !rim.all(|cell| terrain.is(cell, Traits::CUBE))
    {
        return Ok(false);
    }
    let sinking = async {
        clear_plant(body, hole.up(1)).await?;
        travel(body, &Goal::Reach(hole, 2.3), Walk::Plain).await?;
        body.dig(hole, terrain.at(hole), Reason::Route).await?;
        fluids::go_pour(body, hole, "water_bucket", Reason::Route).await
    };
    let is_watered = sinking.await.is_ok();
    body.check().map(|()| is_watered)
}

/// Pulls up any grass that stands there.
pub(super) async fn clear_plant(body: &Body, cell: BlockPos) -> Outcome {
    let plant = body.terrain().at(cell);
    if plant.is(Traits::AIR | Traits::WATER) || !plant.is(Traits::REPLACEABLE) {
        return Ok(());
    }
    reach(body, cell, Walk::Plain).await?;
    body.dig(cell, plant, Reason::Weed).await
}

async fn prepare(body: &Body, ground: BlockPos, crop: &Crop) -> Outcome {
    travel(body, &Goal::Near(ground.up(1).center_bottom(), 3.0), Walk::Plain).await?;
    clear_plant(body, ground.up(1)).await?;
    if crop.soil != Soil::Farmland || body.terrain().is(ground, Traits::FARMLAND) {
        return Ok(());
    }
    let hoes = data::resolve_item("hoe")?;
    let hoe = body.carried().into_iter().find(|stack| hoes.contains(&stack.name) && !gear::is_spared(stack));
    let hoe = hoe.ok_or_else(|| body.lacking(&hoes, 1))?;
    let top = move |terrain: &Terrain, eye, reach| terrain.aim_at_face(eye, ground, Direction::Up, reach, |_| true);
    let sees_top = move |terrain: &Terrain, feet: Vec3, reach| top(terrain, feet.up(EYE_HEIGHT), reach).is_some();
    settle_at(body, &Goal::Where(ground, Arc::new(sees_top)), Walk::Short).await?;
    body.hold_tool(Some(hoe)).await?;
    let untilled = || ToolError::failed(words!("cannot-till", at = shown(ground)));
    let sequence = body.use_block(top(&body.terrain(), body.me().eye(), REACH).ok_or_else(untilled)?).await?;
    let is_tilled = body.confirmed(sequence, |world| world.terrain.is(ground, Traits::FARMLAND)).await?;
    if is_tilled { Ok(()) } else { Err(untilled()) }
}

/// Returns whether it had a seed, and that took.
pub(super) async fn sow(body: &Body, cell: BlockPos, crop: &Crop) -> Outcome<bool> {
    place_seed(body, &Piece { item: crop.seed, face: Some(Direction::Up), ..Piece::plain(cell, crop.plant) }).await
}

/// Hangs a bean where a pod was, on the log that it faced.
pub(super) async fn sow_cocoa(body: &Body, cell: BlockPos, pod: &BlockFacts) -> Outcome<bool> {
    let face = match pod.property("facing") {
        Some("north") => Direction::South,
        Some("south") => Direction::North,
        Some("east") => Direction::West,
        _ => Direction::East,
    };
    let log = cell - face.normal();
    let Some(hit) = body.terrain().aim_at_face(body.me().eye(), log, face, REACH, |_| true) else { return Ok(false) };
    let piece = Piece { item: "cocoa_beans", ..Piece::plain(cell, "cocoa") };
    let hanging = async {
        let placing = body.prepare_to_place(&piece, Origin::Player).await?;
        body.look_at(hit.point);
        body.pause(1).await?;
        body.place_on(placing, hit).await
    };
    let is_hung = hanging.await.is_ok();
    body.check().map(|()| is_hung)
}

async fn place_seed(body: &Body, piece: &Piece) -> Outcome<bool> {
    let is_sown = body.count(&[piece.item]) > 0 && go_place(body, piece, Walk::Short).await.is_ok();
    body.check().map(|()| is_sown)
}

/// Uses bone meal on a crop until it is ripe, or none is left.
pub(super) async fn feed(body: &Body, cell: BlockPos) -> Outcome {
    let feeding = async {
        while body.count(&["bone_meal"]) > 0 && !body.terrain().at(cell).is_ripe() {
            reach(body, cell, Walk::Short).await?;
            let had = body.count(&[body.hold(&["bone_meal"]).await?]);
            let Some(hit) = body.terrain().aim(body.me().eye(), cell, REACH) else { break };
            let sequence = body.use_block(hit).await?;
            if !body.confirmed(sequence, |world| world.inventory.count(&["bone_meal"]) < had).await? {
                break;
            }
            body.pause(3).await?;
        }
        Ok(())
    };
    // A plant that cannot be reached is left to grow by itself.
    let _: Outcome = feeding.await;
    body.check()
}

/// Sows a field, and reaps it until the bot holds `count` more of the produce.
pub(super) async fn grow(body: &Body, produce: Name, count: u32) -> Outcome {
    let Some(crop) = crops::named(produce) else { return Err(body.lacking(&[produce], count)) };
    let had = body.count(&[produce]);
    let gained = || body.count(&[produce]).saturating_sub(had);
    let mut plants = Vec::new();
    // A field that is too small still yields enough, in more harvests.
    let sown = plant(body, crop, count, body.me().cell(), Reason::Gather, &mut plants).await;
    if plants.is_empty() {
        return sown;
    }
    let states = || plants.iter().map(|cell| body.terrain().state(*cell)).collect::<Vec<_>>();
    let mut idle_ticks = 0;
    while gained() < count {
        body.progress(words!("growing", produce = produce), gained(), count);
        let before = states();
        for &cell in &plants {
            if gained() < count && body.terrain().name(cell) == crop.plant {
                feed(body, cell).await?;
                if body.terrain().at(cell).is_ripe() {
                    farm::go_harvest(body, cell).await?;
                }
            }
        }
        body.pause(LOOK_EVERY_TICKS).await?;
        idle_ticks = if states() == before { idle_ticks + LOOK_EVERY_TICKS } else { 0 };
        let is_lost = plants.iter().all(|cell| body.terrain().name(*cell) != crop.plant);
        if gained() < count && (is_lost || idle_ticks > 2 * SLOWEST_STAGE_TICKS) {
            return Err(ToolError::failed(words!("not-growing", produce = produce, at = shown(plants[0]))));
        }
    }
    Ok(())
}
