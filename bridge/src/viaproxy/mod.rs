//! ViaProxy, which translates between 26.1 and a server's version. It is fetched and started when a bot first needs it.

mod java;
mod process;
mod releases;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, ensure};
use async_trait::async_trait;
use echo_game::{Proxy, ServerAddress, ServerInfo, Tunnel};
use tokio::{runtime::Handle, sync::Mutex};

use self::process::{Installation, Process};
use crate::{config::Config, paths::Paths};

#[derive(Clone, Debug)]
pub(crate) struct ViaProxy(Arc<Supervisor>);

#[derive(Debug)]
struct Supervisor {
    /// The user's own jar. Every connection goes through it, since its settings may hold an account or a route.
    jar: Option<PathBuf>,
    extra_arguments: Vec<String>,
    may_download: bool,
    cache: PathBuf,
    /// The bots ask from the game's thread, which must not stall on hashing a jar.
    runtime: Handle,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    installation: Option<Installation>,
    /// One for each server. There are several only after a transfer has parted a team.
    processes: Vec<Process>,
}

impl ViaProxy {
    /// Starts nothing yet.
    pub(crate) fn new(paths: &Paths, config: &Config) -> anyhow::Result<Self> {
        if let Some(jar) = &config.viaproxy {
            let remedy = "Correct the path, or leave out --viaproxy and echo-loop fetches one";
            ensure!(jar.is_file(), "there is no ViaProxy jar at {}. {remedy}.", jar.display());
        }
        Ok(Self(Arc::new(Supervisor {
            jar: config.viaproxy.as_deref().map(std::path::absolute).transpose()?,
            extra_arguments: config.viaproxy_arguments.clone(),
            may_download: config.viaproxy_download,
            cache: paths.cache.join("viaproxy"),
            runtime: Handle::current(),
            state: Mutex::default(),
        })))
    }

    /// Ends every process. One that is still starting ends with the runtime.
    pub(crate) async fn stop(&self) {
        let Ok(mut state) = self.0.state.try_lock() else { return };
        futures::future::join_all(state.processes.drain(..).map(Process::stop)).await;
    }
}

#[async_trait]
impl Proxy for ViaProxy {
    async fn open(&self, server: &ServerAddress, info: Option<&ServerInfo>) -> Result<Option<Tunnel>, String> {
        let mismatch = info.and_then(ServerInfo::mismatch);
        let is_asked_for = self.0.jar.is_some() || names_option(&self.0.extra_arguments, "--target-version");
        if mismatch.is_none() && !is_asked_for {
            return Ok(None);
        }
        // ViaProxy finds the version by its protocol number. A name such as "Velocity 1.7.2-26.3" would mislead it.
        let version = info.filter(|info| info.protocol.is_none()).map(|info| info.version.clone());
        let (supervisor, server) = (self.0.clone(), server.clone());
        let opening = self.0.runtime.spawn(async move { supervisor.tunnel_to(server, version).await });
        let opened = opening.await.context("echo-loop is shutting down").flatten();
        opened.map(Some).map_err(|error| mismatch.map_or(format!("{error:#}"), |cause| format!("{cause} {error:#}")))
    }
}

impl Supervisor {
    async fn tunnel_to(&self, server: ServerAddress, version: Option<String>) -> anyhow::Result<Tunnel> {
        let state = &mut *self.state.lock().await;
        state.processes.retain_mut(Process::is_running);
        if let Some(process) = state.processes.iter().find(|process| process.serves(&server, version.as_deref())) {
            return Ok(process.tunnel());
        }
        state.processes.retain(Process::is_in_use);
        let installation = match &mut state.installation {
            Some(installation) => installation,
            missing => missing.insert(self.install().await?),
        };
        let process = Process::start(installation, server, version, &self.extra_arguments).await?;
        let tunnel = process.tunnel();
        state.processes.push(process);
        Ok(tunnel)
    }

    async fn install(&self) -> anyhow::Result<Installation> {
        let java = java::find().await?;
        if let Some(jar) = &self.jar {
            // ViaProxy keeps its accounts, plugins and logs in its working folder.
            let folder = jar.parent().unwrap_or(Path::new(".")).to_owned();
            return Ok(Installation { java, jar: jar.clone(), folder });
        }
        let jar = releases::VIAPROXY.fetch(&self.cache, self.may_download).await?;
        let plugin = releases::AUTH_PLUGIN.fetch(&self.cache, self.may_download).await?;
        let folder = self.cache.join("run");
        let copy_plugin = || {
            std::fs::create_dir_all(folder.join("plugins"))?;
            std::fs::copy(plugin, folder.join("plugins/ViaProxyOpenAuthMod.jar"))
        };
        copy_plugin().with_context(|| format!("Could not write to {}. Check its permissions", folder.display()))?;
        Ok(Installation { java, jar, folder })
    }
}

/// ViaProxy refuses an option that is given twice, so ours give way to the user's.
fn names_option(arguments: &[String], option: &str) -> bool {
    arguments.iter().any(|argument| argument.split('=').next() == Some(option))
}
