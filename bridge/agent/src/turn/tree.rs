//! The `tree` strategy's rounds: read the model's plans, try each in a dry run, and carry out the winner.

use echo_tools::{Call, Surface, ToolError, coerce};
use serde_json::{Value, json};

use super::{Context, Ending, Turn, context::Observed, guards::Attempt};
use crate::{
    Happening,
    model::{Listing, ToolCall, read_arguments},
    search::{Candidate, Step, Trial, Verdict},
    text::{clip, one_line},
    tools::UPDATE_PLAN,
};

pub(super) const PROPOSE: &str = "propose_plans";
const MOST_PLANS: usize = 4;
const MOST_STEPS: usize = 16;

pub(super) fn listing() -> Listing {
    let object = |properties: Value, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required });
    let step = object(json!({ "tool": { "type": "string" }, "arguments": { "type": "object" } }), &["tool"]);
    let steps = json!({ "type": "array", "items": step });
    let plan = object(json!({ "steps": steps, "fit": { "type": "integer" } }), &["steps", "fit"]);
    Listing::new(
        PROPOSE,
        "Tries up to 4 plans in a dry run, and carries out the best. fit: how much of the request a plan does, 0 to 10.",
        object(json!({ "plans": { "type": "array", "items": plan, "maxItems": MOST_PLANS } }), &["plans"]),
    )
}

/// Each plan's steps and fit.
fn read_plans(arguments: &Value) -> Result<Vec<(Vec<Step>, u8)>, String> {
    let mut arguments = arguments.clone();
    if let Value::Object(schema) = &listing().schema {
        coerce(schema, &mut arguments);
    }
    let read_step = |step: &Value| {
        let tool = step["tool"].as_str().ok_or("Each step needs its tool.")?;
        Ok::<_, String>(Step { tool: one_line(tool, 64), arguments: read_arguments(&step["arguments"])? })
    };
    let read_plan = |plan: &Value| {
        let steps = plan["steps"].as_array().filter(|steps| (1..=MOST_STEPS).contains(&steps.len()));
        let steps = steps.ok_or(format!("Each plan needs 1 to {MOST_STEPS} steps."))?;
        let fit = plan["fit"].as_u64().unwrap_or(10).min(10) as u8;
        Ok((steps.iter().map(read_step).collect::<Result<_, _>>()?, fit))
    };
    let plans = arguments["plans"].as_array().filter(|plans| !plans.is_empty()).ok_or("plans must list a plan.")?;
    plans.iter().take(MOST_PLANS).map(read_plan).collect()
}

impl Turn {
    /// One round. `calls` holds a call of `propose_plans`, and nothing else in it runs.
    pub(super) async fn search(&mut self, calls: Vec<ToolCall>, context: &mut Context) -> Result<(), Ending> {
        let position = calls.iter().position(|call| call.name == PROPOSE).unwrap_or_default();
        let proposal = calls[position].arguments.clone();
        let arguments = clip(&proposal.as_ref().map(Value::to_string).unwrap_or_default(), 4000);
        self.emit(Happening::ToolCall { name: PROPOSE.into(), role: self.caller.role, arguments: arguments.clone() });

        let (output, winner) = match proposal.and_then(|proposal| read_plans(&proposal)) {
            Ok(plans) => self.play_round(plans).await?,
            Err(problem) => {
                self.guards.malformed(&self.settings.limits)?;
                (json!({ "error": problem }), None)
            }
        };
        let is_error = output.get("error").is_some();
        self.emit(Happening::ToolResult { name: PROPOSE.into(), ok: !is_error, output: output.to_string() });
        let observed = |(index, ToolCall { id, name, .. })| {
            if index == position {
                return Observed { id, name, arguments: arguments.clone(), output: output.to_string(), is_error };
            }
            let output = json!({ "error": format!("Not run. Send one {PROPOSE} and nothing else.") }).to_string();
            Observed { id, name, arguments: String::new(), output, is_error: true }
        };
        context.add_results(self.meter.steps, calls.into_iter().enumerate().map(observed).collect());
        match winner {
            Some(steps) => self.carry_out_winner(steps, context).await,
            None => Ok(()),
        }
    }

