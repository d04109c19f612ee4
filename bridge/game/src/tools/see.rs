//! Looking and talking.

use std::collections::BTreeMap;

use azalea::registry::{builtin::BlockKind, tags::blocks as tags};
use echo_tools::{BlockPos, Call, Group, NoInput, Position, Role, Spec, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Counted, Done, count_of, done, position, reading, rounded, within};
use crate::{
    Bot,
    body::{Outcome, unloaded},
    data::{self, Category},
    tasks::obtain::preview,
    world::{BlockFacts, Entity, FULL_AIR, Traits, blocks, cell_out, kinds},
};

/// How far `look_around` looks.
const AROUND: u32 = 32;
/// A common block is found this near, in less time than it takes to wake another thread.
const CLOSE: u32 = 8;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let finding =
        "The nearest blocks of a kind or group (oak_log, log, iron_ore), nearest first. radius is 32 unless given.";
    let saying = Spec::writing(
        "say",
        "Says a message in chat now, or whispers it to one player. An allowed /command returns the server's answer.",
    )
    .role(Role::Guest)
    .group(Group::TALK)
    .speaks();
    vec![
        Tool::new(
            Spec::reading("status", "Your position, health, food, held item and current job."),
            bot.clone(),
            status,
        ),
        reading(Spec::reading("inventory", "What you carry and wear."), bot, inventory),
        reading(
            Spec::reading("look_around", "Time, biome, players, threats, animals, drops and notable blocks nearby.")
                .group(Group::CORE),
            bot,
            look_around,
        ),
        Tool::new(Spec::reading("find_blocks", finding), bot.clone(), find_blocks),
        reading(Spec::reading("block_at", "The block at a position."), bot, block_at),
        Tool::new(
            Spec::reading("recipe", "The steps that obtain would take for an item, without acting."),
            bot.clone(),
            recipe,
        ),
        Tool::new(saying, bot.clone(), say),
    ]
}

#[derive(Default, Serialize, JsonSchema)]
struct Status {
    online: bool,
    name: String,
    /// Why the bot is offline, and the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<Position>,
    /// Out of 20.
    #[serde(skip_serializing_if = "Option::is_none")]
    health: Option<f64>,
    /// Out of 20.
    #[serde(skip_serializing_if = "Option::is_none")]
    food: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dimension: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    game_mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held: Option<String>,
    /// Such as `burning`, `underwater` or `sleeping`.
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<String>,
}

async fn status(bot: Bot, call: Call, _: NoInput) -> Outcome<Status> {
    let job = bot.0.setup.registry.body().job().map(|job| {
        let progress = job.progress.filter(|_| call.caller().may_read(&job.audience));
        format!("{} for {}{}", job.tool, job.by, progress.map_or(String::new(), |progress| format!(": {progress}")))
    });
    let (session, name) = (bot.world(), bot.name().to_owned());
    if session.offline.is_some() {
        return Ok(Status { name, reason: session.offline.clone(), ..Status::default() });
    }
    let me = &session.me;
    let conditions =
        [(me.burning, "burning"), (me.air < FULL_AIR && me.in_water, "underwater"), (me.sleeping, "sleeping")];
    Ok(Status {
        online: true,
        name,
        reason: None,
        position: Some(position(me.position)),
        health: Some(rounded(me.health.into())),
        food: Some(me.food),
        dimension: Some(session.dimension.clone()),
        game_mode: Some(session.game_mode.name().into()),
        held: session.inventory.held().map(|stack| stack.name.into()),
        condition: conditions.into_iter().find(|(holds, _)| *holds).map(|(_, name)| name.into()),
        job,
    })
}

#[derive(Serialize, JsonSchema)]
struct Carried {
    /// Everything carried or worn, by kind.
    items: Vec<Counted>,
    held: Option<String>,
    /// Armour, and what the off hand holds.
    worn: Vec<String>,
    /// The uses left in each kind of damaged tool.
    uses_left: BTreeMap<String, u32>,
    free_slots: usize,
    /// Each item that has a name, enchantments or a potion.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    special: Vec<String>,
}

