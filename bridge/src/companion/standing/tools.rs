//! The tools that set, list, pause and remove standing orders.

use std::sync::Arc;

use echo_tools::{Call, Caller, Group, NoInput, Role, Spec, Summary, Surface, Tool, ToolError, Words, World, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{StandingOrder, StandingOrders, When, triggers::Watch, when::FORMS};

const MOST_ORDERS: usize = 32;
const LONGEST_NAME: usize = 48;
const MOST_ARGUMENT_BYTES: usize = 64 * 1024;
/// These call a model or start further work, so an order could run up a bill or multiply itself.
const NEVER_RUN: [&str; 7] =
    ["ask_agent", "delegate", "set_goal", "pursue_goal", "take_up", "start_job", "standing_order"];
/// A hook on these could keep anyone from ending the work, or from taking the hook back.
const NEVER_HOOKED: [&str; 3] = ["list_standing_orders", "pause_standing_order", "remove_standing_order"];

type Orders = Arc<StandingOrders>;

pub(super) fn all(orders: &Orders) -> Vec<Tool> {
    let setting = format!(
        "Runs a tool or skill whenever something happens, with no model, once the bot is free. when: {FORMS}. A skill \
         gets args.event, and before a tool may return false or {{refuse: why}}. The same name replaces."
    );
    let changing =
        |name, description: &str| Spec::writing(name, description.to_owned()).only(&[Surface::Model, Surface::Mcp]);
    Group::JOBS.of([
        Tool::new(changing("standing_order", &setting), orders.clone(), set),
        Tool::new(
            Spec::reading("list_standing_orders", "The standing orders.").role(Role::Friend),
            orders.clone(),
            list,
        ),
        Tool::new(
            changing("pause_standing_order", "Switches a standing order off, or on again."),
            orders.clone(),
            pause,
        ),
        Tool::new(changing("remove_standing_order", "Removes a standing order."), orders.clone(), remove),
    ])
}

#[derive(Serialize, JsonSchema)]
struct Changed {
    name: String,
    summary: Summary,
}

#[derive(Deserialize, JsonSchema)]
struct Setting {
    name: Option<String>,
    when: String,
    tool: String,
    arguments: Option<Map<String, Value>>,
}

async fn set(orders: Orders, call: Call, setting: Setting) -> Result<Changed, ToolError> {
    let when: When = setting.when.parse().map_err(|problem: String| ToolError::invalid(problem))?;
    if let When::Before(hooked) | When::After(hooked) = &when {
        let tool = orders.registry.get(hooked, Surface::Order);
        let tool =
            tool.ok_or_else(|| ToolError::invalid(format!("There is no tool named \"{hooked}\" to run around.")))?;
        if tool.spec.always_admitted || NEVER_HOOKED.contains(&&**hooked) {
            return Err(ToolError::invalid(format!("{hooked} must always work, so nothing runs around it.")));
        }
    }
    let (tool, arguments) = checked_call(&orders, &call, setting.tool, setting.arguments.unwrap_or_default()).await?;
    let name =
        setting.name.map(|name| name.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty());
    if name.as_ref().is_some_and(|name| name.chars().count() > LONGEST_NAME) {
        return Err(ToolError::invalid(format!("The name is over {LONGEST_NAME} characters. Shorten it.")));
    }
    let watch = Watch::of(&when, orders.presence.bot.snapshot().ok().as_ref());
    let mut order = StandingOrder {
        name: name.unwrap_or_default(),
        when,
        tool,
        arguments,
        call: call.kept(),
        paused: false,
        last_error: None,
        failures: 0,
        watch,
    };
    let added = orders.change(|all| {
        if order.name.is_empty() {
            order.name = name_for(&order, all);
        }
        match all.iter().position(|other| other.name.to_lowercase() == order.name.to_lowercase()) {
            Some(index) => {
                check_may_change(&all[index], call.caller())?;
                std::mem::replace(&mut all[index], order.clone()).watch.cancel();
            }
            None if all.len() >= MOST_ORDERS => {
                return Err(ToolError::failed(words!("too-many-standing", most = MOST_ORDERS)));
            }
            None => all.push(order.clone()),
        }
        Ok(Changed {
            summary: words!("standing-set", name = &order.name, order = order.words()).into(),
            name: order.name,
        })
    });
    added.await
}

/// A mistake is refused now, and not found at dusk.
async fn checked_call(
    orders: &Orders,
    call: &Call,
    tool: String,
    arguments: Map<String, Value>,
) -> Result<(String, Value), ToolError> {
    let is_a_tool = orders.registry.get(&tool, call.surface()).is_some();
    let is_a_skill = !is_a_tool && orders.skills.skills().await?.iter().any(|skill| skill.name == tool);
    let (tool, mut arguments) = if is_a_skill {
        ("run_skill".into(), json!({ "name": tool, "args": arguments }))
    } else {
        (tool, arguments.into())
    };
    if NEVER_RUN.contains(&&*tool) {
        return Err(ToolError::invalid(words!("standing-needs-no-model", tool = tool)));
    } else if arguments.to_string().len() > MOST_ARGUMENT_BYTES {
        return Err(ToolError::invalid("The arguments are over 64 KiB. Save a skill, and name that."));
    }
    orders.registry.check(&tool, &mut arguments, call)?;
    Ok((tool, arguments))
}

/// The same order given again keeps its name. A new one gets the lowest number that is free.
fn name_for(order: &StandingOrder, all: &[StandingOrder]) -> String {
    let is_same = |other: &&StandingOrder| {
        (&other.when, &other.tool, &other.arguments) == (&order.when, &order.tool, &order.arguments)
    };
    let free = || (1..).map(|number: u32| number.to_string()).find(|name| all.iter().all(|other| other.name != *name));
    all.iter().find(is_same).map(|same| same.name.clone()).or_else(free).unwrap_or_default()
}

fn check_may_change(order: &StandingOrder, by: &Caller) -> Result<(), ToolError> {
    let author = &order.call.caller;
    if by.role == Role::Owner || (by.role >= author.role && by.is(author.player.as_deref())) {
        return Ok(());
    }
    Err(ToolError::denied(words!("standing-not-yours", name = &order.name, author = author.name())))
}

fn find(all: &[StandingOrder], name: &str, by: &Caller) -> Result<usize, ToolError> {
    let name = name.trim().trim_matches('"').to_lowercase();
    let is_named = |order: &StandingOrder| order.name.to_lowercase() == name;
    let index = all.iter().position(is_named);
    let index = index.ok_or_else(|| ToolError::invalid(words!("no-such-standing", name = format!("{name:.48}"))))?;
    check_may_change(&all[index], by)?;
    Ok(index)
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    name: String,
    when: String,
    tool: String,
    arguments: Map<String, Value>,
    by: String,
    paused: bool,
    /// Why it switched itself off.
    last_error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct List {
    orders: Vec<Listed>,
    summary: Summary,
}

async fn list(orders: Orders, call: Call, _: NoInput) -> Result<List, ToolError> {
    let mut known = orders.orders.lock().clone();
    known.retain(|order| call.caller().may_read(&order.call.caller.audience()));
    let line = |order: &StandingOrder| match order.paused {
        true => words!("standing-listed-off", name = &order.name, order = order.words()),
        false => words!("standing-listed", name = &order.name, order = order.words()),
    };
    let summary = match &known[..] {
        [] => words!("no-standing"),
        known => words!("sentence", text = Words::clauses(known.iter().map(line))),
    };
    let listed = |StandingOrder { name, when, tool, arguments, call, paused, last_error, .. }| Listed {
        name,
        when: when.into(),
        tool,
        arguments: serde_json::from_value(arguments).unwrap_or_default(),
        by: call.caller.name().into(),
        paused,
        last_error,
    };
    Ok(List { orders: known.into_iter().map(listed).collect(), summary: summary.into() })
}

#[derive(Deserialize, JsonSchema)]
struct Pausing {
    name: String,
    /// false switches it on again.
    paused: Option<bool>,
}

async fn pause(orders: Orders, call: Call, input: Pausing) -> Result<Changed, ToolError> {
    let now = orders.presence.bot.snapshot().ok();
    let paused = orders.change(|all| {
        let index = find(all, &input.name, call.caller())?;
        let order = &mut all[index];
        order.paused = input.paused.unwrap_or(true);
        order.failures = 0;
        order.last_error = None;
        std::mem::replace(&mut order.watch, Watch::of(&order.when, now.as_ref())).cancel();
        let name = order.name.clone();
        let summary =
            if order.paused { words!("standing-off", name = &name) } else { words!("standing-on", name = &name) };
        Ok(Changed { name, summary: summary.into() })
    });
    paused.await
}

#[derive(Deserialize, JsonSchema)]
struct Named {
    name: String,
}

async fn remove(orders: Orders, call: Call, input: Named) -> Result<Changed, ToolError> {
    let removed = orders.change(|all| {
        let mut order = all.remove(find(all, &input.name, call.caller())?);
        order.watch.cancel();
        Ok(Changed { summary: words!("standing-removed", name = &order.name).into(), name: order.name })
    });
    removed.await
}
