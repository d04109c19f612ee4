//! Does what follows from a packet or a tick.

use azalea::{
    Vec3,
    protocol::packets::game::{ServerboundClientCommand, s_client_command::Action},
};
use echo_tools::{Event, Place};
use futures::FutureExt;

use crate::{
    Bot,
    chat::RawLine,
    rules::property::Origin,
    world::{Effect, LAST_DEATH, point_out},
};

/// Returns the lines of chat, which the connection's conversation deals with.
pub(super) fn apply(bot: &Bot, effects: Vec<Effect>) -> Vec<RawLine> {
    let mut lines = Vec::new();
    let avatar = &bot.0.avatar;
    for effect in effects {
        match effect {
            Effect::Report(event) => bot.report(event),
            Effect::Respawn => avatar.controls.lock().send(ServerboundClientCommand { action: Action::PerformRespawn }),
            Effect::Line(line) => lines.push(line),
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
    lines
}

fn report_death(bot: &Bot, at: Vec3, message: String) {
    let place = Place {
        name: LAST_DEATH.into(),
        position: point_out(at),
        dimension: bot.world().dimension.clone(),
        protected_radius: None,
        // Without the death message, which can hold a name that any player chose.
        note: Some("Dropped items lie here, and vanish after five minutes.".into()),
    };
    let death = Event::Death { position: place.position, message };
    let places = bot.0.setup.places.clone();
    let saving = tokio::spawn(async move {
        if let Err(error) = places.save_place(place).await {
            tracing::warn!(kind = ?error.kind, "the place of death was not saved");
        }
    });
    bot.0.avatar.notes.lock().death_saved = Some(saving.map(drop).boxed().shared());
    bot.report(death);
}
