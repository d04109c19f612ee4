//! A line that is meant for the bot, with who said it and what it means.

use echo_tools::{Caller, Channel, Place, Places, Pointing, World};
use serde_json::Value;

use super::{
    Companion,
    intent::Intent,
    orders::{self, Known, Order, ToolOrder},
};

/// The first slot of the hotbar, in the player's own window.
const HOTBAR: u16 = 36;

pub(super) struct Request {
    pub(super) caller: Caller,
    pub(super) intent: Intent,
    pub(super) text: String,
    /// The text without the bot's name.
    pub(super) bare: String,
    /// As it was when they spoke.
    pub(super) pointing: Option<Box<Pointing>>,
}

impl Request {
    pub(super) fn names_a_bot(&self) -> bool {
        self.bare != self.text.trim()
    }
}

impl Companion {
    pub(super) fn request(&self, caller: Caller, text: &str, bare: &str, pointing: Option<Box<Pointing>>) -> Request {
        let mut request =
            Request { intent: Intent::Talk, caller, text: text.into(), bare: bare.trim().into(), pointing };
        request.intent = self.read(&request, &[], false);
        request
    }

    /// The one call of a tool that this text orders, if it is such a built-in order.
    pub(crate) async fn built_in(&self, caller: &Caller, text: &str) -> Option<(&'static str, Value)> {
        let bare = super::attention::without_address(text, &[self.name().to_owned()]);
        let mut request =
            self.request(caller.clone(), text, bare, self.presence.bot.pointing(caller.name()).map(Box::new));
        self.match_places(&mut request).await;
        match request.intent {
            // One that has turned private may not be answered on this caller's channel.
            _ if request.caller.channel != caller.channel && caller.channel != Channel::Direct => None,
            Intent::Order(Order::Tool(ToolOrder { name, arguments })) => Some((name, arguments)),
            Intent::Order(Order::Stop) => Some(("stop", Value::Object(Default::default()))),
            Intent::Order(Order::Stay) => Some(("stay", Value::Object(Default::default()))),
            Intent::Order(Order::Status) => Some(("status", Value::Object(Default::default()))),
            _ => None,
        }
    }

    fn read(&self, request: &Request, places: &[String], is_no_place: bool) -> Intent {
        let pointing = request.pointing.as_deref();
        let block_at_hand = self.block_at_hand(pointing);
        let known = Known {
            speaker: request.caller.name(),
            players: &self.presence.players(),
            places,
            is_no_place,
            pointing,
            block_at_hand: block_at_hand.as_deref(),
        };
        Intent::parse(&request.bare, &known)
    }

    /// What "it" is in "put it there": the block that the speaker shows, if the bot has one, or else the one it holds.
    fn block_at_hand(&self, pointing: Option<&Pointing>) -> Option<String> {
        let now = self.presence.bot.snapshot().ok()?;
        let blocks = || now.inventory.iter().filter(|stack| echo_game::names_block(&stack.name));
        let shown = blocks().find(|stack| pointing.is_some_and(|it| it.held.as_ref() == Some(&stack.name)));
        let held = || blocks().find(|stack| stack.slot == HOTBAR + u16::from(now.selected_slot));
        shown.or_else(held).map(|stack| stack.name.clone())
    }

    /// Places are read only when they could matter, so that "stop" never waits for memory. One that some of those in
    /// earshot may not know of can be named aloud, and the order is then a private one.
    pub(super) async fn match_places(&self, request: &mut Request) {
        if request.intent != Intent::Talk || !orders::may_name_a_place(&request.bare) {
            return;
        }
        for caller in [request.caller.clone(), request.caller.clone().on(Channel::Whisper)] {
            let places = self.memory.places_for(&caller).await.unwrap_or_default();
            let places: Vec<_> = places.into_iter().map(|Place { name, .. }| name).collect();
            request.intent = self.read(request, &places, false);
            if request.intent != Intent::Talk {
                request.caller = caller;
                return;
            }
        }
        request.intent = self.read(request, &[], true);
    }
}
