//! When a login plugin gets the server password: only just after joining, and only a few times.

use std::time::{Duration, Instant};

use crate::chat::{Listed, refuses_command};

/// A plugin asks at once. A later prompt could be any line that a player made the server print.
const ASKING_WINDOW: Duration = Duration::from_secs(30);
/// A prompt repeated within this time is the same prompt.
const SAME_PROMPT: Duration = Duration::from_secs(3);
/// Login plugins ban after a few wrong passwords.
const MOST_TRIES: u8 = 3;

/// What to do about a line from the server.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Reply {
    Nothing,
    Command(String),
    /// The server asks for a password, and the bot has none for it.
    ReportMissing,
    /// The server has taken a login command, so it has a login plugin.
    NotePlugin,
}

/// The password of one connection.
pub(super) struct Password {
    secret: Option<String>,
    joined: Instant,
    tries: u8,
    /// When the last prompt was answered, and whether it asked to log in rather than to register.
    last_prompt: Option<(Instant, bool)>,
    awaits_verdict: bool,
}

impl Password {
    pub(super) fn new(secret: Option<String>, now: Instant) -> Self {
        Self { secret, joined: now, tries: 0, last_prompt: None, awaits_verdict: false }
    }

    /// Starts the window again, when a proxy passes the bot to another of its servers.
    pub(super) fn note_join(&mut self, now: Instant) {
        self.joined = now;
    }

    /// For a login command that went out some other way than through [`Password::hear`].
    pub(super) fn await_verdict(&mut self) {
        self.awaits_verdict = true;
    }

    pub(super) fn is_missing(&self) -> bool {
        self.secret.is_none()
    }

    /// Uses up one try. `None` once it is too late, or the tries are gone.
    pub(super) fn take(&mut self, now: Instant) -> Option<&str> {
        if now - self.joined > ASKING_WINDOW || self.tries >= MOST_TRIES {
            return None;
        }
        self.tries += 1;
        self.secret.as_deref()
    }

    /// `others` is everyone online but the bot.
    pub(super) fn hear<'a>(&mut self, text: &str, mut others: impl Iterator<Item = &'a Listed>, now: Instant) -> Reply {
        let has_word =
            |wanted: &str| text.split(|c: char| !c.is_alphanumeric() && !"/_".contains(c)).any(|word| word == wanted);
        // In a chat format that the bot does not know, a player's line passes for the server's.
        let may_be_typed = others.any(|player| has_word(&player.name));
        let is_login = has_word("/login");
        if !is_login && !has_word("/register") {
            let is_verdict = !may_be_typed && std::mem::take(&mut self.awaits_verdict);
            return if is_verdict && !refuses_command(text) { Reply::NotePlugin } else { Reply::Nothing };
        }
        let is_repeat =
            self.last_prompt.is_some_and(|(then, was_login)| was_login == is_login && now - then < SAME_PROMPT);
        if is_repeat || now - self.joined > ASKING_WINDOW || self.tries >= MOST_TRIES {
            return Reply::Nothing;
        }
        self.last_prompt = Some((now, is_login));
        self.awaits_verdict = !may_be_typed && !self.is_missing();
        match self.take(now) {
            Some(secret) if is_login => Reply::Command(format!("login {secret}")),
            Some(secret) => Reply::Command(format!("register {secret} {secret}")),
            None => {
                self.tries = MOST_TRIES;
                Reply::ReportMissing
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROMPT: &str = "Please /login <password>";

    /// What a bot with a password does about each line, heard so many seconds after joining.
    fn replies(lines: &[(u64, &str)]) -> Vec<Reply> {
        let joined = Instant::now();
        let others = [Listed { name: "Gus_1".into(), uuid: uuid::Uuid::nil() }];
        let mut password = Password::new(Some("x".into()), joined);
        lines
            .iter()
            .map(|(second, text)| password.hear(text, others.iter(), joined + Duration::from_secs(*second)))
            .collect()
    }

    fn login() -> Reply {
        Reply::Command("login x".into())
    }

    #[test]
    fn it_is_sent_only_just_after_joining_and_three_times_at_most() {
        assert_eq!(replies(&[(31, PROMPT)]), [Reply::Nothing]);
        let prompts = [0, 1, 5, 10, 15].map(|second| (second, PROMPT));
        assert_eq!(replies(&prompts), [login(), Reply::Nothing, login(), login(), Reply::Nothing]);
    }

    #[test]
    fn only_a_server_that_asks_and_then_takes_the_command_has_a_login_plugin() {
        assert_eq!(replies(&[(0, PROMPT), (1, "Successful login!")])[1], Reply::NotePlugin);
        assert_eq!(
            replies(&[(0, PROMPT), (1, "Unknown or incomplete command."), (2, "Hello")])[1..],
            [Reply::Nothing, Reply::Nothing]
        );
        assert_eq!(replies(&[(0, "Gus_1 ~ type /login"), (1, "Welcome!")])[1], Reply::Nothing);
    }
}
