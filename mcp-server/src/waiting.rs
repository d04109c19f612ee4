//! `wait_for`: the bot to be online, or any of several jobs to end.

use std::{sync::Arc, time::Duration};

use echo_tools::{Call, Group, Job, JobReport, Jobs, Spec, Surface, Tool, ToolError, World};
use futures::future::select_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const USUAL_WAIT: Duration = Duration::from_secs(50);
const LONGEST_WAIT: Duration = Duration::from_secs(55);
const ONLINE_POLL: Duration = Duration::from_millis(50);
const MOST_JOBS: usize = 1024;

#[derive(Deserialize, JsonSchema)]
struct Awaited {
    /// true waits until the bot is in the game.
    online: Option<bool>,
    /// Waits until any of these has ended. They may be of any bots.
    jobs: Option<Vec<String>>,
    /// 50000 unless given, and 55000 at most.
    wait_ms: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    /// False if the time ran out first.
    happened: bool,
    online: bool,
    /// Those of the jobs that have ended.
    ended: Vec<JobReport>,
}

pub(crate) fn tool(world: Arc<dyn World>, team: Arc<[Jobs]>) -> Tool {
    let manual =
        "Waits until the bot is online, or until any of several jobs has ended, and returns at once if it is so.";
    let spec = Spec::reading("wait_for", manual).group(Group::JOBS).only(&[Surface::Mcp]);
    Tool::new(spec.deadline(LONGEST_WAIT * 2).always_admitted(), (world, team), wait_for)
}

async fn wait_for(
    (world, team): (Arc<dyn World>, Arc<[Jobs]>),
    call: Call,
    input: Awaited,
) -> Result<Found, ToolError> {
    let ids = input.jobs.unwrap_or_default();
    let wants_online = input.online == Some(true);
    if (ids.is_empty() && !wants_online) || ids.len() > MOST_JOBS {
        return Err(ToolError::invalid(format!("Give online: true, or from 1 to {MOST_JOBS} jobs.")));
    }
    let find = |id: &String| {
        let found = team.iter().find_map(|jobs| jobs.find(id));
        found.ok_or_else(|| ToolError::invalid(format!("There is no job {id:.64}. list_jobs shows the open ones.")))
    };
    let jobs: Vec<Job> = ids.iter().map(find).collect::<Result<_, _>>()?;
    let online = async {
        while world.snapshot().is_err() {
            tokio::time::sleep(ONLINE_POLL).await;
        }
    };
    let any_ended = async { select_all(jobs.iter().map(|job| Box::pin(job.ended()))).await.1 };
    let wait = input.wait_ms.map_or(USUAL_WAIT, Duration::from_millis).min(LONGEST_WAIT);
    let happened = tokio::select! {
        biased;
        () = online, if wants_online => true,
        _ = any_ended, if !jobs.is_empty() => true,
        () = tokio::time::sleep(wait) => false,
        reason = call.halt().stopped() => return Err(reason),
    };
    let ended = jobs.iter().filter(|job| job.state().has_ended()).map(|job| job.report_for(call.caller())).collect();
    Ok(Found { happened, online: world.snapshot().is_ok(), ended })
}
