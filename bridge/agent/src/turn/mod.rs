//! One turn of the loop: observe, think, act and reflect, until an answer or a limit.

mod act;
mod ask;
mod brief;
mod compact;
mod context;
mod ending;
mod finish;
mod guards;
mod listing;
mod parrot;
mod reflect;
mod results;
mod strategy;
mod tree;

use std::{sync::Arc, time::Duration};

use echo_tools::{Call, Caller, Channel, Halt, Identity, Language, Role, Snapshot, Surface, Words, words};
use serde_json::json;
use tokio::sync::oneshot;
use tracing::Instrument;

use self::{
    context::Context,
    ending::{Ending, Limit},
    guards::Guards,
    reflect::Reflection,
    strategy::Planning,
};
use crate::{
    Happening, Model, Plan, Report, Shortcut,
    agent::{Core, Settings},
    budget::Payer,
    checkpoint::Checkpoint,
    inbox::{Task, Ticket, Waiting},
    model::{
        Reply, Stop,
        text_calls::{self, Written},
    },
    text::one_line,
};

pub(crate) struct Turn {
    core: Arc<Core>,
    settings: Arc<Settings>,
    id: u64,
    halt: Halt,
    /// Whose messages join it.
    speaker: Caller,
    /// Whose rights it has and who hears it: the speaker, until it takes up the words of someone with fewer rights.
    caller: Caller,
    payer: Payer,
    shortcut: Option<Shortcut>,
    task: Option<Task>,
    is_danger: bool,
    language: Language,
    /// Everything that the speaker has asked for in this turn.
    asked: Vec<String>,
    /// What the model is told along with the first of them.
    aside: Option<String>,
    askers: Vec<oneshot::Sender<Report>>,
    /// The world when the turn began.
    start: Option<Snapshot>,
    notes_cursor: u64,
    /// The newest event when the turn began.
    events_cursor: u64,
    meter: Meter,
    guards: Guards,
    reflection: Reflection,
    planning: Planning,
    /// While only one other server's results have lowered its rights: that server's group, and the caller before.
    foreign: Option<(String, Caller)>,
    work: Work,
}

/// What the turn has spent.
#[derive(Default)]
struct Meter {
    steps: u32,
    tokens: u64,
    waited: Duration,
}

/// What the turn has done.
#[derive(Default)]
struct Work {
    plan: Option<Plan>,
    /// The steps that an owner approved, in plan mode.
    approved: Option<Vec<String>>,
    /// The tools that changed something, each once.
    tools: Vec<String>,
    /// The last line that went through `say`.
    said: Option<String>,
    /// The code of the last script, if it succeeded.
    script: Option<String>,
}

impl Turn {
    pub(crate) fn new(core: Arc<Core>, ticket: Ticket) -> Self {
        let is_danger = ticket.is_danger();
        let Ticket { id, halt, speaker, messages, task } = ticket;
        let role = messages.iter().map(|waiting| waiting.payer).min().unwrap_or(speaker.role);
        let payer = Payer { role, is_for_goal: task.as_ref().is_some_and(|task| task.call.is_yielding()) };
        let aside = messages.iter().rev().find_map(|waiting| waiting.aside.clone());
        let shortcut = if let [only] = messages.as_slice() { only.shortcut.clone() } else { None };
        let (asked, askers): (Vec<_>, _) =
            messages.into_iter().map(|Waiting { text, reply, .. }| (text, reply)).unzip();
        let settings = core.settings();
        Self {
            language: Language::choose(settings.config.language.as_deref(), &asked.concat()),
            start: core.world.snapshot().ok(),
            notes_cursor: 0,
            events_cursor: core.registry.events().cursor(),
            aside,
            meter: Meter::default(),
            guards: Guards::default(),
            reflection: Reflection::default(),
            planning: Planning::default(),
            foreign: None,
            work: Work::default(),
            core,
            settings,
            id,
            halt,
            caller: speaker.clone(),
            speaker,
            payer,
            shortcut,
            task,
            is_danger,
            asked,
            askers,
        }
    }

