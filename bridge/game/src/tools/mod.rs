//! The game's tools: their arguments, their manuals and their reports.

mod blocks;
mod building;
mod dry_run;
mod errands;
mod hands;
mod homestead;
mod items;
mod making;
mod map;
mod moving;
mod recipe_book;
mod script;
mod see;
pub(crate) mod self_test;
mod stations;
mod storage;

use std::time::Duration;

use azalea::BlockPos;
use echo_tools::{Call, Group, Position, Spec, Summary, Tool, ToolError, did_you_mean, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Bot,
    body::{Avatar, Body, Outcome},
    tasks::seek::{out_of_sight, seek},
    world::{Entity, point_in},
};

/// A full inventory of one item.
const MOST_ITEMS: u32 = 2304;

pub(crate) fn all(bot: &Bot) -> Vec<Tool> {
    [
        Group::LOOK.of(see::tools(bot)),
        Group::MOVE.of(moving::tools(bot)),
        Group::MOVE.of(errands::tools(bot)),
        Group::BUILD.of(blocks::tools(bot)),
        Group::BUILD.of(building::tools(bot)),
        Group::GATHER.of(making::tools(bot)),
        Group::ITEMS.of(items::tools(bot)),
        Group::ITEMS.of(hands::tools(bot)),
        Group::ITEMS.of(storage::tools(bot)),
        Group::FARM.of(homestead::tools(bot)),
        stations::tools(bot),
        Group::LOOK.of(map::tools(bot)),
        dry_run::tools(bot),
        recipe_book::tools(bot),
        script::tools(bot),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// A tool that moves the body. The driver runs its handler, on the game thread.
fn acting<I, O>(
    spec: Spec,
    bot: &Bot,
    handler: impl AsyncFn(&Body, I) -> Outcome<O> + Copy + Send + Sync + 'static,
) -> Tool
where
    I: DeserializeOwned + JsonSchema + Send + 'static,
    O: Serialize + JsonSchema + Send + 'static,
{
    Tool::new(spec, bot.clone(), move |bot: Bot, call: Call, input: I| {
        bot.0.orders.run(call, async move |body| handler(body, input).await)
    })
}

/// A tool that only looks. Its handler may take a while, so it runs off the async threads.
fn reading<I, O>(spec: Spec, bot: &Bot, handler: fn(&Bot, I) -> Outcome<O>) -> Tool
where
    I: DeserializeOwned + JsonSchema + Send + 'static,
    O: Serialize + JsonSchema + Send + 'static,
{
    Tool::new(spec, bot.clone(), move |bot: Bot, call: Call, input: I| async move {
        call.compute(move || handler(&bot, input)).await?
    })
}

const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

#[derive(Serialize, JsonSchema)]
struct Done {
    summary: Summary,
}

fn done(summary: impl Into<Summary>) -> Outcome<Done> {
    Ok(Done { summary: summary.into() })
}

#[derive(Serialize, JsonSchema)]
struct Counted {
    name: String,
    count: u32,
}

/// Any point within a block names that block.
#[derive(Serialize, Deserialize, JsonSchema)]
struct At {
    x: f64,
    y: f64,
    z: f64,
}

impl At {
    fn point(&self) -> Outcome<azalea::Vec3> {
        point_in(Position { x: self.x, y: self.y, z: self.z })
    }

    fn cell(&self) -> Outcome<BlockPos> {
        self.point().map(BlockPos::from)
    }
}

/// A place that may be left out.
#[derive(Deserialize, JsonSchema)]
struct MaybeAt {
    x: Option<f64>,
    y: Option<f64>,
    z: Option<f64>,
}

impl MaybeAt {
    fn cell(&self) -> Outcome<Option<BlockPos>> {
        match (self.x, self.y, self.z) {
            (Some(x), Some(y), Some(z)) => At { x, y, z }.cell().map(Some),
            (None, None, None) => Ok(None),
            _ => Err(ToolError::invalid("Give all of x, y and z, or none of them.")),
        }
    }
}

/// To one decimal place, which is all that a reader needs.
fn rounded(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn position(point: azalea::Vec3) -> Position {
    let close = |value: f64| (value * 100.0).floor() / 100.0;
    Position { x: close(point.x), y: close(point.y + 1e-6), z: close(point.z) }
}

fn within<T: PartialOrd + std::fmt::Display>(name: &str, value: T, least: T, most: T) -> Outcome<T> {
    if value >= least && value <= most {
        return Ok(value);
    }
    Err(ToolError::invalid(words!(
        "out-of-range",
        name = name,
        least = least.to_string(),
        most = most.to_string(),
        value = value.to_string()
    )))
}

fn count_of(count: Option<u32>) -> Outcome<u32> {
    within("count", count.unwrap_or(1), 1, MOST_ITEMS)
}

enum Whereabouts {
    InSight(Box<Entity>),
    /// By their name. There is a lead on where they are.
    OutOfSight(String),
}

/// `me` is whoever asked.
fn locate_player(avatar: &Avatar, asker: Option<&str>, typed: &str) -> Outcome<Whereabouts> {
    let world = avatar.online()?;
    let typed = typed.trim().trim_start_matches('@');
    let name = asker.filter(|_| typed.eq_ignore_ascii_case("me")).unwrap_or(typed);
    if name.eq_ignore_ascii_case(&world.name) {
        return Err(ToolError::invalid(words!("that-is-me", player = name)));
    }
    if let Some(player) = world.player(name) {
        return Ok(Whereabouts::InSight(Box::new(player.clone())));
    }
    let others = || world.players.iter().map(|player| player.name.as_str()).filter(|other| *other != world.name);
    match others().find(|other| other.eq_ignore_ascii_case(name)) {
        Some(name) if avatar.commons.teammate(name).is_some() || world.lead_to(name).is_some() => {
            Ok(Whereabouts::OutOfSight(name.into()))
        }
        Some(name) => Err(out_of_sight(name)),
        None => Err(ToolError::failed(words!("no-such-player", player = format!("{name:.32}")))
            .and(did_you_mean(name, others()))),
    }
}

/// Goes looking for one who is out of sight.
async fn find_player(body: &Body, typed: &str) -> Outcome<Entity> {
    match locate_player(body.avatar(), body.asker(), typed)? {
        Whereabouts::InSight(player) => Ok(*player),
        Whereabouts::OutOfSight(name) => seek(body, &name).await,
    }
}
