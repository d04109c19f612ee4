//! Digging, placing, gathering and making.

use std::collections::BTreeMap;

use azalea::BlockPos;
use echo_tools::{NoInput, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Done, acting, count_of, done, minutes, within};
use crate::{
    Bot,
    act::{Act, Outcome, Piece, Quarry, Way, amount, unloaded},
    data,
    path::Goal,
    plan::{self, Step},
    sense::{
        REACH,
        blocks::{self, AIR},
        shown,
    },
};

const MOST_PIECES: usize = 4096;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let placing = "Walks there and places a carried block. A state may follow the name: oak_stairs[facing=east].";
    let collecting = "Finds, mines and picks up count more of a natural block (log, cobblestone, iron_ore), with the tools carried. Leaves buildings alone.";
    let obtaining = "The way to get any item: gathers, hunts, makes tools, crafts and smelts until you hold count of it. One call does it all.";
    let building = "Builds from carried blocks, in any order, with its own scaffolding. Block air clears. Says first what is missing. Repeat the call to resume.";
    vec![
        acting(
            Spec::acting("dig_block", "Walks to one block, breaks it and picks up the drop.").destructive(),
            bot,
            dig_block,
        ),
        acting(Spec::acting("place_block", placing), bot, place_block),
        acting(Spec::acting("collect", collecting).deadline(minutes(20)), bot, collect),
        acting(
            Spec::acting("craft", "Crafts count more of an item from what you carry. Says what is missing."),
            bot,
            craft,
        ),
        acting(
            Spec::acting("smelt", "Smelts a carried item, with a furnace and fuel at hand. 10 s each.")
                .deadline(minutes(30)),
            bot,
            smelt,
        ),
        acting(Spec::acting("obtain", obtaining).deadline(minutes(45)), bot, obtain),
        acting(Spec::acting("build", building).deadline(minutes(45)).destructive(), bot, build),
        acting(
            Spec::acting("farm", "Harvests and replants the ripe crops nearby, and sows bare farmland.")
                .deadline(minutes(15)),
            bot,
            farm,
        ),
        acting(Spec::acting("use_block", "Right-clicks a block, such as a door, lever or button."), bot, use_block),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Gain {
    summary: String,
    item: String,
    /// How many were gained. For `obtain`, how many are now held.
    count: u32,
}

impl Act {
    /// The name of a block that is there to be worked on. Walks towards one that is not loaded.
    async fn target_block(&self, cell: BlockPos) -> Outcome<&'static str> {
        if self.terrain().state(cell).is_none() && self.terrain().heights().contains(&cell.y) {
            self.walk(&Goal::Column(cell.center(), 16.0)).await?;
        }
        self.terrain().state(cell).map(blocks::name).ok_or_else(|| unloaded(cell))
    }
}

async fn dig_block(act: Act, at: At) -> Outcome<Done> {
    let cell = at.cell()?;
    let (name, at) = (act.target_block(cell).await?, shown(cell));
    let block = data::block(name).filter(|_| !act.terrain().is(cell, AIR) && !matches!(name, "water" | "lava"));
    let block = block.ok_or_else(|| ToolError::failed(format!("There is only {name} at {at}, and nothing to dig.")))?;
    if block.hardness < 0.0 {
        return Err(ToolError::failed(format!("The {name} at {at} cannot be broken.")));
    }
    act.learn_bounds().await?;
    if act.is_cherished(cell) {
        act.confirm(&format!("break the {name} at {at}")).await?;
    }
    act.reach(cell, Way::Walk).await?;
    let (drops, lacks_tool) =
        (block.drops.iter().map(|loot| loot.item).collect::<Vec<_>>(), act.require_tool(block).is_err());
    // Stone is no loss, but an ore broken with the wrong tool is gone for good.
    if lacks_tool && name.ends_with("_ore") {
        act.require_tool(block)?;
    }
    let had = act.count(&drops);
    act.dig(cell).await?;
    if !drops.is_empty() && !lacks_tool {
        act.sweep(&drops, cell.center(), Way::Stroll).await?;
    }
    done(match act.count(&drops).saturating_sub(had) {
        0 if lacks_tool => format!(
            "I broke the {name} at {at}. It drops nothing without a {}.",
            block.harvest_tools.first().unwrap_or(&"tool")
        ),
        0 => format!("I broke the {name} at {at}, and picked up nothing."),
        gained => format!("I broke the {name} at {at}, and picked up {}.", amount(gained, &drops)),
    })
}

#[derive(Deserialize, JsonSchema)]
struct Placement {
    #[serde(flatten)]
    at: At,
    block: String,
}

