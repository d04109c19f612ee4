//! Harvesting and sowing fields.

use azalea::{BlockPos, registry::builtin::BlockKind};

use echo_tools::{ToolError, Words, words};

use super::{drops::pick_up_near, field};
use crate::{
    body::{Body, Outcome},
    rules::{
        crops::{self, FIELD_CROPS, Soil},
        property::Reason,
    },
    search::Goal,
    travel::{Walk, travel},
    world::{REACH, Side, Traits, blocks},
};

const FIELD_RADIUS: u32 = 24;
const MOST_CROPS: usize = 512;

#[derive(Default)]
struct Tally {
    ripe: u32,
    reaped: u32,
    sown: u32,
}

/// Harvests every ripe crop nearby, replants it, and sows bare farmland. It may first ripen crops with bone meal.
pub(crate) async fn farm(body: &Body, with_bone_meal: bool) -> Outcome<Words> {
    body.require_building("farm")?;
    let mut tally = Tally::default();
    let fed = if with_bone_meal { feed_fields(body).await? } else { 0 };
    let outcome = work_fields(body, &mut tally).await;
    let Tally { ripe, reaped, sown } = tally;
    let mut account = words!("farmed", reaped = reaped, ripe = ripe, sown = sown);
    if fed > 0 {
        account = account.and(words!("used-bone-meal", fed = fed));
    }
    outcome.map_err(|error| error.and(&account))?;
    if ripe + sown + fed == 0 {
        return Err(ToolError::failed(words!("nothing-to-farm", radius = FIELD_RADIUS)));
    }
    if reaped < ripe {
        return Err(ToolError::failed(account).and(words!("rest-out-of-reach")));
    }
    Ok(account)
}

/// Returns how much bone meal it used.
async fn feed_fields(body: &Body) -> Outcome<u32> {
    let had = body.count(&["bone_meal"]);
    if had == 0 {
        return Err(body.lacking(&["bone_meal"], 1));
    }
    let is_crop = blocks::named(&["wheat", "carrots", "potatoes", "beetroots"]);
    let is_growing = |state| is_crop(state) && !blocks::facts(state).is_ripe();
    let mut growing = body.terrain().find(body.me().cell(), FIELD_RADIUS, MOST_CROPS, is_growing, |_| true);
    while let Some(cell) = take_nearest(body, &mut growing) {
        field::feed(body, cell).await?;
    }
    Ok(had.saturating_sub(body.count(&["bone_meal"])))
}

async fn work_fields(body: &Body, tally: &mut Tally) -> Outcome {
    let terrain = body.terrain();
    let centre = body.me().cell();
    let is_ready = |cell| crops::is_ready(&terrain, cell);
    let mut ripe = terrain.find(centre, FIELD_RADIUS, MOST_CROPS, |state| crops::bears(state.into()), is_ready);
    tally.ripe = ripe.len() as u32;
    while let Some(cell) = take_nearest(body, &mut ripe) {
        let Tally { ripe, reaped, .. } = *tally;
        body.progress(words!("harvesting", reaped = reaped, ripe = ripe), reaped, ripe);
        if let Ok(is_replanted) = go_harvest(body, cell).await {
            tally.reaped += 1;
            tally.sown += u32::from(is_replanted);
        }
        body.check()?;
    }
    // The bare farmland beside a stem is where its fruit grows.
    let is_for_fruit =
        |cell: BlockPos| Side::ALL.iter().any(|side| terrain.name(cell + side.step()).ends_with("_stem"));
    let is_bare = |soil: BlockPos| terrain.is(soil.up(1), Traits::AIR) && !is_for_fruit(soil.up(1));
    let mut bare = terrain.find(centre, FIELD_RADIUS, MOST_CROPS, blocks::named(&["farmland"]), is_bare);
    while let Some(soil) = take_nearest(body, &mut bare) {
        let Some(crop) = FIELD_CROPS.iter().find(|crop| crop.soil == Soil::Farmland && body.count(&[crop.seed]) > 0)
        else {
            break;
        };
        tally.sown += u32::from(field::sow(body, soil.up(1), crop).await?);
    }
    Ok(())
}

pub(super) fn take_nearest(body: &Body, cells: &mut Vec<BlockPos>) -> Option<BlockPos> {
    let here = body.me().cell();
    let nearest = (0..cells.len()).min_by_key(|index| cells[*index].distance_squared_to(here))?;
    Some(cells.swap_remove(nearest))
}

pub(super) async fn go_harvest(body: &Body, cell: BlockPos) -> Outcome<bool> {
    body.resuming(async || {
        travel(body, &Goal::Reach(cell, 1.5), Walk::Short).await?;
        harvest(body, cell).await
    })
    .await
}

/// Takes a ripe crop in reach and picks up its yield. Returns whether it was replanted.
pub(super) async fn harvest(body: &Body, cell: BlockPos) -> Outcome<bool> {
    let terrain = body.terrain();
    let plant = terrain.at(cell);
    let name = plant.name();
    let unripe = || ToolError::failed(words!("not-ripe", name = name));
    if !crops::is_ready(&terrain, cell) {
        return Err(unripe());
    }
    if plant.kind == BlockKind::SweetBerryBush {
        // Berries are picked, and the bush stays.
        body.hold_nothing_that(|stack| stack.facts().is_some_and(|item| item.places.is_some())).await?;
        let sequence = body.use_block(terrain.aim(body.me().eye(), cell, REACH).ok_or_else(unripe)?).await?;
        body.confirmed(sequence, |world| !world.terrain.at(cell).is_ripe()).await?;
    } else {
        body.dig(cell, plant, Reason::Harvest).await?;
    }
    let yields: Vec<_> = plant.data().iter().flat_map(|block| &block.drops).map(|loot| loot.item).collect();
    pick_up_near(body, &yields, cell.center(), Walk::Short).await?;
    if plant.kind == BlockKind::Cocoa {
        return field::sow_cocoa(body, cell, plant).await;
    }
    match FIELD_CROPS.iter().find(|crop| crop.plant == name) {
        Some(crop) => field::sow(body, cell, crop).await,
        None => Ok(false),
    }
}
