//! Watches for the moments at which standing orders run, and starts their jobs.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use echo_tools::{Call, Caller, Channel, Job, JobOrder, JobState, Snapshot, Surface, Timing, World};
use serde_json::{Value, json};

use super::{StandingOrder, StandingOrders, When, when};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// From sunset to first light, in ticks since dawn.
const DARK: std::ops::Range<u32> = 12_000..23_000;
const LOW_HEALTH: f32 = 8.0;
/// The slots of the main inventory and the hotbar.
const POCKETS: std::ops::RangeInclusive<u16> = 9..=44;
/// So that a flood of chat or of joins is not a flood of jobs.
const SHORTEST_GAP: Duration = Duration::from_secs(3);
/// A run for a passing event is dropped if the bot is not free within this time. Dropped items last as long.
const FRESH_FOR: Duration = Duration::from_secs(300);

/// What has been seen for one order since the process began.
#[derive(Clone, Default)]
pub(super) struct Watch {
    /// Whether its condition held at the last look.
    held: Option<bool>,
    /// What an interval or idleness is counted from.
    since: Option<Instant>,
    /// Its last run, and when that was asked for.
    run: Option<(Job, Instant)>,
}

impl Watch {
    /// One that begins now.
    pub(super) fn of(when: &When, now: Option<&Snapshot>) -> Self {
        Self { held: now.and_then(|now| is_time_of_day(when, now)), ..Self::default() }
    }

    pub(super) fn cancel(&mut self) {
        if let Some((job, _)) = self.run.take() {
            job.cancel("Its standing order has been taken back.");
        }
    }
}

fn is_time_of_day(when: &When, now: &Snapshot) -> Option<bool> {
    match when {
        When::Dusk => Some(DARK.contains(&now.time_of_day)),
        When::Dawn => Some(!DARK.contains(&now.time_of_day)),
        _ => None,
    }
}

/// `None` for a trigger that is no state of the world.
fn holds(when: &When, now: &Snapshot) -> Option<bool> {
    match when {
        When::LowHealth => Some(now.health > 0.0 && now.health <= LOW_HEALTH),
        When::FullPockets => Some(POCKETS.into_iter().all(|slot| now.inventory.iter().any(|stack| stack.slot == slot))),
        _ => is_time_of_day(when, now),
    }
}

impl StandingOrders {
    /// Runs for as long as the bot does. With no order, it sleeps.
    pub(in super::super) async fn keep_watching(self: &Arc<Self>) {
        loop {
            if self.orders.lock().iter().all(|order| order.paused) {
                self.changed.notified().await;
            }
            tokio::time::sleep(LOOK_EVERY).await;
            if let Ok(now) = self.presence.bot.snapshot() {
                let is_idle = self.registry.jobs().is_idle();
                self.run_those(None, json!({}), |order| order.is_due(&now, is_idle));
            }
        }
    }

