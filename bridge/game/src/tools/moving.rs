//! Going places, and staying alive.

use echo_tools::{Call, ErrorKind, Event, Group, NoInput, Position, Spec, Tool, ToolError, did_you_mean};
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
        follow::find_teammate,
    },
    travel::{Walk, approach, measured, travel},
    world::{Entity, plain, point_in, shown},
};

/// How far `attack` looks for its target.
const HUNTING_RANGE: f64 = 32.0;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let walking = "Walks to within range (default 1) of a position, y being the height of the feet. With no plain way, digs or builds one in natural ground.";
    let going = "Walks to a player in sight, a teammate, or a saved place.";
    let following = "Follows a player until stop or the next action. Returns at once.";
    let guarding = "Follows a player and fights what threatens them, until stop or the next action.";
    let attacking =
        "Fights the nearest mob of a kind (zombie, cow; monster for any) to the death, and picks up its drops.";
    vec![
        acting(Spec::acting("move_to", walking).deadline(minutes(10)), bot, move_to),
        acting(Spec::acting("go_to", going).group(Group::CORE).deadline(minutes(10)), bot, go_to),
        Tool::new(Spec::acting("follow", following), (bot.clone(), false), escort),
        Tool::new(Spec::writing("stop", "Stops whatever the body is doing."), bot.clone(), stop),
        acting(Spec::acting("attack", attacking).group(Group::FIGHT).destructive(), bot, attack),
        Tool::new(Spec::acting("guard", guarding).group(Group::FIGHT), (bot.clone(), true), escort),
        acting(Spec::acting("sleep", "Sleeps in the nearest bed, at night."), bot, sleep),
    ]
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Arrival {
    summary: String,
    position: Position,
}

/// `place` is empty, or ends in a space.
pub(super) async fn arrive(body: &Body, place: &str) -> Outcome<Arrival> {
    body.settle().await?;
    let here = body.me().position;
    Ok(Arrival { summary: format!("I am {place}at {}.", shown(here)), position: position(here) })
}