    /// The report, and everyone who waits for it.
    pub(crate) async fn run(mut self) -> (Report, Vec<oneshot::Sender<Report>>) {
        // Players' words stay out of the log.
        let span = tracing::info_span!("turn", id = self.id, bot = %self.core.name, role = %self.caller.role);
        self.emit(Happening::Started { by: self.caller.name().into(), goal: self.goal() });
        let answer = self.answer().instrument(span.clone()).await;
        let report = self.finish(answer).instrument(span).await;
        (report, self.askers)
    }

    async fn answer(&mut self) -> Result<String, Ending> {
        let mut resumed = None;
        match &self.shortcut {
            Some(Shortcut::KeepAs(name)) if let Some(answer) = self.keep_script(name).await => return Ok(answer),
            Some(Shortcut::Resume) => resumed = self.core.checkpoints.resumable_by(&self.caller),
            _ => {}
        }
        let own_model = self.task.as_ref().and_then(|task| task.model.as_ref());
        let model = own_model.or(self.settings.model.as_ref()).cloned().ok_or(Ending::NoModel)?;
        let is_resumed = resumed.is_some();
        if let Some(job) = resumed {
            self.take_up(job);
            self.checkpoint().await;
        }
        let mut context = self.brief(&model, is_resumed).await?;
        loop {
            if let Some(answer) = self.step(&model, &mut context).await? {
                return Ok(answer);
            }
        }
    }

    /// A resumed job keeps the rights and the privacy of whoever worded it.
    fn take_up(&mut self, job: Checkpoint) {
        self.caller.role = self.caller.role.min(job.caller.role);
        if self.caller.channel.is_aloud() && !self.caller.may_read(&job.caller.audience_of_talk()) {
            self.caller.channel = Channel::Whisper;
        }
        self.asked = vec![job.goal];
        self.work.plan = job.plan;
    }

    /// Gives up every right that the author of words now in the context lacks. True if there were any.
    fn heed_author(&mut self, author: Role) -> bool {
        if author >= self.caller.role {
            return false;
        }
        self.caller.role = author;
        self.caller.identity = Identity::Doubted;
        if let Some(task) = &self.task {
            task.call.quotes(author);
        }
        true
    }

    /// One model call and what follows from it. Gives the answer once there is one.
    async fn step(&mut self, model: &Model, context: &mut Context) -> Result<Option<String>, Ending> {
        let draft = self.reflection.draft.take();
        if draft.is_none() {
            self.steer(context);
        }
        let reply = match self.think(model, context).await {
            // A check that cannot be made costs the player no answer.
            Err(Ending::Limit(_) | Ending::Model(_)) if draft.is_some() => return Ok(draft),
            reply => reply?,
        };
        let text = text_calls::without_thoughts(&reply.text);
        self.reflection.note_lesson(&text);
        match (self.interpret(&reply, &text, context), draft) {
            (Written::Calls(calls), _) => {
                context.add_reply(reply, text_calls::before_observation(&text));
                self.carry_out(calls, context).await?;
            }
            (_, Some(draft)) => return Ok(Some(reflect::corrected(&text).unwrap_or(draft))),
            (Written::Malformed(problem), None) => {
                self.guards.malformed(&self.settings.limits)?;
                context.add_correction(&text, &problem);
            }
            (Written::Answer(answer), None) => {
                let answer = self.reflection.without_labels(answer);
                if answer.is_empty() || reply.stop != Stop::Finished || !self.should_reflect() {
                    return Ok(Some(answer));
                }
                context.add_reply(reply, &text);
                self.reflect(answer, context);
            }
        }
        Ok(None)
    }

    fn interpret(&self, reply: &Reply, text: &str, context: &Context) -> Written {
        let written = match reply.calls.as_slice() {
            [] => text_calls::read(text, &|name| context.offers(name), context.text_mode),
            calls => Written::Calls(calls.to_vec()),
        };
        let may_be_silent = self.is_danger || self.work.said.is_some();
        // Where answers come as calls, words that run to the limit are a small model's rambling.
        let answers_by_call = context.tools.iter().any(|tool| tool.name == crate::model::ANSWER);
        let is_prose = |text: &str| !answers_by_call && !text.is_empty() && !text.starts_with(['{', '[', '`']);
        match (written, reply.stop) {
            (_, Stop::Refused) => Written::Answer(words!("model-declined").in_language(self.language)),
            (Written::Answer(answer), _) if answer.contains("<tool_response>") => {
                Written::Malformed("Only a tool writes its result. Call a tool or answer.".into())
            }
            (Written::Answer(answer), Stop::CutOff) if is_prose(&answer) => Written::Answer(format!("{answer}…")),
            (_, Stop::CutOff) => Written::Malformed(
                "Your reply was cut off by the token limit, so nothing in it ran. Send a shorter one.".into(),
            ),
            (Written::Answer(answer), _) if answer.is_empty() && !may_be_silent => {
                Written::Malformed("Your reply was empty. Call a tool or answer.".into())
            }
            (written, _) => written,
        }
    }

