//! What is added to the bots once they all exist: guides, other servers' tools and the trace.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::Team;
use crate::{
    paths::Paths,
    trace::{self, Recorder},
};

/// Where a user's `SKILL.md` files are, each in a folder of its own.
const GUIDES_FOLDER: &str = "skills";

pub(super) fn add(team: &Team, paths: &Paths, ending: &CancellationToken) {
    let registries: Vec<_> = team.companions.iter().map(|companion| companion.registry.clone()).collect();
    echo_mcp::connect_servers(&team.common.config().mcp_servers, &registries, ending);
    for (registry, tool) in registries.iter().zip(echo_agent::guides_tools(paths.data.join(GUIDES_FOLDER))) {
        registry.add([tool]);
    }
    let Some(trace) = team.common.trace.clone() else { return };
    for companion in &team.companions {
        let events = companion.registry.events().clone();
        companion.registry.set_tracer(Arc::new(Recorder {
            trace: trace.clone(),
            bot: companion.name().into(),
            events,
        }));
        companion.registry.add([trace::tool(&trace)]);
    }
    tokio::spawn(ending.clone().run_until_cancelled_owned(async move { trace.keep_saving().await }));
}
