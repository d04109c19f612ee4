//! Gathering and making.

use echo_tools::{Group, Spec, Summary, Tool, ToolError, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{acting, count_of, minutes};
use crate::{
    Bot,
    body::{Body, Outcome},
    data::{self, Name},
    rules::plan::{self, Step},
    tasks::{
        self, Job,
        gather::{GatherTarget, gather},
        obtain::perform,
        smelt::choose_fuel,
        stations::{self, Station},
        stock::Chests,
    },
};

const FURNACE_LOAD: u32 = 64;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let collecting = "Finds, mines and picks up count more of a natural block (log, cobblestone, iron_ore), with the tools carried, and comes back. Leaves buildings alone.";
    let crafting = "Crafts count more of an item from what you carry. Says what is missing.";
    let smelting = "Smelts a carried item, with a furnace and fuel at hand. 10 s each.";
    let obtaining = "The way to get any item: gathers, hunts, makes tools, crafts and smelts until you hold count of it. One call does it all.";
    vec![
        acting(Spec::acting("collect", collecting).deadline(minutes(20)), bot, collect),
        acting(Spec::acting("craft", crafting), bot, craft),
        acting(Spec::acting("smelt", smelting).deadline(minutes(30)), bot, smelt),
        acting(Spec::acting("obtain", obtaining).group(Group::CORE).deadline(minutes(120)), bot, obtain),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Gain {
    summary: Summary,
    item: String,
    /// How many were gained. For `obtain`, how many are now held.
    count: u32,
}

/// In creative mode nothing drops and nothing need be made, so the first of the items is simply taken.
async fn take_in_creative(body: &Body, items: &[Name], count: u32) -> Outcome<Gain> {
    let item = items[0];
    body.take_from_creative(item, count).await?;
    Ok(Gain { summary: words!("took-in-creative", count = count, item = item).into(), item: item.into(), count })
}

#[derive(Deserialize, JsonSchema)]
struct Harvest {
    block: String,
    count: u32,
}

/// `cobblestone` and `stone` both mean digging stone for cobblestone.
pub(super) fn gather_target(typed: &str) -> Outcome<GatherTarget> {
    let is_wild = |name: &&str| data::block(name).is_some_and(|block| block.natural || block.crop);
    let mut items = data::resolve_item(typed).unwrap_or_default();
    items.retain(|item| !data::blocks_dropping(item).is_empty());
    let mut blocks: Vec<_> = items.iter().flat_map(|item| data::blocks_dropping(item)).collect();
    if blocks.is_empty() {
        let named = data::resolve_block(typed)?;
        blocks = named.iter().copied().filter(is_wild).collect();
        if blocks.is_empty() {
            let name = data::label(&named);
            return Err(ToolError::failed(words!("not-natural", block = name)));
        }
        let drops = blocks.iter().filter_map(|name| data::block(name)).flat_map(|block| &block.drops);
        items = drops.filter(|loot| loot.count >= 0.8).map(|loot| loot.item).collect();
        items.dedup();
    }
    Ok(GatherTarget { blocks, items })
}

async fn collect(body: &Body, harvest: Harvest) -> Outcome<Gain> {
    let target = gather_target(&harvest.block)?;
    let count = count_of(Some(harvest.count))?;
    if body.is_creative() {
        return take_in_creative(body, target.counted(), count).await;
    }
    let mut job = Job::begin(body);
    body.reserve(target.items.iter().map(|item| (item.to_string(), u32::MAX)).collect());
    let had = body.count(&target.items);
    let gathered = gather(body, &mut job, &target, count).await;
    let back = job.come_back(body).await;
    leave_the_rest(body, count, body.count(&target.items).saturating_sub(had));
    let count = gathered.map_err(|error| job.explain(body, error))?;
    let item = data::label(target.counted());
    let summary = match target.items.is_empty() {
        true => words!("broke-blocks", count = count, block = &item),
        false => words!("collected", count = count, item = &item),
    };
    let summary = summary.and(job.protection_note(body));
    back.map_err(|error| error.and(&summary))?;
    Ok(Gain { summary: summary.into(), item, count })
}

/// A job that is resumed then gets only what is missing. What a death has taken must be got again.
fn leave_the_rest(body: &Body, count: u32, gained: u32) {
    if let Some(call) = body.call().filter(|_| !body.world().is_dead()) {
        call.leaves("count", count.saturating_sub(gained).max(1));
    }
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    item: String,
    count: Option<u32>,
}

async fn craft(body: &Body, order: Order) -> Outcome<Gain> {
    let items = data::resolve_item(&order.item)?;
    let count = count_of(order.count)?;
    if body.is_creative() {
        return take_in_creative(body, &items, count).await;
    }
    let had = body.world().inventory.count_all(&items);
    let has_table = !stations::nearby(&body.terrain(), body.me().cell(), Station::Table).is_empty();
    let steps = plan::plan_craft(&items, count, &body.world().inventory.stock(), has_table)?;
    let mut job = Job::begin(body);
    let crafting = async {
        for (index, step) in steps.iter().enumerate() {
            body.progress(step.words(), index as u32, steps.len() as u32);
            perform(body, &mut job, step).await?;
        }
        Ok(())
    };
    let outcome: Outcome = crafting.await;
    // The armour reflex may already have put it on.
    let made = body.world().inventory.count_all(&items).saturating_sub(had);
    let packed = stations::pack_up(body, &mut job).await;
    leave_the_rest(body, count, made);
    outcome
        .and(packed)
        .map_err(|error| error.and(words!("made-some", made = made, count = count, item = data::label(&items))))?;
    let item = if let Some(Step::Craft { item, .. }) = steps.last() { item.to_string() } else { data::label(&items) };
    Ok(Gain { summary: words!("crafted", count = made, item = &item).into(), item, count: made })
}

/// What goes in and what comes out. The name that was typed may be either.
fn smelting_pair(body: &Body, typed: &str, count: u32) -> Outcome<(Name, Name)> {
    let named = data::resolve_item(typed)?;
    let inputs = named.iter().copied().chain(named.iter().flat_map(|output| data::smelted_from(output)));
    let mut pairs: Vec<_> = inputs.filter_map(|input| Some((input, data::item(input)?.smelts_to?))).collect();
    if pairs.iter().all(|(input, _)| body.count(&[input]) == 0) {
        pairs.sort_by_key(|(input, _)| !input.starts_with("raw_"));
    }
    let most_carried = pairs.into_iter().rev().max_by_key(|(input, _)| body.count(&[input]).min(count));
    most_carried.ok_or_else(|| ToolError::failed(words!("not-for-a-furnace", item = data::label(&named))))
}

async fn smelt(body: &Body, order: Order) -> Outcome<Gain> {
    let count = count_of(order.count)?;
    let (input, output) = smelting_pair(body, &order.item, count)?;
    if body.count(&[input]) < count {
        return Err(body.lacking(&[input], count));
    }
    let mut job = Job::begin(body);
    let mut made = 0;
    let smelting = async {
        while made < count {
            let batch = (count - made).min(FURNACE_LOAD);
            tasks::smelt::smelt(body, &mut job, (input, batch), choose_fuel(body, input, batch)?, output).await?;
            made += batch;
        }
        Ok(())
    };
    let carried = body.count(&[input]);
    let outcome: Outcome = smelting.await;
    leave_the_rest(body, count, carried.saturating_sub(body.count(&[input])));
    let packed = stations::pack_up(body, &mut job).await;
    outcome
        .and(packed)
        .map_err(|error| if made > 0 { error.and(words!("smelted-before", count = made)) } else { error })?;
    Ok(Gain {
        summary: words!("smelted", count = count, input = input, output = output).into(),
        item: output.into(),
        count,
    })
}

#[derive(Deserialize, JsonSchema)]
struct Wish {
    item: String,
    count: Option<u32>,
    /// Also take what is needed from chests seen before.
    from_chests: Option<bool>,
}

async fn obtain(body: &Body, order: Wish) -> Outcome<Gain> {
    let items = data::resolve_item(&order.item)?;
    let count = count_of(order.count)?;
    let held = || body.world().inventory.count_all(&items);
    let item = data::label(&items);
    if held() >= count {
        return Ok(Gain { summary: words!("have-already", count = held(), item = &item).into(), item, count: held() });
    }
    if body.is_creative() {
        let taken = take_in_creative(body, &items, count - held()).await?;
        return Ok(Gain { count: held(), ..taken });
    }
    let mut job = Job::begin(body);
    if order.from_chests == Some(true) {
        job.chests = Chests::Any;
    }
    let steps = tasks::obtain::obtain(body, &mut job, &items, count).await?.len();
    let summary = words!("obtained", count = held(), item = &item, steps = steps).and(job.protection_note(body)).into();
    Ok(Gain { summary, item, count: held() })
}
