//! Crossing water in a carried boat.

use azalea::{BlockPos, Vec3};

use echo_tools::{ToolError, words};

use super::{drops::pick_up_near, fluids::bank_of};
use crate::{
    body::{Body, Outcome, OwnBoat},
    data::{self, Name},
    rules::{
        boating::{self, Oars},
        combat::aim,
    },
    search::Goal,
    travel::{Walk, approach, settle_at, travel},
    world::{Grid, Side, Traits, blocks, shown},
};

const SHORE_RADIUS: u32 = 32;
const MOST_LAUNCHES: usize = 6;
/// It steers for the farthest cell of its course, up to this many ahead, that it can reach in a straight line.
const LOOK_AHEAD: usize = 16;
/// A boat that gains no cell in this long is stuck.
const STUCK_TICKS: u32 = 200;

/// Rows as near to `to` as the water goes, and takes the boat along. Returns how far it rowed.
pub(crate) async fn sail(body: &Body, to: Vec3) -> Outcome<u32> {
    let boats = [data::resolve_item("boat")?, vec!["bamboo_raft"]].concat();
    if body.count(&boats) == 0 {
        return Err(body.lacking(&boats[..boats.len() - 1], 1));
    }
    let boat = launch(body, &boats, to).await?;
    let start = body.me().position;
    let rowing = body.resuming(async || {
        if body.boat().is_none() {
            go_to_boat(body, boat).await?;
            body.board(boat).await?;
        }
        row_towards(body, to).await
    });
    let outcome = rowing.await;
    let rowed = body.me().position.horizontal_distance_to(start) as u32;
    let left = words!("boat-left", at = shown(body.me().position));
    let landing = async {
        body.dismount().await?;
        go_to_boat(body, boat).await?;
        if !body.break_boat(boat).await? {
            return Err(ToolError::failed(words!("cannot-take-boat")));
        }
        pick_up_near(body, &boats, body.me().position, Walk::Short).await
    };
    landing.await.map_err(|error| error.and(left))?;
    outcome.map(|()| rowed)
}

async fn go_to_boat(body: &Body, boat: OwnBoat) -> Outcome {
    let id = body.boat_in_sight(boat).ok_or_else(|| ToolError::failed(words!("boat-lost")))?;
    if aim(&body.world(), id).is_some() { Ok(()) } else { approach(body, id, 2.5, Walk::Plain).await }
}

/// Puts a boat on water nearby that leads nearer to the goal.
async fn launch(body: &Body, boats: &[Name], to: Vec3) -> Outcome<OwnBoat> {
    let terrain = body.terrain();
    let here = body.me().position;
    let search = move || {
        let mut grid = Grid::new(terrain.clone());
        let is_off_a_bank = |cell: BlockPos| {
            let has_bank = Side::ALL.iter().any(|side| terrain.is(cell + side.step() * 2, Traits::FLOOR));
            has_bank && boating::is_navigable(&mut grid, cell)
        };
        let mut sites =
            terrain.find(here.into(), SHORE_RADIUS, MOST_LAUNCHES, blocks::named(&["water"]), is_off_a_bank);
        sites.retain(|site| {
            let end = boating::course(&mut grid, *site, to).pop().unwrap_or(*site);
            end != *site && end.center().horizontal_distance_to(to) < here.horizontal_distance_to(to)
        });
        sites
    };
    let mut problem = ToolError::failed(words!("no-waterway", radius = SHORE_RADIUS));
    for site in body.think(search).await? {
        let launching = async {
            settle_at(body, &bank_of(site), Walk::Plain).await?;
            body.launch(boats, site).await
        };
        match launching.await {
            Ok(boat) => return Ok(boat),
            Err(error) => problem = error,
        }
        body.check()?;
    }
    Err(problem)
}

/// Each course ends where the land in sight does, so it plans again until none leads further.
async fn row_towards(body: &Body, to: Vec3) -> Outcome {
    let afloat = || body.boat().ok_or_else(|| ToolError::failed(words!("out-of-boat")));
    loop {
        let terrain = body.terrain();
        let start = BlockPos::from(afloat()?.position);
        let course = body.think(move || boating::course(&mut Grid::new(terrain), start, to)).await?;
        let Some(end) = course.last().filter(|_| course.len() > 3) else { return Ok(()) };
        body.progress(words!("rowing", at = shown(to)), 0, 1);
        let mut grid = Grid::new(body.terrain());
        let mut next = 0;
        let mut idle_ticks = 0;
        while afloat()?.position.horizontal_distance_to(end.center()) > 1.0 {
            let boat = afloat()?;
            let is_near = |cell: &BlockPos| cell.center().horizontal_distance_to(boat.position) < LOOK_AHEAD as f64;
            let mut can_steer_for =
                |cell: &&BlockPos| is_near(cell) && boating::is_open_water(&mut grid, boat.position, **cell);
            let gained = course[next + 1..].iter().take_while(|cell| can_steer_for(cell)).count();
            next += gained;
            idle_ticks = if gained > 0 { 0 } else { idle_ticks + 1 };
            if idle_ticks == STUCK_TICKS {
                return Err(ToolError::failed(words!("boat-stuck", at = shown(boat.position))));
            }
            body.row(boat.strokes_towards(course[next].center()));
            body.tick().await?;
        }
        body.row(Oars::default());
    }
}

/// Walks the rest of the way.
pub(crate) async fn go_ashore(body: &Body, to: Vec3) -> Outcome {
    travel(body, &Goal::Column(to, 2.0), Walk::Determined).await?;
    body.settle().await
}
