//! Following and guarding a player, until told otherwise.

use std::convert::Infallible;

use echo_tools::{Event, words};

use super::{fight::fight, seek::seek};
use crate::{
    body::{Body, Outcome},
    config::AttackConfig,
    rules::{
        combat::is_best_left_alone,
        property::{Reason, may_fight},
    },
    travel::{Walk, approach},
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
            None => seek(body, player).await.map(drop),
        };
        body.check()?;
        let is_in_sight = body.world().player(player).is_some();
        match (outcome, ward.is_some(), is_in_sight) {
            (Ok(()), ..) => has_complained = false,
            // A player who vanished during the walk is reported on the next round.
            (Err(_), true, false) => {}
            (Err(_), ..) => {
                let text = if is_in_sight {
                    words!("no-way-to-player", player = player)
                } else {
                    words!("waiting-for-player", player = player)
                };
                if !std::mem::replace(&mut has_complained, true) {
                    body.report(Event::notice(text));
                }
                body.wait_for(RETRY_TICKS, |world| world.player(player).is_some() != is_in_sight).await?;
            }
        }
    }
}

async fn keep_up(body: &Body, ward: &Entity, is_guarding: bool) -> Outcome {
    let enemy = is_guarding.then(|| menace(&body.world(), ward, &body.config().attack)).flatten();
    if let Some(enemy) = enemy {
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

/// The nearest creature that threatens the ward, of those that the bot may fight.
pub(crate) fn menace(world: &Session, ward: &Entity, allowed: &AttackConfig) -> Option<i32> {
    let culprit = ward.last_blow.filter(|blow| world.ticks - blow.tick < GRUDGE_TICKS).map(|blow| blow.attacker);
    let is_menace = |other: &Entity| {
        let looms = other.is_threat() && other.position.distance_to(ward.position) <= GUARDED_RADIUS;
        (looms || Some(other.id) == culprit)
            && !is_best_left_alone(other.kind)
            && may_fight(other, allowed)
            && world.terrain.sees(ward.head(), other.head())
    };
    world.entities.nearest(ward.position, 2.0 * GUARDED_RADIUS, is_menace).map(|other| other.id)
}
