//! `dry_run`: plays a list of calls against the planner and a copy of the inventory.

use std::collections::BTreeMap;

use azalea::Vec3;
use echo_tools::{Call, Group, Role, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{At, Whereabouts, count_of, locate_player, within};
use crate::{
    Bot,
    body::Outcome,
    data::{self, Name, Stock, amount},
    rules::plan::Step,
    tasks::obtain::preview_with,
};

const MOST_STEPS: usize = 32;
const BLOCKS_A_SECOND: f64 = 4.3;
/// For a hand-over, a placement or a visit to a chest.
const HANDLING_SECONDS: f32 = 1.0;

pub(super) fn tools(bot: &Bot) -> Vec<Tool> {
    let manual = "Tries a list of tool calls on the planner, without acting: whether each can be done after the ones \
                  before it, how, and in about how many seconds. It stops at the first that cannot. It knows the tools \
                  that get, use or hand over items, and marks the others unchecked.";
    let spec = Spec::reading("dry_run", manual).role(Role::Friend).only(&[Surface::Mcp, Surface::Script]);
    vec![Tool::new(spec.group(Group::JOBS), bot.clone(), dry_run)]
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    steps: Vec<Proposed>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposed {
    tool: String,
    #[serde(default)]
    arguments: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
struct Forecast {
    possible: bool,
    /// The steps that can be done, in order.
    steps: Vec<Foreseen>,
    /// Why the next step cannot be.
    problem: Option<String>,
    seconds: u32,
    /// What those steps would add to the inventory and take from it.
    inventory_change: BTreeMap<String, i64>,
}

#[derive(Serialize, JsonSchema)]
struct Foreseen {
    /// False where the planner cannot tell.
    checked: bool,
    how: Vec<String>,
}

/// The bot as it would be after the steps so far.
struct Rehearsal<'a> {
    bot: &'a Bot,
    call: &'a Call,
    stock: Stock,
    position: Vec3,
    seconds: f32,
    how: Vec<String>,
}

async fn dry_run(bot: Bot, call: Call, proposal: Proposal) -> Outcome<Forecast> {
    within("the number of steps", proposal.steps.len(), 1, MOST_STEPS)?;
    let (before, position) = {
        let world = bot.online()?;
        world.inventory.require_known()?;
        (world.inventory.stock(), world.me.position)
    };
    let mut rehearsal =
        Rehearsal { bot: &bot, call: &call, stock: before.clone(), position, seconds: 0.0, how: Vec::new() };
    let mut steps = Vec::new();
    let mut problem = None;
    for Proposed { tool, arguments } in proposal.steps {
        let (stock, seconds) = (rehearsal.stock.clone(), rehearsal.seconds);
        match rehearsal.play(&tool, &arguments.into()).await {
            Ok(checked) => steps.push(Foreseen { checked, how: std::mem::take(&mut rehearsal.how) }),
            Err(error) => {
                call.halt().check()?;
                (rehearsal.stock, rehearsal.seconds) = (stock, seconds);
                problem = Some(error.message);
                break;
            }
        }
    }
    let count = |stock: &Stock, item: &String| i64::from(stock.get(item).copied().unwrap_or_default());
    let change = |item: &String| (item.clone(), count(&rehearsal.stock, item) - count(&before, item));
    let inventory_change = rehearsal.stock.keys().map(change).filter(|(_, change)| *change != 0).collect();
    let seconds = rehearsal.seconds.ceil() as u32;
    Ok(Forecast { possible: problem.is_none(), steps, problem, seconds, inventory_change })
}

fn items_in(arguments: &Value, field: &str) -> Outcome<Vec<Name>> {
    let typed = arguments[field].as_str().ok_or_else(|| ToolError::invalid(format!("The step has no {field}.")))?;
    // A block's state, as in `oak_stairs[facing=east]`, is no part of its item's name.
    data::resolve_item(typed.split('[').next().unwrap_or(typed))
}

fn count_in(arguments: &Value) -> Option<u32> {
    arguments["count"].as_u64().map(|count| count.try_into().unwrap_or(u32::MAX))
}

fn list_in<'a>(arguments: &'a Value, field: &str) -> &'a [Value] {
    arguments[field].as_array().map_or(&[], Vec::as_slice)
}

