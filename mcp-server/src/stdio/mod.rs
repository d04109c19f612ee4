//! MCP on stdio: a relay to the resident process, which it finds again if that goes away.

mod conversation;
mod tunnel;

use std::{io, time::Duration};

use conversation::{Conversation, failure};
use rmcp::model::ErrorCode;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tunnel::Tunnel;

use crate::Compat;

/// How long requests that are still open have to finish after stdin closes.
const LAST_ANSWERS: Duration = Duration::from_secs(5);

/// Where the resident process listens.
pub struct Resident {
    /// Such as `http://127.0.0.1:8765`.
    pub url: String,
    pub token: String,
}

/// What one client asks for itself. An HTTP client puts the same in its URL's query.
#[derive(serde::Serialize)]
pub struct Wishes {
    pub compat: Option<Compat>,
    /// The groups of tools to list, apart by commas.
    pub groups: Option<String>,
    /// The bot that is meant where none is named.
    pub bot: Option<String>,
}

/// Relays stdin and stdout until stdin closes. `connect` attaches to the resident or starts it: it is called at
/// once, and again when a request finds the resident gone. If it fails, requests are answered with its message.
pub async fn serve_stdio<F>(connect: impl Fn() -> F, wishes: Wishes) -> io::Result<()>
where
    F: Future<Output = Result<Resident, String>>,
{
    relay(tokio::io::stdin(), tokio::io::stdout(), async || Tunnel::open(&connect().await?, &wishes).await).await
}

async fn relay(
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
    open: impl AsyncFn() -> Result<Tunnel, String>,
) -> io::Result<()> {
    let first = open().await;
    let mut relay = Relay { output, conversation: Conversation::default(), tunnel: None, problem: None };
    relay.adopt(first);
    let mut lines = BufReader::new(input).split(b'\n');
    loop {
        tokio::select! {
            // A closed tunnel must be noticed before a request is sent into it.
            biased;
            reply = Tunnel::next(relay.tunnel.as_mut()) => relay.pass_back(reply).await?,
            line = lines.next_segment() => match line? {
                Some(line) => relay.pass_on(&line, &open).await?,
                None => break,
            },
        }
    }
    let _ = tokio::time::timeout(LAST_ANSWERS, relay.drain()).await;
    relay.problem.map_or(Ok(()), |problem| Err(io::Error::other(problem)))
}

struct Relay<W> {
    output: W,
    conversation: Conversation,
    tunnel: Option<Tunnel>,
    /// Why the last attempt to connect failed.
    problem: Option<String>,
}

impl<W: AsyncWrite + Unpin> Relay<W> {
    fn adopt(&mut self, attempt: Result<Tunnel, String>) {
        match attempt {
            Ok(tunnel) => {
                self.conversation.replay().iter().for_each(|message| _ = tunnel.send_if_it_fits(message));
                (self.tunnel, self.problem) = (Some(tunnel), None);
            }
            Err(problem) => {
                tracing::warn!("{problem}");
                self.problem = Some(problem);
            }
        }
    }

    async fn write(&mut self, message: &Value) -> io::Result<()> {
        self.output.write_all(format!("{message}\n").as_bytes()).await?;
        self.output.flush().await
    }

    async fn pass_on(&mut self, line: &[u8], open: &impl AsyncFn() -> Result<Tunnel, String>) -> io::Result<()> {
        let message = match conversation::parse(line) {
            Ok(Some(message)) => message,
            Ok(None) => return Ok(()),
            Err(refusal) => return self.write(&refusal).await,
        };
        let id = conversation::request_id(&message);
        if self.tunnel.is_none() && id.is_some() {
            self.adopt(open().await);
        }
        let (code, problem) = match &self.tunnel {
            Some(tunnel) if tunnel.send_if_it_fits(&message) => {
                self.conversation.sent(message);
                return Ok(());
            }
            Some(tunnel) => {
                let limit = tunnel.limit;
                (
                    ErrorCode::INVALID_REQUEST,
                    format!("The message is over {limit} bytes. Send less, or raise mcp.max_body_bytes."),
                )
            }
            None => (ErrorCode::INTERNAL_ERROR, self.problem.clone().unwrap_or_default()),
        };
        match id {
            Some(id) => self.write(&failure(id, code, &problem)).await,
            None => Ok(()),
        }
    }

    async fn pass_back(&mut self, reply: Option<Value>) -> io::Result<()> {
        match reply {
            Some(reply) if self.conversation.received(&reply) => self.write(&reply).await?,
            Some(_) => {}
            None => {
                self.tunnel = None;
                let problem = "echo-loop stopped before it answered. The next request starts it again.";
                for id in self.conversation.abandon() {
                    self.write(&failure(&id, ErrorCode::INTERNAL_ERROR, problem)).await?;
                }
            }
        }
        Ok(())
    }

    async fn drain(&mut self) -> io::Result<()> {
        while self.conversation.awaits_answers() {
            let reply = Tunnel::next(self.tunnel.as_mut()).await;
            self.pass_back(reply).await?;
        }
        Ok(())
    }
}
