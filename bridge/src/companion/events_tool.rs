//! The `events` tool, and what it shows of a client: that it is listening, and so is the bot's mind.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use echo_tools::{Call, Event, EventLog, Group, LoggedEvent, Origin, Role, Spec, Surface, Tool, ToolError};
use futures::future::{join_all, select_all};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Companion, Team};

const PAGE: usize = 100;
/// Under the minute after which many clients give up.
const LONGEST_WAIT: Duration = Duration::from_secs(55);
/// A client that has asked for events within this time is taken to be thinking or acting, and to ask again.
const SEAT_TIME: Duration = Duration::from_secs(180);
/// How long a reading waits for a bot to decide whom a new line is for.
const HEARING_TIME: Duration = Duration::from_secs(2);
/// As many as a log keeps events.
const KEPT_MARKS: usize = 1024;

/// What one bot knows for its readers of events.
#[derive(Default)]
pub(super) struct Readers {
    /// The ids of the lines that were for this bot.
    addressed: Mutex<VecDeque<u64>>,
    client_asked: Mutex<Option<Instant>>,
}

impl Readers {
    pub(super) fn mark_addressed(&self, id: u64) {
        let mut addressed = self.addressed.lock();
        addressed.truncate(KEPT_MARKS);
        addressed.push_front(id);
    }

    /// Whether a client that can speak for the bot will hear a player's line.
    pub(super) fn has_client_mind(&self) -> bool {
        self.client_asked.lock().is_some_and(|asked| asked.elapsed() < SEAT_TIME)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The `cursor` of the last call. Without it, the latest events.
    after: Option<u64>,
    /// How long to wait for an event when there is none yet: 55000 at most.
    wait_ms: Option<u64>,
    /// Whose events, or ["*"] for every bot's. Without it, this bot's.
    bots: Option<Vec<String>>,
    /// Only these types, such as chat, harm, death or job_ended.
    types: Option<Vec<String>>,
    /// true leaves out the chat that is not for the bot.
    addressed: Option<bool>,
    /// Only this player's chat, joins and leaves.
    player: Option<String>,
    /// Only this job's.
    job: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Page {
    events: Vec<Shown>,
    /// Pass this as `after` to get the next events.
    cursor: u64,
    /// How many events were lost because the reader fell behind.
    dropped: u64,
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    bot: String,
    /// For chat: whether the line is for this bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    addressed: Option<bool>,
    #[serde(flatten)]
    logged: LoggedEvent,
}

pub(super) fn add_tools(team: &Arc<Team>) {
    let description = "Chat, harm, deaths, joins and jobs, oldest first, 100 at most. Pass the returned `cursor` as \
                       `after` to continue, with `wait_ms` to wait for the next one. `dropped` counts events that were \
                       lost because you fell behind. While you keep asking, a bot with no model leaves its chat to you.";
    for companion in &team.companions {
        let spec = Spec::reading("events", description).role(Role::Owner).only(&[Surface::Mcp, Surface::Script]);
        let spec = spec.group(Group::TALK).deadline(LONGEST_WAIT * 2);
        companion.registry.add([Tool::new(spec, (team.clone(), companion.clone()), events)]);
    }
}

fn type_of(event: &Event) -> String {
    serde_json::json!(event)["type"].as_str().unwrap_or_default().into()
}

impl Input {
    fn check_types(&mut self) -> Result<(), ToolError> {
        let schema = schemars::schema_for!(Event);
        let arms = schema.get("oneOf").and_then(|arms| arms.as_array()).into_iter().flatten();
        let known: Vec<_> = arms.filter_map(|arm| arm["properties"]["type"]["const"].as_str()).collect();
        for name in self.types.iter_mut().flatten() {
            *name = name.trim().to_lowercase();
            if !known.contains(&name.as_str()) {
                return Err(ToolError::invalid(format!(
                    "{name:.64} is no type of event. They are: {}.",
                    known.join(", ")
                )));
            }
        }
        Ok(())
    }

    fn has_type(&self, name: &str) -> bool {
        self.types.as_ref().is_none_or(|types| types.is_empty() || types.iter().any(|wanted| wanted == name))
    }

    fn admits(&self, shown: &Shown) -> bool {
        let player = match &shown.logged.event {
            Event::Chat(line) => Some(&line.sender),
            Event::PlayerJoined { player } | Event::PlayerLeft { player } => Some(player),
            _ => None,
        };
        self.has_type(&type_of(&shown.logged.event))
            && (self.addressed != Some(true) || shown.addressed != Some(false))
            && self.player.as_ref().is_none_or(|wanted| player.is_some_and(|it| it.eq_ignore_ascii_case(wanted.trim())))
            && self.job.as_ref().is_none_or(|wanted| shown.logged.job.as_deref() == Some(wanted.trim()))
    }
}

/// One call's reading of one or several logs. Its cursor is a moment, which means the same in all of them.
struct Reading<'a> {
    bots: Vec<&'a Arc<Companion>>,
    call: &'a Call,
    input: &'a Input,
}

impl Reading<'_> {
    async fn page(&self, after: Option<u64>) -> Page {
        let latest = EventLog::latest_moment();
        // A cursor from an earlier process starts over.
        let start = after.filter(|after| *after <= latest).unwrap_or(0);
        let mut page = Page { events: Vec::new(), cursor: latest, dropped: 0 };
        for (events, dropped) in join_all(self.bots.iter().map(|bot| self.read(bot, start, latest))).await {
            page.events.extend(events);
            page.dropped += if after.is_some() { dropped } else { 0 };
        }
        page.events.sort_by_key(|shown| shown.logged.moment);
        if after.is_none() {
            page.events.drain(..page.events.len().saturating_sub(PAGE));
        } else if page.events.len() > PAGE {
            page.events.truncate(PAGE);
            page.cursor = page.events[PAGE - 1].logged.moment;
        }
        page
    }

