//! Turns game events into episodes, orders and turns.

use std::sync::Arc;

use echo_tools::{Caller, ChatLine, Episode, Event, Origin, Proof, Role, World};
use tokio::sync::broadcast::error::RecvError;

use super::{
    Companion, Team,
    attention::{Room, without_address},
    feed::Kind,
    obey::Request,
    orders,
    questions::yes_or_no,
};

const SHARP_DROP: f32 = 4.0;
const LOW_HEALTH: f32 = 8.0;

impl Companion {
    pub(super) async fn listen(self: &Arc<Self>, team: &Team) {
        let (mut cursor, mut has_spawned) = (0, false);
        loop {
            let page = self.registry.events().next(cursor, 64).await;
            cursor = page.cursor;
            for logged in page.events {
                self.common().feed.push(self.name(), Kind::Event, &logged.event);
                if matches!(logged.event, Event::Spawn { .. }) && !std::mem::replace(&mut has_spawned, true) {
                    self.common().store.warm_up();
                    self.common().sandbox.warm_up();
                    self.offer_to_resume().await;
                }
                self.react(team, logged.event).await;
            }
        }
    }

    pub(super) async fn relay_turns(&self) {
        let mut happenings = self.agent.subscribe();
        loop {
            match happenings.recv().await {
                Ok(happening) => self.common().feed.push(self.name(), Kind::Turn, happening),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return,
            }
        }
    }

    async fn offer_to_resume(&self) {
        if let Some(offer) = self.agent.offer_resume().await {
            self.presence.reply(&Caller::console(), false, &offer);
        }
    }

    async fn react(self: &Arc<Self>, team: &Team, event: Event) {
        match event {
            Event::Chat(line) => self.hear(team, line).await,
            Event::Spawn { position, dimension } => {
                tracing::info!("{} is in the world.", self.name());
                self.agent.note(format!("You spawned at {} in {dimension}.", position.block()));
            }
            Event::Offline { reason } => tracing::warn!("{} is offline. {reason}", self.name()),
            Event::Harm { health, lost, cause } if lost >= SHARP_DROP || health < LOW_HEALTH => {
                let cause = cause.map(|cause| format!(" The cause: {cause}.")).unwrap_or_default();
                self.danger(&format!("lost {lost:.0} health, down to {health:.0} of 20.{cause}"), 0.4);
            }
            Event::Death { position, message } => self.danger(&format!("died at {}: {message}", position.block()), 0.9),
            Event::JobEnded { tool, by, ok, outcome } => {
                let ended = if ok { "finished" } else { "did not finish" };
                let player = self.presence.players().contains(&by).then(|| by.clone());
                self.journal.note(Episode {
                    player,
                    ..self.episode(format!("{} {ended} {tool} for {by}: {outcome}", self.name()), 0.4)
                });
            }
            Event::Notice { text } => {
                self.presence.tell_owners(&text, self.registry.body().job().map(|job| job.by).as_deref());
                self.agent.note(text);
            }
            _ => {}
        }
    }

    fn danger(&self, what: &str, importance: f32) {
        self.journal.note(self.episode(format!("{} {what}", self.name()), importance));
        if self.has_model() {
            self.agent.danger(format!("You {what}"));
        }
    }

    /// An episode at the bot's position, with the players in sight.
    fn episode(&self, text: String, importance: f32) -> Episode {
        let view = self.presence.bot.snapshot().ok();
        let present =
            view.iter().flat_map(|view| &view.entities).filter_map(|entity| entity.username.clone()).collect();
        Episode { text, importance, present, position: view.map(|view| view.me.position), ..Episode::default() }
    }

    async fn hear(self: &Arc<Self>, team: &Team, line: ChatLine) {
        let bots = team.names();
        // Teammates coordinate inside the process, so they cannot talk each other into a loop.
        if bots.contains(&line.sender) {
            return;
        }
        // A guessed name opens nobody's private memories.
        let player = (line.proof != Proof::Guess).then(|| line.sender.clone());
        let caller = Caller { player, role: self.presence.role(&line), origin: Origin::Chat, read_only: false };
        let bare = without_address(&line.text, &bots).trim();
        if let Some(code) = claim_code(bare).filter(|_| line.whisper || self.is_addressed(team, &line)) {
            let claimed = self.common().grants.claim(&line, code).await;
            let reply = claimed.map_or_else(
                |error| error.to_string(),
                |()| "You are my owner now. Say \"help\" for my orders.".into(),
            );
            return self.presence.reply(&caller, line.whisper, &reply);
        }
        if caller.role == Role::Owner && self.takes_as_answer(bare) {
            return;
        }
        // "stop" needs no name: it must work in a hurry, and on every bot that is busy.
        let is_urgent = caller.role > Role::Guest && orders::is_stop(&line.text) && self.is_busy();
        let is_for_me = line.whisper || is_urgent || self.is_addressed(team, &line);
        let first_online = team.companions.iter().find(|companion| companion.presence.bot.is_online());
        if line.whisper || first_online.is_none_or(|first| Arc::ptr_eq(first, self)) {
            let episode = self.episode(format!("{}: {}", line.sender, line.text), 0.3);
            self.journal.note(Episode { player: Some(line.sender.clone()), private: line.whisper, ..episode });
        }
        if is_for_me {
            let request = Request { caller, whisper: line.whisper, bare: bare.into(), text: line.text.clone() };
            drop(self.take(request).await);
        }
    }

    fn is_addressed(&self, team: &Team, line: &ChatLine) -> bool {
        let is_theirs = |other: &&Arc<Self>| other.presence.bot.is_online() && other.presence.role(line) == Role::Owner;
        let owned: Vec<_> = team.companions.iter().filter(is_theirs).map(|other| other.name().to_owned()).collect();
        let room = Room { sender: &line.sender, players: &self.presence.players(), bots: &team.names(), owned: &owned };
        self.common().attention.is_for(self.name(), &line.text, &room)
    }

    fn is_busy(&self) -> bool {
        self.is_working() || self.registry.body().job().is_some()
    }

    /// True when an owner's line answered this bot's open question.
    fn takes_as_answer(&self, line: &str) -> bool {
        yes_or_no(line)
            .is_some_and(|allow| self.common().questions.answer(|question| question.bot == self.name(), allow))
    }
}

/// The code in "claim 1A2B3C4D". A sentence such as "claim this land" has none.
fn claim_code(line: &str) -> Option<&str> {
    let (word, code) = line.split_once(' ')?;
    let code = code.trim();
    (word.eq_ignore_ascii_case("claim")
        && !code.contains(' ')
        && (code.len() == 8 || code.contains(|c: char| c.is_ascii_digit())))
    .then_some(code)
}
