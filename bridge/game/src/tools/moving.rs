//! Going places, and staying alive.

use std::convert::Infallible;

use echo_tools::{
    Call, ErrorKind, Event, Group, NoInput, Position, Spec, Summary, Tool, ToolError, Words, did_you_mean, words,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Done, Whereabouts, acting, done, find_player, locate_player, minutes, position, within};
use crate::{
    Bot,
    body::{Body, Outcome},
    data,
    rules::{
        combat::is_best_left_alone,
        property::{Reason, Verdict},
    },
    search::Goal,
    tasks::{
        self,
        drops::pick_up_near,
        fight::{FightEnd, fight},
    },
    travel::{Walk, approach, measured, reach, travel},
    world::{Entity, Traits, blocks, plain, point_in, shown},
};

/// How far `attack` looks for its target.
const HUNTING_RANGE: f64 = 32.0;
/// How far `go_to` looks for a mob or a block.
const LOOKING_RANGE: u32 = 96;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let walking = "Walks to within range (default 1) of a position, y being the height of the feet, or any if left out. With no plain way, digs or builds one in natural ground.";
    let going = "Walks to a player, a saved place, or the nearest mob or block of a kind.";
    let following = "Follows a player until stop or the next action. Returns at once.";
    let guarding = "Follows a player and fights what threatens them, until stop or the next action.";
    let attacking =
        "Fights the nearest mob of a kind (zombie, cow; monster for any) to the death, and picks up its drops.";
    vec![
        acting(Spec::acting("move_to", walking).errand().deadline(minutes(10)), bot, move_to),
        acting(Spec::acting("go_to", going).errand().group(Group::CORE).deadline(minutes(10)), bot, go_to),
        Tool::new(Spec::acting("follow", following), (bot.clone(), false), escort),
        Tool::new(Spec::writing("stop", "Stops whatever the body is doing."), bot.clone(), stop),
        acting(Spec::acting("attack", attacking).errand().group(Group::FIGHT).destructive(), bot, attack),
        Tool::new(Spec::acting("guard", guarding).group(Group::FIGHT), (bot.clone(), true), escort),
        acting(Spec::acting("sleep", "Sleeps in the nearest bed, at night.").errand(), bot, sleep),
    ]
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Arrival {
    summary: Summary,
    position: Position,
}

/// `say` is given the place where the bot has come to rest.
pub(super) async fn arrive(body: &Body, say: impl FnOnce(String) -> Words) -> Outcome<Arrival> {
    body.settle().await?;
    let here = body.me().position;
    Ok(Arrival { summary: say(shown(here)).into(), position: position(here) })
}

pub(super) async fn arrive_here(body: &Body) -> Outcome<Arrival> {
    arrive(body, |at| words!("arrived", at = at)).await
}

