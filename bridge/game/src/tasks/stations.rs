//! The tables and furnaces that work needs: using one nearby, putting one down, and taking it back.

use std::sync::Arc;

use azalea::{BlockPos, Vec3};
use echo_tools::{ToolError, words};

use super::{Job, drops::pick_up_near, turns};
use crate::{
    body::{Body, Outcome},
    data::Name,
    rules::{
        collapse::would_fill,
        placement::Piece,
        property::{Origin, Reason, Verdict},
    },
    search::Goal,
    travel::{Walk, reach, travel},
    world::{Grid, REACH, Side, Terrain, Traits, blocks, cells_around},
};

/// A station this near is used rather than a new one.
pub(super) const RADIUS: u32 = 24;
/// With one in its pockets, the bot walks no further than this to another.
const RADIUS_WHEN_CARRIED: f64 = 8.0;
/// How many places it tries, if the server refuses them.
const MOST_TRIES: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Station {
    Table,
    Furnace,
    Stonecutter,
    SmithingTable,
    Anvil,
    EnchantingTable,
    BrewingStand,
}

impl Station {
    pub(super) fn name(self) -> Name {
        match self {
            Self::Table => "crafting_table",
            Self::Furnace => "furnace",
            Self::Stonecutter => "stonecutter",
            Self::SmithingTable => "smithing_table",
            Self::Anvil => "anvil",
            Self::EnchantingTable => "enchanting_table",
            Self::BrewingStand => "brewing_stand",
        }
    }
}

pub(crate) fn nearby(terrain: &Terrain, here: BlockPos, station: Station) -> Vec<BlockPos> {
    let worn: &[Name] = if station == Station::Anvil { &["chipped_anvil", "damaged_anvil"] } else { &[] };
    terrain.find(here, RADIUS, 3, blocks::named(&[&[station.name()], worn].concat()), |_| true)
}

/// Opens the nearest one that can be used, or else puts down the one that the bot carries.
pub(super) async fn open(body: &Body, job: &mut Job, station: Station) -> Outcome<BlockPos> {
    let name = station.name();
    let is_carried = body.count(&[name]) > 0;
    let mut problem = ToolError::failed(words!("need-a-station", block = name, range = RADIUS));
    for cell in nearby(&body.terrain(), body.me().cell(), station) {
        if is_carried && cell.center().distance_to(body.me().position) > RADIUS_WHEN_CARRIED {
            break;
        }
        if !job.unusable.contains(&cell) && !turns::is_taken(body, cell) {
            match walk_and_open(body, cell, if is_carried { Walk::Short } else { Walk::Plain }).await {
                Ok(()) => return Ok(cell),
                Err(error) => problem = error,
            }
        }
        body.check()?;
        job.unusable.insert(cell);
    }
    if !is_carried {
        return Err(problem);
    }
    let cell = set_down(body, job, name).await?;
    walk_and_open(body, cell, Walk::Short).await.map(|()| cell)
}

pub(crate) async fn walk_and_open(body: &Body, cell: BlockPos, walk: Walk) -> Outcome {
    body.resuming(async || {
        reach(body, cell, walk).await?;
        body.open(cell).await.map(drop)
    })
    .await
}

pub(super) async fn set_down(body: &Body, job: &mut Job, name: Name) -> Outcome<BlockPos> {
    body.require_building(&format!("put down a {name}"))?;
    body.close_window().await?;
    let mut problem = ToolError::failed(words!("no-room-for-station", block = name));
    for _ in 0..MOST_TRIES {
        leave_protected_land(body).await?;
        body.brake().await?;
        let Some(cell) = find_spot(body, job, name).await? else { break };
        match body.place(&Piece::plain(cell, name), Origin::Station).await {
            Ok(()) => {
                job.stations.push(cell);
                return Ok(cell);
            }
            Err(error) => problem = error,
        }
        body.check()?;
        job.unusable.insert(cell);
    }
    Err(job.explain(body, problem))
}

async fn leave_protected_land(body: &Body) -> Outcome {
    let areas = body.notes().claims.areas(&body.world().dimension);
    match areas.into_iter().find(|area| area.gap(body.me().cell()) <= 2) {
        Some(area) => travel(body, &Goal::Outside(area), Walk::Plain).await,
        None => Ok(()),
    }
}

/// A cell in reach, which it may have to dig out or take a few steps to find.
async fn find_spot(body: &Body, job: &Job, name: Name) -> Outcome<Option<BlockPos>> {
    let unusable = job.unusable.clone();
    let spot = move |terrain: &Terrain, feet: Vec3, reach: f64| {
        let here = BlockPos::from(feet.up(0.8));
        let is_free = |cell: &BlockPos| {
            terrain.is(*cell, Traits::REPLACEABLE)
                && !terrain.is(*cell, Traits::WATER | Traits::HAZARD)
                && terrain.is(cell.down(1), Traits::FLOOR)
                && !terrain.is(cell.down(1), Traits::FARMLAND)
                && !unusable.contains(cell)
        };
        let mut free: Vec<_> = cells_around(here, 2).filter(is_free).collect();
        free.sort_by_key(|cell| cell.distance_squared_to(here) + 4 * (cell.y - here.y).abs());
        free.into_iter().find(|cell| Piece::plain(*cell, name).click(terrain, feet, reach).is_some())
    };
    let from_here = || spot(&body.terrain(), body.me().position, REACH);
    if from_here().is_none() {
        dig_niche(body).await?;
    }
    if from_here().is_none() {
        let spot = spot.clone();
        let has_spot = move |terrain: &Terrain, feet, reach| spot(terrain, feet, reach).is_some();
        travel(body, &Goal::Where(body.me().cell(), Arc::new(has_spot)), Walk::Short).await?;
        body.brake().await?;
    }
    Ok(from_here())
}

/// In a tight tunnel, digs out one cell at the height of the eyes.
async fn dig_niche(body: &Body) -> Outcome {
    let here = body.me().cell();
    body.stand_at(here.center_bottom()).await?;
    let mut policy = body.policy().await?;
    let mut grid = Grid::new(body.terrain());
    let is_diggable = |cell: &BlockPos| {
        grid.is(*cell, Traits::EARTH)
            && !grid.is(*cell, Traits::ORE)
            && grid.is(cell.down(1), Traits::FLOOR)
            && !would_fill(&mut grid, *cell, false)
            && policy.dig(*cell, Reason::Route) == Verdict::Allowed
    };
    match Side::ALL.map(|side| here.up(1) + side.step()).into_iter().find(is_diggable) {
        Some(cell) => body.dig(cell, body.terrain().at(cell), Reason::Route).await,
        None => Ok(()),
    }
}

/// Takes back the tables and furnaces that this job put down, as far as it can.
pub(crate) async fn pack_up(body: &Body, job: &mut Job) -> Outcome {
    body.close_window().await?;
    while let Some(cell) = job.stations.pop() {
        let block = body.terrain().at(cell);
        let taken_back = body.resuming(async || {
            block.data().map_or(Ok(()), |facts| body.require_tool(facts))?;
            travel(body, &Goal::Reach(cell, 2.3), Walk::Short).await?;
            body.dig(cell, block, Reason::Tidy).await
        });
        if taken_back.await.is_ok() {
            pick_up_near(body, &[block.name()], cell.center(), Walk::Short).await?;
        }
        body.check()?;
    }
    Ok(())
}
