//! Turns game events into episodes, notes and turns.

use std::sync::Arc;

use echo_tools::{Audience, Caller, Episode, Event, LoggedEvent, World, words};
use tokio::sync::broadcast::error::RecvError;

use super::{Companion, Team, feed::Entry};

impl Companion {
    pub(super) async fn listen(self: &Arc<Self>, team: &Team) {
        let mut has_spawned = false;
        loop {
            let cursor = *self.last_event_handled.borrow();
            let page = self.registry.events().next(cursor, 64).await;
            if page.dropped > 0 {
                // A player's leaving may be among what was missed.
                self.presence.people().iter().for_each(|player| self.common().names.player_left(player));
            }
            for logged in page.events {
                self.common().feed.push(self.name(), logged.audience.clone(), Entry::Event(logged.event.clone()));
                if matches!(logged.event, Event::Spawn { .. }) && !std::mem::replace(&mut has_spawned, true) {
                    self.arrive().await;
                }
                self.react(team, logged).await;
            }
            self.last_event_handled.send_replace(page.cursor);
        }
    }

    pub(super) async fn relay_turns(&self) {
        let mut happenings = self.agent.subscribe();
        loop {
            match happenings.recv().await {
                Ok(happening) => self.common().feed.push_turn(self.name(), &happening),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return,
            }
        }
    }

    /// What waits for the first spawn of a run.
    async fn arrive(&self) {
        self.common().store.warm_up();
        self.common().sandbox.warm_up();
        self.common().host.joined().await;
        self.say_restored(&self.registry.jobs().restore(self.state.clone()).await);
        if let Some(offer) = self.agent.offer_resume().await {
            self.presence.reply(&Caller::console(), &offer);
        }
    }

    async fn react(self: &Arc<Self>, team: &Team, logged: LoggedEvent) {
        let LoggedEvent { id, event, audience, .. } = logged;
        let names = &self.common().names;
        match event {
            Event::Chat(line) => self.hear(team, id, line, audience).await,
            Event::Spawn { position, dimension } => {
                tracing::info!("{} is in the world.", self.name());
                self.agent.note(&format!("You spawned at {} in {dimension}.", position.block()), audience);
                names.bot_joined(self.name());
                self.presence.people().iter().for_each(|player| self.issue_code(player));
                self.presence.say_unsaid();
            }
            Event::Offline { .. } => names.bot_left(self.name()),
            Event::PlayerJoined { player } => {
                self.issue_code(&player);
                if self.presence.people().contains(&player) {
                    self.standing.on_arrival(&player);
                }
                self.presence.say_unsaid();
            }
            Event::PlayerLeft { player } => names.player_left(&player),
            // The game's queue has room again.
            Event::Said { .. } => self.presence.say_unsaid(),
            Event::Harm { health, lost, cause } => self.feel_harm(health, lost, cause.as_deref()),
            Event::Death { position, message } => drop(tokio::spawn(self.clone().feel_death(id, position, message))),
            Event::JobEnded { tool, by, ok, outcome } => {
                let ended = if ok { "finished" } else { "did not finish" };
                let text = format!("{} {ended} {tool} for {by}: {outcome}", self.name());
                self.journal.note(self.episode(text, audience, 0.4));
            }
            Event::Notice { text, words } => {
                // News of the server that is in no message file is still better heard than not.
                let words = words!("verbatim", text = words);
                self.presence.tell_owners(words, self.registry.body().job().map(|job| job.by).as_deref());
                self.agent.note(&text, audience);
            }
            _ => {}
        }
    }

    /// An episode at the bot's position, with the players in sight.
    pub(super) fn episode(&self, text: String, audience: Audience, importance: f32) -> Episode {
        let view = self.presence.bot.snapshot().ok();
        let present =
            view.iter().flat_map(|view| &view.entities).filter_map(|entity| entity.username.clone()).collect();
        Episode {
            text,
            audience,
            importance,
            present,
            position: view.map(|view| view.me.position),
            ..Episode::default()
        }
    }
}
