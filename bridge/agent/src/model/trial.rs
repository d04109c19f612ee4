//! Proves a model with one tiny request. Some servers list their models to any key, so only a reply proves the key.

use std::time::Duration;

use echo_tools::Role;

use super::{Entry, Model, Prompt};
use crate::Budget;

/// A local model may have to be loaded first.
const REPLY_WAIT: Duration = Duration::from_secs(120);

impl Model {
    /// The call counts towards the owners' budget. An error says what is wrong.
    pub async fn try_a_reply(&self, budget: &Budget) -> Result<(), String> {
        let spent = |_| "Today's model budget is spent, so the model was not tried.".to_owned();
        let charge = budget.begin_call(Role::Owner).map_err(spent)?;
        let entries = [Entry::User("Say OK.".into())];
        let body = self.body(&Prompt { system: "Answer in one word.", tools: &[], entries: &entries });
        match tokio::time::timeout(REPLY_WAIT, self.complete(body, &charge, &|_| {})).await {
            Ok(reply) => reply.map(drop).map_err(|error| error.to_string()),
            Err(_) => Err(format!("The model gave no reply in {} s.", REPLY_WAIT.as_secs())),
        }
    }
}
