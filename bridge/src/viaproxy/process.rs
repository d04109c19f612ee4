//! One running ViaProxy, on loopback, in front of one server.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::PathBuf,
    process::Stdio,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use echo_game::{ServerAddress, Tunnel};
use tokio::{io::AsyncWriteExt, net::TcpStream, process::Child};

use super::{java, names_option};

/// It loads the data of every game version first, which is slow on a small machine.
const START_LIMIT: Duration = Duration::from_secs(120);
const STOP_LIMIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(super) struct Installation {
    pub(super) java: PathBuf,
    pub(super) jar: PathBuf,
    /// Its working folder.
    pub(super) folder: PathBuf,
}

#[derive(Debug)]
pub(super) struct Process {
    child: Child,
    server: ServerAddress,
    version: Option<String>,
    tunnel: Tunnel,
}

impl Installation {
    fn has_auth_plugin(&self) -> bool {
        let mut plugins = self.folder.join("plugins").read_dir().into_iter().flatten().flatten();
        plugins.any(|plugin| plugin.file_name().to_string_lossy().contains("OpenAuthMod"))
    }

    fn arguments(
        &self,
        address: SocketAddr,
        server: &ServerAddress,
        version: Option<&str>,
        extra: &[String],
    ) -> Vec<String> {
        let mut options = vec![
            ("--bind-address", address.to_string()),
            ("--target-address", server.to_string()),
            // The bot must see where a transfer leads, to keep its password from another host.
            ("--rewrite-transfer-packets", "false".into()),
        ];
        options.extend(version.map(|version| ("--target-version", version.to_owned())));
        if self.has_auth_plugin() && !names_option(extra, "--minecraft-account-index") {
            options.push(("--auth-method", "OPENAUTHMOD".into()));
        }
        options.retain(|(option, _)| !names_option(extra, option));
        options.into_iter().flat_map(|(option, value)| [option.to_owned(), value]).chain(extra.to_vec()).collect()
    }
}

impl Process {
    /// Returns once it takes connections.
    pub(super) async fn start(
        installation: &Installation,
        server: ServerAddress,
        version: Option<String>,
        extra_arguments: &[String],
    ) -> anyhow::Result<Self> {
        let Installation { java, jar, folder } = installation;
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let mut command = java::command(java);
        command.args(["-Xmx512m", "-DskipUpdateCheck", "-jar"]).arg(jar).arg("cli");
        command.args(installation.arguments(address, &server, version.as_deref(), extra_arguments));
        command.current_dir(folder).env("VP_RUN_DIR", folder);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // ViaProxy does not end when its stdin closes, so it would outlive a crash of ours.
        #[cfg(target_os = "linux")]
        // SAFETY: `prctl` is safe to call between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        tracing::info!("Running {} with {}, on {address}, to reach {server}.", jar.display(), java.display());
        let child = command.spawn().with_context(|| format!("{} did not start", java.display()))?;
        let mut process = Self { child, server, version, tunnel: Arc::new(address) };
        let see_log = format!("Its log is in {}.", folder.join("logs").display());
        let started = Instant::now();
        // It logs that it has started before it binds the port, so only the port can tell.
        while TcpStream::connect(address).await.is_err() {
            if let Some(status) = process.child.try_wait()? {
                bail!("ViaProxy ended as it started ({status}). {see_log}");
            }
            ensure!(started.elapsed() < START_LIMIT, "ViaProxy took no connection within two minutes. {see_log}");
            tokio::time::sleep(POLL).await;
        }
        Ok(process)
    }

    pub(super) fn serves(&self, server: &ServerAddress, version: Option<&str>) -> bool {
        self.server == *server && self.version.as_deref() == version
    }

    pub(super) fn tunnel(&self) -> Tunnel {
        self.tunnel.clone()
    }

    pub(super) fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.tunnel) > 1
    }

    pub(super) fn is_running(&mut self) -> bool {
        let status = self.child.try_wait().ok().flatten();
        status.inspect(|status| tracing::warn!("ViaProxy ended ({status}), and will be started again.")).is_none()
    }

    /// Asks it to end. If it does not, dropping the child kills it.
    pub(super) async fn stop(mut self) {
        if let Some(stdin) = &mut self.child.stdin
            && stdin.write_all(b"stop\n").await.is_ok()
        {
            let _ = tokio::time::timeout(STOP_LIMIT, self.child.wait()).await;
        }
    }
}