impl Rehearsal<'_> {
    /// False if the planner cannot tell whether the call would work.
    async fn play(&mut self, tool: &str, arguments: &Value) -> Outcome<bool> {
        let count = count_in(arguments);
        if let Ok(at) = At::deserialize(arguments) {
            self.walk_to(at.point()?);
        }
        match tool {
            "obtain" => self.get(&items_in(arguments, "item")?, count_of(count)?, tool, |_| true).await?,
            "collect" => {
                let items = super::making::gather_target(arguments["block"].as_str().unwrap_or_default())?.items;
                if items.is_empty() {
                    return Ok(false);
                }
                self.get_more(&items, count, tool, |step| matches!(step, Step::Mine { .. })).await?;
            }
            "craft" => {
                let items = items_in(arguments, "item")?;
                self.get_more(&items, count, tool, |step| matches!(step, Step::Craft { .. })).await?;
            }
            "smelt" => {
                let named = items_in(arguments, "item")?;
                let carried = named.iter().filter(|name| self.held(&[name]) > 0);
                let outputs: Vec<_> = carried.filter_map(|name| data::item(name)?.smelts_to).collect();
                let items = if outputs.is_empty() { named } else { outputs };
                let is_at_hand = |step: &Step| matches!(step, Step::Craft { .. } | Step::Smelt { .. });
                self.get_more(&items, count, tool, is_at_hand).await?;
            }
            "give" => {
                self.spend(&items_in(arguments, "item")?, count)?;
                let player = arguments["player"].as_str().unwrap_or_default();
                let asker = self.call.caller().player.as_deref();
                match locate_player(&self.bot.0.avatar, asker, player) {
                    Ok(Whereabouts::InSight(player)) => self.walk_to(player.position),
                    _ => return Ok(false),
                }
            }
            "drop" => self.spend(&items_in(arguments, "item")?, count)?,
            "equip" => self.require(&items_in(arguments, "item")?, 1)?,
            "eat" if arguments["item"].is_string() => self.spend(&items_in(arguments, "item")?, Some(1))?,
            "place_block" => self.spend(&items_in(arguments, "block")?, Some(1))?,
            "build" if !list_in(arguments, "blocks").is_empty() => {
                for block in list_in(arguments, "blocks").iter().filter(|block| block["block"] != "air") {
                    self.spend(&items_in(block, "block")?, Some(1))?;
                }
            }
            "chest" => {
                for put in list_in(arguments, "put") {
                    self.spend(&items_in(put, "item")?, count_in(put))?;
                }
                for taken in list_in(arguments, "take") {
                    let item = items_in(taken, "item")?[0];
                    *self.stock.entry(item.into()).or_default() += count_of(count_in(taken))?;
                }
                return Ok(list_in(arguments, "take").is_empty());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn held(&self, items: &[Name]) -> u32 {
        items.iter().filter_map(|item| self.stock.get(*item)).sum()
    }

    fn walk_to(&mut self, point: Vec3) {
        self.seconds += (self.position.distance_to(point) / BLOCKS_A_SECOND) as f32;
        self.position = point;
    }

    async fn get_more(&mut self, items: &[Name], more: Option<u32>, tool: &str, does: fn(&Step) -> bool) -> Outcome {
        self.get(items, self.held(items) + count_of(more)?, tool, does).await
    }

    /// Plans for `count` of the items in all. `does` says which steps `tool` takes by itself.
    async fn get(&mut self, items: &[Name], count: u32, tool: &str, does: fn(&Step) -> bool) -> Outcome {
        let steps = preview_with(&self.bot.0.avatar, self.call, (items, count), Some(self.stock.clone())).await?;
        if !steps.iter().all(does) {
            let all: Vec<_> = steps.iter().map(ToString::to_string).collect();
            return Err(ToolError::failed(format!("{tool} alone cannot do it. It takes: {}.", all.join("; "))));
        }
        for step in steps {
            step.apply(&mut self.stock);
            self.seconds += step.seconds();
            self.how.push(step.to_string());
        }
        Ok(())
    }

    fn require(&self, items: &[Name], count: u32) -> Outcome {
        match self.held(items) {
            held if held >= count => Ok(()),
            held => Err(ToolError::failed(format!("It needs {}, and I would have {held}.", amount(count, items)))),
        }
    }

    /// No count means all.
    fn spend(&mut self, items: &[Name], count: Option<u32>) -> Outcome {
        let mut left = count.unwrap_or(self.held(items).max(1));
        self.require(items, left)?;
        for item in items {
            if let Some(held) = self.stock.get_mut(*item) {
                let taken = left.min(*held);
                *held -= taken;
                left -= taken;
            }
        }
        self.seconds += HANDLING_SECONDS;
        Ok(())
    }
}
