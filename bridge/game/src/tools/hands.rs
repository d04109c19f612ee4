//! Using any item on anything, and working any window.

use azalea::{
    BlockPos,
    entity::{LookDirection, view_vector},
};
use echo_tools::{Spec, Summary, Tool, ToolError, Words, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, MaybeAt, acting, done, homestead::gained_since, within};
use crate::{
    Bot,
    body::{Body, Outcome, Press},
    data::{self, Name},
    rules::{property::Reason, stock::listed},
    tasks::{animals, fluids, stations::walk_and_open},
    travel::{Walk, reach},
    world::{Entity, REACH, Session, Traits, plain, shown},
};

const CREATURE_RANGE: f64 = 32.0;
const MOST_CLICKS: usize = 64;
/// How long a command has to bring up its menu, and a use to show an effect.
const ANSWER_TICKS: u32 = 30;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let using = "Right-clicks with an item: on a creature (target), on the block at x, y, z, or else in the air. A bucket \
                 is filled from, or emptied at, x, y, z. Fails if nothing changes.";
    let working = "Reads the open window, or opens that of the block at x, y, z, then clicks slots by number. For a \
                   plugin's menu, say its command first. It stays open until close or a walk.";
    vec![acting(Spec::acting("use_item", using), bot, use_item), acting(Spec::acting("window", working), bot, window)]
}

#[derive(Deserialize, JsonSchema)]
struct Use {
    /// Without it, the bare hand.
    item: Option<String>,
    /// Words of the item's name, enchantments or potion.
    with: Option<String>,
    /// A kind of creature, or an entity's id.
    target: Option<String>,
    #[serde(flatten)]
    at: MaybeAt,
}

fn creature(body: &Body, typed: &str) -> Outcome<Entity> {
    let world = body.world();
    let found = match typed.trim().parse() {
        Ok(id) => world.entities.living(id),
        Err(_) => {
            let kinds = data::resolve_mob(typed)?;
            world.entities.nearest(world.me.position, CREATURE_RANGE, |entity| kinds.contains(&entity.name))
        }
    };
    found.cloned().ok_or_else(|| ToolError::failed(words!("no-such-creature", kind = format!("{typed:.32}"))))
}

async fn use_item(body: &Body, Use { item, with, target, at }: Use) -> Outcome<Done> {
    let items = item.filter(|name| !name.trim().is_empty()).map(|name| data::resolve_item(&name)).transpose()?;
    body.single_out(with.as_deref());
    let item = match &items {
        Some(items) => Some(body.hold(items).await?),
        None => None,
    };
    let before = body.world().inventory.stock();
    let account = match (target.filter(|name| !name.trim().is_empty()), at.cell()?, item) {
        (Some(_), Some(_), _) => return Err(ToolError::invalid("Give a target or a position, and not both.")),
        (Some(target), None, _) => on_creature(body, item, &creature(body, &target)?).await?,
        (None, Some(cell), Some(item)) => on_block(body, item, cell).await?,
        (None, None, Some(item)) => in_air(body, item).await?,
        (None, _, None) => return Err(ToolError::invalid("Name the item. To work a block by hand, use use_block.")),
    };
    let gained = gained_since(body, &before);
    if body.window().is_ok() {
        body.keep_window();
    }
    if gained.is_empty() {
        return done(account);
    }
    done(account.and(words!("gained", items = listed(&gained))))
}

fn no_effect(item: Name) -> ToolError {
    ToolError::failed(words!("no-effect", item = item))
}

async fn on_creature(body: &Body, item: Option<Name>, target: &Entity) -> Outcome<Words> {
    let what = item.unwrap_or("hand");
    if !animals::use_on(body, target.id, item.as_slice(), Reason::Order).await? {
        return Err(no_effect(what));
    }
    Ok(words!("used-on-creature", what = what, kind = target.label()))
}

async fn on_block(body: &Body, item: Name, cell: BlockPos) -> Outcome<Words> {
    let terrain = body.terrain();
    let block = terrain.at(cell);
    let at = shown(cell);
    let full = match (item, block.name()) {
        ("bucket", "water") => Some("water_bucket"),
        ("bucket", "lava") => Some("lava_bucket"),
        ("glass_bottle", "water") => Some("potion"),
        _ => None,
    };
    if let Some(full) = full {
        if !block.is_source() {
            return Err(ToolError::failed(words!("not-a-source", at = at, fluid = block.name())));
        }
        fluids::go_scoop(body, cell, (item, full), Reason::Order).await?;
        return Ok(words!("filled", item = item, at = at));
    }
    if matches!(item, "water_bucket" | "lava_bucket") && !block.name().ends_with("cauldron") {
        let into = if block.is(Traits::REPLACEABLE) { cell } else { cell.up(1) };
        fluids::go_pour(body, into, item, Reason::Order).await?;
        return Ok(words!("poured", item = item, at = shown(into)));
    }
    super::blocks::refuse_to_explode(body, block)?;
    reach(body, cell, Walk::Plain).await?;
    body.hold(&[item]).await?;
    let nothing = || ToolError::failed(words!("nothing-to-use-on", block = block.name(), at = &at));
    let hit = terrain.aim(body.me().eye(), cell, REACH).ok_or_else(nothing)?;
    let signs = |world: &Session| {
        let states = [cell, cell + hit.face.normal()].map(|cell| world.terrain.state(cell));
        (states, world.inventory.held(), world.inventory.window.is_some())
    };
    let before = signs(&body.world());
    let sequence = body.use_block(hit).await?;
    if !body.confirmed(sequence, |world| signs(world) != before).await? {
        return Err(no_effect(item));
    }
    body.pause(2).await?;
    Ok(words!("used-on-block", item = item, block = block.name(), now = terrain.name(cell), at = &at))
}

