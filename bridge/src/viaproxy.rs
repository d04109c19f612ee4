//! Starts and supervises the user's ViaProxy, which translates 26.1 to the server's version.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use echo_game::ServerAddress;
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(crate) struct ViaProxy {
    jar: PathBuf,
    extra_arguments: Vec<String>,
    server: ServerAddress,
    pub(crate) address: SocketAddr,
}

impl ViaProxy {
    /// Checks the jar and Java, and picks a loopback port.
    pub(crate) async fn prepare(
        jar: &Path,
        extra_arguments: &[String],
        server: &ServerAddress,
    ) -> anyhow::Result<Self> {
        let remedy = "Download it from https://github.com/ViaVersion/ViaProxy/releases and pass its path to --viaproxy";
        ensure!(jar.is_file(), "there is no ViaProxy jar at {}. {remedy}.", jar.display());
        let java = Command::new("java").arg("-version").stdin(Stdio::null()).output().await;
        ensure!(java.is_ok(), "ViaProxy needs Java, and `java` is not on the PATH. Install Java 17 or later.");
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        Ok(Self {
            jar: std::path::absolute(jar)?,
            extra_arguments: extra_arguments.to_vec(),
            server: server.clone(),
            address,
        })
    }

    /// Runs ViaProxy until `shutdown`, starting it again whenever it ends.
    pub(crate) async fn supervise(self, shutdown: CancellationToken) {
        let mut pause = Duration::from_secs(1);
        shutdown
            .run_until_cancelled(async {
                loop {
                    let started = Instant::now();
                    let Err(error) = self.run_once().await;
                    if started.elapsed() > LONGEST_PAUSE {
                        pause = Duration::from_secs(1);
                    }
                    tracing::warn!("{error:#} Trying again in {} s.", pause.as_secs());
                    tokio::time::sleep(pause).await;
                    pause = (pause * 2).min(LONGEST_PAUSE);
                }
            })
            .await;
    }

    async fn run_once(&self) -> anyhow::Result<std::convert::Infallible> {
        let info = echo_game::ping(&self.server)
            .await
            .map_err(anyhow::Error::msg)
            .context("ViaProxy waits for the server's version")?;
        let mut command = Command::new("java");
        command.arg("-DskipUpdateCheck").arg("-jar").arg(&self.jar).arg("cli");
        command.args(["--bind-address", &self.address.to_string(), "--target-address", &self.server.to_string()]);
        // Without a version, ViaProxy detects one itself.
        command.args(version_in(&info.version).into_iter().flat_map(|version| ["--target-version", version]));
        // ViaProxy keeps its accounts and logs in its working folder, and reads commands from stdin.
        command.args(&self.extra_arguments).current_dir(self.jar.parent().unwrap_or(Path::new(".")));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
        let mut child = command.spawn().context("ViaProxy did not start")?;
        let _open_stdin = child.stdin.take();
        tracing::info!("ViaProxy is starting on {}", self.address);
        let status = child.wait().await?;
        anyhow::bail!("ViaProxy ended ({status}). Its log is in the logs folder beside the jar.")
    }
}

/// The game version in a name such as "Paper 26.4.1" or "Velocity 1.7.2-26.4".
fn version_in(name: &str) -> Option<&str> {
    let is_version = |word: &&str| word.contains('.') && word.split('.').all(|part| part.parse::<u16>().is_ok());
    name.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '.').next().filter(is_version)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_is_found_in_a_server_s_name() {
        for (name, version) in [
            ("26.4.1", Some("26.4.1")),
            ("Paper 26.2", Some("26.2")),
            ("Velocity 1.7.2-26.4", Some("26.4")),
            ("BungeeCord 1.8.x-26.x", None),
            ("", None),
        ] {
            assert_eq!(super::version_in(name), version, "{name}");
        }
    }
}
