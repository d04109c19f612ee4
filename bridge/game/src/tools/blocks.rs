//! Digging, placing and working blocks.

use azalea::{
    BlockPos,
    registry::{builtin::BlockKind, tags::blocks as tags},
};
use echo_tools::{Spec, Tool, ToolError, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Done, acting, done, moving::walk_to};
use crate::{
    Bot,
    body::{Body, Outcome, unloaded},
    data::label,
    rules::{placement::Piece, property::Reason},
    search::Goal,
    tasks::{self, drops::pick_up_near},
    travel::{Walk, reach},
    world::{BlockFacts, REACH, Session, Traits, blocks, shown},
};

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let digging = "Walks to one block, breaks it and picks up the drop.";
    let placing = "Walks there and places a carried block. A state may follow the name: oak_stairs[facing=east].";
    vec![
        acting(Spec::acting("dig_block", digging).destructive(), bot, dig_block),
        acting(Spec::acting("place_block", placing), bot, place_block),
        acting(Spec::acting("use_block", "Right-clicks a block, such as a door, lever or button."), bot, use_block),
    ]
}

/// The block that is there to be worked on. Walks towards one that is not loaded.
async fn target_block(body: &Body, cell: BlockPos) -> Outcome<&'static BlockFacts> {
    if body.terrain().state(cell).is_none() && body.terrain().heights().contains(&cell.y) {
        walk_to(body, &Goal::Column(cell.center(), 16.0), Walk::Plain).await?;
    }
    body.terrain().state(cell).map(blocks::facts).ok_or_else(|| unloaded(cell))
}

async fn dig_block(body: &Body, at: At) -> Outcome<Done> {
    let cell = at.cell()?;
    let block = target_block(body, cell).await?;
    let name = block.name();
    let at = shown(cell);
    let is_nothing = block.is(Traits::AIR) || matches!(block.kind, BlockKind::Water | BlockKind::Lava);
    let facts = block.data().filter(|_| !is_nothing);
    let facts = facts.ok_or_else(|| ToolError::failed(words!("nothing-to-dig", block = name, at = &at)))?;
    if facts.hardness < 0.0 {
        return Err(ToolError::failed(words!(
            "block-problem",
            block = name,
            at = at,
            problem = words!("block-unbreakable")
        )));
    }
    // Stone is no loss, but an ore broken with the wrong tool is gone for good.
    if block.is(Traits::ORE) {
        body.require_tool(facts)?;
    }
    body.ask_to_break(&[cell]).await?;
    let lacks_tool = body.require_tool(facts).is_err();
    // With Silk Touch the block drops itself.
    let mut drops: Vec<_> = facts.drops.iter().map(|loot| loot.item).collect();
    let usual = drops.clone();
    drops.push(name);
    let had = body.count(&drops);
    body.resuming(async || {
        reach(body, cell, Walk::Plain).await?;
        body.dig(cell, block, Reason::Order).await
    })
    .await?;
    if !usual.is_empty() && !lacks_tool && !body.is_creative() {
        pick_up_near(body, &drops, cell.center(), Walk::Short).await?;
    }
    drops.retain(|item| body.count(&[item]) > 0);
    drops.dedup();
    done(match body.count(&drops).saturating_sub(had) {
        0 if lacks_tool => {
            let tool = facts.harvest_tools.first().unwrap_or(&"tool");
            words!("broke-without-tool", block = name, at = at, needed = tool)
        }
        0 => words!("broke-for-nothing", block = name, at = at),
        gained => words!("broke", block = name, at = at, count = gained, item = label(&drops)),
    })
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Placement {
    #[serde(flatten)]
    pub(super) at: At,
    pub(super) block: String,
}

async fn place_block(body: &Body, placement: Placement) -> Outcome<Done> {
    let cell = placement.at.cell()?;
    let piece = Piece::parse(cell, &placement.block, &body.world().inventory)?;
    let there = target_block(body, cell).await?.name();
    let at = shown(cell);
    if piece.is_done(&body.terrain()) {
        return done(words!("already-there", block = there, at = at));
    }
    if piece.is_air() {
        return Err(ToolError::invalid("Air cannot be placed. Use dig_block."));
    }
    piece.check_place(&body.terrain())?;
    tasks::build::build(body, vec![piece.clone()]).await?;
    done(words!("placed-one", block = piece.block, at = at))
}

pub(super) fn refuse_to_explode(body: &Body, block: &BlockFacts) -> Outcome {
    let is_foreign_bed = tags::BEDS.contains(&block.kind) && body.world().dimension != "overworld";
    if block.kind == BlockKind::RespawnAnchor || is_foreign_bed {
        return Err(ToolError::failed(words!("could-explode", name = block.name())));
    }
    Ok(())
}

async fn use_block(body: &Body, at: At) -> Outcome<Done> {
    let cell = at.cell()?;
    let block = target_block(body, cell).await?;
    let name = block.name();
    let at = shown(cell);
    let terrain = body.terrain();
    refuse_to_explode(body, block)?;
    let nothing = || ToolError::failed(words!("nothing-to-use", block = name, at = &at));
    if block.is(Traits::AIR) {
        return Err(nothing());
    }
    reach(body, cell, Walk::Plain).await?;
    // A held block would be placed, while a hoe or bone meal is there to be used.
    if !block.is(Traits::FARMLAND) {
        body.hold_nothing_that(|stack| stack.facts().is_some_and(|item| item.places.is_some())).await?;
    }
    let hit = terrain.aim(body.me().eye(), cell, REACH).ok_or_else(nothing)?;
    let around = || [cell, cell + hit.face.normal()].map(|cell| terrain.state(cell));
    let before = around();
    let sequence = body.use_block(hit).await?;
    let has_changed = |world: &Session| around() != before || world.inventory.window.is_some() || world.me.sleeping;
    if !body.confirmed(sequence, has_changed).await? {
        return Err(ToolError::failed(words!("used-in-vain", block = name, at = &at)));
    }
    let now = terrain.at(cell);
    let properties = ["age", "occupied", "open", "powered"].map(|key| Some(format!(", {key}={}", now.property(key)?)));
    let state: String = properties.into_iter().flatten().collect();
    done(words!("used-block", block = name, at = &at, now = now.name(), state = state))
}
