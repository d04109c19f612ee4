//! A Node program in `tests/world`, driven by JSON lines on its stdin and stdout.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;

/// Generous, since tests share a loaded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);
/// The id under which the program reports that it has started.
const READY: u64 = 0;

#[derive(Default)]
struct Inbox {
    waiting: HashMap<u64, oneshot::Sender<Value>>,
    /// Lines that answer no request.
    events: Vec<Value>,
    ended: bool,
}

pub(crate) struct Channel {
    child: Child,
    stdin: Mutex<Option<ChildStdin>>,
    reader: Option<JoinHandle<()>>,
    inbox: Arc<Mutex<Inbox>>,
    last_id: AtomicU64,
}

impl Channel {
    /// Starts the program, and returns what it reported once ready.
    pub(crate) async fn start(program: &str, args: &[String]) -> (Self, Value) {
        let tests = Path::new(env!("CARGO_MANIFEST_DIR"));
        let node = tests.join("../node_modules/.bin/node");
        let mut child = Command::new(&node)
            .arg(tests.join("world").join(program))
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {}: {error}. Run `npm ci` first.", node.display()));
        let (ready, started) = oneshot::channel();
        let inbox = Arc::new(Mutex::new(Inbox { waiting: HashMap::from([(READY, ready)]), ..Inbox::default() }));
        let (stdout, shared) = (child.stdout.take().expect("stdout is piped"), inbox.clone());
        let reader = Some(thread::spawn(move || read_lines(stdout, &shared)));
        let channel = Self { stdin: Mutex::new(child.stdin.take()), child, reader, inbox, last_id: READY.into() };
        (channel, answer(started).await.unwrap_or_else(|error| panic!("{program} did not start: {error}")))
    }

    pub(crate) async fn try_call(&self, op: &str, args: Value) -> Result<Value, String> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (sender, receiver) = oneshot::channel();
        if let Some(mut inbox) = self.inbox.lock().ok().filter(|inbox| !inbox.ended) {
            inbox.waiting.insert(id, sender);
        } else {
            return Err("the process has ended".into());
        }
        if let Some(stdin) = self.stdin.lock().unwrap().as_mut() {
            let line = format!("{}\n", json!({ "id": id, "op": op, "args": args }));
            stdin.write_all(line.as_bytes()).map_err(|error| error.to_string())?;
        }
        answer(receiver).await
    }

    pub(crate) async fn call<T: DeserializeOwned>(&self, op: &str, args: Value) -> T {
        let result = self.try_call(op, args.clone()).await.unwrap_or_else(|error| panic!("{op} {args}: {error}"));
        T::deserialize(&result).unwrap_or_else(|error| panic!("{op} {args} returned {result}: {error}"))
    }

    pub(crate) fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Ends the program, and returns the events that it reported.
    pub(crate) fn stop(&mut self) -> Vec<Value> {
        // Closing stdin asks it to leave, which lets its last lines arrive.
        self.stdin.lock().unwrap().take();
        let asked = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && asked.elapsed() < Duration::from_secs(5) {
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
        if let Some(reader) = self.reader.take() {
            let _ = reader.join();
        }
        std::mem::take(&mut self.inbox.lock().unwrap().events)
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.stop();
    }
}

fn read_lines(stdout: ChildStdout, inbox: &Mutex<Inbox>) {
    for line in BufReader::new(stdout).lines().map_while(Result::ok) {
        let Ok(message) = serde_json::from_str::<Value>(&line) else { continue };
        let mut inbox = inbox.lock().unwrap();
        match message["id"].as_u64() {
            Some(id) => drop(inbox.waiting.remove(&id).map(|waiting| waiting.send(message))),
            None => inbox.events.push(message),
        }
    }
    let mut inbox = inbox.lock().unwrap();
    inbox.ended = true;
    inbox.waiting.clear();
}

async fn answer(receiver: oneshot::Receiver<Value>) -> Result<Value, String> {
    let answer = tokio::time::timeout(PATIENCE, receiver).await.map_err(|_| "no answer in time")?;
    let mut message = answer.map_err(|_| "the process has ended")?;
    match message["error"].as_str() {
        Some(error) => Err(error.into()),
        None => Ok(message["result"].take()),
    }
}
