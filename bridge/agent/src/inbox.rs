//! Who gets a turn, and when.
//!
//! Each speaker has at most one turn, and only their own messages join it, so that nobody's words
//! run with another's rights. A turn that waits on a long job does not count, so its speaker is heard at once by a
//! second one. Several turns run at once; the body's lease settles any conflict.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use echo_tools::{Call, Caller, Eraser, Halt, Origin, Role, StopReason, Words, words};
use tokio::sync::oneshot;

use crate::{Message, Model, Report, Shortcut, TurnState, text::clip};

/// Turns at once, by role. No role can take another's.
const TURNS: [(Role, usize); 3] = [(Role::Owner, 3), (Role::Friend, 2), (Role::Guest, 1)];
const TASKS: usize = 4;
const WAITING_PER_SPEAKER: usize = 8;
const WAITING_PER_ROLE: usize = 32;
/// A silence of this length ends a run of exchanges.
const PAUSE: Duration = Duration::from_secs(60);
const BREAK: Duration = Duration::from_secs(120);
/// The gap after a danger turn doubles up to this, so that a death trap cannot drain the budget.
const LONGEST_DANGER_GAP: Duration = Duration::from_secs(300);

pub(crate) struct Waiting {
    pub(crate) speaker: Caller,
    pub(crate) text: String,
    pub(crate) shortcut: Option<Shortcut>,
    pub(crate) aside: Option<String>,
    /// The role of whoever caused it, whose share of the budget pays.
    pub(crate) payer: Role,
    pub(crate) reply: oneshot::Sender<Report>,
}

impl Waiting {
    pub(crate) fn new(message: Message, reply: oneshot::Sender<Report>) -> Self {
        let Message { caller, text, shortcut, aside } = message;
        Self { payer: caller.role, speaker: caller, text, shortcut, aside, reply }
    }
}

/// A turn that a tool call asked for. No message joins it, and it says nothing in chat.
pub(crate) struct Task {
    pub(crate) call: Call,
    pub(crate) model: Option<Model>,
    /// Whether it neither sees nor joins the bot's recent talk.
    pub(crate) fresh: bool,
}

/// Leave to run a turn.
pub(crate) struct Ticket {
    pub(crate) id: u64,
    pub(crate) halt: Halt,
    pub(crate) speaker: Caller,
    pub(crate) messages: Vec<Waiting>,
    pub(crate) task: Option<Task>,
}

impl Ticket {
    pub(crate) fn is_danger(&self) -> bool {
        self.task.is_none() && self.speaker == Caller::event()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    Full,
    OnBreak,
}

impl Refusal {
    pub(crate) fn words(self) -> Words {
        match self {
            Self::Full => words!("too-many-messages"),
            Self::OnBreak => words!("on-a-break"),
        }
    }
}

struct Running {
    state: TurnState,
    speaker: Caller,
    halt: Halt,
    is_task: bool,
    /// Whether it waits on a job, and so hears nothing.
    is_at_work: bool,
    /// What has been erased since it began. Its context may still hold that.
    erased: Vec<Arc<Eraser>>,
}

/// One player's messages since their last pause.
struct Run {
    count: u32,
    last: Instant,
}

#[derive(Default)]
pub(crate) struct Inbox {
    waiting: Vec<Waiting>,
    running: Vec<Running>,
    runs: HashMap<String, Run>,
    last_id: u64,
    /// When the last danger turn ended, and how long the next must wait.
    danger_gap: Option<(Instant, Duration)>,
    danger_alarm: Option<Instant>,
}

impl Inbox {
    /// Whether a message may wait. A long run of them, as another bot would send, earns a break.
    pub(crate) fn admit(&mut self, speaker: &Caller, exchanges: u32, now: Instant) -> Result<(), Refusal> {
        let own = self.waiting.iter().filter(|waiting| waiting.speaker == *speaker).count();
        let peers = self.waiting.iter().filter(|waiting| waiting.speaker.role == speaker.role).count();
        if own >= WAITING_PER_SPEAKER || peers >= WAITING_PER_ROLE {
            return Err(Refusal::Full);
        }
        if speaker.origin != Origin::Chat {
            return Ok(());
        }
        self.runs.retain(|_, run| now - run.last < BREAK);
        let allowed = if speaker.role == Role::Guest { exchanges } else { exchanges.saturating_mul(5) };
        let run = self.runs.entry(run_key(speaker)).or_insert(Run { count: 0, last: now });
        if run.count >= allowed {
            return Err(Refusal::OnBreak);
        }
        *run = Run { count: if now - run.last < PAUSE { run.count + 1 } else { 1 }, last: now };
        Ok(())
    }

