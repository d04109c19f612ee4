//! Going places, and staying alive.

use echo_tools::{Call, NoInput, Position, Spec, Tool, ToolError, did_you_mean};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Done, acting, done, minutes, position, within};
use crate::{
    Bot,
    act::{Act, Outcome, Way},
    data,
    path::Goal,
    sense::{plain, point_in, shown},
};

/// How far `attack` looks for its target.
const HUNTING_RANGE: f64 = 32.0;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let walking = "Walks to within range (default 1) of a position, y being the height of the feet. Uses doors and ladders, swims, and breaks nothing.";
    let attacking =
        "Fights the nearest mob of a kind (zombie, cow; monster for any) to the death, and picks up its drops.";
    vec![
        acting(Spec::acting("move_to", walking).deadline(minutes(10)), bot, move_to),
        acting(
            Spec::acting("go_to", "Walks to a player in sight, or to a saved place.").deadline(minutes(10)),
            bot,
            go_to,
        ),
        acting(Spec::acting("follow", "Follows a player until stop or the next action. Returns at once."), bot, follow),
        Tool::new(Spec::writing("stop", "Stops whatever the body is doing."), bot.clone(), stop),
        acting(Spec::acting("attack", attacking).destructive(), bot, attack),
        acting(
            Spec::acting("guard", "Follows a player and fights what threatens them, until stop or the next action."),
            bot,
            guard,
        ),
        acting(Spec::acting("sleep", "Sleeps in the nearest bed, at night."), bot, sleep),
    ]
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Arrival {
    summary: String,
    position: Position,
}

impl Act {
    pub(super) async fn arrive(&self, place: &str) -> Outcome<Arrival> {
        self.settle().await?;
        let here = self.me().position;
        Ok(Arrival { summary: format!("I am {place}at {}.", shown(here)), position: position(here) })
    }

    /// Travels, and says how far it got if it is stopped.
    pub(super) async fn walk(&self, goal: &Goal) -> Outcome {
        let walk = self.travel(goal, Way::Walk);
        let outcome = match goal.point() {
            Some(point) => self.measured(&shown(point), point, walk).await,
            None => walk.await,
        };
        let stopped = self.check().is_err() && self.is_online();
        outcome.map_err(|error| {
            if stopped { error.and(format!("I got as far as {}.", shown(self.me().position))) } else { error }
        })
    }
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

async fn move_to(act: Act, destination: Destination) -> Outcome<Arrival> {
    let goal = destination.goal()?;
    act.walk(&goal).await?;
    if destination.range.is_none() {
        // The very block is best, where it can be stood in.
        let _ = act.travel(&Goal::Near(destination.at.point()?, 0.0), Way::Stroll).await;
    }
    act.settle().await?;
    // Momentum can carry the bot back out of a tight range.
    act.travel(&goal, Way::Walk).await?;
    act.arrive("").await
}

#[derive(Deserialize, JsonSchema)]
struct Target {
    target: String,
}

async fn go_to(act: Act, Target { target }: Target) -> Outcome<Arrival> {
    let target = target.trim();
    let unseen = match act.find_player(target) {
        Ok(player) => {
            act.measured(player.label(), player.position, act.approach(player.id, 2.5, Way::Walk)).await?;
            let arrival = act.arrive(&format!("with {} ", player.label())).await;
            act.see().entities.get(player.id).into_iter().for_each(|seen| act.look_at(seen.head()));
            return arrival;
        }
        Err(error) => error,
    };
    let places = act.0.setup.places.places().await?;
    let same = |name: &str| name.replace('_', " ").to_lowercase() == target.replace('_', " ").to_lowercase();
    let Some(place) = places.iter().find(|place| same(&place.name)) else {
        if act.see().players.iter().any(|player| same(&player.name)) || same("me") {
            return Err(unseen);
        }
        let hint = did_you_mean(target, places.iter().map(|place| place.name.as_str()));
        return Err(unseen.and(format!("No saved place has that name either.{hint}")));
    };
    if plain(&place.dimension) != act.see().dimension {
        return Err(ToolError::failed(format!("{} is in {}, and I do not use portals.", place.name, place.dimension)));
    }
    act.walk(&Goal::Near(point_in(place.position)?, 2.0)).await?;
    act.arrive(&format!("at {}, ", place.name)).await
}

#[derive(Deserialize, JsonSchema)]
struct Whom {
    player: String,
}

async fn follow(act: Act, Whom { player }: Whom) -> Outcome<Done> {
    let name = act.find_player(&player)?.label().to_owned();
    act.stand_by(name.clone(), false);
    done(format!("I am following {name}."))
}

async fn guard(act: Act, Whom { player }: Whom) -> Outcome<Done> {
    let name = act.find_player(&player)?.label().to_owned();
    act.stand_by(name.clone(), true);
    done(format!("I am guarding {name}."))
}

async fn stop(bot: Bot, call: Call, _: NoInput) -> Outcome<Done> {
    match bot.0.setup.registry.body().stop(format!("Stopped by {}.", call.caller().name())) {
        Some(job) => done(format!("Stopped {}.", job.tool)),
        None => done("I was not doing anything."),
    }
}

async fn attack(act: Act, Target { target }: Target) -> Outcome<Done> {
    let typed = target.trim().to_lowercase();
    let is_player = act.see().players.iter().any(|player| player.name.eq_ignore_ascii_case(&typed));
    let victim = if is_player {
        act.find_player(&target)?
    } else {
        let any = ["", "monster", "monsters", "hostile", "enemy", "mob", "nearest"].contains(&typed.as_str());
        let kinds = if any { Vec::new() } else { data::resolve_mob(&typed)? };
        let session = act.see();
        let nearest = |fair_only: bool| {
            session.entities.nearest(session.me.position, HUNTING_RANGE, |seen| {
                seen.is_living()
                    && (kinds.contains(&seen.name) || (any && seen.is_threat()))
                    && (!fair_only || act.is_fair_game(seen))
            })
        };
        let name = if any { "monster".into() } else { data::label(&kinds) };
        let none = || {
            ToolError::failed(format!("I see no living {name} within {HUNTING_RANGE} blocks, so I attacked nothing."))
        };
        nearest(true).or_else(|| nearest(false)).cloned().ok_or_else(none)?
    };
    act.clear_target(&victim).await?;
    act.progress(format!("Fighting {}", victim.label()), 0, 1);
    if !act.fight(victim.id, &|_| false).await? {
        return Err(ToolError::failed(format!("I lost sight of the {} before it died.", victim.label())));
    }
    if victim.username.is_none() {
        act.sweep(&[], act.me().position, Way::Stroll).await?;
    }
    done(format!("I killed {}{}.", if victim.username.is_none() { "the " } else { "" }, victim.label()))
}

async fn sleep(act: Act, _: NoInput) -> Outcome<Done> {
    done(act.sleep().await?)
}
