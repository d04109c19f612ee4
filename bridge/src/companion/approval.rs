//! Puts a bot's questions to its owners, and takes their answers.

use async_trait::async_trait;
use echo_tools::{Approver, Audience, Caller, Role, ToolError, Words, words};

use super::{
    feed::Entry,
    presence::Presence,
    questions::{Owner, Question, Verdict, on_one_line},
};

/// Chat would cut a longer question short, and a yes covers only what the owner was told.
const LONGEST_IN_CHAT: usize = 2000;

#[async_trait]
impl Approver for Presence {
    async fn approve(&self, caller: &Caller, act: &Words) -> Result<(), ToolError> {
        let mut words = words!("may-i", act = act);
        if caller.role < Role::Owner {
            words = words.and(words!("it-is-for", player = caller.name()));
        }
        let announce = |question: &Question| {
            self.put_to_console(question, Audience { player: caller.player.clone(), ..Audience::default() });
            self.owners_online().iter().for_each(|owner| self.put_to_player(question, owner));
        };
        self.common.questions.ask(self.name(), words, announce).await
    }
}

impl Presence {
    /// Takes an owner's typed yes or no, and asks again if it is in doubt. False when the bot has asked nothing.
    pub(super) fn take_answer(&self, by: &Owner, allow: bool) -> bool {
        let question = match self.common.questions.answer(self.name(), by, allow) {
            Verdict::NothingOpen => return false,
            Verdict::Counted => return true,
            Verdict::Untold(question) => question,
            Verdict::Changed(question) => {
                Question::new(question.id, &question.bot, words!("question-changed").and(question.words))
            }
        };
        match by {
            Owner::Console => self.put_to_console(&question, Audience::default()),
            Owner::Player(player) => self.put_to_player(&question, player),
        }
        true
    }

    fn put_to_console(&self, question: &Question, audience: Audience) {
        self.common.questions.telling(question.id, Owner::Console, std::future::ready(true));
        self.common.feed.push(self.name(), audience, Entry::Question(question.clone()));
    }

    fn put_to_player(&self, question: &Question, player: &str) {
        let language = self.language_of(player);
        if question.text.chars().count() > LONGEST_IN_CHAT {
            let _ = self.bot.say(&words!("question-too-long").in_language(language), Some(player));
            return;
        }
        let line = on_one_line(&question.words.clone().and(words!("say-yes-or-no")).in_language(language));
        if let Ok(delivery) = self.bot.say(&line, Some(player)) {
            let arrives = async { delivery.await.is_ok() };
            self.common.questions.telling(question.id, Owner::Player(player.into()), arrives);
        }
    }
}
