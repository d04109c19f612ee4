//! Carries out each kind of work that a plan can hold, other than mining, hunting, crafting and smelting.

use azalea::BlockPos;

use echo_tools::{ToolError, words};

use super::{
    Job, animals, benches, casting,
    drops::pick_up_near,
    explore::{SURFACE_LEGS, explore},
    field, fish, fluids,
    gather::{GatherTarget, gather},
    portal,
    prospect::SIGHT,
    stations, stock,
    tidying::go_place_own,
    trade,
};
use crate::{
    body::{Body, Outcome},
    data::Name,
    rules::{
        gear::{self, Wear},
        placement::Piece,
        plan::{Chore, Work},
        property::{Origin, Reason, Verdict},
    },
    search::Goal,
    travel::{Walk, reach, travel},
    world::{REACH, Traits, blocks, shown},
};

/// Three bees fill a nest in about ten minutes of daylight.
const HONEY_TICKS: u32 = 24_000;
/// Smoke calms bees up to this far above a campfire.
const SMOKE_HEIGHT: i32 = 5;

pub(super) async fn perform(body: &Body, job: &mut Job, chore: &Chore) -> Outcome {
    let Chore { work, item, count, ref inputs, .. } = *chore;
    let had = body.world().inventory.count_all(&[item]);
    let gained = || body.world().inventory.count_all(&[item]).saturating_sub(had);
    let input = inputs.first().map_or("air", |(input, _)| *input);
    match work {
        Work::Take => stock::fetch(body, &[item], count, job.chests).await.map(drop)?,
        Work::Snip(block) => {
            body.want_cuttings(true);
            let outcome = gather(body, job, &GatherTarget { blocks: vec![block], items: vec![item] }, count).await;
            body.want_cuttings(false);
            outcome.map(drop)?;
        }
        Work::Fill(fluid) => fluids::fill(body, job, fluid, (input, item), count).await?,
        Work::Cast => casting::cast(body, job, item, None, count).await?,
        Work::Harden => casting::cast(body, job, item, Some(input), count).await?,
        Work::Carve => {
            for _ in 0..count {
                carve(body, job, input, &chore.tools[0]).await?;
            }
        }
        Work::Handle(kind) => {
            let held = chore.tools.first().map_or(input, |tools| tools[0]);
            animals::collect_from(body, &[kind], held, &[item], count, Reason::Gather).await?;
        }
        Work::Hive => {
            let held = if item == "honeycomb" { "shears" } else { "glass_bottle" };
            // Each nest takes a campfire. If the bot has run out, the next plan makes more.
            while gained() < count && body.count(&["campfire"]) > 0 {
                rob_nest(body, job, held, item).await?;
            }
        }
        Work::Grow => field::grow(body, item, count).await?,
        Work::Fish => fish::fish(body, job, &|_| gained() >= count).await?,
        Work::Cut => benches::cut(body, job, inputs[0], item).await?,
        Work::Smith => benches::smith(body, job, inputs, item, count).await?,
        Work::Trade { merchant, index } => {
            let each = body.notes().offers.get(&merchant).and_then(|offers| Some(offers.get(index)?.goods.count));
            let seller =
                body.world().entities.living(merchant).cloned().ok_or_else(|| animals::none_found(&["villager"]))?;
            trade::trade(body, &seller, index, item, count.div_ceil(each.unwrap_or(1).max(1))).await?;
        }
        Work::Portal => {
            // It is built where it will be of use again.
            job.walk_back(body).await?;
            return portal::build_and_light(body).await.map(drop);
        }
    }
    if gained() == 0 { Err(body.lacking(&[item], had + count)) } else { Ok(()) }
}

async fn hold_one_of(body: &Body, tools: &[Name]) -> Outcome {
    let held = body.equip_matching(|stack| tools.contains(&stack.name) && !gear::is_spared(stack), Wear::Hand).await?;
    held.map(drop).ok_or_else(|| body.lacking(tools, 1))
}

/// Uses one of `tools` on a block, and waits for the block to change.
async fn work_on(body: &Body, cell: BlockPos, tools: &[Name]) -> Outcome {
    let before = body.terrain().at(cell);
    let unchanged = || ToolError::failed(words!("nothing-changed", block = before.name(), at = shown(cell)));
    body.resuming(async || {
        reach(body, cell, Walk::Plain).await?;
        hold_one_of(body, tools).await?;
        // With a shield in the other hand, the game raises that and leaves the axe unused.
        if tools[0].ends_with("_axe") && body.world().inventory.worn().any(|(_, stack)| stack.name == "shield") {
            body.take_off(|stack| stack.name == "shield").await?;
            body.notes().taken_off.retain(|name| *name != "shield");
        }
        let sequence = body.use_block(body.terrain().aim(body.me().eye(), cell, REACH).ok_or_else(unchanged)?).await?;
        let has_changed = body.confirmed(sequence, |world| world.terrain.state(cell) != Some(before.state)).await?;
        if has_changed { Ok(()) } else { Err(unchanged()) }
    })
    .await
}

/// Puts a block down, strips or carves it, and takes it back.
async fn carve(body: &Body, job: &mut Job, block: Name, tools: &[Name]) -> Outcome {
    let cell = stations::set_down(body, job, block).await?;
    let outcome = work_on(body, cell, tools).await;
    body.note_placed(cell, Origin::Station);
    outcome.and(stations::pack_up(body, job).await)
}

/// Takes the honey of one wild nest, with a campfire beneath it.
async fn rob_nest(body: &Body, job: &mut Job, held: Name, item: Name) -> Outcome {
    let (nest, hearth) = find_nest(body, job).await?;
    job.unusable.insert(nest);
    travel(body, &Goal::Reach(nest, 3.0), Walk::Plain).await?;
    body.progress(words!("waiting-for-honey"), 0, 1);
    if !body.wait_for(HONEY_TICKS, |world| world.terrain.at(nest).property("honey_level") == Some("5")).await? {
        return Err(ToolError::failed(words!("no-honey", at = shown(nest))));
    }
    go_place_own(body, &Piece::plain(hearth, "campfire"), Origin::Station).await?;
    job.stations.push(hearth);
    let outcome = work_on(body, nest, &[held]).await;
    // The comb may fall into the fire, where the bot would not go for it.
    stations::pack_up(body, job).await?;
    pick_up_near(body, &[item], nest.center(), Walk::Short).await?;
    job.unusable.remove(&nest);
    outcome
}

/// The fullest nest in sight that is nobody's, and the cell for a campfire under it.
async fn find_nest(body: &Body, job: &Job) -> Outcome<(BlockPos, BlockPos)> {
    for leg in 0..=SURFACE_LEGS {
        let terrain = body.terrain();
        let mut policy = body.policy().await?;
        let mut nests = terrain
            .find(body.me().cell(), SIGHT, 8, blocks::named(&["bee_nest"]), |cell| !job.unusable.contains(&cell));
        nests.sort_by_key(|nest| std::cmp::Reverse(terrain.at(*nest).property("honey_level")));
        for nest in nests {
            let mut column = (1..=SMOKE_HEIGHT)
                .map(|depth| nest.down(depth))
                .take_while(|cell| terrain.is(*cell, Traits::REPLACEABLE));
            if let Some(hearth) = column.find(|cell| terrain.is(cell.down(1), Traits::FLOOR))
                && policy.dig(hearth.down(1), Reason::Route) == Verdict::Allowed
            {
                return Ok((nest, hearth));
            }
        }
        if leg < SURFACE_LEGS {
            explore(body, None, leg, &|_| false).await?;
        }
    }
    Err(ToolError::failed(words!("no-nest")))
}
