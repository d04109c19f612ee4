//! Keeps a long turn inside the model's context: trim stale output, then summarise, then drop.

use bytes::Bytes;

use super::{Context, Ending, Turn, context::lines};
use crate::{
    Happening, Model,
    model::{Entry, Prompt, Stop, text_calls::without_thoughts},
    text::{clip, one_line},
};

/// The log gets this many bytes even when the briefing leaves fewer.
const LEAST_ROOM: usize = 3000;
const STALE_BYTES: usize = 240;
const SUMMARY_BYTES: usize = 1200;

impl Turn {
    /// The next request, compacted if it is too large.
    pub(super) async fn fit(&mut self, model: &Model, context: &mut Context) -> Result<Bytes, Ending> {
        let body = context.body(model);
        let weight = context.weight(model, &body);
        if weight <= context.threshold || weight <= context.least_size(model) + LEAST_ROOM {
            return Ok(body);
        }
        self.compact(model, context).await?;
        Ok(context.body(model))
    }

    pub(super) async fn compact(&mut self, model: &Model, context: &mut Context) -> Result<(), Ending> {
        let least = context.least_size(model);
        // Well under the threshold, or the next step would compact again.
        let room = context.threshold.saturating_sub(least).max(LEAST_ROOM) * 2 / 3;
        let mut now = self.present();
        if let Some(draft) = &self.reflection.prompt {
            now = format!("{now}\n{draft}");
        }
        let fits = |context: &mut Context| {
            context.restart(&now);
            context.body(model).len() <= least + room
        };
        let latest = context.log.last().map_or(0, |logged| logged.step);
        let stale = context.log.partition_point(|logged| logged.step < latest);

        self.emit(Happening::Compacted { layer: "trim" });
        for logged in &mut context.log[..stale] {
            (logged.call, logged.output) = (clip(&logged.call, STALE_BYTES), clip(&logged.output, STALE_BYTES));
        }
        if fits(context) {
            return Ok(());
        }

        let old = lines(&context.log[..stale]);
        if old.len() > SUMMARY_BYTES
            && let Some(summary) = self.summarise(model, context, old).await?
        {
            self.emit(Happening::Compacted { layer: "summarise" });
            context.summary = Some(summary);
            context.log.drain(..stale);
            if fits(context) {
                return Ok(());
            }
        }

        self.emit(Happening::Compacted { layer: "drop" });
        let share = room / 2 / (context.log.iter().filter(|logged| logged.step == latest).count().max(1));
        for logged in context.log.iter_mut().filter(|logged| logged.step == latest) {
            (logged.call, logged.output) = (clip(&logged.call, share / 3), clip(&logged.output, share));
        }
        while !fits(context) && context.log.first().is_some_and(|logged| logged.step < latest) {
            context.log.remove(0);
            context.summary.get_or_insert_with(|| "(The earliest steps are left out.)".into());
        }
        Ok(())
    }

    /// `None` if the model fails. It is not asked again: dropping is the fallback.
    async fn summarise(&mut self, model: &Model, context: &Context, old: String) -> Result<Option<String>, Ending> {
        let earlier = context.summary.as_deref().unwrap_or_default();
        let entries = [Entry::User(format!("Goal: {}\n{earlier}\n{old}", one_line(&self.goal(), 600)))];
        let body =
            model.body(&Prompt { system: include_str!("../prompts/compact.txt"), tools: &[], entries: &entries });
        let summary = match self.attempt(model, body).await {
            Ok(reply) if reply.stop == Stop::Finished => one_line(&without_thoughts(&reply.text), SUMMARY_BYTES),
            Ok(_) | Err(Ending::Model(_)) => String::new(),
            Err(ending) => return Err(ending),
        };
        Ok(Some(summary).filter(|summary| !summary.is_empty()))
    }
}
