//! The routes: Streamable HTTP, and the tunnel through which stdio clients arrive.

use std::{io, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    http::request::Parts,
    response::{IntoResponse, Response},
    routing::post,
};
use echo_tools::{Registry, World};
use futures::{StreamExt, TryStreamExt, future::ready};
use rmcp::{
    ServiceExt,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};
use tokio_util::{
    io::{ReaderStream, StreamReader},
    sync::CancellationToken,
};

use crate::{
    Access, McpConfig,
    handler::Handler,
    team::{Notices, Team, View},
};

/// One long POST, whose two bodies are a stdio client's stdin and stdout.
pub(crate) const TUNNEL_PATH: &str = "/mcp/stdio";
/// Tells the relay the largest message that the tunnel takes.
pub(crate) const LIMIT_HEADER: &str = "echo-loop-max-message-bytes";
/// Clients that hold no stream open are quiet for as long as their user is.
const SESSION_IDLE: Duration = Duration::from_secs(3600);

/// Serves `/mcp` for these bots, of which the first is the default. Put it behind [`Guard::protect`](crate::Guard::protect):
/// a request that no guard has vouched for is read-only. `shutdown` ends every stream and call.
pub fn router(
    bots: Vec<(String, Registry, Arc<dyn World>)>,
    config: &McpConfig,
    notices: Notices,
    shutdown: CancellationToken,
) -> Router {
    let team = Arc::new(Team::new(bots, config, notices));
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_IDLE);
    // The guard checks the Host and the Origin, for the dashboard too.
    let settings = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(config.max_body_bytes)
        .with_cancellation_token(shutdown.child_token());
    let state = (team.clone(), shutdown.clone());
    let service = StreamableHttpService::new(
        move || Ok(Handler::new(team.clone(), None, shutdown.clone())),
        sessions.into(),
        settings,
    );
    Router::new()
        .route_service("/mcp", service.clone())
        .route_service("/mcp/", service)
        .route(TUNNEL_PATH, post(tunnel).with_state(state))
}

pub(crate) fn view(team: &Team, request: &Parts) -> View {
    let query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let asked = |name: &str| query.clone().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
    let groups = asked("groups").unwrap_or_default().to_lowercase();
    View {
        access: request.extensions.get().copied().unwrap_or(Access::ReadOnly),
        compat: asked("compat").and_then(|mode| mode.parse().ok()).or(team.config.compat),
        groups: groups.split([',', ' ']).filter(|name| !name.is_empty()).map(Into::into).collect(),
        bot: asked("bot"),
    }
}

async fn tunnel(State((team, shutdown)): State<(Arc<Team>, CancellationToken)>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let (limit, gone) = (team.config.max_body_bytes, shutdown.child_token());
    let mut line_length = 0;
    let chunks = body.into_data_stream().map_err(io::Error::other).and_then(move |chunk| {
        let fits = chunk.iter().all(|byte| {
            line_length = if *byte == b'\n' { 0 } else { line_length + 1 };
            line_length <= limit
        });
        ready(if fits { Ok(chunk) } else { Err(io::Error::other("a message is too large")) })
    });
    // A broken request or a dropped response means that the client has gone, which stops its calls.
    let broken = gone.clone();
    let input = StreamReader::new(chunks.inspect_err(move |_| broken.cancel()));
    let (output, replies) = tokio::io::duplex(64 * 1024);
    let handler = Handler::new(team.clone(), Some(view(&team, &parts)), gone.clone());
    let serving = gone.child_token();
    tokio::spawn(async move {
        if let Ok(service) = handler.serve_with_ct((input, output), serving).await {
            let _ = service.waiting().await;
        }
    });
    let leaving = gone.clone().drop_guard();
    let replies = ReaderStream::new(replies).take_until(gone.cancelled_owned()).inspect(move |_| _ = &leaving);
    ([(LIMIT_HEADER, limit.to_string())], Body::from_stream(replies)).into_response()
}
