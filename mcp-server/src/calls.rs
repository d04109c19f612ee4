//! One `tools/call`: its bot, its progress and its cancellation. A call that takes long is handed back as a job.

use std::{convert::Infallible, time::Duration};

use echo_tools::{
    Call, Caller, Effect, Halt, JobOrder, JobState, Progress, Registry, Surface, Timing, Tool, ToolError, did_you_mean,
};
use rmcp::{
    ErrorData, RoleServer,
    model::{CallToolRequestParams, CallToolResponse, JsonObject, ProgressNotificationParam, ProgressToken},
    service::RequestContext,
};
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    Access, elicit,
    ongoing::Ongoing,
    results,
    team::{Bot, Team, View, has_own_argument},
};

/// Many clients extend their timeout on progress, so a quiet tool still reports this often.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// A client that takes tasks gets the result itself only of a call that ends this soon.
const BEFORE_A_TASK: Duration = Duration::from_millis(250);
/// A tool that needs no body is slow by nature if it may take longer than this. Shorter ones only wait for an owner.
const LONG_DEADLINE: Duration = Duration::from_secs(300);
const LONGEST_CLIENT_NAME: usize = 64;

pub(crate) type Context = RequestContext<RoleServer>;

/// One request, for as long as its client waits for the answer.
pub(crate) struct Request<'a> {
    pub(crate) team: &'a Team,
    pub(crate) view: View,
    pub(crate) context: &'a Context,
    /// Cancelled when the client leaves or the process ends.
    pub(crate) gone: &'a CancellationToken,
}

/// Whether a call of the tool runs as a job, and so may be handed back.
pub(crate) fn may_take_long(tool: &Tool) -> bool {
    let spec = &tool.spec;
    let is_slow = spec.effect == Effect::Body || (spec.effect == Effect::Write && spec.deadline > LONG_DEADLINE);
    is_slow && !spec.answers_in_text && !spec.always_admitted
}

/// Takes out an argument that MCP adds to the tool's own.
fn take_argument(tool: &Tool, arguments: &mut JsonObject, name: &str) -> Option<String> {
    let value = if has_own_argument(tool, name) { None } else { arguments.shift_remove(name) };
    value.filter(|value| !value.is_null()).map(|value| value.as_str().map_or(value.to_string(), str::to_owned))
}

