//! The standing orders that run before and after a tool. One that runs before may refuse the call.

use std::time::Duration;

use async_trait::async_trait;
use echo_tools::{Call, Channel, Effect, Layer, Next, Role, ToolError, words};
use serde_json::{Value, json};

use super::{StandingOrder, StandingOrders, When};

/// The call waits for its hook.
const HOOK_TIME: Duration = Duration::from_secs(120);

#[async_trait]
impl Layer for StandingOrders {
    async fn around(&self, arguments: Value, call: Call, next: Next<'_>) -> Result<Value, ToolError> {
        let tool = next.spec().name.to_string();
        let before = self.hooks(&When::Before(tool.clone()), &call);
        let after = self.hooks(&When::After(tool.clone()), &call);
        if before.is_empty() && after.is_empty() {
            return next.run(arguments, call).await;
        }
        let mut event = json!({ "tool": tool, "arguments": arguments, "by": call.caller().name() });
        // Such a call is about to take the body in any case. Any other hook must leave a running job alone.
        let may_take_body = next.spec().effect == Effect::Body;
        for order in before {
            let outcome = self.run_hook(&order, &call, &event, may_take_body).await;
            call.halt().check()?;
            let refusal = || ToolError::denied(words!("standing-refused", name = &order.name));
            // A guard that is broken must not let the call through.
            let verdict = outcome.map_err(|error| refusal().and(error.words))?["value"].take();
            if verdict == false {
                return Err(refusal());
            } else if let Some(why) = verdict["refuse"].as_str() {
                return Err(refusal().and(words!("verbatim", text = why)));
            }
        }
        let result = next.run(arguments, call.clone()).await;
        match &result {
            Ok(output) => event["result"] = output.clone(),
            Err(error) => event["error"] = error.message.clone().into(),
        }
        for order in after.iter().filter(|_| !call.halt().is_stopped()) {
            let _ = self.run_hook(order, &call, &event, false).await;
        }
        result
    }
}

impl StandingOrders {
    /// Nobody's hook holds back a caller with more rights, or is shown a request that is kept from its author.
    fn hooks(&self, when: &When, call: &Call) -> Vec<StandingOrder> {
        let mut hooks: Vec<_> =
            self.orders.lock().iter().filter(|it| it.when == *when && !it.paused).cloned().collect();
        hooks.retain_mut(|order| {
            let caller = call.caller();
            let author = self.presence.rights_now(&order.call.caller);
            let may_see =
                author.role == Role::Owner || author.clone().on(Channel::Whisper).may_read(&caller.audience());
            // What the hook does is as private as the call that it is told of.
            let is_private = caller.channel == Channel::Whisper;
            order.call.caller = if is_private { author.clone().on(caller.channel) } else { author.clone() };
            // Hooks must not set each other off for ever, and none may be a way round an owner's guard.
            let outranks = if call.is_hook() { author.role > caller.role } else { author.role >= caller.role };
            outranks && may_see
        });
        hooks
    }

    async fn run_hook(
        &self,
        order: &StandingOrder,
        around: &Call,
        event: &Value,
        may_take_body: bool,
    ) -> Result<Value, ToolError> {
        let call = around.hook(order.call.clone()).with_deadline(HOOK_TIME);
        // With its author's role, it could take the body from someone whom the caller may not interrupt.
        let is_callers_equal = order.call.caller.role == around.caller().role;
        let call = if may_take_body && is_callers_equal { call } else { call.yielding() };
        let outcome = self.registry.call(&order.tool, order.arguments_with(event), call).await;
        // Or a guest could switch off an owner's guard with arguments that it fails on.
        if is_callers_equal {
            self.note_outcome(&order.name, outcome.as_ref().map(drop)).await;
        }
        outcome
    }
}
