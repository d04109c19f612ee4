//! Using things on animals: breeding, shearing, milking and taming.

use azalea::registry::builtin::EntityKind;

use echo_tools::{ToolError, words};

use super::{
    drops::pick_up_near,
    explore::{SURFACE_LEGS, explore},
    hunt::in_sight,
};
use crate::{
    body::{Body, Outcome},
    data::{self, Name},
    rules::{
        combat::aim,
        livestock,
        property::{Reason, Verdict},
    },
    travel::{Walk, approach},
    world::{Entity, Session},
};

/// An animal that has been fed looks for a mate for this long, and within this range.
const LOVE_TICKS: u64 = 600;
const COURTING_RANGE: f64 = 8.0;
const BIRTH_TICKS: u32 = 300;
/// How often the bot walks up again to an animal that moved off.
const MOST_APPROACHES: u32 = 4;

/// Walks up to a creature and clicks it with one of `items`, or with nothing that would be used.
/// Returns whether that had any effect.
pub(crate) async fn use_on(body: &Body, id: i32, items: &[Name], reason: Reason) -> Outcome<bool> {
    let mut approaches = 0;
    loop {
        if items.is_empty() {
            body.hold_nothing_that(|_| true).await?;
        } else {
            body.hold(items).await?;
        }
        if aim(&body.world(), id).is_none() {
            approach(body, id, 2.4, Walk::Plain).await?;
            // A door on the way, or a reflex, may have changed what the hand holds.
            if !items.is_empty() {
                body.hold(items).await?;
            }
        }
        approaches += 1;
        match body.interact(id, reason).await {
            Err(error) if error.kind == echo_tools::ErrorKind::Failed && approaches < MOST_APPROACHES => {
                body.pause(2).await?
            }
            outcome => return outcome,
        }
    }
}

pub(super) fn none_found(kinds: &[Name]) -> ToolError {
    ToolError::failed(words!("no-such-animal", kind = data::label(kinds)))
}

/// Uses `held` on one animal after another, until the bot has `count` more of `yields`.
pub(crate) async fn collect_from(
    body: &Body,
    kinds: &[Name],
    held: Name,
    yields: &[Name],
    count: u32,
    reason: Reason,
) -> Outcome {
    let wanted = body.count(yields) + count;
    let mut spent = Vec::new();
    let mut legs = 0;
    while body.count(yields) < wanted {
        let mut policy = body.policy().await?;
        let is_ready = |animal: &Entity| {
            let has_fleece = animal.fleece.is_some_and(|fleece| yields.contains(&livestock::wool(fleece)));
            !animal.baby && !spent.contains(&animal.id) && (animal.kind != EntityKind::Sheep || has_fleece)
        };
        let mut herd = in_sight(&body.world(), kinds).into_iter().filter(is_ready);
        let Some(animal) = herd.find(|animal| policy.handle(animal, held.parse().ok(), reason) != Verdict::Refused)
        else {
            if reason == Reason::Order || legs == SURFACE_LEGS {
                return Err(none_found(kinds));
            }
            explore(body, None, legs, &|_| false).await?;
            legs += 1;
            continue;
        };
        if body.count(&[held]) == 0 {
            return Err(body.lacking(&[held], 1));
        }
        let had = body.count(yields);
        if use_on(body, animal.id, &[held], reason).await == Ok(true) {
            pick_up_near(body, yields, body.me().position, Walk::Short).await?;
        }
        body.check()?;
        spent.extend((body.count(yields) == had).then_some(animal.id));
    }
    Ok(())
}

/// Shears up to `count` sheep, whatever their colour, and returns how many.
pub(crate) async fn shear(body: &Body, count: u32) -> Outcome<u32> {
    let mut shorn = 0;
    let flock = in_sight(&body.world(), &["sheep"]);
    for (sheep, fleece) in flock.iter().filter(|sheep| !sheep.baby).filter_map(|sheep| Some((sheep, sheep.fleece?))) {
        if shorn == count {
            break;
        }
        body.hold(&["shears"]).await?;
        let clicked = use_on(body, sheep.id, &["shears"], Reason::Order).await;
        body.check()?;
        if clicked.is_ok() && body.world().entities.get(sheep.id).is_some_and(|now| now.fleece.is_none()) {
            shorn += 1;
            pick_up_near(body, &[livestock::wool(fleece)], body.me().position, Walk::Short).await?;
        }
    }
    if shorn == 0 { Err(none_found(&["sheep"])) } else { Ok(shorn) }
}

