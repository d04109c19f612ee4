//! Lets `ask_agent` and `delegate` run a built-in order, which needs no model.

use std::sync::Arc;

use async_trait::async_trait;
use echo_tools::{Call, ToolError};

use crate::{Agent, Outcome, Report, observe};

#[async_trait]
pub trait BuiltInOrders: Send + Sync {
    /// Carries out `text` with the rights of `call`, and tells the outcome. `None` if it is no such order.
    async fn carry_out(&self, call: &Call, text: &str) -> Option<Result<String, ToolError>>;
}

impl Agent {
    pub fn set_built_in_orders(&self, orders: Arc<dyn BuiltInOrders>) {
        let _ = self.0.orders.set(orders);
    }

    /// `None` if `text` is for the model.
    pub async fn run_built_in(&self, call: &Call, text: &str) -> Option<Result<Report, ToolError>> {
        let before = self.0.world.snapshot();
        let outcome = self.0.orders.get()?.carry_out(call, text).await?;
        let changes = before.and_then(|before| Ok(observe::changes(&before, &self.0.world.snapshot()?))).ok().flatten();
        Some(outcome.map(|text| Report { changes, ..Report::plain(Outcome::Answered, text) }))
    }
}