    /// One bot's events between two moments, and how many before them are lost.
    async fn read(&self, bot: &Companion, start: u64, end: u64) -> (Vec<Shown>, u64) {
        let mut viewer = self.call.caller().clone();
        viewer.role = viewer.role_with(Some(bot.name()));
        let log = bot.registry.events().seen_by(&viewer);
        let page = log.read(log.cursor_at(start), usize::MAX);
        let events: Vec<_> = page.events.into_iter().filter(|logged| logged.moment <= end).collect();
        if let Some(line) = events.iter().rfind(|logged| matches!(logged.event, Event::Chat(_))) {
            let mut handled = bot.last_event_handled.subscribe();
            let _ = tokio::time::timeout(HEARING_TIME, handled.wait_for(|handled| *handled >= line.id)).await;
        }
        let marks = bot.readers.addressed.lock().clone();
        let show = |mut logged: LoggedEvent| {
            let addressed = matches!(logged.event, Event::Chat(_)).then(|| marks.contains(&logged.id));
            // So that an event's id, like the cursor, can be passed as `after`.
            logged.id = logged.moment;
            Shown { bot: bot.name().into(), addressed, logged }
        };
        (events.into_iter().map(show).filter(|shown| self.input.admits(shown)).collect(), page.dropped)
    }

    async fn wait_for_page(&self, wait: Duration) -> Page {
        let end = tokio::time::Instant::now() + wait;
        let mut page = self.page(self.input.after).await;
        while page.events.is_empty() {
            let logs = self.bots.iter().map(|bot| bot.registry.events());
            let news = select_all(logs.map(|log| Box::pin(log.next(log.cursor_at(page.cursor), 1))));
            if tokio::time::Instant::now() >= end || tokio::time::timeout_at(end, news).await.is_err() {
                break;
            }
            let dropped = page.dropped;
            page = self.page(Some(page.cursor)).await;
            page.dropped += dropped;
        }
        page
    }
}

fn chosen_bots<'a>(
    team: &'a Team,
    own: &'a Arc<Companion>,
    call: &Call,
    names: &[String],
) -> Result<Vec<&'a Arc<Companion>>, ToolError> {
    let is_all = names.iter().any(|name| name.trim() == "*");
    for name in names.iter().filter(|name| name.trim() != "*") {
        team.companion(Some(name)).map_err(|error| ToolError::invalid(error.to_string()))?;
    }
    let is_named =
        |bot: &&Arc<Companion>| is_all || names.iter().any(|name| bot.name().eq_ignore_ascii_case(name.trim()));
    // Owning one bot opens no other's log.
    let is_owned = |bot: &&Arc<Companion>| call.caller().role_with(Some(bot.name())) == Role::Owner;
    let bots: Vec<_> =
        if names.is_empty() { vec![own] } else { team.companions.iter().filter(is_named).filter(is_owned).collect() };
    if bots.is_empty() {
        return Err(ToolError::denied("Only a bot's owners may read its events."));
    }
    Ok(bots)
}

async fn events((team, own): (Arc<Team>, Arc<Companion>), call: Call, mut input: Input) -> Result<Page, ToolError> {
    if input.types.is_some() {
        input.check_types()?;
    }
    let bots = chosen_bots(&team, &own, &call, input.bots.as_deref().unwrap_or_default())?;
    let caller = call.caller();
    if caller.origin == Origin::Mcp && !caller.read_only && input.has_type("chat") && input.job.is_none() {
        bots.iter().for_each(|bot| *bot.readers.client_asked.lock() = Some(Instant::now()));
    }
    let reading = Reading { bots, call: &call, input: &input };
    let wait = Duration::from_millis(input.wait_ms.unwrap_or_default()).min(LONGEST_WAIT);
    let page = tokio::select! {
        page = reading.wait_for_page(wait) => page,
        reason = call.halt().stopped() => return Err(reason),
    };
    let is_a_guests =
        |shown: &Shown| matches!(&shown.logged.event, Event::Chat(line) if own.presence.role(line) == Role::Guest);
    if call.is_chosen_by_model() && page.events.iter().any(is_a_guests) {
        call.quotes(Role::Guest);
    }
    Ok(page)
}