    /// Work in the world shows that the talk is not a loop.
    pub(crate) fn end_run(&mut self, caller: &Caller) {
        self.runs.remove(&run_key(caller));
    }

    pub(crate) fn push(&mut self, waiting: Waiting) {
        self.waiting.push(waiting);
    }

    /// Keeps the newest few of a burst.
    pub(crate) fn push_danger(&mut self, text: String, payer: Role) {
        let mut burst = self.take(&Caller::event());
        burst.push(Waiting {
            speaker: Caller::event(),
            text,
            shortcut: None,
            aside: None,
            payer,
            reply: oneshot::channel().0,
        });
        self.waiting.extend(burst.drain(burst.len().saturating_sub(4)..));
    }

    pub(crate) fn take(&mut self, speaker: &Caller) -> Vec<Waiting> {
        self.waiting.extract_if(.., |waiting| waiting.speaker == *speaker).collect()
    }

    /// The next turn that may start, for the speaker who has waited longest.
    pub(crate) fn next(&mut self, closing: &Halt, now: Instant) -> Option<Ticket> {
        let speaker =
            self.waiting.iter().map(|waiting| &waiting.speaker).find(|speaker| self.may_start(speaker, now))?;
        let speaker = speaker.clone();
        let messages = self.take(&speaker);
        Some(self.start(speaker, messages, None, closing))
    }

    fn may_start(&self, speaker: &Caller, now: Instant) -> bool {
        let talking = || {
            self.running
                .iter()
                .filter(|running| !running.is_task && !running.is_at_work)
                .map(|running| &running.speaker)
        };
        if talking().any(|other| other == speaker) {
            return false;
        }
        if *speaker == Caller::event() {
            return self.danger_gap.is_none_or(|(ended, gap)| now >= ended + gap);
        }
        let peers = talking().filter(|other| other.role == speaker.role && **other != Caller::event());
        let peers = peers.count();
        TURNS.iter().any(|(role, turns)| *role == speaker.role && peers < *turns)
    }

    /// When to look again for danger that is being held back, unless that is already arranged.
    pub(crate) fn set_danger_alarm(&mut self) -> Option<Instant> {
        let (ended, gap) = self.danger_gap?;
        let is_held = self.waiting.iter().any(|waiting| waiting.speaker == Caller::event());
        (is_held && self.danger_alarm.replace(ended + gap) != Some(ended + gap)).then_some(ended + gap)
    }

    pub(crate) fn start_task(&mut self, waiting: Waiting, task: Task, closing: &Halt) -> Option<Ticket> {
        let has_room = self.running.iter().filter(|running| running.is_task).count() < TASKS;
        has_room.then(|| self.start(waiting.speaker.clone(), vec![waiting], Some(task), closing))
    }

    fn start(&mut self, speaker: Caller, messages: Vec<Waiting>, task: Option<Task>, closing: &Halt) -> Ticket {
        self.last_id += 1;
        let (id, halt) = (self.last_id, closing.child());
        let goal = clip(messages.first().map_or("", |first| &first.text), 200);
        let state = TurnState { id, by: speaker.name().into(), goal, steps: 0, tokens: 0 };
        let is_task = task.is_some();
        self.running.push(Running {
            state,
            speaker: speaker.clone(),
            halt: halt.clone(),
            is_task,
            is_at_work: false,
            erased: Vec::new(),
        });
        Ticket { id, halt, speaker, messages, task }
    }