impl Request<'_> {
    pub(crate) async fn call_tool(&self, request: CallToolRequestParams) -> Result<CallToolResponse, ErrorData> {
        let first = self.team.bot(None).map_err(|error| ErrorData::internal_error(error.message, None))?;
        let Some((_, tool)) = first.find(&request.name, &self.view) else {
            let hint = did_you_mean(&request.name, first.tools(&self.view).iter().map(|tool| &*tool.spec.name));
            let shown: String = request.name.chars().take(64).collect();
            return Err(ErrorData::invalid_params(format!("There is no tool named \"{shown}\".{hint}"), None));
        };
        let asked = request.request_state.as_deref().map(|job| self.team.ongoing.find(job, self.view.access));
        let asked = asked.transpose()?;
        let response = self.answer(&tool, request, asked).await;
        Ok(response.unwrap_or_else(|error| results::failure(&error, tool.spec.answers_in_text).into()))
    }

    /// `asked` is the job whose question this request answers, if it is such a retry.
    async fn answer(
        &self,
        tool: &Tool,
        request: CallToolRequestParams,
        asked: Option<Ongoing>,
    ) -> Result<CallToolResponse, ToolError> {
        let mut arguments = request.arguments.unwrap_or_default();
        let named = take_argument(tool, &mut arguments, "bot");
        let bot = self.team.bot(named.as_deref().or(self.view.bot.as_deref()))?;
        if !may_take_long(tool) {
            return self.run_directly(bot, tool, arguments.into()).await;
        }
        let wait = self.wait(take_argument(tool, &mut arguments, "wait_ms"))?;
        if let Some(ongoing) = asked {
            ongoing.asker.take_answers(&request.input_responses.unwrap_or_default());
            return self.attend(&ongoing, wait).await;
        }
        let mut arguments = arguments.into();
        // A call that will be refused, or that only looks, is no job.
        let is_refused = bot.registry.check(&tool.spec.name, &mut arguments, &self.new_call()).is_err();
        if is_refused || (tool.spec.effect == Effect::Body && !tool.needs_body_for(&arguments)) {
            return self.run_directly(bot, tool, arguments).await;
        }
        let ongoing = self.start_job(&bot.registry, tool, arguments)?;
        self.attend(&ongoing, wait).await
    }

    fn new_call(&self) -> Call {
        let printable = |name: String| name.chars().filter(|it| !it.is_control()).take(LONGEST_CLIENT_NAME).collect();
        let client = self.context.client_info().map(|info| printable(info.name));
        Call::new(Caller { client, ..self.view.access.caller() }, Surface::Mcp)
    }

    fn takes_tasks(&self) -> bool {
        self.context.client_capabilities().is_some_and(|capabilities| capabilities.supports_tasks())
    }

    fn wait(&self, wait_ms: Option<String>) -> Result<Duration, ToolError> {
        let Some(typed) = wait_ms else {
            let usual = Duration::from_secs(self.team.config.hand_back_seconds.into());
            return Ok(if self.takes_tasks() { BEFORE_A_TASK } else { usual });
        };
        let wait = typed.trim().parse::<f64>().ok().and_then(|ms| Duration::try_from_secs_f64(ms / 1000.0).ok());
        wait.ok_or_else(|| ToolError::invalid("wait_ms must be a number of milliseconds, from 0."))
    }

    /// Returns why the client no longer waits.
    async fn abandoned(&self) -> &'static str {
        tokio::select! {
            biased;
            () = self.gone.cancelled() => "The MCP client has left.",
            () = self.context.ct.cancelled() => "Cancelled by the MCP client.",
        }
    }

    async fn run_directly(&self, bot: &Bot, tool: &Tool, arguments: Value) -> Result<CallToolResponse, ToolError> {
        let name = &*tool.spec.name;
        if name == "start_job" && self.view.access == Access::Full {
            self.team.require_room_for_a_job()?;
        }
        let limit = self.team.limit(self.view.access, tool.spec.effect);
        let _permit = if tool.spec.always_admitted { None } else { Some(limit.enter()?) };
        let registry = bot.find(name, &self.view).map_or(&bot.registry, |(registry, _)| registry);

        let halt = Halt::new();
        if self.context.ct.is_cancelled() {
            halt.stop(self.abandoned().await);
        }
        let (latest, progress) = watch::channel(None);
        let call = self.new_call().with_halt(&halt).with_progress(move |step| _ = latest.send_replace(Some(step)));
        let attend = async {
            tokio::select! {
                biased;
                reason = self.abandoned() => halt.stop(reason),
                never = self.report(name, progress, Clone::clone) => match never {},
            }
            // The tool now has a moment to wind down.
            std::future::pending().await
        };
        let result = tokio::select! {
            biased;
            outcome = registry.call(name, arguments, call) => outcome?,
            never = attend => never,
        };
        Ok(results::success(result, tool.spec.answers_in_text).into())
    }

    fn start_job(&self, registry: &Registry, tool: &Tool, arguments: Value) -> Result<Ongoing, ToolError> {
        self.team.require_room_for_a_job()?;
        if self.context.ct.is_cancelled() {
            return Err(echo_tools::StopReason::from("Cancelled by the MCP client.").into());
        }
        let asker = elicit::Asker::default();
        let call = self.new_call();
        let call = if elicit::is_taken_by(self.context) { call.with_asker(asker.shared()) } else { call };
        let timing = if tool.spec.effect == Effect::Body { Timing::Now } else { Timing::Beside };
        // A client decides for itself what follows a death.
        let order = JobOrder { tool: tool.spec.name.to_string(), arguments, call, timing, carries_on: false };
        Ok(self.team.ongoing.keep(registry.jobs().start(order)?, asker))
    }

    /// Waits for the job's result, and hands the job back if `wait` is over first or someone pauses it.
    async fn attend(&self, ongoing: &Ongoing, wait: Duration) -> Result<CallToolResponse, ToolError> {
        let job = &ongoing.job;
        let mut status = job.watch();
        let settled = async { _ = status.wait_for(|it| it.state.has_ended() || it.state == JobState::Paused).await };
        tokio::select! {
            biased;
            () = settled => {}
            reason = self.abandoned() => {
                job.cancel(reason);
                return job.ended().await.map(|result| results::success(result, false).into());
            }
            retry = ongoing.asker.put_questions(self.context, job.id()) => return Ok(retry.into()),
            () = tokio::time::sleep(wait) => {}
            never = self.report(job.tool(), job.watch(), |status| status.progress.clone()) => match never {},
        }
        Ok(match job.state() {
            state if state.has_ended() => results::success(job.ended().await?, false).into(),
            _ if self.takes_tasks() => rmcp::model::CreateTaskResult::new(ongoing.task().task).into(),
            _ => results::handed_back(job).into(),
        })
    }

    async fn report<T>(
        &self,
        tool: &str,
        mut changes: watch::Receiver<T>,
        progress_of: impl Fn(&T) -> Option<Progress>,
    ) -> Infallible {
        if let Some(token) = self.context.meta.get_progress_token() {
            let mut sent = -1.0;
            while !matches!(tokio::time::timeout(HEARTBEAT, changes.changed()).await, Ok(Err(_))) {
                let step = progress_of(&changes.borrow_and_update());
                let notice = notice(token.clone(), tool, step, sent);
                sent = notice.progress;
                if self.context.peer.notify_progress(notice).await.is_err() {
                    break;
                }
            }
        }
        std::future::pending().await
    }
}

/// The protocol wants each figure above the last, though a tool may repeat one or start over.
fn notice(token: ProgressToken, tool: &str, step: Option<Progress>, sent: f64) -> ProgressNotificationParam {
    let (message, done, total) =
        step.map_or((format!("Running {tool}"), 0, None), |it| (it.message, it.done, it.total));
    let figure = f64::from(done).max((sent * 1000.0 + 1.0).round() / 1000.0);
    let mut notice = ProgressNotificationParam::new(token, figure);
    notice.total = total.map(f64::from).filter(|total| *total >= figure);
    notice.message = Some(message);
    notice
}
