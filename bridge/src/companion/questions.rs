//! The question that waits for an owner's yes or no. There is one at a time, so that "yes" is never ambiguous.

use std::time::Duration;

use echo_tools::ToolError;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::oneshot;

const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Question {
    pub(crate) id: u64,
    pub(crate) bot: String,
    pub(crate) text: String,
}

#[derive(Default)]
pub(crate) struct Questions {
    /// Held while a question is open. It counts them too.
    floor: tokio::sync::Mutex<u64>,
    open: Mutex<Option<(Question, oneshot::Sender<bool>)>>,
}

impl Questions {
    /// Calls `announce` once it is this question's turn, and waits for the answer.
    pub(crate) async fn ask(&self, bot: &str, text: String, announce: impl FnOnce(&Question)) -> Result<(), ToolError> {
        let answer = async {
            let mut asked = self.floor.lock().await;
            *asked += 1;
            let (question, (reply, answer)) = (Question { id: *asked, bot: bot.into(), text }, oneshot::channel());
            *self.open.lock() = Some((question.clone(), reply));
            announce(&question);
            answer.await
        };
        match tokio::time::timeout(PATIENCE, answer).await {
            Ok(Ok(true)) => Ok(()),
            Ok(_) => Err(ToolError::denied("An owner said no. Do not try it again unless an owner asks.")),
            Err(_) => Err(ToolError::denied(
                "No owner answered within 90 seconds. An owner can say yes in chat, in the terminal or on the dashboard.",
            )),
        }
    }

    pub(crate) fn open(&self) -> Option<Question> {
        self.open.lock().as_ref().filter(|(_, reply)| !reply.is_closed()).map(|(question, _)| question.clone())
    }

    /// False when no open question `is_meant`.
    pub(crate) fn answer(&self, is_meant: impl FnOnce(&Question) -> bool, allow: bool) -> bool {
        let meant = self.open.lock().take_if(|(question, _)| is_meant(question));
        meant.is_some_and(|(_, reply)| reply.send(allow).is_ok())
    }
}

/// The answer in a line that holds nothing else.
pub(crate) fn yes_or_no(line: &str) -> Option<bool> {
    match line.trim().trim_end_matches(['.', '!', '。', '！']).to_lowercase().as_str() {
        "yes" | "y" | "approve" | "go ahead" | "是" | "好" | "可以" | "同意" => Some(true),
        "no" | "n" | "refuse" | "不" | "不行" | "不要" | "拒绝" => Some(false),
        _ => None,
    }
}