    pub(crate) fn meter(&mut self, id: u64, steps: u32, tokens: u64) {
        if let Some(Running { state, .. }) = self.running.iter_mut().find(|running| running.state.id == id) {
            (state.steps, state.tokens) = (steps, tokens);
        }
    }

    pub(crate) fn set_at_work(&mut self, id: u64, is_at_work: bool) {
        self.running.iter_mut().filter(|running| running.state.id == id).for_each(|it| it.is_at_work = is_at_work);
    }

    pub(crate) fn finish(&mut self, id: u64, now: Instant) {
        let Some(ended) = self.running.extract_if(.., |running| running.state.id == id).next() else { return };
        if !ended.is_task && ended.speaker == Caller::event() {
            let recent = self.danger_gap.filter(|(ended, gap)| now - *ended < *gap + 2 * PAUSE);
            let gap = recent.map_or(Duration::from_secs(1), |(_, gap)| (2 * gap).min(LONGEST_DANGER_GAP));
            self.danger_gap = Some((now, gap));
        }
    }

    pub(crate) fn interrupt(&mut self, by: &Caller) -> bool {
        let may_end = |other: &Caller| match by.role {
            Role::Guest => other.role == Role::Guest && other.player == by.player && other.identity == by.identity,
            role => other.role <= role,
        };
        let mut any = self.waiting.extract_if(.., |waiting| may_end(&waiting.speaker)).count() > 0;
        for running in self.running.iter().filter(|running| may_end(&running.speaker)) {
            running.halt.stop(StopReason::Stopped { by: by.name().into() });
            any = true;
        }
        any
    }

    /// Ends a forgotten player's turns, and keeps the others from storing the erased words again.
    pub(crate) fn erase(&mut self, eraser: &Arc<Eraser>) {
        self.waiting.retain(|waiting| !eraser.forgets(waiting.speaker.player.as_deref()));
        for running in self.running.iter_mut().filter(|running| eraser.concerns(running.speaker.player.as_deref())) {
            if eraser.forgets(running.speaker.player.as_deref()) {
                running.halt.stop("The player who asked for this has been forgotten.");
            }
            if eraser.reaches(&running.speaker.audience(), &running.state.goal) {
                running.state.goal.clear();
            }
            running.erased.push(eraser.clone());
        }
    }

    pub(crate) fn erased_during(&self, id: u64) -> &[Arc<Eraser>] {
        self.running.iter().find(|running| running.state.id == id).map_or(&[], |running| &running.erased)
    }

    pub(crate) fn overview(&self) -> (Vec<TurnState>, usize) {
        (self.running.iter().map(|running| running.state.clone()).collect(), self.waiting.len())
    }
}

/// With the role, so that a guest who poses as an owner cannot silence them.
fn run_key(caller: &Caller) -> String {
    format!("{} {}", caller.role, caller.name())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_break_ends_and_a_slow_talker_never_needs_one() {
        let speaker = Caller::player("Sam", Role::Guest);
        let (mut inbox, start) = (Inbox::default(), Instant::now());
        let mut admit = |second| inbox.admit(&speaker, 3, start + Duration::from_secs(second));
        assert!([0, 10, 20].into_iter().all(|second| admit(second).is_ok()));
        assert_eq!([admit(30), admit(139)], [Err(Refusal::OnBreak); 2]);
        assert!((0..20).all(|message| admit(141 + 61 * message).is_ok()));
    }

    #[test]
    fn an_hour_of_constant_danger_takes_few_turns() {
        let (mut inbox, start, mut turns) = (Inbox::default(), Instant::now(), 0);
        for second in 0..3600 {
            let now = start + Duration::from_secs(second);
            inbox.push_danger(format!("hurt at {second}"), Role::Friend);
            if let Some(ticket) = inbox.next(&Halt::new(), now) {
                assert_eq!(ticket.messages.last().unwrap().text, format!("hurt at {second}"));
                inbox.finish(ticket.id, now);
                turns += 1;
            }
            assert!(inbox.waiting.len() <= 4);
        }
        assert_eq!(turns, 20);
    }
}
