//! The questions that wait for an owner's yes or no. Each bot asks one at a time.
//!
//! A typed "yes" does not say what it answers. It counts only if that owner was told the open question, and cannot
//! have meant an earlier one.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use echo_tools::{Refusal, ToolError, Words};
use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::oneshot;

const ANSWER_TIME: Duration = Duration::from_secs(90);
/// An answer that comes this soon after a question may have been begun before it.
const TYPING_TIME: Duration = Duration::from_secs(5);
/// A question that closed this long before the next is out of its owner's mind.
const MIX_UP_TIME: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Question {
    pub(crate) id: u64,
    pub(crate) bot: String,
    pub(crate) text: String,
    #[serde(skip)]
    pub(super) words: Words,
}

impl Question {
    pub(super) fn new(id: u64, bot: &str, words: Words) -> Self {
        Self { id, bot: bot.into(), text: on_one_line(&words.to_string()), words }
    }
}

/// So that nothing quoted in a question can pose as a question of its own.
pub(super) fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Someone who can answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    /// The terminal or the dashboard.
    Console,
    Player(String),
}

#[derive(Debug)]
pub(crate) enum Verdict {
    NothingOpen,
    Counted,
    /// The question has not reached this owner.
    Untold(Question),
    /// This owner may have meant another question.
    Changed(Question),
}

/// When a question reached an owner, if it did.
type Telling = Shared<BoxFuture<'static, Option<Instant>>>;

#[derive(Default)]
pub(crate) struct Questions {
    /// Each bot's is held while its question is open.
    floors: Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>,
    board: Mutex<Board>,
}

#[derive(Default)]
struct Board {
    open: Vec<Open>,
    last_id: u64,
    /// When each owner last had a question close without their answer.
    passed_by: HashMap<Owner, Instant>,
}

struct Open {
    question: Question,
    told: HashMap<Owner, Telling>,
    reply: oneshot::Sender<bool>,
}

impl Board {
    /// False if it was not open.
    fn close(&mut self, id: u64, answer: Option<(&Owner, bool)>) -> bool {
        let Some(open) = self.open.extract_if(.., |open| open.question.id == id).next() else { return false };
        let others = open.told.into_keys().filter(|owner| answer.is_none_or(|(by, _)| by != owner));
        self.passed_by.extend(others.map(|owner| (owner, Instant::now())));
        answer.is_some_and(|(_, allow)| open.reply.send(allow).is_ok())
    }
}

/// Withdraws a question whose call has ended.
struct Asking<'a>(&'a Questions, u64);

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        self.0.board.lock().close(self.1, None);
    }
}

impl Questions {
    /// Calls `announce` once it is this question's turn, and waits for the answer.
    pub(crate) async fn ask(&self, bot: &str, words: Words, announce: impl FnOnce(&Question)) -> Result<(), ToolError> {
        let floor = self.floors.lock().entry(bot.into()).or_default().clone();
        let answer = async {
            let _floor = floor.lock().await;
            let (question, answer) = self.post(bot, words);
            let _asking = Asking(self, question.id);
            announce(&question);
            answer.await
        };
        match tokio::time::timeout(ANSWER_TIME, answer).await {
            Ok(Ok(true)) => Ok(()),
            Ok(_) => Err(Refusal::OwnerSaidNo.into()),
            Err(_) => Err(Refusal::NoAnswer { after: ANSWER_TIME }.into()),
        }
    }

    fn post(&self, bot: &str, words: Words) -> (Question, oneshot::Receiver<bool>) {
        let mut board = self.board.lock();
        // From the clock, so that a page that was left open over a restart cannot answer a new question.
        board.last_id = (board.last_id + 1).max(chrono::Utc::now().timestamp_millis().unsigned_abs());
        let question = Question::new(board.last_id, bot, words);
        let (reply, answer) = oneshot::channel();
        board.open.push(Open { question: question.clone(), told: HashMap::new(), reply });
        (question, answer)
    }

