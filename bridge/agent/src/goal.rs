//! A goal of the bot's own: a bounded series of turns that runs whenever nobody needs the bot.

use std::time::Duration;

use echo_tools::{Call, Group, JobOrder, Spec, Summary, Surface, Timing, Tool, ToolError, Words, words};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Agent, Outcome, inbox::Task, observe, text::one_line};

/// The tool that a goal's job runs.
pub const PURSUE_GOAL: &str = "pursue_goal";
const USUAL_GOAL: &str = "Get better tools, armour and food, without harming anything that players made.";
const LONGEST_GOAL_BYTES: usize = 1000;
const LONGEST_PURSUIT: Duration = Duration::from_secs(3 * 60 * 60);
/// The goal is given up after this many turns in a row that changed nothing.
const MOST_FRUITLESS: u32 = 2;
/// How many of the earlier turns' answers a turn is shown.
const SHOWN_ANSWERS: usize = 4;
/// The player who has just given an order may have another.
const BREATHER: Duration = Duration::from_secs(10);

pub(crate) fn tools(agent: &Agent) -> [Tool; 2] {
    let setting = "Gives you a goal to work on by yourself whenever you are free, over several turns, and returns at once. \
                   It replaces any other. cancel_job ends it.";
    let set = Spec::writing("set_goal", setting).group(Group::JOBS).only(&[Surface::Model, Surface::Mcp]);
    let pursue = Spec::writing(PURSUE_GOAL, "Works on a goal.").only(&[]).deadline(LONGEST_PURSUIT);
    [Tool::new(set, agent.clone(), set_goal), Tool::new(pursue, agent.clone(), pursue_goal)]
}

#[derive(Deserialize, JsonSchema)]
struct Wish {
    goal: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Accepted {
    job: String,
    summary: Summary,
}

async fn set_goal(agent: Agent, call: Call, Wish { goal }: Wish) -> Result<Accepted, ToolError> {
    let settings = agent.0.settings();
    if settings.model.is_none() {
        return Err(ToolError::failed(words!("goal-needs-a-model")));
    } else if call.is_yielding() {
        return Err(ToolError::denied("Only a person sets a goal. Carry on with the one that you have."));
    }
    let goal = goal.filter(|goal| !goal.trim().is_empty()).unwrap_or(USUAL_GOAL.into());
    if goal.len() > LONGEST_GOAL_BYTES {
        return Err(ToolError::invalid(format!("The goal is over {LONGEST_GOAL_BYTES} bytes. Shorten it.")));
    }
    let jobs = agent.0.registry.jobs();
    for earlier in jobs.open().iter().filter(|job| job.tool() == PURSUE_GOAL) {
        jobs.cancel(earlier, call.caller())?;
    }
    let turns = settings.limits.goal_turns;
    let job = jobs.start(JobOrder {
        tool: PURSUE_GOAL.into(),
        arguments: json!({ "goal": goal, "turns": turns }),
        call: Call::new(call.caller().clone(), Surface::Order).with_request(call.request().unwrap_or(&goal)),
        timing: Timing::Beside,
        carries_on: true,
    })?;
    Ok(Accepted { job: job.id().into(), summary: words!("goal-set", turns = turns).into() })
}

#[derive(Deserialize, JsonSchema)]
struct Pursuit {
    goal: String,
    /// How many are left.
    turns: u32,
}

#[derive(Serialize, JsonSchema)]
struct Pursued {
    summary: Summary,
}

async fn pursue_goal(agent: Agent, call: Call, Pursuit { goal, turns }: Pursuit) -> Result<Pursued, ToolError> {
    let start = agent.0.world.snapshot().ok();
    let mut answers = Vec::new();
    let ending = take_turns(&agent, &call, &goal, turns.min(agent.0.settings().limits.goal_turns), &mut answers).await;

    // What was gained is read from the game, whatever the model says.
    let gains = start.zip(agent.0.world.snapshot().ok()).map(|(before, now)| observe::gains(&before, &now));
    let gains = gains.filter(|gains| !gains.is_empty()).map(|gains| words!("goal-gains", items = gains));
    let last_answer = answers.last().map(|answer| words!("goal-last-answer", answer = answer));
    let account = last_answer.unwrap_or_default().and(gains.unwrap_or_default());
    Ok(Pursued { summary: ending.map_err(|stop| stop.and(&account))?.and(account).into() })
}

/// Says why the series ended.
async fn take_turns(
    agent: &Agent,
    call: &Call,
    goal: &str,
    turns: u32,
    answers: &mut Vec<String>,
) -> Result<Words, ToolError> {
    let jobs = agent.0.registry.jobs();
    let mut fruitless = 0;
    let mut rest = Duration::ZERO;
    for turn in 0..turns {
        let until_free = async {
            loop {
                jobs.until_idle().await;
                tokio::time::sleep(rest).await;
                if jobs.is_idle() && agent.0.world.snapshot().is_ok() {
                    break;
                }
                rest = BREATHER;
            }
        };
        tokio::select! {
            () = until_free => {}
            reason = call.halt().stopped() => return Err(reason),
        }
        call.leaves("turns", turns - turn - 1);
        call.progress(words!("goal-progress", turn = turn + 1, turns = turns), turn, Some(turns));
        let aside = format!(
            "This is a goal for you to work on alone: turn {} of {turns}. Do the next useful piece, then say in one \
             sentence what you did. Begin that with DONE if the goal is met, or cannot be. Earlier turns: {}",
            turn + 1,
            json!(answers[answers.len().saturating_sub(SHOWN_ANSWERS)..]),
        );
        let task = Task { call: call.at_most(call.lowest_quoted()), model: None, fresh: true };
        let report = agent.run_with(task, goal, Some(aside)).await;
        call.halt().check()?;
        rest = if report.outcome == Outcome::Stopped { BREATHER } else { Duration::ZERO };
        match (report.outcome, report.text.strip_prefix("DONE")) {
            // A direct order has cut in.
            (Outcome::Stopped, _) => continue,
            (Outcome::Answered, Some(answer)) => {
                answers.push(one_line(answer.trim_start_matches([':', '：', '.', ',', '-', ' ']), 300));
                answers.retain(|answer| !answer.is_empty());
                return Ok(words!("goal-over"));
            }
            (Outcome::Answered, None) => answers.push(one_line(&report.text, 300)),
            _ if report.outcome == Outcome::Failed || report.steps == 0 => {
                return Ok(words!("goal-broken-off", cause = report.text));
            }
            _ => {}
        }
        fruitless = if report.changes.is_some() { 0 } else { fruitless + 1 };
        if fruitless == MOST_FRUITLESS {
            return Ok(words!("goal-fruitless"));
        }
    }
    Ok(words!("goal-turns-used", turns = turns))
}
