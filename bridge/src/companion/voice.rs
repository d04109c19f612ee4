//! Everything that a bot says in the game passes here: it goes to the right ears, waits its turn if it is for a guest,
//! and is said later if it cannot be said now.

use std::collections::{HashMap, VecDeque};

use async_trait::async_trait;
use echo_tools::{
    Call, Caller, Channel, Eraser, ErrorKind, Language, Layer, Next, Origin, Role, ToolError, Words, words,
};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::MutexGuard;

use super::{feed::Entry, presence::Presence, replies::shortened};

/// About three lines. An owner's line waits behind one message for a guest at most.
const LONGEST_FOR_A_GUEST: usize = 640;
const WAITING_PER_GUEST: usize = 3;
const WAITING_FOR_GUESTS: usize = 24;
const MOST_UNSAID: usize = 16;
const MOST_LANGUAGES: usize = 1024;

#[derive(Default)]
pub(super) struct Voice {
    /// Held while a message for a guest is in the game's queue.
    guests_turn: tokio::sync::Mutex<()>,
    /// The guest of each message that has that turn or waits for it.
    guests_waiting: Mutex<Vec<String>>,
    /// Replies that wait for the bot, or for their player, to be back.
    unsaid: Mutex<VecDeque<(Caller, String)>>,
    /// The players whose last line to the bot was not in English, by their names in lower case.
    languages: Mutex<HashMap<String, Language>>,
}

struct PlaceInLine<'a>(&'a Voice, &'a str);

impl Drop for PlaceInLine<'_> {
    fn drop(&mut self) {
        let mut waiting = self.0.guests_waiting.lock();
        if let Some(index) = waiting.iter().position(|guest| guest == self.1) {
            waiting.remove(index);
        }
    }
}

impl Voice {
    async fn turn_of<'a>(&'a self, guest: &'a str) -> Result<(PlaceInLine<'a>, MutexGuard<'a, ()>), ToolError> {
        {
            let mut waiting = self.guests_waiting.lock();
            let own = waiting.iter().filter(|other| *other == guest).count();
            if own >= WAITING_PER_GUEST || waiting.len() >= WAITING_FOR_GUESTS {
                return Err(ToolError::new(ErrorKind::Busy, "Not said: too many lines are waiting. Say less."));
            }
            waiting.push(guest.into());
        }
        let place = PlaceInLine(self, guest);
        Ok((place, self.guests_turn.lock().await))
    }

    fn keep_for_later(&self, to: Caller, text: String) {
        // News of harm is stale by then.
        if to.origin == Origin::Chat {
            let mut unsaid = self.unsaid.lock();
            if unsaid.len() == MOST_UNSAID {
                unsaid.pop_front();
            }
            unsaid.push_back((to, text));
        }
    }

    pub(super) fn erase(&self, eraser: &Eraser) {
        self.unsaid.lock().retain(|(to, text)| !eraser.reaches(&to.audience(), text));
    }
}

impl Presence {
    pub(super) fn note_language(&self, speaker: &Caller, line: &str) {
        let mut languages = self.voice.languages.lock();
        match Language::of(line) {
            Language::English => _ = languages.remove(&speaker.name().to_lowercase()),
            language if languages.len() < MOST_LANGUAGES => {
                _ = languages.insert(speaker.name().to_lowercase(), language)
            }
            _ => {}
        }
    }

    /// The configured language, or else the one in which the player last spoke to the bot.
    pub(super) fn language_of(&self, player: &str) -> Language {
        match self.profile().agent.language {
            Some(configured) => Language::choose(Some(&configured), ""),
            None => self.voice.languages.lock().get(&player.to_lowercase()).copied().unwrap_or(Language::English),
        }
    }

    /// Answers in the player's language and words.
    pub(super) fn tell(&self, to: &Caller, words: Words) {
        let line = self.registry.for_player(&words, self.language_of(to.name()));
        if line.is_empty() {
            return self.tell(to, words!("could-not"));
        }
        self.reply(to, &line);
    }

    /// The line for how a job ended. Where the tool's own words are not for this player, it names the job.
    pub(super) fn word_outcome(&self, to: &Caller, outcome: &Words, doing: &Words, is_done: bool) -> String {
        let language = self.language_of(to.name());
        match self.registry.for_player(outcome, language) {
            line if !line.is_empty() => line,
            _ if is_done => words!("job-done", doing = doing).in_language(language),
            _ => words!("job-failed", doing = doing).in_language(language),
        }
    }

    /// Answers through the door that the request came in by.
    pub(super) fn reply(&self, to: &Caller, text: &str) {
        if matches!(to.origin, Origin::Console | Origin::Mcp) {
            return self.common.feed.push(self.name(), to.audience_of_talk(), Entry::Reply { text: text.into() });
        }
        if let Some(player) = &to.player
            && to.role > Role::Guest
        {
            self.common.attention.spoke_with(player, self.name());
        }
        match to.role {
            Role::Guest => {
                drop(tokio::spawn(self.clone().say_to_guest(to.clone(), shortened(text, LONGEST_FOR_A_GUEST))))
            }
            Role::Friend | Role::Owner => self.say_or_keep(to.clone(), text.into()),
        }
    }

