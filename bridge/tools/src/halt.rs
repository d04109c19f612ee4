//! Cancellation that remembers why.

use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

use crate::{StopReason, ToolError};

/// A cancellation token with a reason. Stopping one stops its children.
#[derive(Clone, Debug, Default)]
pub struct Halt(Arc<Node>);

#[derive(Debug, Default)]
struct Node {
    token: CancellationToken,
    reason: OnceLock<StopReason>,
    parent: Option<Halt>,
}

impl Halt {
    pub fn new() -> Self {
        Self::default()
    }

    #[must_use]
    pub fn child(&self) -> Self {
        Self(Arc::new(Node { token: self.0.token.child_token(), reason: OnceLock::new(), parent: Some(self.clone()) }))
    }

    /// Stops the work. The first reason given is kept.
    pub fn stop(&self, reason: impl Into<StopReason>) {
        if !self.is_stopped() {
            let _ = self.0.reason.set(reason.into());
        }
        self.0.token.cancel();
    }

    pub fn is_stopped(&self) -> bool {
        self.0.token.is_cancelled()
    }

    /// Waits for the stop, and returns its reason.
    pub async fn stopped(&self) -> ToolError {
        self.0.token.cancelled().await;
        self.reason()
    }

    /// The reason as an error, once stopped.
    pub fn check(&self) -> Result<(), ToolError> {
        if self.is_stopped() { Err(self.reason()) } else { Ok(()) }
    }

    fn reason(&self) -> ToolError {
        match (self.0.reason.get(), &self.0.parent) {
            (Some(reason), _) => reason.clone().into(),
            (None, Some(parent)) => parent.reason(),
            (None, None) => StopReason::from("Cancelled.").into(),
        }
    }

    pub(crate) fn descends_from(&self, other: &Self) -> bool {
        std::iter::successors(Some(self), |halt| halt.0.parent.as_ref()).any(|halt| halt.same_as(other))
    }

    pub(crate) fn same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
