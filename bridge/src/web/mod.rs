//! The dashboard, and the `/api` routes that it and the commands use.

mod assets;
mod live;
mod memory;
mod notices;
mod settings;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, FromRequest, Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;

pub(crate) use self::assets::pages;
use crate::{cli::Flags, companion::Team, paths::Paths};

/// The largest file that an import takes, with the fields that each row gains.
const LARGEST_IMPORT: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit,
    Restart,
}

pub(crate) struct Site {
    pub(crate) team: Arc<Team>,
    pub(crate) paths: Paths,
    pub(crate) flags: Flags,
    pub(crate) ending: watch::Sender<Option<Ending>>,
    /// Held while the config file is read, changed and written.
    pub(crate) saving: tokio::sync::Mutex<()>,
}

type Shared = State<Arc<Site>>;

/// The token is in the fragment, which a browser sends to no server.
pub(crate) fn sign_in_link(url: &str, token: &str) -> String {
    format!("{url}/#token={}", url::form_urlencoded::byte_serialize(token.as_bytes()).collect::<String>())
}

/// These routes belong behind the guard, which checks for the full token.
pub(crate) fn api(site: Arc<Site>) -> Router {
    let end = |ending| {
        post(async move |State(site): Shared| {
            site.ending.send_replace(Some(ending));
            Json(json!({}))
        })
    };
    Router::new()
        .route("/api/state", post(live::state))
        .route("/api/feed", post(live::feed))
        .route("/api/chat", post(live::chat))
        .route("/api/answer", post(live::answer))
        .route("/api/tool", post(live::tool))
        .route("/api/memory", post(memory::request).layer(DefaultBodyLimit::max(LARGEST_IMPORT)))
        .route("/api/export", post(memory::export))
        .route("/api/skills", post(memory::skills))
        .route("/api/settings", post(settings::settings))
        .route("/api/test-model", post(settings::test_model))
        .route("/api/rotate-token", post(settings::rotate_token))
        .route("/api/notices", post(notices::notices))
        .route("/api/confirm", post(notices::confirm))
        .route("/api/restart", end(Ending::Restart))
        .route("/api/shutdown", end(Ending::Exit))
        .with_state(site)
}

/// Any failure, answered as `{"error": text}`.
struct Refusal(anyhow::Error);

type Answer = Result<Json<Value>, Refusal>;

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, Json(json!({ "error": format!("{:#}", self.0) }))).into_response()
    }
}

/// A JSON body whose faults are answered like any other.
struct Input<T>(T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Input<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let parsed = Json::from_request(request, state).await.map_err(|fault| anyhow::anyhow!(fault.body_text()))?;
        Ok(Self(parsed.0))
    }
}
