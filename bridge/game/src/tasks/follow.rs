//! Following and guarding a player, until told otherwise.

use std::convert::Infallible;

use echo_tools::{Event, ToolError};

use super::fight::fight;
use crate::{
    body::{Body, Outcome},
    rules::{
        combat::is_best_left_alone,
        property::{Reason, may_fight},
    },
    search::Goal,
    travel::{Walk, approach, travel_until},
    world::{Entity, Session},
};

/// The bot sets off beyond the first distance, and stops within the second.
const SETS_OFF_AT: f64 = 3.0;
const STOPS_AT: f64 = 2.8;
/// A guard fights what comes this near to its ward.
const GUARDED_RADIUS: f64 = 8.0;
/// How long a player who cannot be reached is left before the next try.
const RETRY_TICKS: u32 = 40;
/// A blow to the ward is avenged for this long.
const GRUDGE_TICKS: u64 = 200;

/// Ends only when it is stopped, or the bot dies or leaves.
pub(crate) async fn follow(body: &Body, player: &str, is_guarding: bool) -> Outcome<Infallible> {
    let mut has_complained = false;
    loop {
        body.pause(1).await?;
        let ward = body.world().player(player).cloned();
        let outcome = match &ward {
            Some(ward) => keep_up(body, ward, is_guarding).await,
            None => find_teammate(body, player).await,
        };
        body.check()?;
        let is_in_sight = body.world().player(player).is_some();
        match (outcome, ward.is_some(), is_in_sight) {
            (Ok(()), ..) => has_complained = false,
            // A player who vanished during the walk is reported on the next round.
            (Err(_), true, false) => {}
            (Err(_), ..) => {
                let text = if is_in_sight {
                    format!("I cannot find a way to {player}.")
                } else {
                    format!("I cannot see {player}. I will wait here.")
                };
                if !std::mem::replace(&mut has_complained, true) {
                    body.report(Event::Notice { text });
                }
                body.wait_for(RETRY_TICKS, |world| world.player(player).is_some() != is_in_sight).await?;
            }
        }
    }
}

/// Walks towards a bot of the same team until it is in sight.
pub(crate) async fn find_teammate(body: &Body, name: &str) -> Outcome {
    let is_in_sight = |world: &Session| world.player(name).is_some();
    while !is_in_sight(&body.world()) {
        let place = body.avatar().commons.teammate(name).filter(|place| place.dimension == body.world().dimension);
        let goal = place.map(|place| Goal::Near(place.position, 4.0)).filter(|goal| !goal.is_met(&body.world()));
        let goal = goal.ok_or_else(|| ToolError::failed(format!("I cannot see {name}.")))?;
        travel_until(body, &goal, Walk::Determined, &is_in_sight).await?;
        body.pause(1).await?;
    }
    Ok(())
}

async fn keep_up(body: &Body, ward: &Entity, is_guarding: bool) -> Outcome {
    if let Some(enemy) = is_guarding.then(|| menace(body, ward)).flatten() {
        let has_strayed = |world: &Session| {
            world
                .entities
                .get(ward.id)
                .is_none_or(|ward| ward.position.distance_to(world.me.position) > 2.0 * GUARDED_RADIUS)
        };
        if fight(body, enemy, Reason::Danger, &has_strayed).await.is_ok() && !has_strayed(&body.world()) {
            return Ok(());
        }
        body.pause(10).await?;
    }
    let me = body.me();
    if ward.position.distance_to(me.position) > SETS_OFF_AT || !body.terrain().sees(me.eye(), ward.head()) {
        return approach(body, ward.id, STOPS_AT, Walk::Determined).await;
    }
    body.look_at(ward.head());
    Ok(())
}

fn menace(body: &Body, ward: &Entity) -> Option<i32> {
    let world = body.world();
    let culprit = ward.last_blow.filter(|blow| world.ticks - blow.tick < GRUDGE_TICKS).map(|blow| blow.attacker);
    let is_menace = |other: &Entity| {
        let looms = other.is_threat() && other.position.distance_to(ward.position) <= GUARDED_RADIUS;
        (looms || Some(other.id) == culprit)
            && !is_best_left_alone(other.kind)
            && may_fight(other, &body.config().attack)
            && world.terrain.sees(ward.head(), other.head())
    };
    world.entities.nearest(ward.position, 2.0 * GUARDED_RADIUS, is_menace).map(|other| other.id)
}
