//! Carries a `forget` or an `edit` beyond the store, to every copy that the process holds.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_tools::{Erasure, Forgetful};

use super::Team;

/// How long an erasure waits for a bot to catch up with what it has heard.
const CATCH_UP_TIME: Duration = Duration::from_secs(5);

#[async_trait]
impl Forgetful for Team {
    async fn settle(&self) {
        for companion in &self.companions {
            let newest = companion.registry.events().cursor();
            let mut handled = companion.last_event_handled.subscribe();
            let _ = tokio::time::timeout(CATCH_UP_TIME, handled.wait_for(|handled| *handled >= newest)).await;
            companion.journal.flush().await;
        }
    }

    async fn erase(&self, erasure: &Erasure) {
        let eraser = Arc::new(erasure.eraser());
        for companion in &self.companions {
            companion.agent.erase(&eraser).await;
            companion.registry.jobs().erase(&eraser).await;
            companion.standing.erase(&eraser).await;
            companion.registry.events().erase(&eraser);
            companion.presence.voice.erase(&eraser);
            companion.journal.erase(&eraser).await;
        }
        self.common.feed.erase(&eraser);
        if let Some(trace) = &self.common.trace {
            trace.erase(&eraser).await;
        }
    }
}
