//! The handle on one bot's mind, and what its turns share.

use std::{
    panic::AssertUnwindSafe,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use echo_tools::{
    Approver, Audience, Call, Caller, Eraser, Halt, Job, Language, Memory, Origin, Registry, Role, State, Summarizer,
    Tool, World, words,
};
use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{broadcast, oneshot, watch};
use tokio_util::task::TaskTracker;

use crate::{
    AgentConfig, AgentState, Budget, Happening, Limits, Model, Outcome, Report, Shortcut, TurnEvent,
    checkpoint::Checkpoints,
    goal,
    inbox::{Inbox, Task, Ticket, Waiting},
    shortcuts::Script,
    summarizer::Condenser,
    talk::Talk,
    text::one_line,
    tools,
    turn::Turn,
};

const MAX_MESSAGE_BYTES: usize = 8000;
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(5);

pub struct Setup {
    /// The bot's name in the game.
    pub name: String,
    pub config: AgentConfig,
    pub limits: Limits,
    pub model: Option<Model>,
    pub budget: Budget,
    pub registry: Registry,
    pub world: Arc<dyn World>,
    pub memory: Arc<dyn Memory>,
    pub state: Arc<dyn State>,
    /// Asked for each plan in plan mode.
    pub approver: Arc<dyn Approver>,
    /// Speaks in the game, for turns that chat or danger started.
    pub voice: Arc<dyn Fn(Speech) + Send + Sync>,
}

/// Words addressed to the bot.
#[derive(Clone, Debug)]
pub struct Message {
    pub caller: Caller,
    pub text: String,
    /// Set when the words answer one of the loop's own offers.
    pub shortcut: Option<Shortcut>,
    /// What the model is told along with the words, such as what the speaker was looking at.
    pub aside: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Speech {
    pub text: String,
    /// Their channel says how to answer.
    pub to: Caller,
}

/// The report of the turn that took a message. Dropping it cancels nothing.
pub struct Answer(oneshot::Receiver<Report>);

impl Future for Answer {
    type Output = Report;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Report> {
        self.0.poll_unpin(context).map(|report| report.unwrap_or_else(|_| Report::plain(Outcome::Stopped, "Stopped.")))
    }
}

#[derive(Clone)]
pub struct Agent(pub(crate) Arc<Core>);

/// A turn keeps the settings that it began with.
pub(crate) struct Settings {
    pub(crate) config: AgentConfig,
    pub(crate) limits: Limits,
    pub(crate) model: Option<Model>,
}

pub(crate) struct Core {
    pub(crate) name: String,
    pub(crate) budget: Budget,
    pub(crate) registry: Registry,
    pub(crate) world: Arc<dyn World>,
    pub(crate) memory: Arc<dyn Memory>,
    pub(crate) approver: Arc<dyn Approver>,
    pub(crate) orders: std::sync::OnceLock<Arc<dyn crate::BuiltInOrders>>,
    pub(crate) inbox: Mutex<Inbox>,
    pub(crate) talk: Mutex<Talk>,
    pub(crate) checkpoints: Checkpoints,
    /// The last script that was offered as a skill.
    pub(crate) script: Mutex<Option<Script>>,
    /// Whether a turn is answering danger.
    pub(crate) in_danger: watch::Sender<bool>,
    pub(crate) closing: Halt,
    pub(crate) tasks: TaskTracker,
    settings: Mutex<Arc<Settings>>,
    voice: Arc<dyn Fn(Speech) + Send + Sync>,
    events: broadcast::Sender<TurnEvent>,
    runtime: tokio::runtime::Handle,
}

impl Agent {
    /// Must be called on a tokio runtime. Nothing runs until a message or danger arrives.
    pub fn start(setup: Setup) -> Self {
        let Setup { name, config, limits, model, budget, registry, world, memory, state, approver, voice } = setup;
        Self(Arc::new(Core {
            name,
            budget,
            registry,
            world,
            memory,
            approver,
            voice,
            orders: Default::default(),
            inbox: Mutex::default(),
            talk: Mutex::default(),
            checkpoints: Checkpoints::new(state),
            script: Mutex::default(),
            in_danger: watch::Sender::new(false),
            closing: Halt::new(),
            tasks: TaskTracker::new(),
            settings: Mutex::new(Arc::new(Settings { config, limits, model })),
            events: broadcast::Sender::new(1024),
            runtime: tokio::runtime::Handle::current(),
        }))
    }

    /// Starts a turn, or joins the speaker's running one at its next step.
    pub fn submit(&self, message: Message) -> Answer {
        let core = &self.0;
        let (reply, answer) = oneshot::channel();
        if let Some(refusal) = refuse_size(&message.text) {
            let _ = reply.send(refusal);
            return Answer(answer);
        }
        let settings = core.settings();
        let language = Language::choose(settings.config.language.as_deref(), &message.text);
        let admitted = core.inbox.lock().admit(&message.caller, settings.limits.exchanges, Instant::now());
        match admitted {
            Ok(()) => core.inbox.lock().push(Waiting::new(message, reply)),
            Err(refusal) => {
                let line = refusal.words().in_language(language);
                core.say_once(&message.caller, &line);
                let _ = reply.send(Report::plain(Outcome::Limit, line));
            }
        }
        core.start_turns();
        Answer(answer)
    }

    /// Harm or death, as a sentence with nobody's words in it. It gets a turn of its own, which waits for no other
    /// and is charged to `payer`.
    pub fn danger(&self, text: &str, payer: Role) {
        if self.0.settings().model.is_some() {
            self.0.inbox.lock().push_danger(one_line(text, 400), payer);
            self.0.start_turns();
        }
    }

    /// Adds a fact, such as a spawn, to the context of later steps for its audience. It calls no model.
    pub fn note(&self, text: &str, audience: Audience) {
        self.0.talk.lock().note(text, audience);
    }

    /// Takes erased words out of working memory and the checkpoint.
    pub async fn erase(&self, eraser: &Arc<Eraser>) {
        let core = &self.0;
        core.inbox.lock().erase(eraser);
        core.talk.lock().erase(eraser);
        core.script.lock().take_if(|script| eraser.reaches(&script.caller.audience(), &(&script.goal, &script.code)));
        core.checkpoints.erase(eraser).await;
    }

    /// Ends, without a word, the turns and waiting messages that `by` may end: a guest's own, and
    /// for others all of no higher role. True if there were any.
    pub fn interrupt(&self, by: &Caller) -> bool {
        self.0.inbox.lock().interrupt(by)
    }

    /// Applies to turns that start from now on.
    pub fn reconfigure(&self, config: AgentConfig, limits: Limits, model: Option<Model>) {
        *self.0.settings.lock() = Arc::new(Settings { config, limits, model });
        self.0.talk.lock().forget_warnings();
    }

    pub fn state(&self) -> AgentState {
        let (settings, job) = (self.0.settings(), self.0.checkpoints.current());
        let (turns, queued) = self.0.inbox.lock().overview();
        AgentState {
            model: settings.model.as_ref().map(Model::to_string),
            turns,
            queued,
            goal: job.as_ref().map(|job| job.goal.clone()),
            plan: job.and_then(|job| job.plan),
            plan_mode: settings.config.plan_mode,
            budget: self.0.budget.usage(),
        }
    }

    pub fn subscribe(&self) -> broadcast::Receiver<TurnEvent> {
        self.0.events.subscribe()
    }

    /// The loop's own tools.
    pub fn tools(&self) -> Vec<Tool> {
        tools::all(self).into_iter().chain(goal::tools(self)).collect()
    }

    pub fn summarizer(&self) -> Arc<dyn Summarizer> {
        Arc::new(Condenser::new(self.0.clone()))
    }

    /// If the last run ended during a request, offers to resume it, and returns the offer. One that had a job under
    /// way needs none, as the job carries on.
    pub async fn offer_resume(&self) -> Option<String> {
        let core = &self.0;
        let job = core.checkpoints.restore().await?;
        if core.registry.jobs().open().iter().any(|open| job.led_to(open)) {
            return None;
        }
        let language = Language::choose(core.settings().config.language.as_deref(), &job.goal);
        let offer = words!("offer-to-resume", goal = one_line(&job.goal, 120), name = &core.name).in_language(language);
        core.say(&job.caller, &offer);
        Some(offer)
    }

    /// For a job that has outlasted the turn that began it: the message that has the model finish the request.
    pub async fn after_job(&self, job: &Job, is_wanted: bool) -> Option<Message> {
        let core = &self.0;
        let checkpoint = core.checkpoints.current().filter(|it| it.is_idle() && it.led_to(job))?;
        if !is_wanted || core.settings().model.is_none() {
            core.checkpoints.release(None, false).await;
            return None;
        }
        let aside = format!("Your last call for it, {}, has ended: do not make it again.", job.tool());
        Some(Message {
            caller: job.caller().clone(),
            text: checkpoint.goal,
            shortcut: Some(Shortcut::Resume),
            aside: Some(aside),
        })
    }

    /// Works on `goal` in a fresh context, with the rights of `call`, and stops when `call` does.
    pub async fn run_task(&self, call: &Call, goal: &str, model: Option<Model>) -> Report {
        self.run_for(Task { call: call.clone(), model, fresh: true }, goal).await
    }

    pub(crate) async fn run_for(&self, task: Task, goal: &str) -> Report {
        self.run_with(task, goal, None).await
    }

    pub(crate) async fn run_with(&self, task: Task, goal: &str, aside: Option<String>) -> Report {
        if let Some(refusal) = refuse_size(goal) {
            return refusal;
        }
        let (call, (reply, answer)) = (task.call.clone(), oneshot::channel());
        let words = goal.trim().strip_prefix(&self.0.name).map_or(goal, |rest| rest.trim_start_matches([',', '，']));
        let shortcut = Shortcut::parse(words).filter(|_| !task.fresh);
        let waiting =
            Waiting::new(Message { caller: call.caller().clone(), text: goal.into(), shortcut, aside }, reply);
        let Some(ticket) = self.0.inbox.lock().start_task(waiting, task, &self.0.closing) else {
            return Report::plain(Outcome::Limit, "I have too many tasks already. Ask again when one has ended.");
        };
        // Not a child of the call's halt: a `follow` that the turn starts must outlast the call.
        let mut guard = StopOnDrop(Some(ticket.halt.clone()));
        self.0.spawn_turn(ticket);
        let mut answer = Answer(answer);
        tokio::select! {
            report = &mut answer => {
                guard.0 = None;
                report
            }
            _ = call.halt().stopped() => {
                drop(guard);
                answer.await
            }
        }
    }

    /// Ends every turn. A job in hand stays checkpointed.
    pub async fn shutdown(&self) {
        let core = &self.0;
        core.closing.stop("echo-loop is shutting down.");
        core.inbox.lock().interrupt(&Caller::console());
        core.tasks.close();
        let _ = tokio::time::timeout(SHUTDOWN_PATIENCE, core.tasks.wait()).await;
        core.budget.save().await;
    }
}

fn refuse_size(text: &str) -> Option<Report> {
    let problem = format!("A message must have from 1 to {MAX_MESSAGE_BYTES} bytes.");
    (text.trim().is_empty() || text.len() > MAX_MESSAGE_BYTES).then(|| Report::plain(Outcome::Limit, problem))
}

struct StopOnDrop(Option<Halt>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        if let Some(halt) = &self.0 {
            halt.stop("Whoever asked for this has stopped it.");
        }
    }
}

impl Core {
    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.settings.lock().clone()
    }

    pub(crate) fn emit(&self, turn: u64, audience: Audience, happening: Happening) {
        let _ = self.events.send(TurnEvent { turn, audience, happening });
    }

    pub(crate) fn say(&self, to: &Caller, text: &str) {
        if matches!(to.origin, Origin::Chat | Origin::Event) && !text.is_empty() {
            (self.voice)(Speech { text: text.into(), to: to.clone() });
        }
    }

    /// For a line that every further message would repeat.
    pub(crate) fn say_once(&self, speaker: &Caller, text: &str) {
        if self.talk.lock().is_new_warning(speaker, text) {
            self.say(speaker, text);
        }
    }

    pub(crate) fn start_turns(self: &Arc<Self>) {
        while let Some(ticket) = { self.inbox.lock().next(&self.closing, Instant::now()) } {
            self.spawn_turn(ticket);
        }
        if let Some(due) = self.inbox.lock().set_danger_alarm() {
            let core = self.clone();
            self.runtime.spawn(async move {
                tokio::time::sleep_until(due.into()).await;
                core.start_turns();
            });
        }
    }

    fn spawn_turn(self: &Arc<Self>, ticket: Ticket) {
        let (core, id) = (self.clone(), ticket.id);
        let is_danger = ticket.is_danger();
        let audience = ticket.speaker.audience();
        if is_danger {
            self.in_danger.send_replace(true);
        }
        // Between two of its actions the body is free, and the queue must not take that for the end.
        let is_direct = ticket.task.as_ref().is_none_or(|task| !task.call.is_yielding());
        let hold = (is_direct && !is_danger && ticket.speaker.role > Role::Guest).then(|| self.registry.jobs().hold());
        let run = async move {
            let ended = AssertUnwindSafe(Turn::new(core.clone(), ticket).run()).catch_unwind().await;
            if is_danger {
                core.in_danger.send_replace(false);
            }
            core.inbox.lock().finish(id, Instant::now());
            match ended {
                Ok((report, askers)) => {
                    core.emit(id, audience, Happening::Ended(report.clone()));
                    askers.into_iter().for_each(|asker| _ = asker.send(report.clone()));
                }
                Err(_) => tracing::error!("A turn hit a fault in echo-loop. Please report it, with this log."),
            }
            core.start_turns();
            drop(hold);
        };
        self.tasks.spawn_on(run, &self.runtime);
    }
}