/// Travels with progress reports, and says how far it got if it is stopped.
pub(super) async fn walk_to(body: &Body, goal: &Goal, walk: Walk) -> Outcome {
    let here = body.me().position;
    let point = goal.point(here).unwrap_or(here);
    let outcome = measured(body, &shown(point), point, travel(body, goal, walk)).await;
    outcome.map_err(|error| match body.check_call() {
        Err(_) => error.and(format!("I got as far as {}.", shown(body.me().position))),
        Ok(()) => error,
    })
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Destination {
    #[serde(flatten)]
    at: At,
    range: Option<f64>,
}

impl Destination {
    pub(super) fn goal(&self) -> Outcome<Goal> {
        Ok(Goal::Near(self.at.point()?, within("range", self.range.unwrap_or(1.0), 0.0, 256.0)?))
    }
}

async fn move_to(body: &Body, destination: Destination) -> Outcome<Arrival> {
    let goal = destination.goal()?;
    walk_to(body, &goal, Walk::Determined).await?;
    if destination.range.is_none() {
        // The very block is best, where it can be stood in.
        let _ = travel(body, &Goal::Near(destination.at.point()?, 0.0), Walk::Short).await;
    }
    body.brake().await?;
    // Momentum can carry the bot back out of a tight range.
    travel(body, &goal, Walk::Plain).await?;
    arrive(body, "").await
}

#[derive(Deserialize, JsonSchema)]
struct Target {
    target: String,
}

async fn go_to(body: &Body, Target { target }: Target) -> Outcome<Arrival> {
    let target = target.trim();
    let located = locate_player(body.avatar(), body.asker(), target);
    let unseen = match located {
        Ok(Whereabouts::InSight(player)) => return go_to_player(body, &player).await,
        Ok(Whereabouts::Teammate(name)) => {
            find_teammate(body, &name).await?;
            return go_to_player(body, &find_player(body, &name)?).await;
        }
        Err(error) => error,
    };
    let places = body.known_places().await?;
    let is_target = |name: &str| name.replace('_', " ").to_lowercase() == target.replace('_', " ").to_lowercase();
    let Some(place) = places.iter().find(|place| is_target(&place.name)) else {
        if body.world().players.iter().any(|player| is_target(&player.name)) || is_target("me") {
            return Err(unseen);
        }
        let hint = did_you_mean(target, places.iter().map(|place| place.name.as_str()));
        return Err(unseen.and(format!("No saved place has that name either.{hint}")));
    };
    if plain(&place.dimension) != body.world().dimension {
        return Err(ToolError::failed(format!("{} is in {}, and I do not use portals.", place.name, place.dimension)));
    }
    walk_to(body, &Goal::Near(point_in(place.position)?, 2.0), Walk::Determined).await?;
    arrive(body, &format!("at {}, ", place.name)).await
}

async fn go_to_player(body: &Body, player: &Entity) -> Outcome<Arrival> {
    measured(body, player.label(), player.position, approach(body, player.id, 2.5, Walk::Determined)).await?;
    let arrival = arrive(body, &format!("with {} ", player.label())).await;
    if let Some(player) = body.world().entities.get(player.id) {
        body.look_at(player.head());
    }
    arrival
}

#[derive(Deserialize, JsonSchema)]
struct Whom {
    player: String,
}

/// `follow` and `guard` keep the body after the tool has returned.
async fn escort((bot, is_guarding): (Bot, bool), call: Call, Whom { player }: Whom) -> Outcome<Done> {
    let name = match locate_player(&bot.0.avatar, call.caller().player.as_deref(), &player)? {
        Whereabouts::InSight(player) => player.label().to_owned(),
        Whereabouts::Teammate(name) => name,
    };
    let (tool, doing) = if is_guarding { ("guard", "guarding") } else { ("follow", "following") };
    let summary = format!("I am {doing} {name}.");
    let by = call.caller().name().to_owned();
    let following =
        bot.0.orders.run(call.standing(), async move |body| tasks::follow::follow(body, &name, is_guarding).await);
    tokio::spawn(async move {
        let Err(reason) = following.await;
        bot.report(Event::JobEnded {
            tool: tool.into(),
            by,
            ok: reason.kind == ErrorKind::Cancelled,
            outcome: reason.message,
        });
    });
    done(summary)
}

async fn stop(bot: Bot, call: Call, _: NoInput) -> Outcome<Done> {
    match bot.0.setup.registry.body().stop_for(call.caller())? {
        Some(job) => done(format!("Stopped {}.", job.tool)),
        None => done("I was not doing anything."),
    }
}

async fn attack(body: &Body, Target { target }: Target) -> Outcome<Done> {
    let is_player = body.world().players.iter().any(|player| player.name.eq_ignore_ascii_case(target.trim()));
    let victim = if is_player { find_player(body, &target)? } else { nearest_mob(body, &target).await? };
    body.ask_to_attack(&victim, Reason::Order).await?;
    body.progress(format!("Fighting {}", victim.label()), 0, 1);
    let name = if is_player { victim.label().to_owned() } else { format!("the {}", victim.label()) };
    match fight(body, victim.id, Reason::Order, &|_| false).await? {
        FightEnd::Killed => {}
        FightEnd::Died => return done(format!("I saw {name} die, but not by my blow.")),
        FightEnd::Lost | FightEnd::GaveUp => {
            return Err(ToolError::failed(format!("I lost sight of {name} before it died.")));
        }
    }
    if !is_player {
        pick_up_near(body, &[], body.me().position, Walk::Short).await?;
    }
    done(format!("I killed {name}."))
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
        ToolError::failed(format!("I see no living {name} within {HUNTING_RANGE} blocks, so I attacked nothing."))
    })
}

async fn sleep(body: &Body, _: NoInput) -> Outcome<Done> {
    done(tasks::sleep::sleep(body).await?)
}