    /// What the model is told, and the winner if there is one.
    async fn play_round(&mut self, plans: Vec<(Vec<Step>, u8)>) -> Result<(Value, Option<Vec<Step>>), Ending> {
        self.guards.well_formed();
        let mut reports = Vec::new();
        for (mut steps, fit) in plans {
            let trial = self.unless_stopped(self.try_plan(&mut steps)).await?;
            reports.push(self.planning.search.add(Candidate { steps, fit, trial }));
        }
        // One step is kept for the answer.
        let is_last = self.meter.steps + 2 > self.settings.limits.steps;
        let verdict = self.planning.search.end_round(is_last);
        let lessons = &self.planning.search.lessons;
        let mut output = json!({ "dry_runs": reports, "lessons": lessons });
        if self.reflection.lesson.is_none() {
            self.reflection.lesson = lessons.last().cloned();
        }
        match verdict {
            Verdict::Winner(number, steps) => {
                output["next"] = format!("Plan {number} won, and is carried out now.").into();
                return Ok((output, Some(steps)));
            }
            Verdict::Expand(next) => output["next"] = next.into(),
            Verdict::Hopeless => {
                output["next"] = "No plan can be done. Tell the speaker why.".into();
                let result = &Err(ToolError::failed(lessons.last().cloned().unwrap_or_default()));
                let attempt = Attempt { step: self.meter.steps, tool: PROPOSE, arguments: &output, result, world: "" };
                self.guards.record(&attempt, &self.settings.limits)?;
            }
        }
        Ok((output, None))
    }

    /// Why the registry would refuse the step. Its arguments become what the tool would read.
    fn refusal_of(&self, step: &mut Step) -> Option<String> {
        let Some(tool) = self.core.registry.get(&step.tool, Surface::Model) else {
            return Some("There is no such tool.".into());
        };
        if self.caller.role < tool.spec.role {
            return Some(format!("It is for {}s.", tool.spec.role));
        }
        coerce(&tool.input_schema, &mut step.arguments);
        tool.check(step.arguments.clone()).err().map(|error| error.message)
    }

    async fn try_plan(&self, steps: &mut [Step]) -> Trial {
        let refused = steps.iter_mut().enumerate().find_map(|(index, step)| Some((index, self.refusal_of(step)?)));
        let (sound, refusal) = refused.map_or((steps.len(), None), |(index, why)| (index, Some(why)));
        let call = Call::new(self.caller.clone(), Surface::Order).with_halt(&self.halt);
        let forecast = match &steps[..sound] {
            [] => None,
            steps => self.core.registry.call("dry_run", json!({ "steps": steps }), call).await.ok(),
        };
        // With the bot offline, the acts themselves say so.
        let Some(forecast) = forecast else {
            return Trial { good_steps: sound, unchecked: sound, problem: refusal, ..Trial::default() };
        };
        let foreseen = forecast["steps"].as_array().map_or(&[][..], Vec::as_slice);
        Trial {
            good_steps: foreseen.len(),
            unchecked: foreseen.iter().filter(|step| step["checked"] == false).count(),
            seconds: forecast["seconds"].as_u64().unwrap_or_default(),
            inventory_change: forecast["inventory_change"].clone(),
            problem: forecast["problem"].as_str().map(Into::into).or(refusal),
        }
    }

    /// The winner becomes the turn's plan, so it is shown, checkpointed and, in plan mode, put to an owner.
    async fn carry_out_winner(&mut self, steps: Vec<Step>, context: &mut Context) -> Result<(), Ending> {
        let described: Vec<_> = steps.iter().map(Step::describe).collect();
        let plan = Step { tool: UPDATE_PLAN.into(), arguments: json!({ "steps": described }) };
        let call = |step: Step| ToolCall { id: None, name: step.tool, arguments: Ok(step.arguments) };
        let first = context.log.len();
        self.act([plan].into_iter().chain(steps).map(call).collect(), context).await?;
        match context.log.iter().skip(first).find(|logged| logged.is_error) {
            Some(failed) => {
                self.planning.search.learn(format!("{} failed in the world: {}", failed.call, failed.output))
            }
            None => self.work.plan.iter_mut().for_each(|plan| plan.done = plan.steps.len()),
        }
        Ok(())
    }
}