fn inventory(bot: &Bot, _: NoInput) -> Outcome<Carried> {
    let inventory = bot.online()?.inventory.clone();
    inventory.require_known()?;
    let (mut totals, mut uses_left) = (BTreeMap::<&str, u32>::new(), BTreeMap::new());
    for (_, stack) in inventory.stacks() {
        *totals.entry(stack.name).or_default() += stack.count;
        if let Some(durability) = stack.facts().and_then(|item| item.durability).filter(|_| stack.damage > 0) {
            uses_left.insert(stack.name.into(), durability.saturating_sub(stack.damage));
        }
    }
    Ok(Carried {
        items: totals.into_iter().map(|(name, count)| Counted { name: name.into(), count }).collect(),
        held: inventory.held().map(|stack| stack.name.into()),
        worn: inventory.worn().map(|(_, stack)| stack.name.into()).collect(),
        uses_left,
        free_slots: inventory.empty_slots().count(),
        special: inventory
            .stacks()
            .filter(|(_, stack)| stack.variant != 0)
            .map(|(_, stack)| format!("{} ({})", stack.name, inventory.describe(&stack)))
            .collect(),
    })
}

#[derive(Serialize, JsonSchema)]
struct View {
    position: Position,
    /// `morning`, `afternoon`, `dusk` or `night`.
    time: String,
    /// Ticks since dawn, of the 24,000 in a day.
    time_of_day: u32,
    raining: bool,
    biome: Option<String>,
    standing_on: String,
    players: Vec<Sighting>,
    threats: Vec<Sighting>,
    animals: Vec<Sighting>,
    drops: Vec<Sighting>,
    blocks: Vec<Sighting>,
}

/// The nearest of a kind.
#[derive(Serialize, JsonSchema)]
struct Sighting {
    name: String,
    #[serde(flatten)]
    at: BlockPos,
    distance: u32,
    /// How many there are, when more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
}

/// Whether it is worth a mention.
fn is_notable(block: &BlockFacts) -> bool {
    use BlockKind::{CraftingTable, Furnace, Spawner, SugarCane, Water};
    block.is(Traits::ORE | Traits::LOG | Traits::LAVA | Traits::FARMLAND)
        || kinds::is_container(block.kind)
        || kinds::has_any_tag(block.kind, &[&tags::BEDS, &tags::DOORS, &tags::PORTALS])
        || matches!(block.kind, CraftingTable | Furnace | Spawner | SugarCane | Water)
}

fn look_around(bot: &Bot, _: NoInput) -> Outcome<View> {
    let session = bot.online()?;
    let (me, terrain) = (session.me, session.terrain.clone());
    let sight = |name: &str, cell: azalea::BlockPos| Sighting {
        name: name.into(),
        at: cell_out(cell),
        distance: cell.center_bottom().distance_to(me.position).round() as u32,
        count: None,
    };
    let mut seen: Vec<_> = session.entities.iter().cloned().collect();
    seen.sort_by_key(|seen| seen.position.distance_to(me.position) as u32);
    let group = |radius: f64, belongs: &dyn Fn(&Entity) -> bool| {
        let mut kinds: Vec<Sighting> = Vec::new();
        for seen in seen.iter().filter(|seen| belongs(seen) && seen.position.distance_to(me.position) <= radius) {
            let (name, count) = seen.item.map_or((seen.label(), 1), |stack| (stack.name, stack.count));
            match kinds.iter_mut().find(|kind| kind.name == name) {
                Some(kind) => kind.count = Some(kind.count.unwrap_or(1) + count),
                None => {
                    kinds.push(Sighting { count: (count > 1).then_some(count), ..sight(name, seen.position.into()) })
                }
            }
        }
        kinds.truncate(8);
        kinds
    };
    let time_of_day = session.time_of_day();
    let time = match time_of_day {
        _ if session.is_night() => "night",
        6_000..11_500 => "afternoon",
        11_500..13_000 => "dusk",
        _ => "morning",
    };
    let raining = session.raining;
    drop(session);

    let present = terrain.states_near(me.cell(), AROUND).into_iter().map(blocks::facts);
    let mut names: Vec<_> = present.filter(|block| is_notable(block)).map(BlockFacts::name).collect();
    let is_visible = bot.visibility(&terrain);
    names.sort_unstable();
    names.dedup();
    let nearest = |name| {
        terrain.find(me.cell(), AROUND, 1, blocks::named(&[name]), &is_visible).pop().map(|cell| sight(name, cell))
    };
    let mut blocks: Vec<_> = names.into_iter().filter_map(nearest).collect();
    blocks.sort_by_key(|sighting| sighting.distance);
    blocks.truncate(10);
    Ok(View {
        position: position(me.position),
        time: time.into(),
        time_of_day,
        raining,
        biome: terrain.biome(me.cell()),
        standing_on: terrain.name(me.cell().down(1)).into(),
        players: group(f64::MAX, &|seen| seen.category == Category::Player),
        threats: group(AROUND.into(), &|seen| seen.category == Category::Hostile),
        animals: group(AROUND.into(), &|seen| matches!(seen.category, Category::Animal | Category::Mob)),
        drops: group(16.0, &|seen| seen.item.is_some()),
        blocks,
    })
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    block: String,
    radius: Option<u32>,
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    blocks: Vec<FoundBlock>,
}

