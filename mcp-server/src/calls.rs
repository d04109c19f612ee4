//! One `tools/call`: its bot, progress, cancellation and result.

use std::time::Duration;

use echo_tools::{Call, Halt, Progress, Registry, Surface, ToolError, did_you_mean};
use rmcp::{
    ErrorData, RoleServer,
    model::{CallToolRequestParams, CallToolResult, ContentBlock, ProgressNotificationParam, ProgressToken},
    service::RequestContext,
};
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    Access,
    team::{Team, View, has_own_bot_argument},
};

/// A result's field that holds a PNG in base64.
pub(crate) const IMAGE_FIELD: &str = "png_base64";
/// Many clients extend their timeout on progress, so a quiet tool still reports this often.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub(crate) fn new_call(access: Access) -> Call {
    Call::new(access.caller(), Surface::Mcp)
}

/// `gone` is cancelled when the client leaves or the process ends.
pub(crate) async fn call_tool(
    team: &Team,
    view: View,
    request: CallToolRequestParams,
    context: &RequestContext<RoleServer>,
    gone: &CancellationToken,
) -> Result<CallToolResult, ErrorData> {
    let (name, mut arguments) = (&*request.name, request.arguments.unwrap_or_default());
    let first = team.bot(None).map_err(|error| ErrorData::internal_error(error.message, None))?;
    let Some((_, tool)) = first.find(name, view) else {
        let hint = did_you_mean(name, first.tools(view).iter().map(|tool| &*tool.spec.name));
        let shown: String = name.chars().take(64).collect();
        return Err(ErrorData::invalid_params(format!("There is no tool named \"{shown}\".{hint}"), None));
    };
    let outcome = async {
        let chosen = if has_own_bot_argument(&tool) { None } else { arguments.shift_remove("bot") };
        let chosen = chosen.filter(|bot| !bot.is_null()).map(|bot| bot.as_str().map_or(bot.to_string(), str::to_owned));
        let bot = team.bot(chosen.as_deref())?;
        let registry = bot.find(name, view).map_or(&bot.registry, |(registry, _)| registry);
        let _permit = if tool.spec.always_admitted { None } else { Some(team.limit(view.access).enter()?) };
        run(registry, name, arguments.into(), view.access, context, gone).await
    };
    Ok(match outcome.await {
        Ok(value) if tool.spec.answers_in_text => {
            CallToolResult::success(vec![ContentBlock::text(value["text"].as_str().unwrap_or_default())])
        }
        Ok(value) => structured(value),
        // Strict clients check structured content against the output schema even on failure, so it has none.
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
    })
}

fn structured(mut value: Value) -> CallToolResult {
    let image = value.as_object_mut().and_then(|fields| fields.shift_remove(IMAGE_FIELD));
    let mut result = CallToolResult::structured(value);
    if let Some(Value::String(png)) = image {
        result.content.push(ContentBlock::image(png, "image/png"));
    }
    result
}

async fn run(
    registry: &Registry,
    name: &str,
    arguments: Value,
    access: Access,
    context: &RequestContext<RoleServer>,
    gone: &CancellationToken,
) -> Result<Value, ToolError> {
    let halt = Halt::new();
    let (latest, progress) = watch::channel(Progress {
        words: Default::default(),
        message: format!("Running {name}"),
        done: 0,
        total: None,
    });
    let call = new_call(access).with_halt(&halt).with_progress(move |step| _ = latest.send_replace(step));
    let attend = async {
        let reason = tokio::select! {
            biased;
            () = gone.cancelled() => "The MCP client has left.",
            () = context.ct.cancelled() => "Cancelled by the MCP client.",
            never = report(progress, context) => match never {},
        };
        halt.stop(reason);
        // The tool now has a moment to wind down.
        std::future::pending().await
    };
    tokio::select! {
        biased;
        outcome = registry.call(name, arguments, call) => outcome,
        never = attend => never,
    }
}

async fn report(
    mut progress: watch::Receiver<Progress>,
    context: &RequestContext<RoleServer>,
) -> std::convert::Infallible {
    if let Some(token) = context.meta.get_progress_token() {
        let mut sent = -1.0;
        while !matches!(tokio::time::timeout(HEARTBEAT, progress.changed()).await, Ok(Err(_))) {
            let notice = notice(token.clone(), &progress.borrow_and_update(), sent);
            sent = notice.progress;
            if context.peer.notify_progress(notice).await.is_err() {
                break;
            }
        }
    }
    std::future::pending().await
}

/// The protocol wants each figure above the last, though a tool may repeat one or start over.
fn notice(token: ProgressToken, step: &Progress, sent: f64) -> ProgressNotificationParam {
    let figure = f64::from(step.done).max((sent * 1000.0 + 1.0).round() / 1000.0);
    let mut notice = ProgressNotificationParam::new(token, figure);
    notice.total = step.total.map(f64::from).filter(|total| *total >= figure);
    notice.message = Some(step.message.clone());
    notice
}
