//! What a client is given for a call: its result, its error, or its job.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use echo_tools::{Call, Effect, EventLog, Job, Layer, Next, Snapshot, Surface, ToolError, World, take_image};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, MetaObject};
use serde_json::{Value, json};

pub(crate) fn success(mut result: Value, answers_in_text: bool) -> CallToolResult {
    if answers_in_text {
        return CallToolResult::success(vec![ContentBlock::text(result["text"].as_str().unwrap_or_default())]);
    }
    // A job's report holds its tool's result.
    let image = take_image(&mut result).or_else(|| take_image(result.get_mut("result")?));
    let mut result = CallToolResult::structured(result);
    result.content.extend(image.map(|png| ContentBlock::image(png, "image/png")));
    result
}

/// Strict clients check structured content against the output schema even on failure, so an error has none.
/// Its kind is in `_meta` for a program, and in a second block of text for a model.
pub(crate) fn failure(error: &ToolError, answers_in_text: bool) -> CallToolResult {
    let kind = JsonObject::from_iter([("kind".into(), json!(error.kind))]);
    let mut result = CallToolResult::error(vec![ContentBlock::text(&error.message)]);
    if !answers_in_text {
        result.content.push(ContentBlock::text(json!(kind).to_string()));
    }
    result.meta = Some(MetaObject(kind));
    result
}

pub(crate) fn handed_back(job: &Job) -> CallToolResult {
    let report = job.report();
    let summary =
        format!("{} has not ended yet. Call job_status with this job and a wait_ms for its result.", report.tool);
    let mut result = json!({ "job": report.job, "state": report.state, "summary": summary });
    if let Some(progress) = report.progress {
        result["progress"] = progress.into();
    }
    CallToolResult::structured(result)
}

/// Adds to the result of a client's acting call what it did to the inventory, and how long it took.
pub(crate) struct Accounting {
    pub(crate) world: Arc<dyn World>,
    pub(crate) events: EventLog,
}

#[async_trait]
impl Layer for Accounting {
    async fn around(&self, arguments: Value, call: Call, next: Next<'_>) -> Result<Value, ToolError> {
        if call.surface() != Surface::Mcp || next.spec().effect != Effect::Body {
            return next.run(arguments, call).await;
        }
        let before = self.world.snapshot();
        let started = self.events.tick();
        let mut result = next.run(arguments, call).await?;
        if let (Ok(before), Ok(after), Value::Object(fields)) = (before, self.world.snapshot(), &mut result) {
            fields.insert("inventory_change".into(), json!(inventory_change(&before, &after)));
            fields.insert("ticks".into(), self.events.tick().saturating_sub(started).into());
        }
        Ok(result)
    }
}

fn inventory_change<'a>(before: &'a Snapshot, after: &'a Snapshot) -> BTreeMap<&'a str, i64> {
    let mut change = BTreeMap::new();
    for (snapshot, sign) in [(before, -1), (after, 1)] {
        for stack in &snapshot.inventory {
            *change.entry(stack.name.as_str()).or_default() += sign * i64::from(stack.count);
        }
    }
    change.retain(|_, count| *count != 0);
    change
}
