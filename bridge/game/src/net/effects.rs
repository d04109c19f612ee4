//! Does what follows from a packet or a tick.

use azalea::{
    Vec3,
    protocol::packets::game::{
        ServerboundChatCommand, ServerboundClientCommand, ServerboundPong, s_client_command::Action,
    },
};
use echo_tools::{Event, Place};

use crate::{
    Bot,
    chat::{Heard, RawLine},
    rules::property::Origin,
    world::{Effect, point_out},
};

/// The saved place where the bot's things lie.
const LAST_DEATH: &str = "last death";
/// Login plugins ban after a few wrong passwords.
const MOST_TRIES: u8 = 3;
/// A prompt repeated within this many ticks is the same prompt.
const SAME_PROMPT_TICKS: u64 = 60;

#[derive(Default)]
pub(super) struct LoginTries {
    count: u8,
    last: Option<(u64, bool)>,
}

pub(super) fn apply(bot: &Bot, effects: Vec<Effect>, tries: &mut LoginTries) {
    let avatar = &bot.0.avatar;
    for effect in effects {
        match effect {
            Effect::Report(event) => bot.report(event),
            // As from the vanilla client, the answer means that all before it has been applied.
            Effect::Pong(id) => avatar.controls.lock().send(ServerboundPong { id }),
            Effect::Respawn => avatar.controls.lock().send(ServerboundClientCommand { action: Action::PerformRespawn }),
            Effect::Line(line) => hear(bot, line, tries),
            Effect::Remark(text) => {
                let mut session = avatar.session.write();
                session.remark = Some((bot.redact(&text), session.ticks));
            }
            Effect::Died { at, message } => report_death(bot, at, bot.redact(&message)),
            // A teammate enters its own blocks in the ledger.
            Effect::Placed { player, .. } if avatar.commons.teammate(&player).is_some() => {}
            Effect::Placed { cell, kind, .. } => {
                avatar.commons.ledger.lock().note_placed(&bot.world().dimension, cell, kind, Origin::Player);
            }
            Effect::Cleared(cell) => avatar.commons.ledger.lock().note_cleared(&bot.world().dimension, cell),
        }
    }
}

fn report_death(bot: &Bot, at: Vec3, message: String) {
    let place = Place {
        name: LAST_DEATH.into(),
        position: point_out(at),
        dimension: bot.world().dimension.clone(),
        protected_radius: None,
        note: Some(format!("{message}. Dropped items lie here, and vanish after five minutes.")),
    };
    bot.report(Event::Death { position: place.position, message });
    let places = bot.0.setup.places.clone();
    tokio::spawn(async move {
        if let Err(error) = places.save_place(place).await {
            tracing::warn!(kind = ?error.kind, "the place of death was not saved");
        }
    });
}

fn hear(bot: &Bot, line: RawLine, tries: &mut LoginTries) {
    let line = RawLine { text: bot.redact(&line.text), content: line.content.map(|text| bot.redact(&text)), ..line };
    let mut session = bot.0.avatar.session.write();
    let heard = bot.0.chat.lock().hear(&line, &session.name, &session.players);
    match heard {
        Heard::Player(said) => {
            session.speaker = Some((said.sender.clone(), session.ticks));
            bot.report(Event::Chat(said));
        }
        Heard::Server(text) => {
            answer_login_prompt(bot, &text, session.ticks, tries);
            bot.report(Event::ServerMessage { text });
        }
        Heard::Nothing => {}
    }
}

fn answer_login_prompt(bot: &Bot, text: &str, now: u64, tries: &mut LoginTries) {
    let names = |command: &str| text.split(|c: char| !c.is_alphanumeric() && c != '/').any(|word| word == command);
    let is_login = names("/login");
    let is_repeated =
        tries.last.is_some_and(|(tick, was_login)| was_login == is_login && now - tick < SAME_PROMPT_TICKS);
    if !(is_login || names("/register")) || is_repeated || tries.count >= MOST_TRIES {
        return;
    }
    *tries = LoginTries { count: tries.count + 1, last: Some((now, is_login)) };
    let Some(password) = &bot.0.setup.login_password else {
        tries.count = MOST_TRIES;
        let text = "The server asks for a password. Set login_password in the config.".into();
        return bot.report(Event::Notice { text });
    };
    let command = if is_login { format!("login {password}") } else { format!("register {password} {password}") };
    bot.0.avatar.controls.lock().send(ServerboundChatCommand { command });
}
