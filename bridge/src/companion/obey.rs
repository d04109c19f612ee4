//! Carries out a message that is meant for the bot: as a built-in order, or else through the model.

use std::sync::Arc;

use echo_agent::{Message, Shortcut};
use echo_tools::{Call, Caller, Channel, ErrorKind, JobOrder, Origin, Role, Surface, Timing, Words, words};
use serde_json::json;
use tokio::{sync::OwnedSemaphorePermit, task::JoinHandle};

use super::{
    Companion, Team,
    attention::without_address,
    errands::TAKE_UP,
    feed::Entry,
    intent::Intent,
    orders::{self, Order, ToolOrder},
    questions::Owner,
    replies,
    request::Request,
};

impl Team {
    /// A line from the terminal or the dashboard. The handle ends once it has been answered.
    pub(crate) async fn hear_owner(
        &self,
        bot: Option<&str>,
        text: &str,
        player: Option<String>,
    ) -> anyhow::Result<Option<JoinHandle<()>>> {
        let companion = self.companion(bot)?;
        let presence = &companion.presence;
        let an_owner = || presence.owners_online().into_iter().chain(presence.owners()).next();
        let caller = Caller { player: player.or_else(an_owner), ..Caller::console().on(Channel::Whisper) };
        self.common.feed.push(companion.name(), caller.audience(), Entry::Console { text: text.into() });

        let pointing = presence.bot.pointing(caller.name()).map(Box::new);
        let request = companion.request(caller, text, without_address(text, &[companion.name().to_owned()]), pointing);
        if let Intent::Answer(allow) = request.intent {
            let asker = match &self.common.questions.open()[..] {
                _ if bot.is_some() || request.names_a_bot() => companion,
                [] => companion,
                [only] => self.companion(Some(&only.bot))?,
                _ => anyhow::bail!("More than one bot has asked. Name the one you mean with --bot."),
            };
            if asker.presence.take_answer(&Owner::Console, allow) {
                return Ok(None);
            }
        }
        Ok(companion.take(request).await)
    }
}

impl Companion {
    /// Returns once the message has its place in line, so that messages keep their order.
    pub(super) async fn take(self: &Arc<Self>, mut request: Request) -> Option<JoinHandle<()>> {
        self.presence.note_language(&request.caller, &request.bare);
        if self.answer_cry(&request, true) {
            return None;
        }
        self.match_places(&mut request).await;
        let Intent::Order(order) = request.intent.clone() else { return self.ask_model(request) };
        let caller = &request.caller;
        let reply = match order {
            Order::Tool(order) => return self.start_order(request, order, Vec::new()),
            Order::Series { mut orders, waits: false } => return self.start_order(request, orders.remove(0), orders),
            Order::Series { orders, waits: true } => self.queue(&request, orders),
            Order::Stop => self.stop(caller).await.unwrap_or_else(|refusal| refusal),
            Order::Stay => match self.stop(caller).await {
                Ok(_) if caller.role > Role::Guest => {
                    return self.start_order(request, ToolOrder { name: "stay", arguments: json!({}) }, Vec::new());
                }
                Ok(reply) | Err(reply) => reply,
            },
            Order::Help => words!("help"),
            Order::Status => self.status(caller),
            Order::Jobs => self.list_jobs(caller),
            Order::Pause => self.pause(caller),
            Order::Resume(number) => match self.resume(caller, number) {
                Some(reply) => reply,
                None => return self.ask_model(Request { intent: Intent::Shortcut(Shortcut::Resume), ..request }),
            },
            Order::Cancel(number) => self.cancel(caller, number).await,
            Order::CancelAll => self.cancel_all(caller).await,
            Order::Identify => replies::identify(request.pointing.as_deref()),
            Order::Trust { player, trusted } => self.trust(caller, &player, trusted).await,
            Order::Unclear(why) => why,
        };
        self.presence.tell(caller, reply);
        None
    }

    pub(super) async fn stop(&self, caller: &Caller) -> Result<Words, Words> {
        self.order("stop", json!({}), caller.clone()).await.map(|_| words!("stopped")).map_err(|error| error.words)
    }

    /// Each role has slots of its own, so that guests cannot use up an owner's.
    fn order_slot(&self, role: Role) -> Option<OwnedSemaphorePermit> {
        self.order_slots[role as usize].clone().try_acquire_owned().ok()
    }

