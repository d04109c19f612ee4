//! The built `echo-loop` binary, in a home folder of its own.

use std::{
    path::{Path, PathBuf},
    process::{Output, Stdio},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::{Child, Command};

pub const TOKEN: &str = "test-token-0123456789abcdef";
const PATIENCE: Duration = Duration::from_secs(90);

/// `ECHO_LOOP_BIN`, or the binary beside the running test.
pub fn binary() -> PathBuf {
    let path = std::env::var_os("ECHO_LOOP_BIN").map(PathBuf::from).unwrap_or_else(|| {
        let test = std::env::current_exe().unwrap();
        test.ancestors().nth(2).unwrap().join(format!("echo-loop{}", std::env::consts::EXE_SUFFIX))
    });
    assert!(path.exists(), "{} is missing: run `cargo build -p echo-loop` first", path.display());
    path
}

/// Polls until `probe` gives a value, and fails the test with `what` if it never does.
pub async fn eventually<T>(what: &str, probe: impl AsyncFnMut() -> Option<T>) -> T {
    within_patience(probe).await.unwrap_or_else(|| panic!("timed out waiting for {what}"))
}

/// Polls until `probe` gives a value, or a test has waited long enough.
pub async fn within_patience<T>(mut probe: impl AsyncFnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let value = probe().await;
        if value.is_some() || Instant::now() >= deadline {
            return value;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// A user's machine: data, key and temp folders that vanish with it.
pub struct Home(TempDir);

impl Default for Home {
    fn default() -> Self {
        Self::new()
    }
}

impl Home {
    pub fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        std::fs::create_dir_all(home.data_dir()).unwrap();
        std::fs::create_dir_all(home.path().join("tmp")).unwrap();
        #[cfg(unix)]
        home.share_cache();
        home
    }

    /// Otherwise each bot compiles the script engine, which is most of a test's CPU time in a debug build.
    #[cfg(unix)]
    fn share_cache(&self) {
        let target = std::env::current_exe().unwrap().ancestors().nth(3).unwrap().to_owned();
        let (shared, caches) = (target.join("tmp/sandbox-cache"), self.path().join(".cache"));
        std::fs::create_dir_all(&shared).unwrap();
        std::fs::create_dir_all(&caches).unwrap();
        std::os::unix::fs::symlink(shared, caches.join("echo-loop")).unwrap();
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn data_dir(&self) -> PathBuf {
        self.path().join("data")
    }

    pub fn write_config(&self, toml: &str) {
        std::fs::write(self.data_dir().join("config.toml"), toml).unwrap();
    }

    /// The binary with these arguments and none of the machine's settings or keys.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).arg("--data-dir").arg(self.data_dir()).stdin(Stdio::null()).kill_on_drop(true);
        command
            .env_clear()
            .env("HOME", self.path())
            .env("TMPDIR", self.path().join("tmp"))
            .env("ECHO_LOOP_TOKEN", TOKEN);
        command.envs(["PATH", "RUST_LOG"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
    }

    pub async fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().await.unwrap()
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub async fn stdout(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments).await;
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub async fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.stdout(&[arguments, &["--json"]].concat()).await).unwrap()
    }

    /// Starts `echo-loop run` against a server on loopback, and waits until it serves HTTP.
    /// Unless the flags say otherwise it has no embedding model, and no model without `--llm-url`.
    pub async fn run(&self, server_port: u16, flags: &[&str]) -> App {
        let server = format!("127.0.0.1:{server_port}");
        let mut command = self.command(&[&["run", "--server", &server, "--listen", "127.0.0.1:0"], flags].concat());
        if !flags.contains(&"--embeddings") {
            command.args(["--embeddings", "none"]);
        }
        if !flags.contains(&"--llm-url") && !flags.contains(&"--no-llm") {
            command.arg("--no-llm");
        }
        App::start(command, self.path().join("run.log")).await
    }

    /// Every file under the home folder whose bytes contain `text`.
    pub fn files_containing(&self, text: &str) -> Vec<PathBuf> {
        let (mut folders, mut found) = (vec![self.path().to_owned()], Vec::new());
        while let Some(folder) = folders.pop() {
            for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                if path.is_dir() {
                    folders.push(path);
                } else if std::fs::read(&path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text)) {
                    found.push(path);
                }
            }
        }
        found
    }
}

/// A running `echo-loop run`. It is killed on drop, and its log is shown if the test fails.
pub struct App {
    child: Child,
    log: PathBuf,
    http: reqwest::Client,
    /// Such as `http://127.0.0.1:40000`.
    pub url: String,
}

impl App {
    pub async fn start(mut command: Command, log: PathBuf) -> Self {
        let file = std::fs::File::create(&log).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let mut app = Self { child, log, http, url: String::new() };
        let log = eventually("the start-up lines", async || {
            assert!(app.is_running(), "echo-loop ended at start");
            Some(app.log()).filter(|log| log.contains("\nReady"))
        })
        .await;
        let address = log.lines().find_map(|line| line.strip_prefix("MCP:")).unwrap();
        app.url = address.split_whitespace().next().unwrap().trim_end_matches("/mcp").to_owned();
        app
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Everything it has printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// Posts to a route under `/api` as the owner. An error is its message.
    pub async fn api(&self, route: &str, body: Value) -> Result<Value, String> {
        let request = self.http.post(format!("{}/api/{route}", self.url)).bearer_auth(TOKEN).json(&body);
        let response = request.send().await.map_err(|error| error.to_string())?;
        let (ok, text) = (response.status().is_success(), response.text().await.map_err(|error| error.to_string())?);
        let body: Value = serde_json::from_str(&text).map_err(|_| text)?;
        if ok { Ok(body) } else { Err(body["error"].as_str().unwrap_or_default().to_owned()) }
    }

    /// Calls a tool on the first bot, as an owner's order.
    pub async fn tool(&self, name: &str, arguments: Value) -> Result<Value, String> {
        self.api("tool", json!({ "name": name, "arguments": arguments })).await
    }

    /// Waits until every bot is in the world.
    pub async fn online(&self) {
        eventually("the bots to be online", async || {
            let state = self.api("state", json!({})).await.ok()?;
            state["bots"].as_array()?.iter().all(|bot| bot["status"]["online"] == true).then_some(())
        })
        .await;
    }

    /// Sends a signal and waits for the exit. True if the exit was clean.
    #[cfg(unix)]
    pub async fn signal(&mut self, signal: i32) -> bool {
        // SAFETY: `kill` has no memory effects, and the id is our own child's.
        unsafe { libc::kill(self.pid() as i32, signal) };
        self.exit().await
    }

    /// Waits for the exit. True if it was clean.
    pub async fn exit(&mut self) -> bool {
        tokio::time::timeout(PATIENCE, self.child.wait()).await.expect("echo-loop did not exit").unwrap().success()
    }

    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }
}

impl Drop for App {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- echo-loop's log ---\n{}", self.log());
        }
    }
}
