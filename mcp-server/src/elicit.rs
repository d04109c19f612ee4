//! Puts a job's question to the client's user: as a request before 2026-07-28, and as a retry from then on.

use std::sync::Arc;

use async_trait::async_trait;
use echo_tools::{Approver, Caller, Refusal, ToolError, Words};
use rmcp::{
    model::{
        ClientResult, ElicitRequest, ElicitRequestParams, ElicitationAction, ElicitationSchema, InputRequest,
        InputRequests, InputRequiredResult, InputResponses, ProtocolVersion, ServerRequest,
    },
    service::PeerRequestOptions,
};
use tokio::sync::watch;

use crate::calls::Context;

/// Whether the client can show its user a form. One that names no mode means forms.
pub(crate) fn is_taken_by(context: &Context) -> bool {
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

#[derive(Clone)]
struct Question {
    /// An answer names it, so that a late yes allows nothing else.
    key: String,
    text: String,
    answer: watch::Sender<Option<bool>>,
}

impl Question {
    /// A form with no fields: to accept it is to say yes.
    fn request(&self) -> ElicitRequest {
        let requested_schema = ElicitationSchema::new(Default::default());
        let message = self.text.clone();
        ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema })
    }

    /// The first answer counts.
    fn settle(&self, is_allowed: bool) {
        self.answer.send_modify(|answer| _ = answer.get_or_insert(is_allowed));
    }

    fn is_open(&self) -> bool {
        self.answer.borrow().is_none()
    }
}

/// One job's questions. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Asker(watch::Sender<Vec<Question>>);

/// Withdraws a question, as when an owner in the game has answered it.
struct Withdrawal<'a>(&'a Asker, String);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|questions| questions.retain(|question| question.key != self.1));
    }
}

#[async_trait]
impl Approver for Asker {
    async fn approve(&self, _: &Caller, act: &Words) -> Result<(), ToolError> {
        let key = format!("approval-{}", uuid::Uuid::new_v4().simple());
        let (answer, mut answered) = watch::channel(None);
        let text = format!("May I {}?", act.to_string().trim_end_matches(['.', '?']));
        self.0.send_modify(|questions| questions.push(Question { key: key.clone(), text, answer }));
        let _withdrawal = Withdrawal(self, key);
        let is_allowed = answered.wait_for(Option::is_some).await.is_ok_and(|answer| *answer == Some(true));
        if is_allowed { Ok(()) } else { Err(Refusal::OwnerSaidNo.into()) }
    }
}

impl Asker {
    pub(crate) fn shared(&self) -> Arc<dyn Approver> {
        Arc::new(self.clone())
    }

    pub(crate) fn open_requests(&self) -> InputRequests {
        let questions = self.0.borrow();
        let open = questions.iter().filter(|question| question.is_open());
        open.map(|question| (question.key.clone(), InputRequest::Elicitation(question.request()))).collect()
    }

    pub(crate) fn take_answers(&self, answers: &InputResponses) {
        for question in self.0.borrow().iter() {
            if let Some(answer) = answers.get(&question.key) {
                question.settle(answer["action"] == "accept");
            }
        }
    }

    /// Asks each question as it comes. It returns only for a client that must be asked by a retry.
    pub(crate) async fn put_questions(&self, context: &Context, job: &str) -> InputRequiredResult {
        let is_by_retry = context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28);
        let mut changes = self.0.subscribe();
        let mut put = Vec::new();
        loop {
            let questions = changes.borrow_and_update().clone();
            for question in questions.into_iter().filter(Question::is_open) {
                if is_by_retry {
                    return InputRequiredResult::new(Some(self.open_requests()), Some(job.into()));
                } else if !put.contains(&question.key) {
                    put.push(question.key.clone());
                    put_as_request(question, context).await;
                }
            }
            // The sender is this one, so it is never gone.
            let _ = changes.changed().await;
        }
    }
}

/// A client that fails to ask has given no answer, which leaves the question to the owners.
async fn put_as_request(question: Question, context: &Context) {
    let request = ServerRequest::ElicitRequest(question.request());
    let Ok(sent) = context.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await else {
        return;
    };
    // The answer may come after the call has been handed back.
    tokio::spawn(async move {
        tokio::select! {
            () = question.answer.closed() => {}
            reply = sent.await_response() => if let Ok(ClientResult::ElicitResult(reply)) = reply {
                question.settle(reply.action == ElicitationAction::Accept);
            },
        }
    });
}
