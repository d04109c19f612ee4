//! Chasing and striking one creature.

use echo_tools::ToolError;

use crate::{
    body::{Body, Outcome},
    rules::{combat::aim, gear, property::Reason},
    search::Goal,
    travel::{Walk, travel_until},
    world::{Entity, Session},
};

const MOST_BLOWS: u32 = 60;
/// A target nearer than this is reached by a short walk or not at all.
const NEAR: f64 = 12.0;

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
    loop {
        let Some(target) = body.world().entities.living(id).cloned() else {
            return Ok(how_it_ended(&body.world(), id));
        };
        if should_give_up(&body.world()) {
            return Ok(FightEnd::GaveUp);
        }
        if blows == MOST_BLOWS {
            return Err(ToolError::failed(format!(
                "The {} survived sixty blows. It may be protected.",
                target.label()
            )));
        }
        if let Some(weapon) = gear::best_weapon(body.carried().into_iter()) {
            body.hold_tool(Some(weapon)).await?;
        }
        if body.strike(id, reason).await? {
            blows += 1;
            continue;
        }
        let has_changed = |world: &Session| {
            let has_moved = |now: &Entity| now.position.distance_to(target.position) > 2.0;
            aim(world, id).is_some() || should_give_up(world) || world.entities.living(id).is_none_or(has_moved)
        };
        let walk = if target.position.distance_to(body.me().position) < NEAR { Walk::Short } else { Walk::Plain };
        travel_until(body, &Goal::Meet(target.position, 2.0), walk, &has_changed).await?;
        body.tick().await?;
    }
}

fn how_it_ended(world: &Session, id: i32) -> FightEnd {
    match world.entities.last_known(id).filter(|target| target.dead) {
        Some(target) if target.last_blow.is_some_and(|blow| blow.attacker == world.me.id) => FightEnd::Killed,
        Some(_) => FightEnd::Died,
        None => FightEnd::Lost,
    }
}
