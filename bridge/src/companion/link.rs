//! What the connection can vouch for: whose names are proved, and whether a line went out.

use echo_tools::{Event, EventLog, ToolError, is_public_host};

use super::presence::Presence;

impl Presence {
    /// The connection does not yet tell, so no name counts as proved.
    pub(super) fn proves_name(&self, _player: &str) -> bool {
        false
    }

    pub(super) fn server_is_public(&self) -> bool {
        is_public_host(self.common.config().server.host())
    }

    pub(super) fn is_allowed_command(&self, message: &str) -> bool {
        let starts_with =
            |allowed: &String| message[1..].split_whitespace().eq(allowed.trim_start_matches('/').split_whitespace());
        self.common.config().game.chat.allowed_commands.iter().any(starts_with)
    }

    /// Queues a message. The future ends once its last line has gone out, or the connection has.
    pub(super) fn send(
        &self,
        text: &str,
        to: Option<&str>,
    ) -> Result<impl Future<Output = Result<(), ToolError>> + use<>, ToolError> {
        let log: EventLog = self.events.clone();
        let mut cursor = log.cursor();
        self.bot.say(text, to)?;
        let (whole, addressee) = (text.trim().to_owned(), to.map(str::to_owned));
        Ok(async move {
            loop {
                let page = log.poll(cursor, 64, std::time::Duration::from_secs(45)).await;
                if page.events.is_empty() {
                    return Ok(());
                }
                cursor = page.cursor;
                for logged in page.events {
                    match logged.event {
                        Event::Said { text, to } if to == addressee && whole.ends_with(text.as_str()) => return Ok(()),
                        Event::Offline { reason } => return Err(ToolError::offline(reason)),
                        _ => {}
                    }
                }
            }
        })
    }
}
