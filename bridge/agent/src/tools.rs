//! The agent's own tools.

use std::time::Duration;

use echo_tools::{Call, ErrorKind, Group, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{Agent, Outcome, Plan, Report, checkpoint::Checkpoint, inbox::Task, text::one_line};

pub(crate) const ASK_AGENT: &str = "ask_agent";
pub(crate) const UPDATE_PLAN: &str = "update_plan";
const MAX_STEPS: usize = 20;

pub(crate) fn all(agent: &Agent) -> Vec<Tool> {
    let plan = Spec::writing(UPDATE_PLAN, "Set or revise the plan of a long job. `done` counts its finished steps.")
        .only(&[Surface::Model, Surface::Mcp])
        .harmless();
    let ask = Spec::writing(
        ASK_AGENT,
        "Hand a goal or a question, in plain words, to the bot's own agent loop, and wait for its answer. Unless it is a \
         built-in order, it uses the bot's model and daily budget. `changes` is read from the game, so check the answer against it. If it fails \
         for want of a model, call the other tools yourself.",
    )
    .only(&[Surface::Mcp])
    .deadline(Duration::from_secs(3600));
    Group::JOBS.of([
        Tool::new(plan, agent.clone(), update_plan),
        Tool::new(ask, agent.clone(), ask_agent),
        crate::offer::more_tools(&agent.0.registry),
    ])
}

#[derive(Deserialize, JsonSchema)]
struct PlanInput {
    // Models trained on other agents send objects with a status.
    #[schemars(with = "Vec<String>")]
    steps: Vec<Value>,
    done: Option<usize>,
}

async fn update_plan(agent: Agent, call: Call, input: PlanInput) -> Result<Plan, ToolError> {
    let words = |step: &Value| {
        let field =
            || ["step", "text", "content", "description", "title"].iter().find_map(|field| step[field].as_str());
        Some(one_line(step.as_str().or_else(field)?, 160)).filter(|words| !words.is_empty())
    };
    let steps: Option<Vec<_>> = input.steps.iter().map(words).collect();
    let Some(steps) = steps.filter(|steps| (1..=MAX_STEPS).contains(&steps.len())) else {
        return Err(ToolError::invalid(format!("steps must be a list of 1 to {MAX_STEPS} short sentences.")));
    };
    let is_done = |step: &&Value| step["done"] == true || step["status"] == "done" || step["status"] == "completed";
    let done = input.done.unwrap_or_else(|| input.steps.iter().take_while(is_done).count());
    let plan = Plan { done: done.min(steps.len()), steps };

    // A turn checkpoints its own plan, with its goal.
    if call.surface() != Surface::Model {
        let (jobs, goal) = (&agent.0.checkpoints, format!("the plan of {}", call.caller().name()));
        if plan.is_finished() {
            jobs.release(None, false).await;
        } else {
            jobs.checkpoint(Checkpoint::new(None, goal, Some(plan.clone()), call.caller().clone())).await;
        }
    }
    Ok(plan)
}

#[derive(Deserialize, JsonSchema)]
struct AskInput {
    /// What a player would type, of at most 8,000 bytes.
    message: String,
}

async fn ask_agent(agent: Agent, call: Call, input: AskInput) -> Result<Report, ToolError> {
    if let Some(outcome) = agent.run_built_in(&call, &input.message).await {
        return outcome;
    }
    let report = agent.run_for(Task { call, model: None, fresh: false }, &input.message).await;
    let kind = match report.outcome {
        Outcome::Answered => return Ok(report),
        Outcome::Stopped => ErrorKind::Cancelled,
        Outcome::Limit | Outcome::Failed => ErrorKind::Failed,
    };
    let error = ToolError::new(kind, report.text);
    Err(report.changes.into_iter().fold(error, |error, changes| error.and(format!("Before that: {changes}."))))
}