    /// Notes that a question is on its way to an owner. `arrives` says whether it got there.
    pub(crate) fn telling(&self, id: u64, owner: Owner, arrives: impl Future<Output = bool> + Send + 'static) {
        let telling = arrives.map(|has_arrived| has_arrived.then(Instant::now)).boxed().shared();
        tokio::spawn(telling.clone());
        if let Some(open) = self.board.lock().open.iter_mut().find(|open| open.question.id == id) {
            // The first telling that gets there is the one that counts.
            open.told.retain(|_, earlier| earlier.peek() != Some(&None));
            open.told.entry(owner).or_insert(telling);
        }
    }

    /// Oldest first.
    pub(crate) fn open(&self) -> Vec<Question> {
        self.board.lock().open.iter().map(|open| open.question.clone()).collect()
    }

    /// An answer that names its question. False if that is no longer open.
    pub(crate) fn answer_by_id(&self, id: u64, allow: bool) -> bool {
        self.board.lock().close(id, Some((&Owner::Console, allow)))
    }

    /// A "yes" or "no" that an owner of `bot` typed.
    pub(crate) fn answer(&self, bot: &str, by: &Owner, allow: bool) -> Verdict {
        let mut board = self.board.lock();
        let Some(open) = board.open.iter().find(|open| open.question.bot == bot) else { return Verdict::NothingOpen };
        let question = open.question.clone();
        if allow {
            let Some(told) = open.told.get(by).and_then(|telling| telling.clone().now_or_never()?) else {
                return Verdict::Untold(question);
            };
            let follows_another = board.passed_by.remove(by).is_some_and(|closed| told - closed < MIX_UP_TIME);
            if follows_another && told.elapsed() < TYPING_TIME {
                return Verdict::Changed(question);
            }
        }
        board.close(question.id, Some((by, allow)));
        Verdict::Counted
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use super::*;

    fn sam() -> Owner {
        Owner::Player("Sam".into())
    }

    /// An open question, which Sam has been told.
    fn ask<'a>(questions: &'a Questions, bot: &'a str) -> BoxFuture<'a, Result<(), ToolError>> {
        let tell = |question: &Question| questions.telling(question.id, sam(), ready(true));
        let mut asking = questions.ask(bot, "May I?".into(), tell).boxed();
        assert!(asking.as_mut().now_or_never().is_none());
        asking
    }

    #[tokio::test]
    async fn a_yes_that_may_be_for_a_withdrawn_question_must_be_said_again() {
        let questions = Questions::default();
        drop(ask(&questions, "Ada"));
        let second = ask(&questions, "Echo");
        assert!(matches!(questions.answer("Echo", &sam(), true), Verdict::Changed(_)));
        assert!(matches!(questions.answer("Echo", &sam(), true), Verdict::Counted));
        assert_eq!(second.await, Ok(()));
        let _third = ask(&questions, "Echo");
        assert!(matches!(questions.answer("Echo", &sam(), true), Verdict::Counted));
    }

    #[tokio::test]
    async fn only_an_owner_who_was_told_can_say_yes_and_any_can_say_no() {
        let (questions, kim) = (Questions::default(), Owner::Player("Kim".into()));
        let asking = ask(&questions, "Echo");
        let Verdict::Untold(question) = questions.answer("Echo", &kim, true) else { panic!("Kim was not told") };
        questions.telling(question.id, kim.clone(), pending());
        assert!(matches!(questions.answer("Echo", &kim, true), Verdict::Untold(_)));
        assert!(matches!(questions.answer("Echo", &kim, false), Verdict::Counted));
        assert_eq!(asking.await, Err(Refusal::OwnerSaidNo.into()));
    }

    #[tokio::test]
    async fn each_bot_asks_and_is_answered_apart() {
        let questions = Questions::default();
        let _both = [ask(&questions, "Ada"), ask(&questions, "Echo")];
        assert!(matches!(questions.answer("Echo", &sam(), true), Verdict::Counted));
        let [left] = questions.open().try_into().unwrap();
        assert_eq!(left.bot, "Ada");
    }
}