#[derive(Serialize, JsonSchema)]
struct FoundBlock {
    #[serde(flatten)]
    at: BlockPos,
    name: String,
}

async fn find_blocks(bot: Bot, call: Call, search: Search) -> Outcome<Found> {
    let wanted = blocks::named(&data::resolve_block(&search.block)?);
    let radius = within("radius", search.radius.unwrap_or(32), 1, 256)?;
    let limit = within("limit", search.limit.unwrap_or(10), 1, 4096)? as usize;
    let (terrain, here) = bot.online().map(|session| (session.terrain.clone(), session.me.cell()))?;
    let is_visible = bot.visibility(&terrain);
    let find = move |radius| {
        let cells = terrain.find(here, radius, limit, &wanted, &is_visible).into_iter();
        Found { blocks: cells.map(|cell| FoundBlock { at: cell_out(cell), name: terrain.name(cell).into() }).collect() }
    };
    let close = find(radius.min(CLOSE));
    if close.blocks.len() == limit { Ok(close) } else { call.compute(move || find(radius)).await }
}

#[derive(Serialize, JsonSchema)]
struct Block {
    name: String,
    #[serde(flatten)]
    at: BlockPos,
    solid: bool,
    properties: BTreeMap<String, String>,
}

fn block_at(bot: &Bot, at: At) -> Outcome<Block> {
    let cell = at.cell()?;
    let block = blocks::info(bot.online()?.terrain.state(cell).ok_or_else(|| unloaded(cell))?);
    Ok(Block { name: block.name, at: cell_out(cell), solid: block.solid, properties: block.properties })
}

#[derive(Deserialize, JsonSchema)]
struct Wish {
    item: String,
    count: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Plan {
    item: String,
    /// What one craft takes, if the item has a crafting recipe.
    ingredients: Vec<Counted>,
    steps: Vec<String>,
    summary: String,
}

async fn recipe(bot: Bot, call: Call, wish: Wish) -> Outcome<Plan> {
    let (items, count) = (data::resolve_item(&wish.item)?, count_of(wish.count)?);
    let parts = data::recipes(items[0]).first().into_iter().flat_map(|recipe| &recipe.ingredients);
    let ingredients: Vec<_> =
        parts.map(|part| Counted { name: data::label(&part.options), count: part.cells.len() as u32 }).collect();
    let item = data::label(&items);
    let (steps, summary) = match preview(&bot.0.avatar, &call, &items, count).await {
        Ok(steps) if steps.is_empty() => (Vec::new(), format!("I already have {count} {item}.")),
        Ok(steps) => {
            let steps: Vec<_> = steps.iter().map(ToString::to_string).collect();
            let summary = format!("For {count} {item}: {}.", steps.join("; "));
            (steps, summary)
        }
        Err(error) if ingredients.is_empty() => return Err(error),
        Err(error) => (Vec::new(), error.message),
    };
    Ok(Plan { item, ingredients, steps, summary })
}

#[derive(Deserialize, JsonSchema)]
struct Speech {
    message: String,
    to: Option<String>,
}

async fn say(bot: Bot, call: Call, speech: Speech) -> Outcome<Done> {
    let to = speech.to.as_deref().map(str::trim).filter(|name| !name.is_empty());
    if let Some(name) = to {
        let session = bot.online()?;
        if !session.players.iter().any(|player| player.name.eq_ignore_ascii_case(name)) {
            let hint = echo_tools::did_you_mean(name, session.players.iter().map(|player| player.name.as_str()));
            return Err(echo_tools::ToolError::failed(format!("No player named {name:.32} is online.{hint}")));
        }
    }
    let queued = bot.speak(&speech.message, to, call.caller().role >= Role::Friend)?;
    done(queued.report().await?)
}
