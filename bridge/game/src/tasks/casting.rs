//! Making obsidian and concrete in a mould: a trench of two cells, with water in one.
//!
//! Whatever goes into the other cell sets at once, so no lava ever lies open, and no water runs anywhere.

use azalea::BlockPos;

use echo_tools::{ToolError, words};

use super::{
    Job,
    drops::pick_up_near,
    field::clear_plant,
    fluids::{self, go_pour, go_scoop},
    tidying::{go_place_own, make_room},
};
use crate::{
    body::{Body, Outcome},
    data::Name,
    rules::{
        collapse::would_fill,
        placement::Piece,
        property::{Origin, Reason, Verdict},
    },
    search::Goal,
    travel::{Walk, travel},
    world::{Grid, Side, Terrain, Traits, cells_around},
};

const SEARCH_RADIUS: i32 = 5;
/// The bot walks back this far to a mould, and else digs another.
const REUSED_WITHIN: f64 = 10.0;
const MOST_FAILURES: u32 = 6;

#[derive(Clone, Copy)]
struct Mould {
    water: BlockPos,
    cast: BlockPos,
}

impl Mould {
    fn is_tight(self, terrain: &Terrain) -> bool {
        let cells = [self.water, self.cast];
        cells.iter().all(|cell| {
            let rim = Side::ALL.iter().map(|side| *cell + side.step()).chain([cell.down(1)]);
            rim.filter(|near| !cells.contains(near))
                .all(|near| terrain.is(near, Traits::CUBE) && !terrain.is(near, Traits::FOLIAGE))
        })
    }

    /// Its cells and the headroom over them, in the order of digging.
    fn hollow(self) -> [BlockPos; 6] {
        [self.cast.up(2), self.cast.up(1), self.water.up(2), self.water.up(1), self.water, self.cast]
    }
}

async fn dig_mould(body: &Body, job: &mut Job) -> Outcome<Mould> {
    let mut policy = body.policy().await?;
    let terrain = body.terrain();
    let here = body.me().cell();
    let unusable = job.unusable.clone();
    let search = move || {
        let mut grid = Grid::new(terrain.clone());
        let floors = cells_around(here, SEARCH_RADIUS)
            .filter(|cell| (here.y - 2..=here.y).contains(&cell.y) && !unusable.contains(cell));
        let mut moulds: Vec<_> =
            floors.flat_map(|cast| Side::ALL.map(|side| Mould { water: cast + side.step(), cast })).collect();
        moulds.sort_by_cached_key(|mould| {
            let digs = mould.hollow().iter().filter(|cell| grid.is(**cell, Traits::SOLID)).count() as i32;
            let is_underfoot = [mould.cast, mould.water].iter().any(|cell| (cell.x, cell.z) == (here.x, here.z));
            mould.cast.distance_squared_to(here.down(1))
                + 4 * digs
                + 50 * (i32::from(is_underfoot) + (mould.cast.y + 1 - here.y).abs())
        });
        moulds.into_iter().find(|mould| {
            let can_clear = |cell: BlockPos| {
                let block = grid.at(cell);
                let is_soft = block.is(Traits::REPLACEABLE) && !block.is(Traits::WATER | Traits::HAZARD);
                let is_diggable = block.is(Traits::EARTH) && !block.is(Traits::ORE) && block.name() != "obsidian";
                !would_fill(&mut grid, cell, false)
                    && (is_soft || (is_diggable && policy.dig(cell, Reason::Route) == Verdict::Allowed))
            };
            mould.is_tight(&terrain) && mould.hollow().into_iter().all(can_clear)
        })
    };
    let no_room = || ToolError::failed(words!("no-room-for-mould"));
    let mould = body.think(search).await?.ok_or_else(no_room)?;
    job.unusable.insert(mould.cast);
    for cell in mould.hollow() {
        clear_plant(body, cell).await?;
        if body.terrain().is(cell, Traits::SOLID) {
            travel(body, &Goal::Reach(cell, 2.3), Walk::Mining).await?;
        }
        let block = body.terrain().at(cell);
        if block.is(Traits::SOLID) {
            body.dig(cell, block, Reason::Route).await?;
        }
    }
    // The way there may have gone through its side.
    if mould.is_tight(&body.terrain()) { Ok(mould) } else { Err(no_room()) }
}

/// Gains `count` of obsidian, or of the concrete that `powder` sets into.
pub(super) async fn cast(body: &Body, job: &mut Job, item: Name, powder: Option<Name>, count: u32) -> Outcome {
    let had = body.count(&[item]);
    let gained = || body.count(&[item]).saturating_sub(had);
    let mut last = None;
    let mut failures = 0;
    while gained() < count {
        let before = gained();
        body.progress(words!("casting", before = before, count = count, item = item), before, count);
        if powder.is_none() && body.count(&["lava_bucket"]) == 0 {
            fluids::fill(body, job, "lava", ("bucket", "lava_bucket"), 1).await?;
        }
        let outcome = cast_one(body, job, item, powder, &mut last).await;
        body.check()?;
        if gained() > before {
            failures = 0;
            continue;
        }
        tracing::debug!(?outcome, "a cast gave nothing");
        last = None;
        failures += 1;
        let is_lacking = [Some("water_bucket"), powder].into_iter().flatten().any(|needed| body.count(&[needed]) == 0);
        if failures == MOST_FAILURES || is_lacking {
            return outcome.and(Err(body.lacking(&[item], had + count)));
        }
    }
    Ok(())
}

async fn cast_one(body: &Body, job: &mut Job, item: Name, powder: Option<Name>, last: &mut Option<Mould>) -> Outcome {
    let terrain = body.terrain();
    let is_handy = |mould: &Mould| {
        mould.cast.center().distance_to(body.me().position) <= REUSED_WITHIN
            && mould.is_tight(&terrain)
            && mould.hollow().iter().all(|cell| !terrain.is(*cell, Traits::SOLID | Traits::LAVA))
    };
    let mould = match last.filter(is_handy) {
        Some(mould) => mould,
        None => dig_mould(body, job).await?,
    };
    *last = Some(mould);
    go_pour(body, mould.water, "water_bucket", Reason::Route).await?;
    body.note_placed(mould.water, Origin::Station);
    let poured = match powder {
        Some(powder) => {
            go_place_own(body, &Piece { item: powder, ..Piece::plain(mould.cast, item) }, Origin::Station).await
        }
        None => go_pour(body, mould.cast, "lava_bucket", Reason::Route).await,
    };
    // The water is taken back whatever came of that.
    go_scoop(body, mould.water, ("bucket", "water_bucket"), Reason::Route).await?;
    poured?;
    let block = terrain.at(mould.cast);
    if block.name() != item {
        return Err(body.lacking(&[item], 1));
    }
    body.note_placed(mould.cast, Origin::Station);
    make_room(body, job).await?;
    body.resuming(async || {
        block.data().map_or(Ok(()), |facts| body.require_tool(facts))?;
        travel(body, &Goal::Reach(mould.cast, 2.3), Walk::Short).await?;
        body.dig(mould.cast, block, Reason::Tidy).await
    })
    .await?;
    pick_up_near(body, &[item], mould.cast.center(), Walk::Short).await
}