    /// Tells the terminal, the dashboard, the owners in the game, and `also` if they are there.
    pub(super) fn tell_owners(&self, words: Words, also: Option<&str>) {
        self.reply(&Caller::console(), &words.in_language(self.language_of("")));
        for player in self.people() {
            let least = if also == Some(&player) { Role::Friend } else { Role::Owner };
            if self.role_of(&player) >= least {
                let _ = self.bot.say(&self.registry.for_player(&words, self.language_of(&player)), Some(&player));
            }
        }
    }

    /// Tries again what could not be said.
    pub(super) fn say_unsaid(&self) {
        let unsaid = std::mem::take(&mut *self.voice.unsaid.lock());
        unsaid.into_iter().for_each(|(to, text)| self.say_or_keep(to, text));
    }

    /// Whether an answer to this caller may hold what some of those in the game must not hear.
    fn must_whisper(&self, caller: &Caller) -> bool {
        match caller.channel {
            Channel::Whisper => true,
            // One may have joined since the request.
            Channel::AloudAmongFriends => self.is_a_guest_online(),
            Channel::Aloud | Channel::Direct => false,
        }
    }

    /// Whether the player who asked is in the game, and not someone who has taken their name since.
    fn is_still_here(&self, caller: &Caller) -> bool {
        let player = caller.name();
        self.people().iter().any(|other| other == player) && self.role_of(player) >= caller.role
    }

    fn say_or_keep(&self, to: Caller, text: String) {
        let whisper_to = self.must_whisper(&to).then(|| to.name());
        if whisper_to.is_some() && !self.is_still_here(&to) {
            return self.voice.keep_for_later(to, text);
        }
        let queued = self.bot.say(&text, whisper_to);
        let voice = self.voice.clone();
        tokio::spawn(async move {
            match async { queued?.await }.await {
                Ok(()) => {}
                Err(error) if matches!(error.kind, ErrorKind::Offline | ErrorKind::Busy) => {
                    voice.keep_for_later(to, text)
                }
                Err(error) => tracing::debug!(kind = ?error.kind, "a line was not said"),
            }
        });
    }

    async fn say_to_guest(self, to: Caller, text: String) {
        let said = async {
            let _turn = self.voice.turn_of(to.name()).await?;
            self.bot.say(&text, self.must_whisper(&to).then(|| to.name()))?.await
        };
        if let Err(error) = said.await {
            tracing::debug!(kind = ?error.kind, "a line was not said");
        }
    }

    /// Keeps what a model or a script says in a private exchange to the one who asked, unless an owner allows more.
    async fn keep_private(&self, arguments: &mut Value, call: &Call) -> Result<(), ToolError> {
        let caller = call.caller();
        let message = arguments["message"].as_str().unwrap_or_default().trim().to_owned();
        let to = arguments["to"].as_str().map(str::trim).filter(|to| !to.is_empty()).map(str::to_owned);
        let is_command = message.starts_with('/') && self.common.config().game.chat.allows(&message);
        if to.is_none() && is_command && caller.role > Role::Guest {
            return Ok(());
        }
        if caller.origin == Origin::Chat && to.as_ref().is_none_or(|to| to.eq_ignore_ascii_case(caller.name())) {
            if !self.is_still_here(caller) {
                return Err(ToolError::failed(format!("Not said: {} is no longer here.", caller.name())));
            }
            arguments["to"] = caller.name().into();
            return Ok(());
        }
        if caller.role == Role::Guest {
            return Err(ToolError::denied("Not said: this exchange is private, so I pass nothing on to others."));
        }
        let listener = to.map_or_else(|| words!("everyone"), Words::from);
        call.confirm(words!("tell-someone", listener = listener, message = message)).await
    }
}

/// Holds the tools that speak to the same rules as replies.
#[async_trait]
impl Layer for Presence {
    async fn around(&self, mut arguments: Value, call: Call, next: Next<'_>) -> Result<Value, ToolError> {
        if !next.spec().speaks || !arguments["message"].is_string() {
            return next.run(arguments, call).await;
        }
        let caller = call.caller().clone();
        // An owner outside the game has no other way to have something said in it.
        let is_exempt = caller.origin != Origin::Chat && caller.role == Role::Owner;
        let has_read_a_guest = caller.origin != Origin::Chat && caller.role == Role::Guest;
        if (self.must_whisper(&caller) && !is_exempt) || has_read_a_guest {
            self.keep_private(&mut arguments, &call).await?;
        }
        if caller.role > Role::Guest {
            return next.run(arguments, call).await;
        }
        arguments["message"] = shortened(arguments["message"].as_str().unwrap_or_default(), LONGEST_FOR_A_GUEST).into();
        let _turn = tokio::select! {
            turn = self.voice.turn_of(caller.name()) => turn?,
            reason = call.halt().stopped() => return Err(reason),
        };
        next.run(arguments, call).await
    }
}
