//! Cancellations that arrive before their calls, as they can when each message has an HTTP request of its own.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rmcp::model::RequestId;
use tokio_util::sync::CancellationToken;

const KEPT: usize = 256;
/// A call that comes later than this is taken for a new one.
const LONGEST_LEAD: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct EarlyCancels(Mutex<Ids>);

#[derive(Default)]
struct Ids {
    called: VecDeque<(RequestId, CancellationToken)>,
    cancelled: VecDeque<(RequestId, Instant)>,
}

impl EarlyCancels {
    /// Each message is handled in a task of its own, so the call may have got here first after all.
    pub(crate) fn note_cancel(&self, id: RequestId) {
        let mut ids = self.0.lock();
        if let Some((_, token)) = ids.called.iter().find(|(called, _)| *called == id) {
            return token.cancel();
        }
        ids.cancelled.truncate(KEPT);
        ids.cancelled.push_front((id, Instant::now()));
    }

    /// Cancels `token` if the call's cancellation has overtaken it.
    pub(crate) fn note_call(&self, id: &RequestId, token: &CancellationToken) {
        let mut ids = self.0.lock();
        ids.called.truncate(KEPT);
        ids.called.push_front((id.clone(), token.clone()));
        let position = ids.cancelled.iter().position(|(cancelled, _)| cancelled == id);
        if position.and_then(|at| ids.cancelled.remove(at)).is_some_and(|(_, time)| time.elapsed() < LONGEST_LEAD) {
            token.cancel();
        }
    }
}
