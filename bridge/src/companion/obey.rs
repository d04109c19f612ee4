//! Carries out a message that is meant for the bot: as a built-in order, or else through the model.

use std::sync::Arc;

use echo_agent::Message;
use echo_tools::{Call, Caller, Channel, Effect, ErrorKind, Language, Origin, Place, Places, Role, Surface};
use serde_json::{Value, json};
use tokio::{sync::OwnedSemaphorePermit, task::JoinHandle};

use super::{
    Companion, Team,
    attention::without_address,
    feed::Entry,
    intent::Intent,
    orders::{self, Known, Order},
    questions::Owner,
    replies,
};

pub(super) struct Request {
    pub(super) caller: Caller,
    pub(super) intent: Intent,
    text: String,
    /// The text without the bot's name.
    bare: String,
}

impl Request {
    pub(super) fn names_a_bot(&self) -> bool {
        self.bare != self.text.trim()
    }

    fn language(&self) -> Language {
        Language::of(&self.bare)
    }
}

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

        let request = companion.request(caller, text, without_address(text, &[companion.name().to_owned()]));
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
    pub(super) fn request(&self, caller: Caller, text: &str, bare: &str) -> Request {
        let bare = bare.trim().to_owned();
        let known = Known { speaker: caller.name(), players: &self.presence.players(), places: &[] };
        Request { intent: Intent::parse(&bare, &known), caller, text: text.into(), bare }
    }

    /// Returns once the message has its place in line, so that messages keep their order.
    pub(super) async fn take(self: &Arc<Self>, mut request: Request) -> Option<JoinHandle<()>> {
        // Places are read only when they could matter, so that "stop" never waits for memory.
        if request.intent == Intent::Talk && orders::may_name_a_place(&request.bare) {
            self.match_place_order(&mut request).await;
        }
        let language = request.language();
        let reply = match request.intent.clone() {
            Intent::Order(Order::Tool { name, arguments }) => return self.start_order(request, name, arguments),
            Intent::Order(Order::Stop) => match self.order("stop", json!({}), request.caller.clone()).await {
                Ok(_) => language.pick("Stopped.", "已停下。").into(),
                Err(error) => error.words.in_language(language),
            },
            Intent::Order(Order::Help) => replies::help(language).into(),
            Intent::Order(Order::Trust { player, trusted }) => self.trust(&request.caller, &player, trusted).await,
            _ => return self.ask_model(request),
        };
        self.presence.reply(&request.caller, &reply);
        None
    }

    /// A place that some of those in earshot may not know of can be named aloud, and the order is then a private one.
    async fn match_place_order(&self, request: &mut Request) {
        let in_private = request.caller.clone().on(Channel::Whisper);
        for caller in [request.caller.clone(), in_private] {
            let places = self.memory.places_for(&caller).await.unwrap_or_default();
            let places: Vec<_> = places.into_iter().map(|Place { name, .. }| name).collect();
            let known = Known { speaker: caller.name(), players: &self.presence.players(), places: &places };
            if let Some(order) = orders::parse(&request.bare, &known) {
                request.intent = Intent::Order(order);
                request.caller = caller;
                return;
            }
        }
    }

    /// Each role has slots of its own, so that guests cannot use up an owner's.
    fn order_slot(&self, role: Role) -> Option<OwnedSemaphorePermit> {
        self.order_slots[role as usize].clone().try_acquire_owned().ok()
    }

    fn start_order(
        self: &Arc<Self>,
        mut request: Request,
        tool: &'static str,
        arguments: Value,
    ) -> Option<JoinHandle<()>> {
        let Some(slot) = self.order_slot(request.caller.role) else {
            self.presence.reply(&request.caller, "I have too many orders at once. Try again in a moment.");
            return None;
        };
        // What is recalled is for the one who asked, who then gets all that they may know.
        if tool == "recall" {
            request.caller.channel = Channel::Whisper;
        }
        let this = self.clone();
        Some(tokio::spawn(async move {
            this.run_order(request, tool, arguments).await;
            drop(slot);
        }))
    }

    async fn run_order(&self, request: Request, tool: &str, arguments: Value) {
        let (caller, language) = (&request.caller, request.language());
        let shown = self.common().feed.begin_order(self.name(), caller, &request.text, tool, &arguments);
        let call = Call::new(caller.clone(), Surface::Order).with_request(&request.text);
        let result = self.registry.call(tool, arguments, call).await;
        let reply = match &result {
            Ok(output) => replies::done(tool, output, language),
            Err(error) => replies::spoken(&error.words.in_language(language)),
        };
        shown.end(&result, &reply);

        let was_refused = result.is_err_and(|error| error.kind == ErrorKind::Denied);
        let uses_body = self.registry.get(tool, Surface::Order).is_some_and(|tool| tool.spec.effect == Effect::Body);
        if uses_body && !was_refused {
            self.agent.note(&format!("{} gave you the order {tool}. {reply}", caller.name()), caller.audience());
        }
        self.presence.reply(caller, &reply);
    }

    async fn trust(&self, caller: &Caller, player: &str, trusted: bool) -> String {
        if caller.role < Role::Owner {
            return "Only an owner can choose my friends. Ask one to say it.".into();
        }
        let (grants, circle) = (&self.common().grants, self.presence.circle());
        if let Err(error) = grants.trust(&circle, caller.name(), player, trusted).await {
            return error.to_string();
        }
        self.issue_code(player);
        match (trusted, grants.role(&grants.line_from(player), &circle)) {
            (true, _) if self.presence.awaits_code(player) => {
                format!("{player} can give me orders once they whisper the code that my terminal and dashboard show.")
            }
            (true, _) => format!("{player} can give me orders now."),
            (false, Role::Guest) => format!("{player} is a guest now."),
            (false, role) => {
                format!("{player} is still listed as a {role}. Change that in the dashboard or the config file.")
            }
        }
    }

    fn ask_model(self: &Arc<Self>, request: Request) -> Option<JoinHandle<()>> {
        if !self.has_model() {
            if request.caller.origin != Origin::Chat || !self.readers.has_client_mind() {
                self.presence.reply(&request.caller, replies::no_model(request.language()));
            }
            // A local model may have been started since.
            let this = self.clone();
            let slot = self.order_slot(request.caller.role)?;
            tokio::spawn(async move { (this.reconfigure().await, slot) });
            return None;
        }
        let Request { caller, text, intent, .. } = request;
        let shortcut = if let Intent::Shortcut(shortcut) = intent { Some(shortcut) } else { None };
        let answer = self.agent.submit(Message { caller: caller.clone(), text, shortcut });
        // The loop speaks in the game by itself.
        let presence = (caller.origin == Origin::Console).then(|| self.presence.clone())?;
        Some(tokio::spawn(async move {
            let report = answer.await;
            for line in [report.text].into_iter().chain(report.offer).filter(|line| !line.is_empty()) {
                presence.reply(&caller, &line);
            }
        }))
    }
}
