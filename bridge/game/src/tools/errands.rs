//! Small things that players often ask for.

use std::convert::Infallible;

use echo_tools::{Call, Group, NoInput, Role, Spec, Tool, ToolError, Words, did_you_mean, words};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Done, acting, done, minutes,
    moving::{Arrival, arrive, keep_on, walk_to},
};
use crate::{
    Bot,
    body::{Body, Outcome},
    config::ReflexConfig,
    search::Goal,
    tasks::drops::pick_up_near,
    travel::{Walk, travel},
    world::{LAST_DEATH, Side, Stack, plain, point_in, shown},
};

/// A bot that stays goes back to its spot from this far.
const DRIFT: f64 = 2.0;
const RETRY_TICKS: u32 = 100;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let staying = "Stays on this spot until stop or the next action. Standing orders wait meanwhile.";
    let surfacing = "Climbs or digs up out of a mine or cave, to the open sky.";
    let recovering = "Walks to where you last died, and picks up your things. They vanish after five minutes.";
    let switching = format!("Switches a reflex on or off until a restart: {}.", ReflexConfig::NAMES.join(", "));
    vec![
        Tool::new(Spec::acting("stay", staying).errand(), bot.clone(), stay),
        acting(Spec::acting("come_up", surfacing).errand().deadline(minutes(10)), bot, come_up),
        acting(Spec::acting("recover_items", recovering).deadline(minutes(10)).group(Group::ITEMS), bot, recover_items),
        Tool::new(
            Spec::writing("set_reflex", switching).role(Role::Owner).group(Group::FIGHT),
            bot.clone(),
            set_reflex,
        ),
    ]
}

async fn stay(bot: Bot, call: Call, _: NoInput) -> Outcome<Done> {
    let spot = bot.online()?.me.position;
    keep_on(bot, &call, "stay", async move |body: &Body| -> Outcome<Infallible> {
        loop {
            body.pause(1).await?;
            let is_away = body.me().position.distance_to(spot) > DRIFT;
            if is_away && travel(body, &Goal::Near(spot, 1.0), Walk::Plain).await.is_err() {
                body.pause(RETRY_TICKS).await?;
            }
        }
    });
    done(words!("staying", at = shown(spot)))
}

async fn come_up(body: &Body, _: NoInput) -> Outcome<Arrival> {
    if body.world().dimension == "the_nether" {
        return Err(ToolError::failed(words!("no-sky-here")));
    }
    let here = body.me().cell();
    let terrain = body.terrain();
    let rim = || Side::ALL.iter().filter_map(|side| terrain.ground_above(here + side.step())).min();
    if let Some(surface) = terrain.ground_above(here).or_else(rim) {
        walk_to(body, &Goal::Sky(surface + 1), Walk::Mining).await?;
    }
    arrive(body, |at| words!("came-up", at = at)).await
}

async fn recover_items(body: &Body, _: NoInput) -> Outcome<Done> {
    let places = body.known_places().await?;
    let place = places.iter().find(|place| place.name == LAST_DEATH);
    let place = place.ok_or_else(|| ToolError::failed(words!("never-died")))?;
    if plain(&place.dimension) != body.world().dimension {
        return Err(ToolError::failed(words!("died-in-another-dimension", dimension = plain(&place.dimension))));
    }
    let spot = point_in(place.position)?;
    let carried = || Stack::total(body.world().inventory.stacks().map(|(_, stack)| stack));
    let before = carried();
    walk_to(body, &Goal::Near(spot, 3.0), Walk::Determined).await?;
    pick_up_near(body, &[], spot, Walk::Plain).await?;

    let gain = |(item, count): (String, u32)| {
        let gained = count.checked_sub(before.get(&item).copied().unwrap_or(0)).filter(|gained| *gained > 0)?;
        Some(words!("amount", count = gained, item = item))
    };
    match &carried().into_iter().filter_map(gain).collect::<Vec<_>>()[..] {
        [] => Err(ToolError::failed(words!("nothing-to-recover", at = shown(spot)))),
        gains => done(words!("recovered", items = Words::list(gains))),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Switch {
    reflex: String,
    on: bool,
}

async fn set_reflex(bot: Bot, _: Call, Switch { reflex, on }: Switch) -> Outcome<Done> {
    let typed = reflex.trim().to_lowercase().replace([' ', '-'], "_").replace("armor", "armour");
    let Some(name) = ReflexConfig::NAMES.into_iter().find(|name| *name == typed) else {
        let hint = did_you_mean(&typed, ReflexConfig::NAMES);
        let names = ReflexConfig::NAMES.join(", ");
        return Err(ToolError::invalid(format!("There is no such reflex. They are: {names}.{hint}")));
    };
    bot.0.avatar.notes.lock().switched_reflexes.insert(name, on);
    let reflex = words!("reflex-name", reflex = name);
    done(if on { words!("reflex-on", reflex = reflex) } else { words!("reflex-off", reflex = reflex) })
}
