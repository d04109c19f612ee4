//! Reaches another server: starts its program, or opens its URL.

use std::{process::Stdio, sync::Arc, time::Duration};

use rmcp::{
    ClientHandler, RoleClient,
    model::{ClientConfig, Implementation, ProtocolVersion},
    service::{ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService},
    transport::{StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig},
};
use tokio::{
    process::{Child, Command},
    sync::Notify,
};

use super::ServerConfig;

/// `npx` and `uvx` download a server when it is first started.
const START_TIME: Duration = Duration::from_secs(120);
/// What any program needs of the environment. Our keys and passphrase are not among them.
const USUAL_VARIABLES: &str = "PATH HOME USER LOGNAME SHELL TERM LANG TMPDIR APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH \
                               PATHEXT PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE";

/// Our side of the conversation. It offers the server nothing: no model, no files and no questions.
#[derive(Clone, Default)]
pub(super) struct Listener {
    pub(super) tools_changed: Arc<Notify>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(Default::default(), Implementation::new("echo-loop", env!("CARGO_PKG_VERSION")))
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.notify_one();
    }
}

pub(super) struct Connection {
    pub(super) service: RunningService<RoleClient, Listener>,
    /// Dropping it ends the program.
    _program: Option<Child>,
}

/// The older handshake comes first, because some older servers end at a message that they do not know.
pub(super) async fn connect(config: &ServerConfig) -> Result<Connection, String> {
    let newest = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let either = async {
        match connect_by(config, ClientLifecycleMode::Initialize).await {
            Err(problem) => connect_by(config, newest).await.map_err(|_| problem),
            connected => connected,
        }
    };
    tokio::time::timeout(START_TIME, either).await.map_err(|_| "it did not answer in two minutes")?
}

async fn connect_by(config: &ServerConfig, mode: ClientLifecycleMode) -> Result<Connection, String> {
    let listener = Listener::default();
    let (service, program) = match &config.command {
        Some(command) => {
            let mut program = start(config, command).map_err(|error| format!("{command} did not start: {error}"))?;
            let pipes = program.stdout.take().zip(program.stdin.take()).ok_or("it has no pipes")?;
            (listener.serve_with_lifecycle(pipes, mode).await, Some(program))
        }
        None => (listener.serve_with_lifecycle(over_http(config)?, mode).await, None),
    };
    Ok(Connection { service: service.map_err(|error| error.to_string())?, _program: program })
}

fn start(config: &ServerConfig, command: &str) -> std::io::Result<Child> {
    let names = USUAL_VARIABLES.split(' ').chain(config.pass_env.iter().map(String::as_str));
    let inherited = names.filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut program = Command::new(command);
    program.args(&config.args).env_clear().envs(inherited).envs(&config.env);
    // Its log may quote players, and ours must not.
    program.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()
}

fn over_http(config: &ServerConfig) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let url = config.url.as_deref().unwrap_or_default().trim();
    let mut settings = StreamableHttpClientTransportConfig::with_uri(url);
    if let Some(name) = &config.api_key_env {
        let token = std::env::var(name).map_err(|_| "the variable that api_key_env names is not set")?;
        settings = settings.auth_header(token.trim());
    }
    // A redirect, or a proxy of plain requests, would get the token.
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let is_plain = url::Url::parse(url).is_ok_and(|url| url.scheme() == "http");
    let client = if is_plain { client.no_proxy().tls_certs_only([]) } else { client };
    Ok(StreamableHttpClientTransport::with_client(client.build().map_err(|error| error.to_string())?, settings))
}