    pub(in super::super) fn on_arrival(self: &Arc<Self>, player: &str) {
        let is_for_them = |wanted: &Option<String>| wanted.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(player));
        let is_due = |order: &mut StandingOrder| matches!(&order.when, When::Arrival(wanted) if is_for_them(wanted));
        self.run_those(None, json!({ "player": player }), is_due);
    }

    /// For the moment at which the bot is back on its feet.
    pub(in super::super) fn on_death(self: &Arc<Self>) {
        self.run_those(None, json!({}), |order| order.when == When::Death);
    }

    /// True if the line was no more than the words of an order that ran.
    pub(in super::super) fn on_chat(self: &Arc<Self>, speaker: &Caller, line: &str) -> bool {
        let mut is_whole_line = false;
        let is_due = |order: &mut StandingOrder| {
            let When::Chat(pattern) = &order.when else { return false };
            // Those who may not know of a private order must not find it out by setting it off.
            let may_set_off = speaker.clone().on(Channel::Whisper).may_read(&order.call.caller.audience())
                || order.call.caller.channel != Channel::Whisper;
            let found = when::find_in(line, pattern).filter(|_| may_set_off);
            is_whole_line |= found.is_some_and(|found| found == line.trim_end_matches(['.', '!', '。', '！']));
            found.is_some()
        };
        let has_run = self.run_those(Some(speaker), json!({ "player": speaker.name(), "text": line }), is_due);
        has_run && is_whole_line
    }

    /// True if any began.
    fn run_those(
        self: &Arc<Self>,
        speaker: Option<&Caller>,
        event: Value,
        mut is_due: impl FnMut(&mut StandingOrder) -> bool,
    ) -> bool {
        let mut has_run = false;
        for order in self.orders.lock().iter_mut().filter(|order| !order.paused) {
            let is_resting = |(job, asked): &(Job, Instant)| !job.state().has_ended() || asked.elapsed() < SHORTEST_GAP;
            if is_due(order) && !order.watch.run.as_ref().is_some_and(is_resting) {
                has_run |= self.run(order, speaker, &event);
            }
        }
        has_run
    }

    fn run(self: &Arc<Self>, order: &mut StandingOrder, speaker: Option<&Caller>, event: &Value) -> bool {
        let mut call = order.call.clone();
        let author = self.presence.rights_now(&call.caller);
        // A speaker lends the order none of their rights, and borrows none of its author's.
        call.caller = speaker.map_or(author.clone(), |speaker| speaker.clone().at_most(author.role));
        let counts = call.caller.role == author.role;
        let caller = call.caller.clone();
        let arguments = order.arguments_with(event);
        let needs_body =
            self.registry.get(&order.tool, Surface::Order).is_some_and(|tool| tool.needs_body_for(&arguments));
        let timing = if needs_body { Timing::WhenFree } else { Timing::Beside };
        let call = Call::from(call);
        let started = self.registry.jobs().start(JobOrder {
            tool: order.tool.clone(),
            arguments,
            call,
            timing,
            carries_on: false,
        });
        let has_begun = started.is_ok();
        if !has_begun && !counts {
            return false;
        }
        order.watch.run = started.as_ref().ok().map(|job| (job.clone(), Instant::now()));

        let this = self.clone();
        let StandingOrder { name, tool, arguments, .. } = order.clone();
        tokio::spawn(async move {
            let shown = this.presence.common.feed.begin_order(this.presence.name(), &caller, &name, &tool, &arguments);
            let result = async { started?.ended().await }.await;
            let outcome = result.as_ref().map(|output| output["summary"].as_str().unwrap_or_default());
            shown.end(&result, outcome.unwrap_or_else(|error| &error.message));
            if counts {
                this.note_outcome(&name, result.as_ref().map(drop)).await;
            }
        });
        has_begun
    }
}

impl StandingOrder {
    fn is_due(&mut self, now: &Snapshot, is_idle: bool) -> bool {
        let holds = holds(&self.when, now);
        let watch = &mut self.watch;
        if let Some((job, asked)) = watch.run.as_ref().filter(|(job, _)| job.state() == JobState::Queued) {
            let is_for_an_event = matches!(self.when, When::Arrival(_) | When::Death | When::Chat(_));
            if holds == Some(false) || (is_for_an_event && asked.elapsed() > FRESH_FOR) {
                job.cancel("Its moment has passed.");
            }
        }
        let held = std::mem::replace(&mut watch.held, holds);
        match self.when {
            // A night that is under way when the bot joins is no dusk.
            When::Dusk | When::Dawn => holds == Some(true) && held == Some(false),
            When::LowHealth | When::FullPockets => holds == Some(true) && held != Some(true),
            When::Idle(_) if !is_idle => {
                watch.since = None;
                false
            }
            When::Every(time) | When::Idle(time) => {
                let is_due = watch.since.get_or_insert_with(Instant::now).elapsed() >= time;
                watch.since.take_if(|_| is_due);
                is_due
            }
            _ => false,
        }
    }

    /// A skill is told what set it off, as `args.event`.
    pub(super) fn arguments_with(&self, event: &Value) -> Value {
        let mut arguments = self.arguments.clone();
        if self.tool == "run_skill" && (arguments["args"].is_object() || arguments["args"].is_null()) {
            arguments["args"]["event"] = event.clone();
        }
        arguments
    }
}
