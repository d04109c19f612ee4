//! Chasing and striking one creature.

use std::cell::Cell;

use echo_tools::{ToolError, words};

use crate::{
    body::{Body, Outcome},
    rules::{
        ballistics::clear_shot,
        combat::{aim, is_shooter},
        gear,
        property::Reason,
    },
    search::Goal,
    travel::{Walk, travel_until},
    world::{Entity, Session},
};

const MOST_BLOWS: u32 = 60;
/// A target nearer than this is reached by a short walk or not at all.
const NEAR: f64 = 12.0;
/// Nearer than this, a target would be upon the bot before the bow was drawn.
const BOW_RANGE: f64 = 7.0;
/// After this many arrows in a row that miss, the bot closes in.
const MOST_MISSES: u32 = 4;
/// A skeleton's arrow, in blocks a tick.
const ARROW_SPEED: f64 = 1.4;
/// A shield takes five ticks to protect, so it is not raised for less.
const SHIELD_TICKS: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FightEnd {
    /// The server showed it die, and the last blow was the bot's.
    Killed,
    /// It died of something else.
    Died,
    /// It left the bot's sight.
    Lost,
    GaveUp,
}

/// Fights until the target dies or `should_give_up` holds. It fails if there is no way to the target.
pub(crate) async fn fight(
    body: &Body,
    id: i32,
    reason: Reason,
    should_give_up: &dyn Fn(&Session) -> bool,
) -> Outcome<FightEnd> {
    let mut blows = 0;
    let mut misses = 0;
    loop {
        let Some(target) = body.world().entities.living(id).cloned() else {
            return Ok(how_it_ended(&body.world(), id));
        };
        if should_give_up(&body.world()) {
            return Ok(FightEnd::GaveUp);
        }
        if blows == MOST_BLOWS {
            return Err(ToolError::failed(words!("survived-blows", mob = target.label())));
        }
        // Arrows are not spent on getting meat, and an enderman dodges them.
        let is_far = target.position.distance_to(body.me().position) >= BOW_RANGE;
        let may_shoot = reason != Reason::Gather && misses < MOST_MISSES && target.name != "enderman";
        if may_shoot && is_far && body.can_shoot() && clear_shot(&body.world(), id).is_some() {
            misses = if shoot(body, id, reason).await? { 0 } else { misses + 1 };
            blows += 1;
            continue;
        }
        let has_shield = target.is_threat() && body.take_up_shield().await?;
        if let Some(weapon) = gear::best_weapon(body.carried().into_iter()) {
            body.hold_tool(Some(weapon)).await?;
        }
        if has_shield {
            guard(body, &target).await?;
        }
        if body.strike(id, reason).await? {
            blows += 1;
            continue;
        }
        let has_changed = |world: &Session| {
            let has_moved = |now: &Entity| now.position.distance_to(target.position) > 2.0;
            let is_aiming = has_shield && world.entities.living(id).is_some_and(is_drawing);
            aim(world, id).is_some()
                || is_aiming
                || should_give_up(world)
                || world.entities.living(id).is_none_or(has_moved)
        };
        let walk = if target.position.distance_to(body.me().position) < NEAR { Walk::Short } else { Walk::Plain };
        travel_until(body, &Goal::Meet(target.position, 2.0), walk, &has_changed).await?;
        body.tick().await?;
    }
}

/// Returns whether the arrow hit.
async fn shoot(body: &Body, id: i32, reason: Reason) -> Outcome<bool> {
    let Some(flight_ticks) = body.shoot(id, reason).await? else { return Ok(false) };
    let since = body.now();
    let is_hit = |world: &Session| {
        let blow = world.entities.last_known(id).and_then(|target| target.last_blow);
        blow.is_some_and(|blow| blow.attacker == world.me.id && blow.tick + 1 >= since)
    };
    body.wait_for(flight_ticks + 6, is_hit).await
}

fn is_drawing(enemy: &Entity) -> bool {
    is_shooter(enemy.kind) && enemy.is_using_item
}

/// Raises the shield while the arm recovers, or against a bow that is being drawn out of reach.
async fn guard(body: &Body, enemy: &Entity) -> Outcome {
    let head = |world: &Session| world.entities.living(enemy.id).map(Entity::head);
    if aim(&body.world(), enemy.id).is_some() {
        let ticks = body.ticks_to_recover();
        return if ticks > SHIELD_TICKS { body.block(ticks - 2, head).await } else { Ok(()) };
    }
    if !is_drawing(enemy) {
        return Ok(());
    }
    let flight_ticks = (enemy.position.distance_to(body.me().position) / ARROW_SPEED) as u64 + 4;
    let last_drawn = Cell::new(body.now());
    let until_arrow_lands = |world: &Session| {
        if world.entities.living(enemy.id).is_some_and(is_drawing) {
            last_drawn.set(world.ticks);
        }
        head(world).filter(|_| world.ticks <= last_drawn.get() + flight_ticks)
    };
    body.block(80, until_arrow_lands).await
}

fn how_it_ended(world: &Session, id: i32) -> FightEnd {
    match world.entities.last_known(id).filter(|target| target.dead) {
        Some(target) if target.last_blow.is_some_and(|blow| blow.attacker == world.me.id) => FightEnd::Killed,
        Some(_) => FightEnd::Died,
        None => FightEnd::Lost,
    }
}
