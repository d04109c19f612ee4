//! Carrying out the planner's steps, and planning again after each.

use std::collections::BTreeSet;

use echo_tools::{Call, ToolError};
use rustc_hash::FxHashSet;

use super::{
    Job,
    craft::{Recipe, craft},
    gather::{GatherTarget, gather},
    hunt::{hunt, in_sight, is_prey},
    prospect::{Prospector, SIGHT},
    smelt::smelt,
    stations::{self, Station},
};
use crate::{
    body::{Avatar, Body, Outcome},
    data::{Name, Stock, amount},
    rules::{
        gear,
        plan::{self, Step, Surroundings},
        property::Policy,
    },
    world::{Stack, blocks},
};

/// How many steps in a row may fail.
const MOST_FAILURES: u32 = 4;
/// More steps than any plan has, in case the world keeps undoing them.
const MOST_STEPS: u32 = 400;

/// Takes stock of what is carried and in sight, and gives the slow work of planning from that.
fn planning(
    avatar: &Avatar,
    policy: Policy,
    job: Option<&Job>,
    wish: (&[Name], u32),
    unavailable: BTreeSet<String>,
    supposed_stock: Option<Stock>,
) -> Outcome<impl FnOnce() -> Outcome<Vec<Step>> + use<>> {
    let (items, count) = (wish.0.to_vec(), wish.1);
    let world = avatar.online()?;
    world.inventory.require_known()?;
    let me = world.me;
    let unusable = job.map_or_else(FxHashSet::default, |job| job.unusable.clone());
    let (blocks, mobs) = plan::sources(&items);
    let herd = in_sight(&world, &mobs);
    // A tool that is being spared is no tool to plan with, unless it is the very thing asked for.
    let is_usable = |stack: &Stack| !gear::is_spared(stack) || items.contains(&stack.name);
    // Armour that was asked for counts when a reflex has put it on.
    let worn = world.inventory.worn().filter(|(_, stack)| items.contains(&stack.name));
    let stock = Stack::total(world.inventory.pockets().chain(worn).map(|(_, stack)| stack).filter(is_usable));
    let stock = supposed_stock.unwrap_or(stock);
    let mut around = Surroundings { unavailable, dimension: world.dimension.clone(), ..Surroundings::default() };
    let mut prospector = Prospector::new(avatar, policy, unusable.clone());
    Ok(move || {
        for mob in herd {
            if !around.mobs.contains_key(mob.name) && is_prey(&mut prospector.policy, &mob) {
                around.mobs.insert(mob.name.into(), mob.position.distance_to(me.position) as f32);
            }
        }
        let terrain = prospector.terrain.clone();
        let present: BTreeSet<_> =
            terrain.states_near(me.cell(), SIGHT).into_iter().map(|state| blocks::facts(state).name()).collect();
        for name in blocks.into_iter().filter(|name| present.contains(name)) {
            if let Some(cell) = prospector.find(&[name], 1).pop() {
                around.blocks.insert(name.into(), cell.center().distance_to(me.position) as f32);
            }
        }
        let is_near =
            |station| stations::nearby(&terrain, me.cell(), station).iter().any(|cell| !unusable.contains(cell));
        around.table = is_near(Station::Table);
        around.furnace = is_near(Station::Furnace);
        plan::plan(&items, count, &stock, &around)
    })
}

/// What `obtain` would do now.
pub(crate) async fn preview(avatar: &Avatar, call: &Call, items: &[Name], count: u32) -> Outcome<Vec<Step>> {
    preview_with(avatar, call, (items, count), None).await
}

/// What `obtain` would do here, if the bot carried `stock`.
pub(crate) async fn preview_with(
    avatar: &Avatar,
    call: &Call,
    (items, count): (&[Name], u32),
    stock: Option<Stock>,
) -> Outcome<Vec<Step>> {
    if avatar.online().is_err() {
        return plan::plan(items, count, &Stock::new(), &Surroundings::default());
    }
    let policy = avatar.policy(avatar.sanctuaries().await?);
    let work = planning(avatar, policy, None, (items, count), BTreeSet::new(), stock)?;
    call.compute(work).await?
}

