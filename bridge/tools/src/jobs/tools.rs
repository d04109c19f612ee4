//! The tools that start, list and steer jobs.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Job, JobOrder, JobReport, JobState, Jobs, MOST_ENDED, Timing};
use crate::{Call, Group, NoInput, Registry, Role, Spec, Surface, Tool, ToolError};

/// Long enough for a refusal to come back as `start_job`'s own error.
const FIRST_LOOK: Duration = Duration::from_millis(150);
/// Under the minute after which many clients give up.
const LONGEST_WAIT: Duration = Duration::from_secs(55);
/// How long a job has to say what it had done.
const STOPPING_TIME: Duration = Duration::from_secs(5);

/// The bot that is asked, and every bot: a job's id finds it whichever is asked.
#[derive(Clone)]
struct Team {
    own: Jobs,
    all: Vec<Jobs>,
}

pub fn job_tools(registry: &Registry, team: &[Registry]) -> Vec<Tool> {
    let team = Team { own: registry.jobs(), all: team.iter().map(Registry::jobs).collect() };
    let start = "Runs another tool in the background and returns at once. With after: true it waits for the jobs ahead, \
                 and for your answer. It carries on after a death or a restart.";
    let status = "How a job is going, with its result or error once it has ended.";
    let list = "The jobs that run, wait or are paused.";
    let pause = "Pauses a job, and the queue behind it. No job means the one that runs.";
    let resume = "Has a paused job carry on. No job means the one paused last.";
    let cancel = "Ends a job, and returns what it had done. No job means the one that runs.";
    let not_scripts = &[Surface::Model, Surface::Mcp];
    let steering = |name, description| Spec::writing(name, description).always_admitted().only(not_scripts);
    let status = Spec::reading("job_status", status).deadline(LONGEST_WAIT * 2).always_admitted().team_wide();
    Group::JOBS.of([
        Tool::new(steering("start_job", start).destructive(), team.clone(), start_job),
        Tool::new(status.only(&[Surface::Mcp]), team.clone(), job_status),
        Tool::new(Spec::reading("list_jobs", list).role(Role::Friend).always_admitted(), team.clone(), list_jobs),
        Tool::new(steering("pause_job", pause).harmless(), team.clone(), pause_job),
        Tool::new(steering("resume_job", resume), team.clone(), resume_job),
        Tool::new(steering("cancel_job", cancel).harmless(), team, cancel_job),
    ])
}

impl Team {
    fn find(&self, id: &str) -> Result<(&Jobs, Job), ToolError> {
        self.all.iter().find_map(|jobs| Some((jobs, jobs.find(id)?))).ok_or_else(|| {
            ToolError::invalid(format!(
                "There is no such job. Pass a `job` from start_job or list_jobs. The last {MOST_ENDED} that ended are kept."
            ))
        })
    }

    /// Only a client has the same rights with every bot.
    fn choose(&self, call: &Call, id: Option<String>, usual: Option<Job>) -> Result<(&Jobs, Job), ToolError> {
        let job = match id {
            Some(id) if call.surface() == Surface::Model => self.own.find(&id),
            Some(id) => return self.find(&id),
            None => usual,
        };
        Ok((&self.own, job.ok_or_else(|| ToolError::failed("There is no such job. list_jobs shows them all."))?))
    }

    fn running(&self) -> Option<Job> {
        let running = self.own.open().into_iter().filter(|job| job.state() == JobState::Running);
        running.min_by_key(|job| job.timing() == Timing::Beside)
    }
}

async fn wait_for(job: &Job, most: Duration, is_reached: impl Fn(JobState) -> bool) {
    let _ = tokio::time::timeout(most, job.outcome_once(is_reached)).await;
}

#[derive(Deserialize, JsonSchema)]
struct Start {
    /// The tool's name.
    tool: String,
    /// That tool's arguments.
    arguments: Option<Map<String, Value>>,
    after: Option<bool>,
}

async fn start_job(team: Team, call: Call, input: Start) -> Result<JobReport, ToolError> {
    let job = team.own.start(JobOrder {
        tool: input.tool,
        arguments: input.arguments.unwrap_or_default().into(),
        call: call.detached(),
        timing: if input.after == Some(true) { Timing::After } else { Timing::Now },
        carries_on: true,
    })?;
    match tokio::time::timeout(FIRST_LOOK, job.ended()).await {
        Ok(Err(refusal)) => Err(refusal),
        _ => Ok(job.report()),
    }
}

#[derive(Deserialize, JsonSchema)]
struct Poll {
    job: String,
    /// How long to wait for the job to end: 55000 at most.
    wait_ms: Option<u64>,
}

async fn job_status(team: Team, call: Call, input: Poll) -> Result<JobReport, ToolError> {
    let (_, job) = team.find(&input.job)?;
    let wait = Duration::from_millis(input.wait_ms.unwrap_or_default()).min(LONGEST_WAIT);
    tokio::select! {
        () = wait_for(&job, wait, JobState::has_ended) => Ok(job.report_for(call.caller())),
        reason = call.halt().stopped() => Err(reason),
    }
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    /// Those that run, then the queue, then the paused.
    jobs: Vec<JobReport>,
}

async fn list_jobs(team: Team, call: Call, _: NoInput) -> Result<Listed, ToolError> {
    Ok(Listed { jobs: team.own.open().iter().map(|job| job.report_for(call.caller())).collect() })
}

#[derive(Deserialize, JsonSchema)]
struct Which {
    job: Option<String>,
}

async fn pause_job(team: Team, call: Call, input: Which) -> Result<JobReport, ToolError> {
    let (jobs, job) = team.choose(&call, input.job, team.running())?;
    jobs.pause(&job, call.caller())?;
    wait_for(&job, STOPPING_TIME, |state| state != JobState::Running).await;
    Ok(job.report_for(call.caller()))
}

async fn resume_job(team: Team, call: Call, input: Which) -> Result<JobReport, ToolError> {
    let (jobs, job) = team.choose(&call, input.job, team.own.last_paused(call.caller()))?;
    jobs.resume(&job, call.caller())?;
    wait_for(&job, FIRST_LOOK, |state| state != JobState::Queued).await;
    Ok(job.report_for(call.caller()))
}

async fn cancel_job(team: Team, call: Call, input: Which) -> Result<JobReport, ToolError> {
    let (jobs, job) = team.choose(&call, input.job, team.running())?;
    if !job.state().has_ended() {
        jobs.cancel(&job, call.caller())?;
    }
    wait_for(&job, STOPPING_TIME, JobState::has_ended).await;
    Ok(job.report_for(call.caller()))
}
