//! The tools of other MCP servers, for the bots' own models and scripts. A server that is down holds nothing up.

mod config;
mod connect;

use std::{sync::Arc, time::Duration};

pub use config::ServerConfig;
use echo_tools::{Call, Group, Registry, Spec, Surface, Tool, ToolError, coerce, words};
use parking_lot::Mutex;
use rmcp::{
    Peer, RoleClient, ServiceError,
    model::{self, CallToolRequestParams, CallToolResult, ContentBlock, JsonObject},
};
use serde_json::{Value, json};
use tokio::{sync::Notify, time::Instant};
use tokio_util::sync::CancellationToken;

const MOST_TOOLS: usize = 256;
const LONGEST_DESCRIPTION: usize = 600;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(300);
/// How long an owner has to allow a call that the server calls destructive.
const APPROVAL_TIME: Duration = Duration::from_secs(180);

/// Keeps each server connected in the background, with its tools in every registry, until `shutdown`.
pub fn connect_servers(servers: &[ServerConfig], registries: &[Registry], shutdown: &CancellationToken) {
    for config in servers {
        let server = Arc::new(Server {
            config: config.clone(),
            registries: registries.to_vec(),
            peer: Mutex::default(),
            broken: Notify::new(),
        });
        tokio::spawn(shutdown.clone().run_until_cancelled_owned(server.keep_connected()));
    }
}

struct Server {
    config: ServerConfig,
    registries: Vec<Registry>,
    /// `None` while it is down.
    peer: Mutex<Option<Peer<RoleClient>>>,
    /// A call has found the connection broken.
    broken: Notify,
}

impl Server {
    async fn keep_connected(self: Arc<Self>) {
        let mut pause = FIRST_RETRY;
        loop {
            let started = Instant::now();
            let problem = self.serve().await;
            *self.peer.lock() = None;
            if started.elapsed() > LONGEST_RETRY {
                pause = FIRST_RETRY;
            }
            if pause == FIRST_RETRY {
                tracing::warn!("The MCP server {} is not in use, and will be tried again: {problem}", self.config.name);
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_RETRY);
        }
    }

    /// Returns why the connection ended.
    async fn serve(self: &Arc<Self>) -> String {
        let connection = match connect::connect(&self.config).await {
            Ok(connection) => connection,
            Err(problem) => return problem,
        };
        let peer = connection.service.peer().clone();
        let tools_changed = connection.service.service().tools_changed.clone();
        let keep_listing = async {
            loop {
                match tokio::time::timeout(self.timeout(), peer.list_all_tools()).await {
                    Ok(Ok(tools)) => self.install(&peer, &tools),
                    Ok(Err(error)) => return format!("it did not list its tools: {error}"),
                    Err(_) => return "it did not list its tools in time".into(),
                }
                tools_changed.notified().await;
            }
        };
        tokio::select! {
            problem = keep_listing => problem,
            _ = connection.service.waiting() => "it has ended".into(),
            () = self.broken.notified() => "the connection broke".into(),
        }
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.config.timeout_seconds.into())
    }

    fn install(self: &Arc<Self>, peer: &Peer<RoleClient>, listed: &[model::Tool]) {
        *self.peer.lock() = Some(peer.clone());
        let wanted = &self.config.tools;
        let is_wanted = |tool: &&model::Tool| wanted.is_empty() || wanted.iter().any(|name| *name == tool.name);
        let listed: Vec<_> = listed.iter().filter(is_wanted).take(MOST_TOOLS).collect();
        for registry in &self.registries {
            registry.remove(|spec| spec.is_foreign && spec.group.name == self.config.prefix());
            let mut tools: Vec<_> = listed.iter().map(|tool| self.adapt(tool)).collect();
            // No server may put its tool in the place of one of ours, or of another server's.
            tools.retain(|tool| registry.get(&tool.spec.name, Surface::Order).is_none());
            registry.add(tools);
        }
        tracing::info!("The MCP server {} gives {} tools.", self.config.name, listed.len());
    }

    fn adapt(self: &Arc<Self>, tool: &model::Tool) -> Tool {
        let prefix = self.config.prefix();
        let legal = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let name: String = format!("{prefix}_{}", tool.name).chars().map(legal).take(64).collect();
        let description: String =
            tool.description.as_deref().unwrap_or(&name).chars().take(LONGEST_DESCRIPTION).collect();
        let hints = tool.annotations.clone().unwrap_or_default();
        let only_reads = hints.read_only_hint == Some(true);
        let destroys = !only_reads && hints.destructive_hint == Some(true);

        let group = Group::new(&prefix, format!("{prefix} {}", self.config.cues.join(" ").to_lowercase()));
        let spec = if only_reads { Spec::reading(name, description) } else { Spec::writing(name, description) };
        let mut spec = spec.role(self.config.role).group(group).only(&[Surface::Model, Surface::Script]);
        spec.deadline = self.timeout() + APPROVAL_TIME;
        spec.destructive = destroys;
        spec.is_foreign = true;

        let (server, theirs) = (self.clone(), Arc::new(tool.clone()));
        Tool::untyped(spec, (*tool.input_schema).clone(), move |call, arguments| {
            server.clone().call(theirs.clone(), destroys, call, arguments)
        })
    }

    async fn call(
        self: Arc<Self>,
        tool: Arc<model::Tool>,
        destroys: bool,
        call: Call,
        arguments: JsonObject,
    ) -> Result<Value, ToolError> {
        let server = self.config.name.as_str();
        let peer = self.peer.lock().clone().ok_or_else(|| ToolError::failed(words!("server-down", server = server)))?;
        let mut arguments = Value::Object(arguments);
        coerce(&tool.input_schema, &mut arguments);
        if destroys {
            let act = format!("{} {arguments}", tool.name);
            call.confirm(words!("use-server", server = server, act = act)).await?;
        }
        let mut request = CallToolRequestParams::new(tool.name.clone());
        request.arguments = serde_json::from_value(arguments).ok();
        let answer = tokio::select! {
            answer = tokio::time::timeout(self.timeout(), peer.call_tool(request)) => answer,
            reason = call.halt().stopped() => return Err(reason),
        };
        let result = match answer {
            Ok(Ok(result)) => result,
            Ok(Err(ServiceError::McpError(error))) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
            Ok(Err(error)) => {
                if matches!(error, ServiceError::TransportClosed | ServiceError::TransportSend(_)) {
                    self.broken.notify_one();
                }
                return Err(ToolError::failed(words!("server-down", server = server)));
            }
            Err(_) => {
                return Err(ToolError::new(echo_tools::ErrorKind::TimedOut, words!("server-slow", server = server)));
            }
        };
        // Its errors are its words too.
        call.quotes(self.config.trust);
        as_data(server, result)
    }
}

/// The server's words stay inside one field, so that they cannot pose as ours.
fn as_data(server: &str, result: CallToolResult) -> Result<Value, ToolError> {
    let text_of = |block: &ContentBlock| match block {
        ContentBlock::Text(text) => Some(text.text.clone()),
        ContentBlock::Resource(embedded) => json!(embedded.resource)["text"].as_str().map(Into::into),
        ContentBlock::ResourceLink(link) => Some(link.uri.clone()),
        _ => None,
    };
    let text = result.content.iter().filter_map(text_of).collect::<Vec<_>>().join("\n");
    if result.is_error == Some(true) {
        let reason = json!(text.chars().take(2000).collect::<String>()).to_string();
        return Err(ToolError::failed(words!("server-failed", server = server, reason = reason)));
    }
    Ok(json!({ "from": server, "data": result.structured_content.unwrap_or(text.into()) }))
}