/// Ends with `count` of the items in the pockets, back where the job began. Returns the steps that it took.
pub(crate) async fn obtain(body: &Body, job: &mut Job, items: &[Name], count: u32) -> Outcome<Vec<String>> {
    body.world().inventory.require_known()?;
    let mut done = Vec::new();
    let outcome = work_towards(body, job, items, count, &mut done).await;
    let has_left = !done.is_empty() || body.me().position.distance_to(job.start) > 2.0;
    let back = async {
        body.reserve(items.iter().map(|item| (item.to_string(), count)).collect());
        stations::pack_up(body, job).await?;
        if has_left { job.come_back(body).await } else { Ok(()) }
    };
    let back = back.await;
    let steps = if done.is_empty() { String::new() } else { format!(" Done so far: {}.", done.join("; ")) };
    let account = format!("I have {} of {}.{steps}", body.world().inventory.count_all(items), amount(count, items));
    outcome.map_err(|error| job.explain(body, error.and(&account)))?;
    back.map_err(|error| ToolError::new(error.kind, format!("{account} But on the way back: {error}")))?;
    Ok(done)
}

async fn work_towards(body: &Body, job: &mut Job, items: &[Name], count: u32, done: &mut Vec<String>) -> Outcome {
    let mut failures = 0;
    let mut unavailable = BTreeSet::new();
    let mut last_error: Option<ToolError> = None;
    for _ in 0..MOST_STEPS {
        let work = planning(body.avatar(), body.policy().await?, Some(job), (items, count), unavailable.clone(), None)?;
        let steps = match (body.think(work).await?, last_error.take()) {
            (Err(error), Some(cause)) => return Err(cause.and(error.message)),
            (planned, _) => planned?,
        };
        let Some(step) = steps.first() else { return Ok(()) };
        body.progress(step.to_string(), done.len() as u32, (done.len() + steps.len()) as u32);
        tracing::debug!(%step, "obtain");
        let leaves = matches!(step, Step::Mine { .. } | Step::Hunt { .. });
        // Taking a table along changes the plan, so it is a step of its own.
        if leaves && !job.stations.is_empty() {
            stations::pack_up(body, job).await?;
            continue;
        }
        body.reserve(needs(&steps, items, count));
        let tools = usable_tools(body);
        let stock = body.world().inventory.stock();
        let Err(error) = perform(body, job, step).await else {
            done.push(step.to_string());
            failures = 0;
            continue;
        };
        body.check().map_err(|_| error.clone())?;
        // No other plan would do better in a game mode that forbids the work.
        body.require_building("gather").map_err(|_| error.clone())?;
        failures += u32::from(usable_tools(body) >= tools);
        if failures == MOST_FAILURES || body.world().inventory.empty_slots().next().is_none() {
            return Err(error);
        }
        if let Step::Mine { blocks: sources, .. } | Step::Hunt { mobs: sources, .. } = step
            && body.world().inventory.stock() == stock
        {
            unavailable.extend(sources.iter().map(|name| name.to_string()));
        }
        last_error = Some(error);
    }
    Err(ToolError::failed(format!("I gave up after {MOST_STEPS} steps.")))
}

/// What the steps use up, and what they are for.
fn needs(steps: &[Step], items: &[Name], count: u32) -> Stock {
    let mut needs = Stock::new();
    for (item, count) in steps.iter().flat_map(Step::inputs).chain(items.iter().map(|item| (*item, count))) {
        *needs.entry(item.into()).or_default() += count;
    }
    needs
}

fn usable_tools(body: &Body) -> usize {
    let is_usable = |stack: &&Stack| stack.facts().is_some_and(|item| item.tool.is_some()) && !gear::is_spared(stack);
    body.carried().iter().filter(is_usable).count()
}

pub(crate) async fn perform(body: &Body, job: &mut Job, step: &Step) -> Outcome {
    match step {
        Step::Mine { blocks, items, count, .. } => {
            gather(body, job, &GatherTarget { blocks: blocks.clone(), items: items.clone() }, *count).await.map(drop)
        }
        Step::Hunt { mobs, item, count, .. } => hunt(body, mobs, item, *count).await,
        Step::Craft { item, times, count, grid, needs_table } => {
            craft(body, job, &Recipe { item, grid, makes: count / times, needs_table: *needs_table }, *times).await
        }
        Step::Smelt { input, output, count, fuel, fuel_count } => {
            smelt(body, job, (input, *count), (fuel, *fuel_count), output).await
        }
    }
}
