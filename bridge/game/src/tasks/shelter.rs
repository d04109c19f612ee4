//! Shutting itself in a hole for the night, which takes nothing but bare hands and soft ground.

use azalea::BlockPos;

use echo_tools::{ToolError, words};

use crate::{
    body::{Body, Outcome},
    data::{self, Stock},
    moves::pillar::rise,
    rules::{
        placement::Piece,
        property::{Origin, Reason, Verdict},
        supplies::spare_blocks,
    },
    search::Goal,
    travel::{Walk, travel},
    world::{Session, Side, Terrain, Traits, blocks},
};

const SEARCH_RADIUS: u32 = 16;
/// Two for the bot, and one for the lid.
const DEPTH: i32 = 3;

/// From dusk until the sun has burnt the night's zombies.
pub(crate) fn is_dark(world: &Session) -> bool {
    !(600..12_800).contains(&world.time_of_day())
}

/// Whether a hole under this top block would have walls and a floor all the way.
fn is_sound(terrain: &Terrain, top: BlockPos, can_dig_stone: bool) -> bool {
    let is_diggable = |cell: BlockPos| {
        let block = terrain.at(cell);
        let is_soft = block.data().is_some_and(|facts| facts.harvest_tools.is_empty());
        block.is(Traits::EARTH)
            && !block.is(Traits::LOOSE | Traits::FOLIAGE | Traits::ORE)
            && (is_soft || can_dig_stone)
    };
    let is_walled = |cell: BlockPos| Side::ALL.iter().all(|side| terrain.is(cell + side.step(), Traits::CUBE));
    (1..=2).all(|height| terrain.is(top.up(height), Traits::AIR))
        && (0..DEPTH).all(|depth| is_diggable(top.down(depth)) && is_walled(top.down(depth)))
        && terrain.is(top.down(DEPTH), Traits::FLOOR)
}

fn spare_piece(body: &Body, cell: BlockPos) -> Option<Piece> {
    spare_blocks(&body.carried(), &Stock::new(), false).first().map(|(block, _)| Piece::plain(cell, block))
}

/// Digs in and shuts the lid, whose cell it returns.
pub(crate) async fn dig_in(body: &Body) -> Outcome<BlockPos> {
    body.require_building("dig")?;
    let terrain = body.terrain();
    let here = body.me().cell();
    let mut policy = body.policy().await?;
    let can_dig_stone = data::block("stone").is_some_and(|stone| body.require_tool(stone).is_ok());
    let search = move || {
        let is_allowed = |top: BlockPos| {
            is_sound(&terrain, top, can_dig_stone)
                && (0..DEPTH).all(|depth| policy.dig(top.down(depth), Reason::Route) == Verdict::Allowed)
        };
        terrain.clone().find(here, SEARCH_RADIUS, 1, |state| blocks::facts(state).is(Traits::EARTH), is_allowed).pop()
    };
    let nowhere = || ToolError::failed(words!("no-shelter"));
    let top = body.think(search).await?.ok_or_else(nowhere)?;
    let spot = top.up(1).center_bottom();
    travel(body, &Goal::Near(spot, 0.3), Walk::Short).await?;
    body.notes().shelter = Some(top);
    finish(body, top).await.map(|()| top)
}

/// Digs what is left to dig of the hole that the bot is in or over, and shuts it.
pub(crate) async fn finish(body: &Body, lid: BlockPos) -> Outcome {
    let terrain = body.terrain();
    for cell in (0..DEPTH).map(|depth| lid.down(depth)).filter(|cell| cell.y < body.me().cell().y) {
        body.stand_at(body.me().position.with_x(cell.center().x).with_z(cell.center().z)).await?;
        if terrain.is(cell, Traits::SOLID) {
            body.dig(cell, terrain.at(cell), Reason::Route).await?;
        }
        for _ in 0..30 {
            if body.me().on_ground && body.me().cell().y <= cell.y {
                break;
            }
            body.steer(cell.center_bottom(), false);
            body.tick().await?;
        }
    }
    body.wait_for(20, |_| spare_piece(body, lid).is_some()).await?;
    let piece = spare_piece(body, lid).ok_or_else(|| body.lacking(&["dirt"], 1))?;
    body.place(&piece, Origin::Filling).await
}

/// Whether the bot is in the hole under this lid.
pub(crate) fn is_inside(body: &Body, lid: BlockPos) -> bool {
    let here = body.me().cell();
    (here.x, here.z) == (lid.x, lid.z) && (lid.y - DEPTH..=lid.y).contains(&here.y)
}

/// Climbs out, and fills the hole as it goes.
pub(crate) async fn come_out(body: &Body, lid: BlockPos) -> Outcome {
    let block = body.terrain().at(lid);
    if block.is(Traits::SOLID) && is_inside(body, lid) {
        body.dig(lid, block, Reason::Danger).await?;
        body.pause(15).await?;
    }
    while is_inside(body, lid) {
        let here = body.me().cell();
        body.stand_at(here.center_bottom()).await?;
        let Some(piece) = spare_piece(body, here) else { break };
        rise(body, &piece, Origin::Filling).await?;
    }
    if is_inside(body, lid) {
        travel(body, &Goal::Level(lid.y + 1), Walk::Mining).await?;
    }
    body.notes().shelter = None;
    Ok(())
}
