//! Game events as log messages, for clients before 2026-07-28 that ask with `logging/setLevel`.
#![expect(deprecated, reason = "the revisions that have logging are still served")]

use echo_tools::{Event, EventLog};
use rmcp::{
    Peer, RoleServer,
    model::{LoggingLevel, LoggingMessageNotificationParam},
};

fn level_of(event: &Event) -> LoggingLevel {
    match event {
        Event::Death { .. } | Event::Offline { .. } => LoggingLevel::Error,
        Event::Harm { .. } | Event::JobEnded { ok: false, .. } => LoggingLevel::Warning,
        Event::Chat(_) | Event::Notice { .. } => LoggingLevel::Notice,
        _ => LoggingLevel::Info,
    }
}

/// Sends one bot's events after `cursor`, until the client is gone.
pub(crate) async fn forward(bot: String, log: EventLog, mut cursor: u64, least: LoggingLevel, peer: Peer<RoleServer>) {
    loop {
        let page = log.next(cursor, 100).await;
        cursor = page.cursor;
        for logged in page.events.iter().filter(|logged| level_of(&logged.event) as u8 >= least as u8) {
            let mut message = LoggingMessageNotificationParam::new(level_of(&logged.event), serde_json::json!(logged));
            message.logger = Some(bot.clone());
            if peer.notify_logging_message(message).await.is_err() {
                return;
            }
        }
    }
}