/// What the kind eats, if the bot carries enough of it.
pub(super) fn feed_for(body: &Body, animal: &Entity, count: u32) -> Outcome<Vec<Name>> {
    let feed = livestock::feed(animal.kind);
    if feed.is_empty() {
        return Err(ToolError::failed(words!("unknown-feed", kind = animal.name)));
    }
    if body.count(&feed) < count { Err(body.lacking(&feed, count)) } else { Ok(feed) }
}

/// Feeds pairs until `count` young are born or no pair is left. Returns how many were seen to be born.
pub(crate) async fn breed(body: &Body, kinds: &[Name], count: u32) -> Outcome<u32> {
    let young = |world: &Session| {
        in_sight(world, kinds).into_iter().filter(|animal| animal.baby).map(|animal| animal.id).collect::<Vec<_>>()
    };
    let before = young(&body.world());
    let born = |world: &Session| young(world).iter().filter(|id| !before.contains(id)).count() as u32;
    let mut tried = Vec::new();
    while born(&body.world()) < count {
        let mut adults = in_sight(&body.world(), kinds);
        adults.retain(|animal| !animal.baby && !tried.contains(&animal.id));
        let is_mate = |a: &Entity, b: &Entity| {
            a.id != b.id && a.kind == b.kind && a.position.distance_to(b.position) <= 2.0 * COURTING_RANGE
        };
        let pair = adults.iter().find_map(|first| Some([first, adults.iter().find(|second| is_mate(first, second))?]));
        let Some(pair) = pair else { break };
        let is_in_love = |id: i32| {
            let since = body.world().entities.get(id).and_then(|animal| animal.in_love_since);
            since.is_some_and(|since| body.now() - since < LOVE_TICKS)
        };
        let hungry = pair.iter().filter(|animal| !is_in_love(animal.id)).count() as u32;
        let feed = match feed_for(body, pair[0], hungry) {
            Err(_) if born(&body.world()) > 0 => break,
            feed => feed?,
        };
        let so_far = born(&body.world());
        // One that has bred in the last five minutes will not eat. Its mate then waits for the next.
        let mut unwilling = None;
        for animal in pair {
            if !is_in_love(animal.id) && use_on(body, animal.id, &feed, Reason::Order).await.is_ok() {
                body.wait_for(10, |_| is_in_love(animal.id)).await?;
            }
            if !is_in_love(animal.id) {
                unwilling = Some(animal.id);
                break;
            }
        }
        body.check()?;
        match unwilling {
            Some(id) => tried.push(id),
            None => {
                tried.extend(pair.map(|animal| animal.id));
                body.wait_for(BIRTH_TICKS, |world| born(world) > so_far).await?;
            }
        }
    }
    match born(&body.world()) {
        0 => Err(ToolError::failed(words!("no-pair", kind = data::label(kinds)))),
        born => Ok(born),
    }
}

/// Tames the nearest wild one of a kind, and returns it.
pub(crate) async fn tame(body: &Body, kinds: &[Name]) -> Outcome<Entity> {
    let wild = in_sight(&body.world(), kinds).into_iter().find(|animal| !animal.is_pet());
    let animal = wild.ok_or_else(|| none_found(kinds))?;
    let treats = livestock::treats(animal.kind);
    if treats.is_empty() {
        return Err(ToolError::failed(words!("cannot-tame", kind = animal.name)));
    }
    while !body.world().entities.get(animal.id).is_some_and(|now| now.tamed) {
        if !use_on(body, animal.id, &treats, Reason::Order).await? {
            return Err(ToolError::failed(words!("will-not-eat", kind = animal.name)));
        }
    }
    Ok(animal)
}
