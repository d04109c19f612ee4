//! Carrying out the planner's steps, and planning again after each.

use std::collections::BTreeSet;

use echo_tools::{Call, ToolError, Words, words};
use rustc_hash::FxHashSet;

use super::{
    Job, chores,
    craft::{Recipe, craft},
    fluids::{Diviner, Purpose},
    gather::{GatherTarget, gather},
    hunt::{hunt, in_sight, is_prey},
    portal,
    prospect::{Prospector, SIGHT},
    smelt::smelt,
    stations::{self, Station},
    stock,
    tidying::make_room,
    trade::merchants,
};
use crate::{
    body::{Avatar, Body, Outcome},
    data::{self, Name, Stock},
    rules::{
        gear,
        plan::{self, Chore, Step, Surroundings, Work},
        property::Policy,
        stock::Chest,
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
    known: Surroundings,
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
    let mut around =
        Surroundings { dimension: world.dimension.clone(), portal: portal::known(avatar).is_some(), ..known };
    for merchant in merchants(&world) {
        let offers = avatar.notes.lock().offers.get(&merchant.id).cloned().unwrap_or_default();
        around.offers.extend(offers.into_iter().enumerate().map(|(index, offer)| (merchant.id, index, offer)));
    }
    let plays_fair = avatar.commons.plays_fair();
    let diviner = Diviner { terrain: world.terrain.clone(), feet: me.position, unusable: unusable.clone(), plays_fair };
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
            let nearest = match name {
                "water" | "lava" => diviner.best(&mut prospector.policy, name, Purpose::Scooping),
                _ => prospector.find(&[name], 1).pop(),
            };
            if let Some(cell) = nearest {
                around.blocks.insert(name.into(), cell.center().distance_to(me.position) as f32);
            }
        }
        let is_near =
            |station| stations::nearby(&terrain, me.cell(), station).iter().any(|cell| !unusable.contains(cell));
        let kinds = [Station::Table, Station::Furnace, Station::Stonecutter, Station::SmithingTable];
        around.stations = kinds.into_iter().filter(|station| is_near(*station)).map(Station::name).collect();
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
    let places = avatar.places.places_for(call.caller()).await?;
    let is_usable = |chest: &Chest| {
        chest.is_shared
            && chest.dimension == avatar.world().dimension
            && !stock::is_gone(&avatar.world().terrain, chest)
    };
    let chests: Vec<_> = places.iter().filter_map(Chest::read).filter(is_usable).collect();
    let known = Surroundings { stored: stored_in(&chests, &BTreeSet::new()), ..Surroundings::default() };
    let work = planning(avatar, policy, None, (items, count), known, stock)?;
    call.compute(work).await?
}

/// What the chests hold, less the items that could not be fetched.
fn stored_in(chests: &[Chest], out_of_reach: &BTreeSet<Name>) -> Stock {
    let mut stored = Stock::new();
    for (item, count) in
        chests.iter().flat_map(|chest| &chest.items).filter(|(item, _)| !out_of_reach.contains(item.as_str()))
    {
        *stored.entry(item.clone()).or_default() += count;
    }
    stored
}

/// Ends with `count` of the items in the pockets, back where the job began. Returns the steps that it took.
pub(crate) async fn obtain(body: &Body, job: &mut Job, items: &[Name], count: u32) -> Outcome<Vec<Words>> {
    body.world().inventory.require_known()?;
    let mut done = Vec::new();
    let outcome = work_towards(body, job, items, count, &mut done).await;
    let has_left =
        !done.is_empty() || body.world().dimension != job.dimension || body.me().position.distance_to(job.start) > 2.0;
    let back = async {
        body.reserve(items.iter().map(|item| (item.to_string(), count)).collect());
        stations::pack_up(body, job).await?;
        if has_left { job.come_back(body).await } else { Ok(()) }
    };
    let back = back.await;
    let have = body.world().inventory.count_all(items);
    let mut account = words!("obtained-some", have = have, count = count, item = crate::data::label(items));
    if !done.is_empty() {
        account = account.and(words!("done-so-far", steps = Words::clauses(&done)));
    }
    outcome.map_err(|error| job.explain(body, error.and(&account)))?;
    back.map_err(|error| ToolError::new(error.kind, account.and(words!("on-the-way-back", problem = error.words))))?;
    Ok(done)
}

async fn work_towards(body: &Body, job: &mut Job, items: &[Name], count: u32, done: &mut Vec<Words>) -> Outcome {
    let mut failures = 0;
    let mut unavailable = BTreeSet::new();
    let mut out_of_reach = BTreeSet::new();
    let mut last_error: Option<ToolError> = None;
    for _ in 0..MOST_STEPS {
        let stored = stored_in(&stock::usable(body, job.chests).await?, &out_of_reach);
        let known = Surroundings { unavailable: unavailable.clone(), stored, ..Surroundings::default() };
        let work = planning(body.avatar(), body.policy().await?, Some(job), (items, count), known, None)?;
        let steps = match (body.think(work).await?, last_error.take()) {
            (Err(error), Some(cause)) => return Err(cause.and(error.words)),
            (planned, _) => planned?,
        };
        let Some(step) = steps.first() else { return Ok(()) };
        body.progress(step.words(), done.len() as u32, (done.len() + steps.len()) as u32);
        tracing::debug!(%step, "obtain");
        let leaves = !step.sources().is_empty() || (step.station().is_none() && matches!(step, Step::Work(_)));
        // Taking a table along changes the plan, so it is a step of its own.
        if leaves && !job.stations.is_empty() {
            stations::pack_up(body, job).await?;
            continue;
        }
        body.reserve(needs(&steps, items, count));
        make_room(body, job).await?;
        // The land beyond a portal is new, so crossing is a step of its own too.
        if is_beyond_portal(body, step) {
            portal::cross(body).await?;
            job.unusable.clear();
            continue;
        }
        let tools = usable_tools(body);
        let stock = body.world().inventory.stock();
        let Err(error) = perform(body, job, step).await else {
            done.push(step.words());
            failures = 0;
            continue;
        };
        body.check().map_err(|_| error.clone())?;
        // No other plan would do better in a game mode that forbids the work.
        body.require_building("gather").map_err(|_| error.clone())?;
        make_room(body, job).await?;
        failures += u32::from(usable_tools(body) >= tools);
        if failures == MOST_FAILURES || body.world().inventory.empty_slots().next().is_none() {
            return Err(error);
        }
        match step {
            Step::Work(Chore { work: Work::Take, item, .. }) => _ = out_of_reach.insert(*item),
            Step::Work(Chore { work: Work::Trade { merchant, .. }, .. }) => _ = body.notes().offers.remove(merchant),
            _ if body.world().inventory.stock() == stock => {
                unavailable.extend(step.sources().into_iter().map(Into::into))
            }
            _ => {}
        }
        last_error = Some(error);
    }
    Err(ToolError::failed(words!("gave-up-after-steps", steps = MOST_STEPS)))
}

/// Whether the step's source is in the other dimension.
fn is_beyond_portal(body: &Body, step: &Step) -> bool {
    let is_in_sight = matches!(step, Step::Mine { in_sight: true, .. } | Step::Hunt { in_sight: true, .. });
    let Some(source) = step.sources().into_iter().next().filter(|source| !is_in_sight && *source != "lava") else {
        return false;
    };
    let home = data::block(source).map_or_else(|| data::mob(source)?.dimension, |block| block.dimension);
    (home == Some("the_nether")) != (body.world().dimension == "the_nether")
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
        Step::Work(chore) => chores::perform(body, job, chore).await,
    }
}