async fn place_block(act: Act, placement: Placement) -> Outcome<Done> {
    let cell = placement.at.cell()?;
    let piece = Piece::parse(cell, &placement.block, &act.see().inventory)?;
    let (there, at) = (act.target_block(cell).await?, shown(cell));
    if piece.is_done(&act.terrain()) {
        return done(format!("There is already {there} at {at}."));
    }
    if piece.block == "air" {
        return Err(ToolError::invalid("Air cannot be placed. Use dig_block."));
    }
    piece.check_place(&act.terrain())?;
    act.build(vec![piece.clone()]).await?;
    done(format!("I placed {} at {at}.", piece.block))
}

#[derive(Deserialize, JsonSchema)]
struct Blueprint {
    blocks: Vec<Placement>,
}

#[derive(Serialize, JsonSchema)]
struct Built {
    summary: String,
    /// How many blocks this call placed or cleared.
    placed: u32,
}

async fn build(act: Act, Blueprint { blocks }: Blueprint) -> Outcome<Built> {
    within("The number of blocks", blocks.len(), 1, MOST_PIECES)?;
    // A later entry for the same place wins, so a door can be listed after its wall.
    let (mut pieces, mut kinds) = (BTreeMap::new(), BTreeMap::<&str, Piece>::new());
    for placement in &blocks {
        let cell = placement.at.cell()?;
        let piece = match kinds.get(placement.block.as_str()) {
            Some(kind) => Piece { cell, ..kind.clone() },
            None => Piece::parse(cell, &placement.block, &act.see().inventory)?,
        };
        kinds.insert(&placement.block, piece.clone());
        pieces.insert((cell.y, cell.x, cell.z), piece);
    }
    let doors: Vec<_> =
        pieces.values().filter(|piece| piece.block.ends_with("_door")).map(|piece| piece.cell).collect();
    pieces.retain(|_, piece| {
        piece.block.ends_with("_door") || !doors.contains(&piece.cell.down(1)) || doors.contains(&piece.cell.down(2))
    });
    let total = pieces.len();
    act.learn_bounds().await?;
    let placed = act.build(pieces.into_values().collect()).await?;
    Ok(Built { summary: format!("I placed {placed} blocks, and checked that all {total} are right."), placed })
}

#[derive(Deserialize, JsonSchema)]
struct Harvest {
    block: String,
    count: u32,
}

/// `cobblestone` and `stone` both mean digging stone for cobblestone.
fn quarry(typed: &str) -> Outcome<Quarry> {
    let is_wild = |name: &&str| data::block(name).is_some_and(|block| block.natural || block.crop);
    let mut items = data::resolve_item(typed).unwrap_or_default();
    items.retain(|item| !data::blocks_dropping(item).is_empty());
    let mut blocks: Vec<_> = items.iter().flat_map(|item| data::blocks_dropping(item)).collect();
    if blocks.is_empty() {
        let named = data::resolve_block(typed)?;
        blocks = named.iter().copied().filter(is_wild).collect();
        if blocks.is_empty() {
            let name = data::label(&named);
            return Err(ToolError::failed(format!(
                "{name} is not a natural block. Use obtain to make it, or dig_block to break one."
            )));
        }
        let drops = blocks.iter().filter_map(|name| data::block(name)).flat_map(|block| &block.drops);
        items = drops.filter(|loot| loot.count >= 0.8).map(|loot| loot.item).collect();
        items.dedup();
    }
    Ok(Quarry { blocks, items })
}

async fn collect(act: Act, harvest: Harvest) -> Outcome<Gain> {
    let (quarry, count, start) = (quarry(&harvest.block)?, count_of(Some(harvest.count))?, act.me().position);
    act.learn_bounds().await?;
    let gathered = act.gather(&quarry, count).await;
    let back = act.climb_out(start).await;
    let count = gathered?;
    let summary = format!("I {} {}.", if quarry.items.is_empty() { "broke" } else { "collected" }, quarry.label(count));
    back.map_err(|error| error.and(&summary))?;
    Ok(Gain { summary, item: data::label(if quarry.items.is_empty() { &quarry.blocks } else { &quarry.items }), count })
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    item: String,
    count: Option<u32>,
}

