//! Calls the model, within the turn's limits and the budget.

use std::time::{Duration, Instant};

use bytes::Bytes;

use super::{Context, Ending, Limit, Turn, parrot::PARROTED};
use crate::{
    Happening, Model,
    model::{Delta, Fault, LONGEST_WAIT, Reply, tokens_in},
    offer,
};

impl Turn {
    /// The model's next reply. Passing failures are retried, and each try is a step.
    pub(super) async fn think(&mut self, model: &Model, context: &mut Context) -> Result<Reply, Ending> {
        let (mut retries, mut has_shrunk) = (0, false);
        loop {
            let body = self.fit(model, context).await?;
            let error = match self.attempt(model, body.clone()).await {
                Err(Ending::Model(error)) => error,
                Err(ending) => return Err(ending),
                Ok(reply) => {
                    let mut reply = offer::unwrap_calls(reply, &self.core.registry);
                    if !self.catch_parroting(&mut reply, context) {
                        return Ok(reply);
                    }
                    self.guards.malformed(&self.settings.limits)?;
                    context.add_correction(&reply.text, PARROTED);
                    continue;
                }
            };
            if error.fault == Fault::BadCall {
                self.guards.malformed(&self.settings.limits)?;
                context.add_correction("", &error.correction());
                continue;
            }
            // The server's words may quote a player's, so the log gets only the kind.
            tracing::warn!(fault = ?error.fault, "A model call failed.");
            model.adapt(&error);
            context.threshold = context.threshold.min(model.fullest_request());
            if !context.text_mode && model.uses_text_calls() {
                context.text_mode = true;
                context.restart(&self.present());
            }
            if context.body(model) != body {
                continue;
            }
            if matches!(error.fault, Fault::TooLong | Fault::OverPlan) && !has_shrunk && !context.log.is_empty() {
                (context.threshold, has_shrunk) = (body.len() * 3 / 4, true);
                self.compact(model, context).await?;
                continue;
            }
            let backoff = Duration::from_millis(500 << retries.min(4)).mul_f64(1.0 - fastrand::f64() / 4.0);
            let wait = error.retry_after.unwrap_or(backoff);
            let is_worth_it =
                wait <= LONGEST_WAIT.min(self.time_left()) && self.meter.steps < self.settings.limits.steps;
            if !error.is_passing() || retries == model.config().retries || !is_worth_it {
                return Err(Ending::Model(error));
            }
            retries += 1;
            self.emit(Happening::Retry { reason: error.to_string(), seconds: wait.as_secs_f64() });
            self.on_the_clock(tokio::time::sleep(wait)).await?;
        }
    }

    /// One counted try.
    pub(super) async fn attempt(&mut self, model: &Model, body: Bytes) -> Result<Reply, Ending> {
        let limits = &self.settings.limits;
        let estimate = tokens_in(body.len());
        if self.meter.steps >= limits.steps {
            return Err(Limit::Steps(limits.steps).into());
        } else if self.meter.steps > 0 && self.meter.tokens.saturating_add(estimate) > limits.turn_tokens {
            return Err(Limit::Tokens(limits.turn_tokens).into());
        }
        self.on_the_clock(wait_for_server(model)).await?;
        let charge = self.core.budget.begin_call(self.payer).map_err(Limit::Budget)?;
        self.meter.steps += 1;
        self.spend(0);
        self.emit(Happening::Step { step: self.meter.steps });

        let (core, id, audience) = (self.core.clone(), self.id, self.caller.audience());
        let on_delta = move |delta: Delta| match delta {
            Delta::Text("") | Delta::Reasoning("") => {}
            Delta::Text(delta) => core.emit(id, audience.clone(), Happening::Text { delta: delta.into() }),
            Delta::Reasoning(delta) => core.emit(id, audience.clone(), Happening::Reasoning { delta: delta.into() }),
        };
        let outcome = self.on_the_clock(model.complete(body, &charge, &on_delta)).await;
        self.spend(charge.tokens());
        outcome?.map_err(Ending::Model)
    }

    fn spend(&mut self, tokens: u64) {
        self.meter.tokens = self.meter.tokens.saturating_add(tokens);
        self.core.inbox.lock().meter(self.id, self.meter.steps, self.meter.tokens);
    }

    fn time_left(&self) -> Duration {
        Duration::from_secs(self.settings.limits.turn_seconds).saturating_sub(self.meter.waited)
    }

    /// Waits for `work` at the cost of the turn's time.
    async fn on_the_clock<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Ending> {
        let started = Instant::now();
        let done = self.unless_stopped(tokio::time::timeout(self.time_left(), work)).await;
        self.meter.waited += started.elapsed();
        done?.map_err(|_| Limit::Seconds(self.settings.limits.turn_seconds).into())
    }
}

async fn wait_for_server(model: &Model) {
    while !model.wait().is_zero() {
        tokio::time::sleep(model.wait()).await;
    }
}