    fn start_order(
        self: &Arc<Self>,
        mut request: Request,
        order: ToolOrder,
        next: Vec<ToolOrder>,
    ) -> Option<JoinHandle<()>> {
        let Some(slot) = self.order_slot(request.caller.role) else {
            self.presence.tell(&request.caller, words!("too-many-orders"));
            return None;
        };
        // What is recalled or listed is for the one who asked, who then gets all that they may know.
        if ["recall", "list_standing_orders"].contains(&order.name) {
            request.caller.channel = Channel::Whisper;
        }
        let ToolOrder { name: tool, arguments } = order;
        let shown = self.common().feed.begin_order(self.name(), &request.caller, &request.text, tool, &arguments);
        let call = Call::new(request.caller.clone(), Surface::Order).with_request(&request.text);
        let needs_body = self.registry.get(tool, Surface::Order).is_some_and(|tool| tool.needs_body_for(&arguments));
        let order =
            JobOrder { tool: tool.into(), arguments, call: call.clone(), timing: Timing::Now, carries_on: true };
        let doing = replies::doing(tool, &order.arguments, None);
        // The job is made here, so that a "then" that follows finds it ahead.
        let outcome: futures::future::BoxFuture<_> = if needs_body {
            Box::pin(self.registry.jobs().run(order))
        } else {
            let registry = self.registry.clone();
            Box::pin(async move { registry.call(tool, order.arguments, order.call).await })
        };
        let this = self.clone();
        let hold = (!next.is_empty()).then(|| self.registry.jobs().hold());
        if hold.is_some() {
            self.presence.tell(&request.caller, self.queue(&request, next));
        }
        Some(tokio::spawn(async move {
            let caller = &request.caller;
            let result = outcome.await;
            drop((slot, hold));
            let reply = replies::outcome(tool, &result, call.summary());
            let line = this.presence.word_outcome(caller, &reply, &doing, result.is_ok());
            shown.end(&result, &line);
            if needs_body && !result.as_ref().is_err_and(|error| error.kind == ErrorKind::Denied) {
                this.agent.note(&format!("{} gave you the order {tool}. {reply}", caller.name()), caller.audience());
            }
            if !result.is_err_and(|error| this.is_told_otherwise(&error, caller, &request.text)) {
                this.presence.reply(caller, &line);
            }
        }))
    }

    /// Puts the orders behind the jobs in hand.
    fn queue(&self, request: &Request, orders: Vec<ToolOrder>) -> Words {
        let mut queued = Vec::new();
        for ToolOrder { name, arguments } in orders {
            let call = Call::new(request.caller.clone(), Surface::Order).with_request(&request.text);
            let doing = replies::doing(name, &arguments, None);
            let order = JobOrder { tool: name.into(), arguments, call, timing: Timing::After, carries_on: true };
            match self.registry.jobs().start(order) {
                Ok(_) => queued.push(doing),
                Err(error) if queued.is_empty() => return error.words,
                Err(error) => return words!("queued", doing = Words::clauses(queued)).and(error.words),
            }
        }
        words!("queued", doing = Words::clauses(queued))
    }

    async fn trust(&self, caller: &Caller, player: &str, trusted: bool) -> Words {
        if caller.role < Role::Owner {
            return words!("only-owners-trust");
        }
        let (grants, circle) = (&self.common().grants, self.presence.circle());
        if let Err(error) = grants.trust(&circle, caller.name(), player, trusted).await {
            return words!("rights-not-saved", cause = error.to_string());
        }
        self.issue_code(player);
        match (trusted, grants.role(&grants.line_from(player), &circle)) {
            (true, _) if self.presence.awaits_code(player) => words!("trusted-after-code", player = player),
            (true, _) => words!("trusted", player = player),
            (false, Role::Guest) => words!("distrusted", player = player),
            (false, role) => words!("still-listed", player = player, role = role.to_string()),
        }
    }

    fn ask_model(self: &Arc<Self>, request: Request) -> Option<JoinHandle<()>> {
        if !self.has_model() {
            if request.caller.origin != Origin::Chat || !self.readers.has_client_mind() {
                self.presence.tell(&request.caller, words!("no-model"));
            }
            // A local model may have been started since.
            let this = self.clone();
            let slot = self.order_slot(request.caller.role)?;
            tokio::spawn(async move { (this.reconfigure().await, slot) });
            return None;
        }
        // "Then what happened?" is no order.
        let later = orders::for_later(&request.bare).filter(|rest| !rest.ends_with(['?', '？']));
        if let Some(rest) = later.filter(|_| request.caller.role > Role::Guest && self.is_working()) {
            let aside = request.pointing.as_deref().map(|it| echo_agent::describe_pointing(request.caller.name(), it));
            let order = ToolOrder { name: TAKE_UP, arguments: json!({ "message": rest, "aside": aside }) };
            self.presence.tell(&request.caller, self.queue(&request, vec![order]));
            return None;
        }
        let Request { caller, text, intent, pointing, .. } = request;
        let shortcut = if let Intent::Shortcut(shortcut) = intent { Some(shortcut) } else { None };
        let aside = pointing.map(|pointing| echo_agent::describe_pointing(caller.name(), &pointing));
        self.submit(Message { caller, text, shortcut, aside })
    }

    /// The handle ends once the answer has been shown. The loop speaks in the game by itself.
    pub(super) fn submit(&self, message: Message) -> Option<JoinHandle<()>> {
        let caller = message.caller.clone();
        let answer = self.agent.submit(message);
        let presence = (caller.origin == Origin::Console).then(|| self.presence.clone())?;
        Some(tokio::spawn(async move {
            let report = answer.await;
            for line in [report.text].into_iter().chain(report.offer).filter(|line| !line.is_empty()) {
                presence.reply(&caller, &line);
            }
        }))
    }
}
