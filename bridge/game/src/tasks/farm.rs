//! Harvesting and sowing fields.

use azalea::BlockPos;
use echo_tools::ToolError;

use super::{drops::pick_up_near, place::go_place};
use crate::{
    body::{Body, Outcome},
    data::Name,
    rules::{placement::Piece, property::Reason},
    search::Goal,
    travel::{Walk, travel},
    world::{Traits, blocks},
};

const FIELD_RADIUS: u32 = 24;
const MOST_CROPS: usize = 512;
/// Each crop of farmland, with what is planted to grow it.
const SEEDS: [(Name, Name); 4] =
    [("wheat", "wheat_seeds"), ("carrots", "carrot"), ("potatoes", "potato"), ("beetroots", "beetroot_seeds")];

#[derive(Default)]
struct Tally {
    ripe: u32,
    reaped: u32,
    sown: u32,
}

/// Harvests every ripe crop nearby, replants it, and sows bare farmland.
pub(crate) async fn farm(body: &Body) -> Outcome<String> {
    body.require_building("farm")?;
    let mut tally = Tally::default();
    let outcome = work_fields(body, &mut tally).await;
    let Tally { ripe, reaped, sown } = tally;
    let account = format!("Harvested {reaped} of {ripe} ripe crops, and planted {sown}.");
    outcome.map_err(|error| error.and(&account))?;
    if ripe + sown == 0 {
        return Err(ToolError::failed(format!(
            "Within {FIELD_RADIUS} blocks there is no ripe crop, and no bare farmland that I have seeds for."
        )));
    }
    if reaped < ripe { Err(ToolError::failed(account).and("I could not reach the rest.")) } else { Ok(account) }
}

async fn work_fields(body: &Body, tally: &mut Tally) -> Outcome {
    let terrain = body.terrain();
    let centre = body.me().cell();
    let mut ripe = terrain.find(centre, FIELD_RADIUS, MOST_CROPS, |state| blocks::facts(state).is_ripe(), |_| true);
    tally.ripe = ripe.len() as u32;
    while let Some(cell) = take_nearest(body, &mut ripe) {
        body.progress(format!("Harvested {} of {} crops", tally.reaped, tally.ripe), tally.reaped, tally.ripe);
        let reaping = body.resuming(async || {
            travel(body, &Goal::Reach(cell, 1.5), Walk::Short).await?;
            harvest(body, cell).await
        });
        if let Ok(is_replanted) = reaping.await {
            tally.reaped += 1;
            tally.sown += u32::from(is_replanted);
        }
        body.check()?;
    }
    let is_bare = |soil: BlockPos| terrain.is(soil.up(1), Traits::AIR);
    let mut bare = terrain.find(centre, FIELD_RADIUS, MOST_CROPS, blocks::named(&["farmland"]), is_bare);
    while let Some(soil) = take_nearest(body, &mut bare) {
        let Some((crop, seed)) = SEEDS.iter().find(|(_, seed)| body.count(&[seed]) > 0) else { break };
        tally.sown += u32::from(sow(body, soil.up(1), crop, seed).await?);
    }
    Ok(())
}

fn take_nearest(body: &Body, cells: &mut Vec<BlockPos>) -> Option<BlockPos> {
    let here = body.me().cell();
    let nearest = (0..cells.len()).min_by_key(|index| cells[*index].distance_squared_to(here))?;
    Some(cells.swap_remove(nearest))
}

/// Breaks a ripe crop in reach and picks up its yield. Returns whether it was replanted.
pub(super) async fn harvest(body: &Body, cell: BlockPos) -> Outcome<bool> {
    let crop = body.terrain().at(cell);
    let name = crop.name();
    if !crop.is_ripe() {
        return Err(ToolError::failed(format!("The {name} there is not ripe.")));
    }
    body.dig(cell, crop, Reason::Harvest).await?;
    // Nether wart is its own seed.
    let seed = SEEDS.iter().find(|(crop, _)| *crop == name).map_or(name, |(_, seed)| *seed);
    let mut yields: Vec<_> = crop.data().iter().flat_map(|block| &block.drops).map(|loot| loot.item).collect();
    yields.push(seed);
    pick_up_near(body, &yields, cell.center(), Walk::Short).await?;
    sow(body, cell, name, seed).await
}

async fn sow(body: &Body, cell: BlockPos, crop: Name, seed: Name) -> Outcome<bool> {
    let piece = Piece { item: seed, ..Piece::plain(cell, crop) };
    let is_sown = body.count(&[seed]) > 0 && go_place(body, &piece, Walk::Short).await.is_ok();
    body.check().map(|()| is_sown)
}
