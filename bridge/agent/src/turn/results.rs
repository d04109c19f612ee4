//! What a reply's results mean for the turn, and how the model is shown them.

use echo_tools::{ErrorKind, Event};
use serde_json::json;

use super::{
    Ending, Turn,
    act::{DELEGATE, Fate, Slot},
    context::Observed,
    guards::Attempt,
};
use crate::{
    Happening, observe,
    text::{clip, one_line},
};

impl Turn {
    pub(super) fn note_work(&mut self, slot: &Slot) {
        let (Fate::Ran(result), Ok(arguments), name) = (&slot.fate, &slot.call.arguments, &slot.call.name) else {
            return;
        };
        let argument = |field: &str| arguments[field].as_str().filter(|_| result.is_ok()).map(str::to_owned);
        match name.as_str() {
            "say" => self.work.said = argument("message"),
            "run_script" => self.work.script = argument("code").filter(|code| code.contains("await")),
            "save_skill" if result.is_ok() => self.work.script = None,
            _ => {}
        }
        match result {
            Ok(_) if slot.acts() => {
                if !self.work.tools.contains(name) {
                    self.work.tools.push(name.clone());
                }
                if slot.is_work() {
                    self.reflection.has_acted = true;
                    self.core.inbox.lock().end_run(&self.speaker.caller);
                }
            }
            Err(error) if slot.is_work() && matches!(error.kind, ErrorKind::Failed | ErrorKind::TimedOut) => {
                self.reflection.failure = Some(one_line(&format!("{name}: {error}"), 300));
                self.reflection.has_acted = true;
            }
            _ => {}
        }
    }

    /// Why someone cancelled an action, unless the world did. To try again would be to fight them for the body.
    pub(super) fn displacement(&self, slots: &[Slot], cursor: u64) -> Option<String> {
        let own = slots.iter().filter(|slot| slot.call.name != DELEGATE);
        let cancelled = own.filter_map(Slot::error).find(|error| error.kind == ErrorKind::Cancelled)?;
        let events = self.core.registry.events().read(cursor, usize::MAX).events;
        let cause = events.iter().rev().find_map(|logged| match logged.event {
            Event::Reflex { .. } | Event::Death { .. } | Event::Offline { .. } => Some(true),
            Event::JobStarted { .. } => Some(false),
            _ => None,
        });
        let by_danger = !self.is_danger && *self.core.in_danger.borrow();
        let by_someone = cancelled.message.contains("took the body for") || cause != Some(true);
        (by_someone && !by_danger).then(|| cancelled.message.clone())
    }

    pub(super) fn check_progress(&mut self, slots: &[Slot]) -> Result<(), Ending> {
        let limits = &self.settings.limits;
        if slots.iter().all(|slot| slot.effect.is_none() || slot.call.arguments.is_err()) {
            return Ok(self.guards.malformed(limits)?);
        }
        self.guards.well_formed();
        let world = &self.core.world.snapshot().as_ref().map(observe::fingerprint).unwrap_or_default();
        for slot in slots {
            if let (Fate::Ran(result), Ok(arguments)) = (&slot.fate, &slot.call.arguments) {
                let attempt = Attempt { step: self.meter.steps, tool: &slot.call.name, arguments, result, world };
                self.guards.record(&attempt, limits)?;
            }
        }
        Ok(())
    }

    /// The results as JSON. The last also carries the world's state after an action, and any news.
    pub(super) fn observe(&mut self, slots: Vec<Slot>) -> Vec<Observed> {
        let mut extras = serde_json::Map::new();
        if slots.iter().any(Slot::is_work) {
            let changes = self.changes().map(|changes| format!(" Since the request: {changes}."));
            let now = self.observation() + &changes.unwrap_or_default();
            self.emit(Happening::Observed { text: now.clone() });
            extras.insert("now".into(), now.into());
        }
        let news = self.core.talk.lock().notes_after(&mut self.notes_cursor);
        if !news.is_empty() && !self.is_fresh() {
            extras.insert("meanwhile".into(), news.into());
        }
        let last = slots.len().saturating_sub(1);
        let observed = |(index, Slot { call, fate, .. })| {
            let (mut output, is_error) = match fate {
                Fate::Ran(Ok(output)) => (output, false),
                Fate::Ran(Err(error)) => (json!({ "error": clip(&error.message, 4000) }), true),
                Fate::Skipped(why) => (json!({ "error": format!("Not run. {why}") }), true),
                Fate::Pending => (json!({ "error": "Not run." }), true),
            };
            if let Some(fields) = output.as_object_mut().filter(|_| index == last) {
                fields.append(&mut extras);
            }
            let arguments = call.arguments.map(|arguments| arguments.to_string()).unwrap_or_default();
            Observed { id: call.id, name: call.name, arguments, output: output.to_string(), is_error }
        };
        slots.into_iter().enumerate().map(observed).collect()
    }
}
