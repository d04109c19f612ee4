//! Goes to the aid of a player who has cried for help. As with any reflex, the job carries on afterwards.

use super::{Reaction, Reflex, Urgency};
use crate::{
    body::{Body, Outcome},
    rules::property::Reason,
    tasks::{fight::fight, follow::menace, seek::seek},
    travel::{Walk, approach},
    world::Session,
};

/// The bot stays by the player until nothing has threatened them for this long.
const CALM_TICKS: u64 = 40;
const LONGEST_TICKS: u64 = 2400;
const BESIDE: f64 = 4.0;
/// It gives up a chase that leads this far from the player.
const LONGEST_CHASE: f64 = 24.0;

pub(super) static RESCUE: Reflex = Reflex { urgency: Urgency::Danger, is_on: |_| true, check };

fn check(body: &Body) -> Option<Reaction> {
    let (player, since) = body.notes().cry_for_help.clone()?;
    Some(Reaction::new(format!("defending {player}"), async move |body: &Body| {
        // A walk cannot be told to end, so this watches over it.
        let is_called_off = async {
            while body.notes().cry_for_help.as_ref() == Some(&(player.clone(), since))
                && body.now().abs_diff(since) < LONGEST_TICKS
            {
                futures::pending!();
            }
            Ok(())
        };
        let outcome =
            futures::future::select(Box::pin(is_called_off), Box::pin(defend(body, &player))).await.factor_first().0;
        body.notes().cry_for_help.take_if(|(_, cried)| *cried == since);
        body.release();
        outcome
    }))
}

async fn defend(body: &Body, player: &str) -> Outcome {
    let mut calm_since = body.now();
    loop {
        let ward = seek(body, player).await?;
        let has_strayed = |world: &Session| {
            world.entities.get(ward.id).is_none_or(|ward| ward.position.distance_to(world.me.position) > LONGEST_CHASE)
        };
        let enemy = menace(&body.world(), &ward, &body.config().attack);
        match enemy {
            Some(enemy) if !has_strayed(&body.world()) => _ = fight(body, enemy, Reason::Danger, &has_strayed).await?,
            Some(_) => approach(body, ward.id, LONGEST_CHASE / 2.0, Walk::Determined).await?,
            None if ward.position.distance_to(body.me().position) > BESIDE + 1.0 => {
                approach(body, ward.id, BESIDE, Walk::Determined).await?;
            }
            None if body.now() - calm_since > CALM_TICKS => return Ok(()),
            None => {
                body.pause(1).await?;
                continue;
            }
        }
        body.tick().await?;
        calm_since = body.now();
    }
}
