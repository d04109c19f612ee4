//! Hunting wild creatures for what they drop.

use echo_tools::{ToolError, words};

use super::{
    drops::pick_up_near,
    explore::{SURFACE_LEGS, explore},
    fight::{FightEnd, fight},
    prospect::SIGHT,
};
use crate::{
    body::{Body, Outcome},
    config::AttackConfig,
    data::{self, Name},
    rules::property::{Policy, Reason, Verdict},
    travel::Walk,
    world::{Entity, Session},
};

/// How many more creatures than items it may take, since some drop nothing.
const SPARE_KILLS: usize = 32;

/// Kills `mobs` until the bot holds `count` more of `item`.
pub(super) async fn hunt(body: &Body, mobs: &[Name], item: Name, count: u32) -> Outcome {
    let had = body.count(&[item]);
    let gained = || body.count(&[item]).saturating_sub(had);
    let mut tried = Vec::new();
    let mut legs = 0;
    while gained() < count {
        body.progress(words!("hunting", gained = gained(), count = count, item = item), gained(), count);
        let mut policy = body.policy().await?;
        let mut herd = in_sight(&body.world(), mobs).into_iter().filter(|mob| !tried.contains(&mob.id));
        match herd.find(|mob| is_prey(&mut policy, mob)) {
            Some(prey) if tried.len() < SPARE_KILLS + count as usize => {
                tried.push(prey.id);
                if fight(body, prey.id, Reason::Gather, &|_| false).await == Ok(FightEnd::Killed) {
                    pick_up_near(body, &[], body.me().position, Walk::Short).await?;
                }
                body.check()?;
            }
            None if legs < SURFACE_LEGS => {
                body.progress(words!("exploring", kind = data::label(mobs)), legs, SURFACE_LEGS);
                let passed_over: Vec<_> = in_sight(&body.world(), mobs).iter().map(|mob| mob.id).collect();
                let is_found = |world: &Session| in_sight(world, mobs).iter().any(|mob| !passed_over.contains(&mob.id));
                explore(body, None, legs, &is_found).await?;
                legs += 1;
            }
            _ => {
                let prey = data::label(mobs);
                return Err(ToolError::failed(words!(
                    "no-more-prey",
                    mob = prey,
                    gained = gained(),
                    count = count,
                    item = item
                )));
            }
        }
    }
    Ok(())
}

/// Nearest first.
pub(super) fn in_sight(world: &Session, mobs: &[Name]) -> Vec<Entity> {
    let distance = |mob: &Entity| mob.position.distance_to(world.me.position) as u32;
    let mut found: Vec<_> =
        world.entities.iter().filter(|mob| mobs.contains(&mob.name) && distance(mob) <= SIGHT).cloned().collect();
    found.sort_by_key(distance);
    found
}

pub(super) fn is_prey(policy: &mut Policy, mob: &Entity) -> bool {
    policy.strike(mob, Reason::Gather, &AttackConfig::default()) == Verdict::Allowed
}
