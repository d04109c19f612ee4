//! Temporary blocks: towers to stand on, and props under a piece that has nothing to lean on.

use std::{cmp::Reverse, sync::Arc};

use azalea::BlockPos;
use echo_tools::ToolError;

use super::site::{Site, can_work_on};
use crate::{
    body::{Body, Outcome},
    data::{Name, Stock},
    moves::pillar,
    rules::{
        footing::Stance,
        placement::Piece,
        property::{Origin, Reason},
        supplies,
    },
    search::Goal,
    tasks::drops::pick_up_near,
    travel::{Walk, plain_route, travel},
    world::{REACH, Terrain, Traits, shown},
};

/// The tallest tower or prop.
const TALLEST: i32 = 24;
/// A build removes the scaffolding within this many blocks.
const NEAR: f64 = 64.0;
/// How many of the best towers are checked for a way to their foot.
const MOST_ROUTES: usize = 6;

pub(super) struct Tower {
    /// Where the bot stands before it climbs.
    base: BlockPos,
    height: i32,
}

/// A material of which the building leaves `count` to spare.
fn material(body: &Body, site: &Site, count: i32) -> Outcome<Name> {
    if body.is_creative() {
        return Ok("dirt");
    }
    let terrain = body.terrain();
    let mut reserved = Stock::new();
    for piece in site.pieces.iter().filter(|piece| !piece.is_done(&terrain)) {
        *reserved.entry(piece.item.into()).or_default() += 1;
    }
    let spare = supplies::spare_blocks(&body.carried(), &reserved, true);
    let enough = spare.into_iter().find(|(_, spare)| *spare >= count as u32).map(|(name, _)| name);
    enough
        .ok_or_else(|| ToolError::failed(format!("I need {count} spare dirt, planks or cobblestone for scaffolding.")))
}

/// A column from the ground up to the lowest piece.
pub(super) fn props_under(body: &Body, site: &Site, pending: &[Piece]) -> Outcome<Vec<Piece>> {
    let terrain = body.terrain();
    let lowest = pending.iter().map(|piece| piece.cell).min_by_key(|cell| cell.y).unwrap_or_default();
    let is_gap = |cell: &BlockPos| terrain.is(*cell, Traits::REPLACEABLE) && !site.cells.contains(cell);
    let gap: Vec<_> = (1..=TALLEST + 1).map(|depth| lowest.down(depth)).take_while(is_gap).collect();
    if gap.is_empty() || gap.len() > TALLEST as usize {
        return Err(ToolError::failed(format!("The block at {} has nothing to be placed against.", shown(lowest))));
    }
    let material = material(body, site, gap.len() as i32)?;
    Ok(gap.into_iter().map(|cell| Piece::plain(cell, material)).collect())
}

/// The tower, near the first of `pieces`, from which most of them can be worked on.
pub(super) async fn find_tower(
    body: &Body,
    site: &Arc<Site>,
    pieces: Vec<Piece>,
    indoors: bool,
) -> Outcome<Option<Tower>> {
    let terrain = body.terrain();
    let site = site.clone();
    let start = Stance::of(&body.world());
    body.think(move || {
        let target = pieces.first()?.cell;
        let columns = (-3..=3).flat_map(|x| (-3..=3).map(move |z| BlockPos::new(x, 0, z)));
        let mut towers = Vec::new();
        for (column, top) in columns.flat_map(|column| [0, -1, -2].map(|top| (column, top))) {
            let feet = target + column.up(top);
            let Some(base) = base_under(&terrain, &site, feet).filter(|base| indoors || !site.encloses(*base)) else {
                continue;
            };
            let served =
                pieces.iter().filter(|piece| can_work_on(piece, &terrain, feet.center_bottom(), REACH - 0.3)).count();
            if served > 0 {
                towers
                    .push(((Reverse((served, top)), column.length_squared()), Tower { base, height: feet.y - base.y }));
            }
        }
        towers.sort_by_key(|(rank, _)| *rank);
        let can_reach = |tower: &Tower| {
            !plain_route(terrain.clone(), start, &Goal::Near(tower.base.center_bottom(), 0.0)).falls_short()
        };
        towers.into_iter().map(|(_, tower)| tower).take(MOST_ROUTES).find(can_reach)
    })
    .await
}

pub(super) async fn climb(body: &Body, site: &Site, tower: &Tower) -> Outcome {
    let material = material(body, site, tower.height)?;
    travel(body, &Goal::Near(tower.base.center_bottom(), 0.0), Walk::Plain).await?;
    for cell in (0..tower.height).map(|level| tower.base.up(level)) {
        // After a reflex the bot may be elsewhere, and the build looks for a tower again.
        if Stance::of(&body.world()).cell != cell {
            break;
        }
        body.stand_at(cell.center_bottom()).await?;
        pillar::rise(body, &Piece::plain(cell, material), Origin::Scaffold).await?;
    }
    Ok(())
}

/// The scaffolding that stands near the bot.
pub(super) fn standing(body: &Body) -> Vec<BlockPos> {
    let here = body.me().position;
    let marks = body.avatar().commons.ledger.lock().marks(&body.world().dimension);
    let is_near = |cell: &BlockPos| cell.center().distance_to(here) < NEAR;
    marks.cells(Origin::Scaffold).filter(is_near).filter(|cell| body.origin_of(*cell).is_some()).collect()
}

/// Digs away the tower underfoot, if there is one.
pub(super) async fn descend(body: &Body) -> Outcome {
    let terrain = body.terrain();
    let tower_top = || {
        let top = Stance::of(&body.world()).cell.down(1);
        (body.origin_of(top) == Some(Origin::Scaffold) && terrain.is(top.down(1), Traits::FLOOR)).then_some(top)
    };
    let mut material = None;
    while let Some(cell) = tower_top() {
        material = Some(terrain.name(cell));
        body.stand_at(cell.up(1).center_bottom()).await?;
        body.dig(cell, terrain.at(cell), Reason::Tidy).await?;
        body.wait_for(40, |world| world.me.on_ground && world.me.cell().y <= cell.y).await?;
    }
    match material {
        Some(material) => pick_up_near(body, &[material], body.me().position, Walk::Short).await,
        None => Ok(()),
    }
}

/// The ground beneath `feet`, if a tower could rise from there clear of the building.
fn base_under(terrain: &Terrain, site: &Site, feet: BlockPos) -> Option<BlockPos> {
    let is_free = |cell: &BlockPos| {
        terrain.is(*cell, Traits::REPLACEABLE)
            && !terrain.is(*cell, Traits::WATER | Traits::HAZARD)
            && !site.cells.contains(cell)
    };
    let base = (-2..=TALLEST).map(|depth| feet.down(depth)).take_while(is_free).last()?;
    let ground = terrain.at(base.down(1));
    let is_firm = ground.is(Traits::FLOOR) && ground.middle.top == 16 && !ground.is(Traits::INTERACTIVE);
    (is_firm && base.y < feet.y).then_some(base)
}
