//! The world in a few words.

use std::collections::{BTreeMap, BTreeSet};

use echo_tools::{Activity, EntityInfo, Snapshot, ToolError};

use crate::text::{clip, one_line};

const NIGHT: std::ops::Range<u32> = 13_000..23_000;

/// `speaker` is listed first among the players.
pub(crate) fn describe(snapshot: &Result<Snapshot, ToolError>, job: Option<Activity>, speaker: &str) -> String {
    let now = match snapshot {
        Ok(now) => now,
        Err(error) => return one_line(&format!("You are not in the game. {error}"), 200),
    };
    let time = if NIGHT.contains(&now.time_of_day) { "night" } else { "day" };
    let (place, dimension) = (now.me.position.block(), now.dimension.trim_start_matches("minecraft:"));
    let mut text =
        format!("You are at {place}, {dimension}, {time}, health {:.0}/20, food {}/20.", now.health.ceil(), now.food);

    let items = stock(now).into_iter().map(|(name, count)| format!("{count} {name}"));
    text += &sentence("Inventory", items, 260).unwrap_or_else(|| " Inventory: empty.".into());

    let distance = |entity: &EntityInfo| entity.position.distance_to(now.me.position);
    let mut near: Vec<_> = now.entities.iter().collect();
    near.sort_by_key(|entity| (entity.username.as_deref() != Some(speaker), distance(entity) as u32));
    let players =
        near.iter().filter_map(|entity| Some(format!("{} {}", entity.username.as_ref()?, entity.position.block())));
    let hostile = near.iter().filter(|entity| entity.category == "hostile" && distance(entity) <= 24.0);
    text.extend(sentence("Players in sight", players, 120));
    text.extend(sentence("Hostile", hostile.map(|mob| format!("{} {:.0} away", mob.name, distance(mob))), 70));
    text.extend(job.map(|job| format!(" Doing: {} for {}.", job.tool, job.by)));
    one_line(&text, 640)
}

/// How the bot's position, health and inventory differ, if they do.
pub(crate) fn changes(before: &Snapshot, after: &Snapshot) -> Option<String> {
    let mut changes = Vec::new();
    if before.me.position.block() != after.me.position.block() {
        changes.push(format!("moved to {}", after.me.position.block()));
    }
    if before.health.ceil() != after.health.ceil() {
        changes.push(format!("{:+.0} health", after.health.ceil() - before.health.ceil()));
    }
    let (had, has) = (stock(before), stock(after));
    for name in had.keys().chain(has.keys()).collect::<BTreeSet<_>>() {
        let gained = has.get(name).unwrap_or(&0) - had.get(name).unwrap_or(&0);
        if gained != 0 {
            changes.push(format!("{gained:+} {name}"));
        }
    }
    (!changes.is_empty()).then(|| clip(&changes.join(", "), 400))
}

/// Equal for two moments between which the bot has neither moved nor gained or lost an item.
pub(crate) fn fingerprint(now: &Snapshot) -> String {
    format!("{} {:?}", now.me.position.block(), stock(now))
}

fn stock(snapshot: &Snapshot) -> BTreeMap<&str, i64> {
    let mut counts = BTreeMap::new();
    for stack in &snapshot.inventory {
        *counts.entry(stack.name.as_str()).or_default() += i64::from(stack.count);
    }
    counts
}

/// As many whole items as fit in `room` bytes, and a count of the rest.
fn sentence(label: &str, items: impl Iterator<Item = String>, room: usize) -> Option<String> {
    let (mut items, mut used) = (items.collect::<Vec<_>>(), 0);
    let fitting = items.iter().take_while(|item| {
        used += item.len() + 2;
        used <= room
    });
    let (fitting, all) = (fitting.count(), items.len());
    if fitting < all {
        items.splice(fitting.., [format!("{} more", all - fitting)]);
    }
    (all > 0).then(|| format!(" {label}: {}.", items.join(", ")))
}