    /// Lets in the speaker's newer messages.
    fn steer(&mut self, context: &mut Context) {
        if self.task.is_some() {
            return;
        }
        // Under the lock, so that a stopped turn cannot take a message that came after the stop.
        let mut inbox = self.core.inbox.lock();
        let messages = if self.halt.is_stopped() { Vec::new() } else { inbox.take(&self.speaker) };
        drop(inbox);
        for Waiting { text, reply, aside, .. } in messages {
            context.add_request(aside.map(|aside| aside + "\n").unwrap_or_default() + &self.attributed(&text));
            self.emit(Happening::Steered { text: text.clone() });
            self.remember_heard(&text);
            self.asked.push(text);
            self.askers.push(reply);
        }
    }

    /// Saves the script that this speaker was offered. `None` if there is none.
    async fn keep_script(&self, name: &str) -> Option<String> {
        let is_theirs = |author: &Caller| author.player == self.caller.player && author.role == self.caller.role;
        let script = self.core.script.lock().clone().filter(|script| is_theirs(&script.caller))?;
        // The skill is as private as the request that it was written for.
        let call = Call::new(script.caller, Surface::Model).with_halt(&self.halt);
        let name = name.trim().replace([' ', '-'], "_");
        let arguments = json!({ "name": name, "description": one_line(&script.goal, 200), "code": script.code });
        Some(match self.core.registry.call("save_skill", arguments, call).await {
            Ok(_) => {
                *self.core.script.lock() = None;
                words!("kept-as-skill", name = name).in_language(self.language)
            }
            Err(error) => self.worded(&words!("skill-not-kept").and(error.words)),
        })
    }

    /// A call with the turn's rights. It is not nested in a task's, whose lease may be on another bot.
    fn call(&self) -> Call {
        self.call_as(self.caller.clone())
    }

    fn call_as(&self, caller: Caller) -> Call {
        let call = Call::new(caller, Surface::Model).with_halt(&self.halt).with_request(&self.asked.join("\n"));
        match &self.task {
            Some(task) => call.part_of(&task.call),
            None => call,
        }
    }

    /// As whoever asked should read them. A tool's caller gets what a model would.
    fn worded(&self, words: &Words) -> String {
        match &self.task {
            Some(_) if !self.payer.is_for_goal => words.to_string(),
            _ => self.core.registry.for_player(words, self.language),
        }
    }

    fn goal(&self) -> String {
        self.asked.join(" / ")
    }

    fn is_fresh(&self) -> bool {
        self.task.as_ref().is_some_and(|task| task.fresh)
    }

    fn remember_heard(&self, text: &str) {
        if !self.is_fresh() && !self.is_danger && self.may_keep_talk() {
            self.core.talk.lock().heard(&self.caller, text);
        }
    }

    /// False once something has been erased during the turn, which may have been in its context.
    fn may_keep_record(&self) -> bool {
        self.core.inbox.lock().erased_during(self.id).is_empty()
    }

    /// Talk that another's words have steered is no part of the speaker's own conversation.
    fn may_keep_talk(&self) -> bool {
        self.may_keep_record() && self.caller.identity == self.speaker.identity
    }

    fn emit(&self, happening: Happening) {
        self.core.emit(self.id, self.caller.audience(), happening);
    }

    /// Runs `work` unless the turn is stopped first.
    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Ending> {
        tokio::select! {
            biased;
            reason = self.halt.stopped() => Err(Ending::Stopped(reason)),
            done = work => Ok(done),
        }
    }
}

impl From<Limit> for Ending {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}
