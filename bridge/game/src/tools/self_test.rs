//! The steps of `doctor --play` that touch the world. They choose wild land, and put back what they take.

use azalea::{BlockPos, block::BlockState, registry::builtin::BlockKind};
use echo_tools::{NoInput, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Done, acting, done, minutes};
use crate::{
    Bot,
    body::{Body, Outcome},
    data::Name,
    rules::{
        placement::Piece,
        property::{Reason, Verdict},
    },
    search::Goal,
    tasks::{drops::pick_up_near, place::go_place},
    travel::{Walk, travel},
    world::{Session, Side, Terrain, Traits, blocks},
};

const SEARCH_RADIUS: u32 = 64;
/// How many places are tried. The first may lie in the spawn area, and the next in a claim.
const PLACES_TRIED: usize = 4;
const SHORTEST_WALK: f64 = 6.0;
/// It digs from this near, so that it can get the drop and put the block back.
const PICKUP_RANGE: f64 = 1.5;
const RESULT_SLOT: u16 = 0;
const FIRST_GRID_SLOT: u16 = 1;

/// A block that was taken, as `place_block` needs it to put it back.
#[derive(Serialize, JsonSchema)]
struct Taken {
    x: i32,
    y: i32,
    z: i32,
    block: String,
}

pub(crate) fn tools(bot: &Bot) -> Vec<Tool> {
    let step = |name, description| Spec::acting(name, description).deadline(minutes(3));
    vec![
        acting(step("try_walking", "Walks a few blocks, and changes nothing."), bot, try_walking),
        acting(step("try_digging", "Digs one block of wild ground, and picks it up."), bot, try_digging),
        acting(step("try_crafting", "Lays a log in the crafting grid, and takes it out again."), bot, try_crafting),
    ]
}

async fn try_walking(body: &Body, _: NoInput) -> Outcome<Done> {
    let start = body.me().position;
    travel(body, &Goal::Away(start, SHORTEST_WALK), Walk::Plain).await?;
    // A server that refuses a move sets the player back a moment later.
    body.pause(20).await?;
    let walked = body.me().position.distance_to(start);
    if walked < SHORTEST_WALK / 2.0 {
        return Err(ToolError::failed("The server set me back."));
    }
    done(format!("{walked:.0} blocks."))
}

async fn try_digging(body: &Body, _: NoInput) -> Outcome<Taken> {
    let is_soil = |state: BlockState| matches!(state.into(), BlockKind::GrassBlock | BlockKind::Dirt | BlockKind::Sand);
    // Walled in on every side, its hole lets no water in and leaves nothing hanging.
    let is_safe = |terrain: &Terrain, cell: BlockPos| {
        let mut around = Side::ALL.into_iter().map(|side| cell + side.step()).chain([cell.down(1)]);
        terrain.is(cell.up(1), Traits::AIR) && around.all(|next| terrain.is(next, Traits::CUBE))
    };
    let taken = take_wild_block(body, is_soil, is_safe).await?;
    let (cell, item) = taken.ok_or_else(|| ToolError::failed("There is no wild dirt, grass or sand near me."))?;
    Ok(Taken { x: cell.x, y: cell.y, z: cell.z, block: item.into() })
}

async fn try_crafting(body: &Body, _: NoInput) -> Outcome<Done> {
    let is_log = |state: BlockState| blocks::facts(state).is(Traits::LOG);
    // The foot of a trunk holds up no leaves. Under a low crown, its drop would be out of reach.
    let is_foot = |terrain: &Terrain, cell: BlockPos| {
        let has_room = Side::ALL.into_iter().any(|side| can_stand_in(terrain, cell + side.step()));
        has_room && terrain.is(cell.down(1), Traits::EARTH) && terrain.is(cell.up(1), Traits::LOG)
    };
    let Some((cell, log)) = take_wild_block(body, is_log, is_foot).await? else {
        return Err(ToolError::invalid("There is no wild tree near me to borrow a log from."));
    };
    let offered = offer_for(body, log).await;
    let piece = Piece::parse(cell, &format!("{log}[axis=y]"), &body.world().inventory)?;
    go_place(body, &piece, Walk::Plain).await?;
    done(format!("The server offered {} for {log}.", offered?))
}

fn can_stand_in(terrain: &Terrain, cell: BlockPos) -> bool {
    let is_clear = [cell, cell.up(1)].iter().all(|part| !terrain.is(*part, Traits::SOLID | Traits::WATER));
    is_clear && terrain.is(cell.down(1), Traits::FLOOR)
}

/// What the server would make of one such item. Nothing is made.
async fn offer_for(body: &Body, item: Name) -> Outcome<Name> {
    let _mid_craft = body.uninterrupted();
    let offer = |world: &Session| world.inventory.window_slot(RESULT_SLOT).map(|stack| stack.name);
    body.load(&[(item, vec![(FIRST_GRID_SLOT, 1)])]).await?;
    body.wait_for(40, |world| offer(world).is_some()).await?;
    let offered = offer(&body.world());
    body.unload([FIRST_GRID_SLOT]).await?;
    offered.ok_or_else(|| ToolError::failed(format!("The server offered nothing for {item}.")))
}

/// Digs the nearest such block that is nobody's, and picks up its drop. `None` if there is none.
async fn take_wild_block(
    body: &Body,
    is_kind: fn(BlockState) -> bool,
    is_suitable: fn(&Terrain, BlockPos) -> bool,
) -> Outcome<Option<(BlockPos, Name)>> {
    let mut tried = Vec::new();
    let mut failure = None;
    while tried.len() < PLACES_TRIED {
        let Some(cell) = find_wild_block(body, is_kind, is_suitable, tried.clone()).await? else { break };
        tried.push(cell);
        let block = body.terrain().at(cell);
        let Some(item) = block.data().and_then(|facts| facts.drops.first()).map(|loot| loot.item) else { continue };
        let had = body.count(&[item]);
        let digging = body.resuming(async || {
            travel(body, &Goal::Reach(cell, PICKUP_RANGE), Walk::Plain).await?;
            body.dig(cell, block, Reason::Gather).await
        });
        if let Err(error) = digging.await {
            body.check()?;
            failure = Some(error);
            continue;
        }
        if body.is_creative() {
            body.take_from_creative(item, 1).await?;
        } else {
            pick_up_near(body, &[item], cell.center(), Walk::Short).await?;
        }
        if body.count(&[item]) == had {
            return Err(ToolError::failed(format!("I broke the {}, but no {item} reached me.", block.name())));
        }
        return Ok(Some((cell, item)));
    }
    failure.map_or(Ok(None), Err)
}

async fn find_wild_block(
    body: &Body,
    is_kind: fn(BlockState) -> bool,
    is_suitable: fn(&Terrain, BlockPos) -> bool,
    tried: Vec<BlockPos>,
) -> Outcome<Option<BlockPos>> {
    let mut policy = body.policy().await?;
    let terrain = body.terrain();
    let here = BlockPos::from(body.me().position);
    body.think(move || {
        let accept = |cell| {
            !tried.contains(&cell)
                && is_suitable(&terrain, cell)
                && policy.dig(cell, Reason::Gather) == Verdict::Allowed
        };
        terrain.find(here, SEARCH_RADIUS, 1, is_kind, accept).pop()
    })
    .await
}