async fn craft(act: Act, order: Order) -> Outcome<Gain> {
    let (items, count) = (data::resolve_item(&order.item)?, count_of(order.count)?);
    let (stock, had) = (act.see().inventory.stock(), act.count(&items));
    let steps = plan::plan_craft(&items, count, &stock, act.has_table_near())?;
    act.learn_bounds().await?;
    let outcome: Outcome = async {
        for (index, step) in steps.iter().enumerate() {
            act.progress(step.to_string(), index as u32, steps.len() as u32);
            act.perform(step).await?;
        }
        Ok(())
    }
    .await;
    let made = act.count(&items).saturating_sub(had);
    let packed = act.pack_up().await;
    outcome.and(packed).map_err(|error| error.and(format!("I made {made} of {}.", amount(count, &items))))?;
    let item = if let Some(Step::Craft { item, .. }) = steps.last() { item.to_string() } else { data::label(&items) };
    Ok(Gain { summary: format!("I crafted {made} {item}."), item, count: made })
}

async fn smelt(act: Act, order: Order) -> Outcome<Gain> {
    let (named, count) = (data::resolve_item(&order.item)?, count_of(order.count)?);
    // The name may be what goes in or what comes out.
    let inputs = named.iter().copied().chain(named.iter().flat_map(|output| data::smelted_from(output)));
    let mut pairs: Vec<_> = inputs.filter_map(|input| Some((input, data::item(input)?.smelts_to?))).collect();
    if pairs.iter().all(|(input, _)| act.count(&[input]) == 0) {
        pairs.sort_by_key(|(input, _)| !input.starts_with("raw_"));
    }
    let unsmeltable = || ToolError::failed(format!("A furnace neither takes nor makes {}.", data::label(&named)));
    let (input, output) =
        pairs.into_iter().rev().max_by_key(|(input, _)| act.count(&[input]).min(count)).ok_or_else(unsmeltable)?;
    if act.count(&[input]) < count {
        return Err(act.lacking(&[input], count));
    }
    act.learn_bounds().await?;
    let mut made = 0;
    let outcome: Outcome = async {
        while made < count {
            let batch = (count - made).min(64);
            act.smelt(input, output, batch, act.choose_fuel(input, batch)?).await?;
            made += batch;
        }
        Ok(())
    }
    .await;
    let packed = act.pack_up().await;
    outcome
        .and(packed)
        .map_err(|error| if made > 0 { error.and(format!("Before that I smelted {made}.")) } else { error })?;
    Ok(Gain { summary: format!("I smelted {count} {input} into {output}."), item: output.into(), count })
}

async fn obtain(act: Act, order: Order) -> Outcome<Gain> {
    let (items, count) = (data::resolve_item(&order.item)?, count_of(order.count)?);
    act.learn_bounds().await?;
    let steps = act.obtain(&items, count).await?;
    let (item, count) = (data::label(&items), act.count(&items));
    let how = if steps.is_empty() { "already".into() } else { format!("now, after {} steps", steps.len()) };
    Ok(Gain { summary: format!("I have {count} {item} {how}."), item, count })
}

async fn farm(act: Act, _: NoInput) -> Outcome<Done> {
    done(act.farm().await?)
}

async fn use_block(act: Act, at: At) -> Outcome<Done> {
    let cell = at.cell()?;
    let (name, at, terrain) = (act.target_block(cell).await?, shown(cell), act.terrain());
    if name == "respawn_anchor" || (name.ends_with("_bed") && act.see().dimension != "overworld") {
        return Err(ToolError::failed(format!("The {name} could explode here, so I will not use it.")));
    }
    let nothing = || ToolError::failed(format!("There is only {name} at {at}, and nothing to use."));
    if terrain.is(cell, AIR) {
        return Err(nothing());
    }
    act.reach(cell, Way::Walk).await?;
    let held = act.see().inventory.held();
    // A held block would be placed, while a hoe or bone meal is there to be used.
    if held.and_then(|stack| stack.facts()?.places).is_some() && !terrain.is(cell, blocks::FARMLAND) {
        act.empty_hand().await?;
    }
    let hit = terrain.aim(act.me().eye(), cell, REACH).ok_or_else(nothing)?;
    let around = || [cell, cell + hit.face.normal()].map(|cell| terrain.state(cell));
    let (before, sequence) = (around(), act.click_block(hit, false).await?);
    let changed = act
        .confirmed(sequence, |session| around() != before || session.inventory.window.is_some() || session.me.sleeping)
        .await?;
    let Some(now) = terrain.state(cell).map(blocks::info).filter(|_| changed) else {
        return Err(ToolError::failed(format!("I used the {name} at {at}, and saw nothing change.")));
    };
    let state =
        now.properties.iter().filter(|(key, _)| matches!(key.as_str(), "open" | "powered" | "age" | "occupied"));
    let state: String = state.map(|(key, value)| format!(", {key}={value}")).collect();
    done(format!("I used the {name} at {at}. It is now {}{state}.", now.name))
}
