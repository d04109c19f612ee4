//! Carries out a message that is meant for the bot: as a built-in order, or else through the model.

use std::{sync::Arc, time::Instant};

use echo_agent::Message;
use echo_tools::{Caller, Effect, ErrorKind, Origin, Places, Role, Surface};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::{
    Companion,
    attention::without_address,
    feed::Kind,
    orders::{self, Known, Language, Order},
    questions::yes_or_no,
    replies,
};

pub(super) struct Request {
    pub(super) caller: Caller,
    pub(super) whisper: bool,
    pub(super) text: String,
    /// The text without the bot's name.
    pub(super) bare: String,
}

impl Companion {
    /// A line from the terminal or the dashboard. The handle ends once it has been answered.
    pub(crate) async fn hear_owner(self: &Arc<Self>, text: &str, player: Option<String>) -> Option<JoinHandle<()>> {
        self.common().feed.push(self.name(), Kind::Console, json!({ "text": text }));
        let bare = without_address(text, &[self.name().to_owned()]).trim().to_owned();
        if yes_or_no(&bare).is_some_and(|allow| self.common().questions.answer(|_| true, allow)) {
            return None;
        }
        let an_owner = || self.presence.owners_online().into_iter().chain(self.presence.owners()).next();
        let caller = Caller { player: player.or_else(an_owner), ..Caller::console() };
        self.take(Request { caller, whisper: false, text: text.into(), bare }).await
    }

    /// Returns once the message has its place in line, so that messages keep their order.
    pub(super) async fn take(self: &Arc<Self>, request: Request) -> Option<JoinHandle<()>> {
        let language = Language::of(&request.bare);
        let reply = match self.match_order(&request).await {
            Some(Order::Tool { name, arguments }) => return self.start_order(request, name, arguments),
            Some(Order::Stop) => match self.order("stop", json!({}), request.caller.clone()).await {
                Ok(_) => language.pick("Stopped.", "已停下。").into(),
                Err(error) => error.message,
            },
            Some(Order::Help) => replies::help(language).into(),
            Some(Order::Trust { player, trusted }) => self.trust(&request.caller, &player, trusted).await,
            None => return self.ask_model(request).await,
        };
        self.presence.reply(&request.caller, request.whisper, &reply);
        None
    }

    async fn match_order(&self, request: &Request) -> Option<Order> {
        let (speaker, players) = (request.caller.name(), self.presence.players());
        let parse = |places: &[String]| orders::parse(&request.bare, &Known { speaker, players: &players, places });
        // Places are read only when they could matter, so that "stop" never waits for memory.
        match parse(&[]) {
            None if orders::may_name_a_place(&request.bare) => {
                parse(&self.memory.places().await.ok()?.into_iter().map(|place| place.name).collect::<Vec<_>>())
            }
            order => order,
        }
    }

    fn start_order(
        self: &Arc<Self>,
        request: Request,
        tool: &'static str,
        mut arguments: Value,
    ) -> Option<JoinHandle<()>> {
        let Ok(slot) = self.orders.clone().try_acquire_owned() else {
            self.presence.reply(
                &request.caller,
                request.whisper,
                "I have too many orders at once. Try again in a moment.",
            );
            return None;
        };
        if tool == "remember" && request.whisper {
            arguments["private"] = true.into();
        }
        let this = self.clone();
        Some(tokio::spawn(async move {
            let (started, _slot) = (Instant::now(), slot);
            let result = this.order(tool, arguments.clone(), request.caller.clone()).await;
            let language = Language::of(&request.bare);
            let reply = result
                .as_ref()
                .map_or_else(|error| replies::spoken(&error.message), |output| replies::done(tool, output, language));
            let (by, milliseconds) = (request.caller.name(), started.elapsed().as_millis());
            let entry = json!({
                "by": by, "line": request.text, "tool": tool, "arguments": arguments,
                "ok": result.is_ok(), "output": reply, "milliseconds": milliseconds,
            });
            this.common().feed.push(this.name(), Kind::Order, entry);
            let was_refused = result.is_err_and(|error| error.kind == ErrorKind::Denied);
            if !was_refused
                && this.registry.get(tool, Surface::Order).is_some_and(|tool| tool.spec.effect == Effect::Body)
            {
                this.agent.note(format!("{by} gave you the order {tool}. {reply}"));
            }
            // What is recalled may be private to the one who asked.
            this.presence.reply(
                &request.caller,
                request.whisper || (tool == "recall" && request.caller.player.is_some()),
                &reply,
            );
        }))
    }

    async fn trust(&self, caller: &Caller, player: &str, trusted: bool) -> String {
        if caller.role < Role::Owner {
            return "Only an owner can choose my friends. Ask one to say it.".into();
        }
        if let Err(error) = self.common().grants.trust(player, trusted).await {
            return error.to_string();
        }
        match (trusted, self.presence.role_of(player)) {
            (true, _) => format!("{player} can give me orders now."),
            (false, Role::Guest) => format!("{player} is a guest now."),
            (false, role) => {
                format!("{player} is still listed as a {role}. Change that in the dashboard or the config file.")
            }
        }
    }

    async fn ask_model(self: &Arc<Self>, request: Request) -> Option<JoinHandle<()>> {
        let Request { caller, whisper, text, bare } = request;
        if !self.has_model() {
            self.presence.reply(&caller, whisper, replies::no_model(Language::of(&bare)));
            // A local model may have been started since.
            let this = self.clone();
            let slot = self.orders.clone().try_acquire_owned().ok()?;
            tokio::spawn(async move { (this.reconfigure().await, slot) });
            return None;
        }
        let answer = self.agent.submit(Message { caller: caller.clone(), text, whisper });
        // The loop speaks in the game by itself.
        let presence = (caller.origin == Origin::Console).then(|| self.presence.clone())?;
        Some(tokio::spawn(async move {
            let report = answer.await;
            for line in [report.text].into_iter().chain(report.offer).filter(|line| !line.is_empty()) {
                presence.reply(&caller, false, &line);
            }
        }))
    }
}
