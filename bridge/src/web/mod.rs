//! The dashboard, and the `/api` routes that it and the commands use.

mod assets;
mod building;
mod live;
mod memory;
mod notices;
mod orders;
mod process;
mod schema;
mod settings;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, FromRequest, Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use parking_lot::Mutex;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::watch;

pub(crate) use self::{assets::pages, process::Retirement};
use crate::{cli::Flags, companion::Team, lan::Lan, paths::Paths};

/// The largest file that an import takes, with the fields that each row gains.
const LARGEST_IMPORT: usize = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exit,
    Restart,
}

pub(crate) struct Site {
    team: Arc<Team>,
    paths: Paths,
    flags: Flags,
    pub(crate) ending: watch::Sender<Option<Ending>>,
    /// The world that an owner has picked, for the restart that joins it.
    pub(crate) picked_lan: Mutex<Option<Lan>>,
    /// Why the bots run with the settings from before the last restart.
    restart_problem: Option<String>,
    /// Held while the config file is read, changed and written.
    saving: tokio::sync::Mutex<()>,
    /// Held while LAN worlds are listened for. Two sockets on one port may each get only some announcements.
    listening: tokio::sync::Mutex<()>,
}

impl Site {
    pub(crate) fn new(
        team: Arc<Team>,
        paths: Paths,
        flags: Flags,
        ending: watch::Sender<Option<Ending>>,
        restart_problem: Option<String>,
    ) -> Self {
        Self {
            team,
            paths,
            flags,
            ending,
            picked_lan: Mutex::default(),
            restart_problem,
            saving: Default::default(),
            listening: Default::default(),
        }
    }
}

type Shared = State<Arc<Site>>;

/// The token is in the fragment, which a browser sends to no server.
pub(crate) fn sign_in_link(url: &str, token: &str) -> String {
    format!("{url}/#token={}", url::form_urlencoded::byte_serialize(token.as_bytes()).collect::<String>())
}

/// These routes belong behind the guard, which checks for the full token.
pub(crate) fn api(site: Arc<Site>) -> Router {
    Router::new()
        .route("/api/state", post(live::state))
        .route("/api/feed", post(live::feed))
        .route("/api/chat", post(orders::chat))
        .route("/api/answer", post(orders::answer))
        .route("/api/tool", post(orders::tool))
        .route("/api/order", post(orders::order))
        .route("/api/memory", post(memory::request).layer(DefaultBodyLimit::max(LARGEST_IMPORT)))
        .route("/api/export", post(memory::export))
        .route("/api/backup", post(memory::backup))
        .route("/api/skills", post(memory::skills))
        .route("/api/schematic", post(building::schematic).layer(DefaultBodyLimit::max(building::LARGEST_SCHEMATIC)))
        .route("/api/ground", post(building::ground))
        .route("/api/settings", post(settings::settings))
        .route("/api/test-model", post(settings::test_model))
        .route("/api/revoke", post(settings::revoke))
        .route("/api/rotate-token", post(settings::rotate_token))
        .route("/api/notices", post(notices::notices))
        .route("/api/confirm", post(notices::confirm))
        .route("/api/restart", post(process::restart))
        .route("/api/shutdown", post(process::shutdown))
        .route("/api/retire", post(process::retire))
        .route("/api/lan", post(process::lan_worlds))
        .route("/api/join-lan", post(process::join_lan))
        .route("/api/schema", post(schema::schema))
        .with_state(site)
}

/// Any failure.
#[derive(Serialize)]
struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    error: String,
    /// The setting that is at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
}

type Answer<T = Value> = Result<Json<T>, Refusal>;

impl Refusal {
    fn of_field(key: &str, error: anyhow::Error) -> Self {
        Self { field: Some(key.into()), ..error.into() }
    }

    /// The sender has not seen the setting's present value.
    fn stale(key: &str) -> Self {
        let error = anyhow::anyhow!("{key} was changed elsewhere, so nothing was saved. Read the settings again.");
        Self { status: StatusCode::CONFLICT, ..Self::of_field(key, error) }
    }
}

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self { status: StatusCode::BAD_REQUEST, error: format!("{:#}", error.into()), field: None }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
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