/// Travels with progress reports, and says how far it got if it is stopped.
pub(super) async fn walk_to(body: &Body, goal: &Goal, walk: Walk) -> Outcome {
    let here = body.me().position;
    let point = goal.point(here).unwrap_or(here);
    let outcome = measured(body, &shown(point), point, travel(body, goal, walk)).await;
    outcome.map_err(|error| match body.check_call() {
        Err(_) => error.and(words!("got-as-far-as", at = shown(body.me().position))),
        Ok(()) => error,
    })
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Destination {
    x: f64,
    y: Option<f64>,
    z: f64,
    range: Option<f64>,
    /// true changes no block.
    plain: Option<bool>,
}

/// How a tool walks, by its `plain` argument.
pub(super) fn walk_for(plain: Option<bool>) -> Walk {
    if plain == Some(true) { Walk::Plain } else { Walk::Determined }
}

impl Destination {
    pub(super) fn goal(&self) -> Outcome<Goal> {
        self.goal_within(within("range", self.range.unwrap_or(1.0), 0.0, 256.0)?)
    }

    fn goal_within(&self, range: f64) -> Outcome<Goal> {
        let point = At { x: self.x, y: self.y.unwrap_or_default(), z: self.z }.point()?;
        Ok(if self.y.is_some() { Goal::Near(point, range) } else { Goal::Column(point, range) })
    }
}

async fn move_to(body: &Body, destination: Destination) -> Outcome<Arrival> {
    let goal = destination.goal()?;
    walk_to(body, &goal, walk_for(destination.plain)).await?;
    if destination.range.is_none() {
        // The very block is best, where it can be stood in.
        let _ = travel(body, &destination.goal_within(0.0)?, Walk::Short).await;
    }
    body.brake().await?;
    // Momentum can carry the bot back out of a tight range.
    travel(body, &goal, Walk::Plain).await?;
    arrive_here(body).await
}

#[derive(Deserialize, JsonSchema)]
struct Target {
    target: String,
}

async fn go_to(body: &Body, Target { target }: Target) -> Outcome<Arrival> {
    let target = target.trim();
    let is_target = |name: &str| name.replace('_', " ").to_lowercase() == target.replace('_', " ").to_lowercase();
    let unseen = match locate_player(body.avatar(), body.asker(), target) {
        Ok(_) => return go_to_entity(body, &find_player(body, target).await?).await,
        Err(error) => error,
    };
    let places = body.known_places().await?;
    if let Some(place) = places.iter().find(|place| is_target(&place.name)) {
        let ends = [plain(&place.dimension).to_owned(), body.world().dimension.clone()];
        let is_linked = ["overworld", "the_nether"].iter().all(|side| ends.iter().any(|end| end == side));
        if is_linked && tasks::portal::known(body.avatar()).is_some() {
            tasks::portal::cross(body).await?;
        }
        if plain(&place.dimension) != body.world().dimension {
            let error = words!("place-in-another-dimension", place = &place.name, dimension = plain(&place.dimension));
            return Err(ToolError::failed(error));
        }
        walk_to(body, &Goal::Near(point_in(place.position)?, 2.0), Walk::Determined).await?;
        return arrive(body, |at| words!("arrived-at-place", place = &place.name, at = at)).await;
    }
    if body.world().players.iter().any(|player| is_target(&player.name)) || is_target("me") {
        return Err(unseen);
    } else if data::names_mob(target) {
        return go_to_mob(body, &data::resolve_mob(target)?).await;
    } else if let Ok(kinds) = data::resolve_block(target) {
        return go_to_block(body, kinds).await;
    }
    let hint = did_you_mean(target, places.iter().map(|place| place.name.as_str()));
    Err(unseen.and(words!("no-such-place-either")).and(hint))
}

fn none_in_sight(kinds: &[data::Name]) -> ToolError {
    ToolError::failed(words!("none-in-sight", kind = data::label(kinds), range = LOOKING_RANGE))
}

async fn go_to_mob(body: &Body, kinds: &[data::Name]) -> Outcome<Arrival> {
    let here = body.me().position;
    let mob = body.world().entities.nearest(here, LOOKING_RANGE.into(), |mob| kinds.contains(&mob.name)).cloned();
    go_to_entity(body, &mob.ok_or_else(|| none_in_sight(kinds))?).await
}

/// Only a block that a player could see counts, so that a walk is never a tunnel to hidden ore.
async fn go_to_block(body: &Body, kinds: Vec<data::Name>) -> Outcome<Arrival> {
    let terrain = body.terrain();
    let here = body.me().cell();
    let wanted = blocks::named(&kinds);
    let found = body.think(move || terrain.find(here, LOOKING_RANGE, 1, wanted, |cell| terrain.is_exposed(cell)).pop());
    let cell = found.await?.ok_or_else(|| none_in_sight(&kinds))?;
    let name = body.terrain().name(cell);
    // Water has no face to reach for.
    if body.terrain().at(cell).is(Traits::WATER | Traits::LAVA) {
        walk_to(body, &Goal::Near(cell.center(), 3.0), Walk::Plain).await?;
    } else {
        measured(body, &shown(cell), cell.center(), reach(body, cell, Walk::Determined)).await?;
        let _ = travel(body, &Goal::Reach(cell, 2.0), Walk::Short).await;
    }
    body.look_at(cell.center());
    arrive(body, |at| words!("arrived-at-block", block = name, at = at)).await
}

async fn go_to_entity(body: &Body, other: &Entity) -> Outcome<Arrival> {
    measured(body, other.label(), other.position, approach(body, other.id, 2.5, Walk::Determined)).await?;
    let name = other.username.as_ref().map_or_else(|| words!("the-mob", mob = other.name), Words::from);
    let arrival = arrive(body, |at| words!("arrived-with", other = name, at = at)).await;
    if let Some(other) = body.world().entities.get(other.id) {
        body.look_at(other.head());
    }
    arrival
}

#[derive(Deserialize, JsonSchema)]
struct Whom {
    player: String,
}

async fn escort((bot, is_guarding): (Bot, bool), call: Call, Whom { player }: Whom) -> Outcome<Done> {
    let name = match locate_player(&bot.0.avatar, call.caller().player.as_deref(), &player)? {
        Whereabouts::InSight(player) => player.label().to_owned(),
        Whereabouts::OutOfSight(name) => name,
    };
    let (tool, summary) = match is_guarding {
        true => ("guard", words!("guarding", player = &name)),
        false => ("follow", words!("following", player = &name)),
    };
    keep_on(bot, &call, tool, async move |body: &Body| tasks::follow::follow(body, &name, is_guarding).await);
    done(summary)
}

/// Keeps the body after the tool has returned, until the work is stopped or fails.
pub(super) fn keep_on(
    bot: Bot,
    call: &Call,
    tool: &'static str,
    work: impl AsyncFnOnce(&Body) -> Outcome<Infallible> + Send + 'static,
) {
    let by = call.caller().name().to_owned();
    let working = bot.0.orders.run(call.standing(), work);
    tokio::spawn(async move {
        let Err(reason) = working.await;
        let ok = reason.kind == ErrorKind::Cancelled;
        bot.report(Event::JobEnded { tool: tool.into(), by, ok, outcome: reason.message });
    });
}

async fn stop(bot: Bot, call: Call, _: NoInput) -> Outcome<Done> {
    match bot.0.setup.registry.body().stop_for(call.caller())? {
        Some(job) => done(format!("Stopped {}.", job.tool)),
        None => done("I was not doing anything."),
    }
}

async fn attack(body: &Body, Target { target }: Target) -> Outcome<Done> {
    let is_player = body.world().players.iter().any(|player| player.name.eq_ignore_ascii_case(target.trim()));
    let victim = if is_player { find_player(body, &target).await? } else { nearest_mob(body, &target).await? };
    body.ask_to_attack(&victim, Reason::Order).await?;
    body.progress(words!("fighting", target = victim.label()), 0, 1);
    let name = if is_player { victim.label().into() } else { words!("the-mob", mob = victim.label()) };
    match fight(body, victim.id, Reason::Order, &|_| false).await? {
        FightEnd::Killed => {}
        FightEnd::Died => return done(words!("saw-it-die", target = name)),
        FightEnd::Lost | FightEnd::GaveUp => {
            return Err(ToolError::failed(words!("lost-the-target", target = name)));
        }
    }
    if !is_player {
        pick_up_near(body, &[], body.me().position, Walk::Short).await?;
    }
    done(words!("killed", target = name))
}

/// Of the kind named, the nearest that needs nobody's leave, or else the nearest.
async fn nearest_mob(body: &Body, typed: &str) -> Outcome<Entity> {
    let typed = typed.trim().to_lowercase();
    let is_any = ["", "monster", "monsters", "hostile", "enemy", "mob", "nearest"].contains(&typed.as_str());
    let kinds = if is_any { Vec::new() } else { data::resolve_mob(&typed)? };
    let mut policy = body.policy().await?;
    let world = body.world();
    let distance = |mob: &Entity| mob.position.distance_to(world.me.position);
    let is_meant = |mob: &&Entity| {
        // A creeper can be fought on an order, but the rest of those are struck only when named.
        let is_monster = mob.is_threat() && (!is_best_left_alone(mob.kind) || mob.name == "creeper");
        mob.is_living() && distance(mob) <= HUNTING_RANGE && (kinds.contains(&mob.name) || (is_any && is_monster))
    };
    let mut mobs: Vec<_> = world.entities.iter().filter(is_meant).collect();
    mobs.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let free = mobs.iter().find(|mob| policy.strike(mob, Reason::Order, &body.config().attack) == Verdict::Allowed);
    free.or(mobs.first()).map(|mob| (*mob).clone()).ok_or_else(|| {
        let name = if is_any { "monster".into() } else { data::label(&kinds) };
        ToolError::failed(words!("nothing-to-attack", mob = name, range = HUNTING_RANGE))
    })
}

async fn sleep(body: &Body, _: NoInput) -> Outcome<Done> {
    done(tasks::sleep::sleep(body).await?)
}
