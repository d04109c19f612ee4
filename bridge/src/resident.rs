//! The one process that owns a data folder: how it says so, and how other commands find or start it.

use std::{
    fs::File,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, anyhow, bail};
use semver::Version;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    paths::{Paths, write_atomically},
    secrets,
};

const POLL: Duration = Duration::from_millis(25);
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Serialize, Deserialize)]
struct Address {
    version: u32,
    pid: u32,
    url: String,
    /// The program's version. The first release wrote none.
    program: Option<String>,
    /// Whether `echo-loop mcp` started it.
    #[serde(default)]
    detached: bool,
}

pub(crate) fn this_version() -> Version {
    env!("CARGO_PKG_VERSION").parse().expect("cargo takes only semantic versions")
}

/// Held by the process that runs the bot. The system frees it even after a crash.
pub(crate) struct Ownership {
    _lock: File,
    address_file: PathBuf,
}

impl Ownership {
    pub(crate) async fn take(paths: &Paths) -> anyhow::Result<Self> {
        let lock =
            File::create(paths.lock_file()).with_context(|| format!("could not write to {}", paths.data.display()))?;
        // Another command's probe holds the lock for a moment.
        for _ in 0..10 {
            if lock.try_lock().is_ok() {
                let _ = std::fs::remove_file(paths.address_file());
                return Ok(Self { _lock: lock, address_file: paths.address_file() });
            }
            tokio::time::sleep(POLL).await;
        }
        let folder = paths.data.display();
        bail!("echo-loop is already running on {folder}. End it with `echo-loop stop`, or use another --data-dir.")
    }

    /// Lets other commands attach, and returns the URL that they will use.
    pub(crate) fn announce(&self, mut listening: SocketAddr, detached: bool) -> anyhow::Result<String> {
        match listening.ip() {
            IpAddr::V4(ip) if ip.is_unspecified() => listening.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(ip) if ip.is_unspecified() => listening.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        let (url, program) = (format!("http://{listening}"), Some(this_version().to_string()));
        let address = Address { version: 1, pid: std::process::id(), url, program, detached };
        write_atomically(&self.address_file, &serde_json::to_string(&address)?)?;
        Ok(address.url)
    }

    /// Makes other commands wait for this process to end.
    pub(crate) fn withdraw(&self) {
        let _ = std::fs::remove_file(&self.address_file);
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        self.withdraw();
    }
}

pub(crate) fn is_running(paths: &Paths) -> bool {
    File::open(paths.lock_file())
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(std::fs::TryLockError::WouldBlock)))
}

fn read_address(paths: &Paths) -> Option<Address> {
    serde_json::from_slice(&std::fs::read(paths.address_file()).ok()?).ok()
}

/// The running process, as another command reaches it.
#[derive(Clone)]
pub(crate) struct Resident {
    pub(crate) url: String,
    pub(crate) token: String,
    pub(crate) version: Option<Version>,
    pub(crate) is_detached: bool,
    pid: u32,
    http: reqwest::Client,
}

impl Resident {
    /// `None` when nothing runs on the data folder. Waits for a process that is starting or ending.
    pub(crate) async fn find(paths: &Paths) -> anyhow::Result<Option<Self>> {
        let started = Instant::now();
        while is_running(paths) {
            if let Some(Address { url, pid, program, detached, .. }) = read_address(paths) {
                let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
                let token = secrets::token_in_use(paths).await?;
                let version = program.and_then(|version| version.parse().ok());
                return Ok(Some(Self { url, token, version, is_detached: detached, pid, http }));
            }
            if started.elapsed() > PATIENCE {
                bail!("a process holds {} but does not answer. End it, then try again.", paths.data.display());
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(None)
    }

    pub(crate) async fn require(paths: &Paths) -> anyhow::Result<Self> {
        let not_running = || format!("no bot is running on {}. Start one with `echo-loop run`.", paths.data.display());
        Self::find(paths).await?.with_context(not_running)
    }

    /// For a process that has been asked to end. It returns once `find` no longer gives this one.
    pub(crate) async fn wait_for_end(&self, paths: &Paths) {
        while is_running(paths) && read_address(paths).is_some_and(|address| address.pid == self.pid) {
            tokio::time::sleep(POLL).await;
        }
    }

    /// When two commands race, the lock lets one new process live, and both attach to it.
    pub(crate) async fn find_or_start(paths: &Paths, flags: Vec<String>) -> anyhow::Result<Self> {
        if let Some(resident) = Self::find(paths).await? {
            return Ok(resident);
        }
        let mut child = tokio::process::Command::from(detached(paths, flags)?).spawn()?;
        loop {
            let has_ended = tokio::time::timeout(POLL, child.wait()).await.is_ok();
            if let Some(resident) = Self::find(paths).await? {
                return Ok(resident);
            }
            if has_ended {
                let log = std::fs::read_to_string(paths.log_file()).unwrap_or_default();
                let cause = log.rsplit_once("error: ").map_or("it gave no reason", |(_, cause)| cause.trim());
                bail!("the bot did not start: {cause}");
            }
        }
    }

    pub(crate) async fn send(&self, route: &str, body: &impl Serialize) -> anyhow::Result<reqwest::Response> {
        let request = self.http.post(format!("{}/api/{route}", self.url)).bearer_auth(&self.token).json(body);
        let response = request.send().await.context("the running bot did not answer")?;
        if response.status().is_success() {
            return Ok(response);
        }
        let text = response.text().await?;
        let message =
            serde_json::from_str::<Value>(&text).ok().and_then(|body| Some(body["error"].as_str()?.to_owned()));
        Err(anyhow!(message.unwrap_or(text)))
    }

    pub(crate) async fn post<T: DeserializeOwned>(&self, route: &str, body: &impl Serialize) -> anyhow::Result<T> {
        Ok(self.send(route, body).await?.json().await?)
    }
}

/// `echo-loop run`, set apart so that a client that ends its own children leaves the bot online.
fn detached(paths: &Paths, flags: Vec<String>) -> anyhow::Result<Command> {
    const LONGEST_LOG: u64 = 1 << 20;
    paths.create_data_folder()?;
    if paths.log_file().metadata().is_ok_and(|log| log.len() > LONGEST_LOG) {
        std::fs::remove_file(paths.log_file())?;
    }
    let log = File::options().create(true).append(true).open(paths.log_file())?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["run", "--resident"]).args(paths.to_arguments()).args(flags);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    #[cfg(unix)]
    // SAFETY: `setsid` is safe to call between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::setsid();
            Ok(())
        });
    }
    #[cfg(windows)]
    {
        const DETACHED_IN_A_NEW_GROUP: u32 = 0x8 | 0x200;
        std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_IN_A_NEW_GROUP);
    }
    Ok(command)
}
