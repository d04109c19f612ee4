//! The world in a few words.

use std::collections::{BTreeMap, BTreeSet};

use echo_tools::{Activity, Caller, EntityInfo, Job, Pointing, Sighted, Snapshot, ToolError, Words, words};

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

/// What "this", "that" and "here" mean in a speaker's words.
pub fn describe_pointing(speaker: &str, pointing: &Pointing) -> String {
    let Pointing { feet, standing_on, facing, held, looking_at } = pointing;
    let sighted = match looking_at {
        Some(Sighted::Block { name, at, in_front }) => {
            format!("the {name} at {at} (a block put there goes to {in_front})")
        }
        Some(Sighted::Entity(it)) => format!("{} at {}", it.username.as_ref().unwrap_or(&it.name), it.position.block()),
        Some(Sighted::Me) => "you".into(),
        None => "nothing near".into(),
    };
    let held = held.as_deref().unwrap_or("nothing");
    format!(
        "While speaking, {speaker} looked {facing} at {sighted}, held {held}, and stood at {feet} on {standing_on}."
    )
}

/// The jobs in hand, in about `room` bytes, and what the model can do about them.
pub(crate) fn describe_jobs(jobs: &[Job], viewer: &Caller, room: usize) -> Option<String> {
    let line = |job: &Job| {
        let report = serde_json::json!(job.report_for(viewer));
        let [id, state, tool, by] =
            ["job", "state", "tool", "by"].map(|field| report[field].as_str().unwrap_or_default());
        let progress = report["progress"].as_str().map(|progress| format!(" ({})", one_line(progress, 80)));
        let arguments = clip(&report["arguments"].to_string(), room / (2 * jobs.len()).max(3));
        format!("{id} {state} for {by}: {tool} {arguments}{}", progress.unwrap_or_default())
    };
    let listed = sentence("Jobs", jobs.iter().map(line), room)?;
    let may_steer = viewer.role > echo_tools::Role::Guest;
    let how = " A job goes on if you only answer. A new action replaces it, and start_job with after waits for it. \
               There are also pause_job, resume_job and cancel_job.";
    Some(format!("{}{}", listed.trim_start(), if may_steer { how } else { "" }))
}

/// The items that the bot has more of than before.
pub(crate) fn gains(before: &Snapshot, after: &Snapshot) -> Words {
    let had = stock(before);
    let gained = stock(after).into_iter().map(|(item, count)| (item, count - had.get(item).unwrap_or(&0)));
    Words::list(
        gained.filter(|(_, count)| *count > 0).map(|(item, count)| words!("gained", count = count, item = item)),
    )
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