async fn in_air(body: &Body, item: Name) -> Outcome<Words> {
    let is_swallowed =
        matches!(item, "potion" | "milk_bucket") || data::item(item).is_some_and(|item| item.food.is_some());
    if is_swallowed {
        body.eat(&[item]).await?;
    } else if item.ends_with("bucket") {
        // Where a bucket lands is for the policy to judge, and it cannot judge a look.
        return Err(ToolError::invalid("Give x, y and z for a bucket."));
    } else {
        let me = body.me();
        let signs = |world: &Session| {
            let thrown = world.entities.iter().filter(|entity| entity.thrower == me.id).count();
            (world.inventory.held(), world.inventory.window.is_some(), thrown)
        };
        let before = signs(&body.world());
        body.use_towards(me.eye() + view_vector(LookDirection::new(me.yaw, me.pitch)) * 4.0).await?;
        if !body.wait_for(ANSWER_TICKS, |world| signs(world) != before).await? {
            body.stop_using();
            return Err(no_effect(item));
        }
    }
    Ok(words!("used", item = item))
}

#[derive(Deserialize, JsonSchema)]
struct Errand {
    #[serde(flatten)]
    at: MaybeAt,
    clicks: Option<Vec<SlotClick>>,
    /// A choice of an enchanting table, a stonecutter or a loom, from 0.
    button: Option<u8>,
    close: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct SlotClick {
    slot: u16,
    press: Option<Press>,
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    summary: Summary,
    /// The slots that hold something. The bot's own 36 follow the window's.
    slots: Vec<ShownSlot>,
    /// How many slots are the window's own.
    size: usize,
    /// What the last click picked up.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ShownSlot {
    slot: u16,
    name: &'static str,
    count: u32,
    /// Its name, enchantments and lore.
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<String>,
}

async fn window(body: &Body, errand: Errand) -> Outcome<Shown> {
    let clicks = errand.clicks.unwrap_or_default();
    within("The number of clicks", clicks.len(), 0, MOST_CLICKS)?;
    if let Some(cell) = errand.at.cell()? {
        let block = body.terrain().at(cell);
        super::blocks::refuse_to_explode(body, block)?;
        if !block.is(Traits::INTERACTIVE | Traits::UNKNOWN) {
            return Err(ToolError::failed(words!("has-no-window", block = block.name(), at = shown(cell))));
        }
        walk_and_open(body, cell, Walk::Plain).await?;
    }
    let is_open = |world: &Session| world.inventory.window.as_ref().is_some_and(|window| !window.slots.is_empty());
    if !body.wait_for(ANSWER_TICKS, is_open).await? {
        return Err(ToolError::failed(words!("no-window")));
    }
    body.keep_window();
    for SlotClick { slot, press } in &clicks {
        body.press_slot(*slot, press.unwrap_or_default()).await?;
    }
    if let Some(button) = errand.button {
        body.ask_to_work_menu().await?;
        body.press_button(button.into()).await?;
    }
    if !clicks.is_empty() {
        // A plugin answers a click a tick or two later.
        body.pause(4).await?;
    }
    let shown = read_window(body);
    if errand.close == Some(true) {
        body.close_window().await?;
    }
    Ok(shown)
}

fn read_window(body: &Body) -> Shown {
    let inventory = &body.world().inventory;
    let Some(window) = &inventory.window else {
        let summary = words!("window-closed").into();
        return Shown { summary, slots: Vec::new(), size: 0, cursor: None };
    };
    let size = window.slots.len();
    let slots = (0..size as u16 + 36).filter_map(|slot| {
        let stack = inventory.window_slot(slot)?;
        let details = Some(inventory.describe(&stack).to_owned()).filter(|details| !details.is_empty());
        Some(ShownSlot { slot, name: stack.name, count: stack.count, details })
    });
    let summary = words!("window-shown", size = size, title = &window.title, kind = plain(window.kind.to_str()));
    let cursor = inventory.cursor.map(|stack| format!("{} {}", stack.count, stack.name));
    Shown { summary: summary.into(), slots: slots.collect(), size, cursor }
}
