//! The game's tools: their arguments, their manuals and their reports.

mod items;
mod map;
mod moving;
mod recipe_book;
mod script;
mod see;
mod work;

use std::{future::Future, time::Duration};

use azalea::BlockPos;
use echo_tools::{Call, Position, Spec, Tool, ToolError, did_you_mean};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Bot,
    act::{Act, Outcome},
    sense::{Seen, point_in},
};

/// A full inventory of one item.
const MOST_ITEMS: u32 = 2304;

pub(crate) fn all(bot: &Bot) -> Vec<Tool> {
    [see::tools, moving::tools, work::tools, items::tools, map::tools, recipe_book::tools, script::tools]
        .iter()
        .flat_map(|tools| tools(bot))
        .collect()
}

/// A tool that moves the body. Its handler runs on the game thread.
fn acting<I, O, F>(spec: Spec, bot: &Bot, handler: fn(Act, I) -> F) -> Tool
where
    I: DeserializeOwned + JsonSchema + Send + 'static,
    O: Serialize + JsonSchema + Send + 'static,
    F: Future<Output = Outcome<O>> + Send + 'static,
{
    Tool::new(spec, bot.clone(), move |bot: Bot, call: Call, input: I| async move {
        let runtime = bot.0.team.runtime.clone();
        match runtime.spawn(async move { handler(Act::begin(bot, call).await?, input).await }).await {
            Ok(outcome) => outcome,
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            Err(_) => Err(ToolError::offline("The bot has shut down.")),
        }
    })
}

/// A tool that only looks. Its handler may take a while, so it runs off the async threads.
fn reading<I, O>(spec: Spec, bot: &Bot, handler: fn(&Bot, I) -> Outcome<O>) -> Tool
where
    I: DeserializeOwned + JsonSchema + Send + 'static,
    O: Serialize + JsonSchema + Send + 'static,
{
    Tool::new(
        spec,
        bot.clone(),
        move |bot: Bot, _, input: I| async move { off_thread(move || handler(&bot, input)).await? },
    )
}

async fn off_thread<T: Send + 'static>(search: impl FnOnce() -> T + Send + 'static) -> Outcome<T> {
    let searching = tokio::task::spawn_blocking(search);
    searching.await.map_err(|_| ToolError::failed("A search hit a fault in echo-loop. Please report it."))
}

const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

#[derive(Serialize, JsonSchema)]
struct Done {
    summary: String,
}

fn done(summary: impl Into<String>) -> Outcome<Done> {
    Ok(Done { summary: summary.into() })
}

#[derive(Serialize, JsonSchema)]
struct Counted {
    name: String,
    count: u32,
}

/// Any point within a block names that block.
#[derive(Deserialize, JsonSchema)]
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
    Err(ToolError::invalid(format!("{name} must be from {least} to {most}, not {value}.")))
}

fn count_of(count: Option<u32>) -> Outcome<u32> {
    within("count", count.unwrap_or(1), 1, MOST_ITEMS)
}

impl Act {
    /// A player in sight. `me` is whoever asked.
    fn find_player(&self, typed: &str) -> Outcome<Seen> {
        let session = self.see();
        let typed = typed.trim().trim_start_matches('@');
        let name = self.caller().filter(|_| typed.eq_ignore_ascii_case("me")).unwrap_or(typed);
        if name.eq_ignore_ascii_case(&session.name) {
            return Err(ToolError::invalid(format!("{name} is me. Name another player.")));
        }
        if let Some(seen) = session.player(name) {
            return Ok(seen.clone());
        }
        let others =
            || session.players.iter().map(|player| player.name.as_str()).filter(|other| *other != session.name);
        Err(ToolError::failed(match others().find(|other| other.eq_ignore_ascii_case(name)) {
            Some(name) => format!("I cannot see {name}, who is too far away. Ask for coordinates, and use move_to."),
            None => format!("No player named {name:.32} is online.{}", did_you_mean(name, others())),
        }))
    }
}
