//! The end of a turn: say the answer, release the job and remember what happened.

use echo_tools::{Caller, Channel, Episode, Event, Role, StopReason, Surface, words};

use super::{Ending, Turn};
use crate::{Outcome, Report, shortcuts::Script, text::one_line};

impl Turn {
    pub(super) async fn finish(&mut self, answer: Result<String, Ending>) -> Report {
        let outcome = answer.as_ref().map_or_else(Ending::outcome, |_| Outcome::Answered);
        let has_steps_left = self.work.plan.as_ref().is_some_and(|plan| !plan.is_finished());
        let is_resumable = has_steps_left && matches!(outcome, Outcome::Limit | Outcome::Failed) && !self.is_fresh();
        let mut text = match &answer {
            Ok(text) => text.clone(),
            Err(ending) if is_resumable => self.worded(&ending.words().and(words!("say-resume"))),
            Err(ending) => self.worded(&ending.words()),
        };
        // Its job is kept, and so is the request that the job is part of.
        let checkpoint = self.core.checkpoints.current().filter(|_| matches!(answer, Err(Ending::Displaced(_))));
        let is_set_aside =
            checkpoint.is_some_and(|it| self.core.registry.jobs().open().iter().any(|job| it.led_to(job)));
        let offer = if answer.is_ok() { self.offer_script() } else { None };
        if self.task.is_none() && !is_set_aside {
            self.speak(&answer, &text);
            offer.iter().for_each(|offer| self.core.say(&self.listener(), offer));
        }
        if answer.is_ok() && text.is_empty() {
            text = self.work.said.clone().unwrap_or_default();
        }
        if !self.is_fresh() && !text.is_empty() && self.may_keep_talk() {
            self.core.talk.lock().answered(&self.caller, &text);
        }
        let (steps, tokens) = (self.meter.steps, self.meter.tokens);
        tracing::info!(?outcome, steps, tokens, "The turn ended.");
        let report = Report { text, outcome, steps, tokens, changes: self.changes(), offer };
        self.remember(&report);
        let is_cut_short = outcome == Outcome::Stopped && self.core.closing.is_stopped();
        self.core.checkpoints.release(Some(self.id), is_resumable || is_cut_short || is_set_aside).await;
        report
    }

    /// The speaker as they are, on the channel that the turn has come to need.
    fn listener(&self) -> Caller {
        self.speaker.clone().on(self.caller.channel)
    }

    fn speak(&self, answer: &Result<String, Ending>, text: &str) {
        let (core, speaker) = (&self.core, &self.listener());
        let is_own_doing = |reason: Option<&StopReason>| matches!(reason, Some(StopReason::Displaced { by, .. } | StopReason::Stopped { by } | StopReason::Paused { by }) if by == speaker.name());
        match answer {
            Err(Ending::Stopped(_)) => {}
            // Whoever gave the new order knows that it replaced their last.
            Err(Ending::Displaced(reason)) if self.is_danger || is_own_doing(reason.stop_reason()) => {}
            Err(ending) if ending.is_lasting() || self.is_danger => core.say_once(speaker, text),
            Ok(_) if self.work.said.as_deref().is_some_and(|said| said.trim() == text) => {}
            _ => core.say(speaker, text),
        }
    }

    fn offer_script(&mut self) -> Option<String> {
        let caller = self.caller.clone();
        let may_save =
            self.core.registry.get("save_skill", Surface::Model).is_some_and(|tool| caller.role >= tool.spec.role);
        let events = self.core.registry.events().read(self.events_cursor, usize::MAX).events;
        let has_acted =
            events.iter().any(|it| matches!(&it.event, Event::JobStarted { tool, .. } if tool == "run_script"));
        let may_offer = may_save && has_acted && !self.is_danger && !self.is_fresh() && self.may_keep_record();
        let code = self.work.script.take().filter(|_| may_offer)?;
        *self.core.script.lock() = Some(Script { code, goal: self.goal(), caller });
        Some(words!("offer-to-keep", name = &self.core.name).in_language(self.language))
    }

    /// Stores the episode and any lesson, beside the next turn.
    fn remember(&mut self, report: &Report) {
        let has_worked = !self.work.tools.is_empty();
        let is_worth_keeping = has_worked || (report.outcome == Outcome::Answered && !self.is_danger);
        if !is_worth_keeping || !self.may_keep_record() {
            return;
        }
        let goal = one_line(&self.goal(), 1000);
        // Talk from outside the game is as private as a whisper.
        let caller =
            if self.caller.channel.is_aloud() { self.caller.clone() } else { self.caller.clone().on(Channel::Whisper) };
        let mut text = if self.is_danger { goal } else { format!("{} said: \"{goal}\"", self.caller.name()) };
        if has_worked {
            let changes = report.changes.as_ref().map(|changes| format!(" ({changes})")).unwrap_or_default();
            text += &format!(" I used {}{changes}.", self.work.tools.join(", "));
        }
        if report.outcome != Outcome::Failed && !report.text.is_empty() {
            text += &format!(" I said: \"{}\"", one_line(&report.text, 500));
        }
        let now = self.core.world.snapshot().ok();
        let episode = Episode {
            text,
            audience: caller.audience(),
            role: Some(caller.role),
            position: now.as_ref().map(|now| now.me.position),
            present: now.into_iter().flat_map(|now| now.entities).filter_map(|entity| entity.username).collect(),
            importance: if self.is_danger {
                0.7
            } else if has_worked {
                0.5
            } else {
                0.3
            },
        };
        let lesson = self.reflection.lesson.take().filter(|_| caller.role > Role::Guest);
        let memory = self.core.memory.clone();
        self.core.tasks.spawn(async move {
            let mut stored = memory.record(vec![episode]).await;
            if let Some(lesson) = lesson {
                stored = stored.and(memory.learn(&caller, &lesson).await);
            }
            if let Err(error) = stored {
                tracing::warn!("Could not remember a turn: {error}");
            }
        });
    }
}
