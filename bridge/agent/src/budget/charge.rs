//! The cost of one model call. No call can be made without a [`Charge`], and each is paid however the call ends.

use parking_lot::Mutex;

use super::{Budget, Payer};

/// Pays when it is dropped.
pub(crate) struct Charge {
    budget: Budget,
    payer: Payer,
    tokens: Mutex<u64>,
}

impl Charge {
    pub(super) fn new(budget: Budget, payer: Payer) -> Self {
        Self { budget, payer, tokens: Mutex::new(0) }
    }

    /// What the call costs if it ends now.
    pub(crate) fn tokens(&self) -> u64 {
        *self.tokens.lock()
    }

    pub(crate) fn set_tokens(&self, tokens: u64) {
        *self.tokens.lock() = tokens;
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.budget.add_tokens(self.payer, self.tokens());
    }
}
