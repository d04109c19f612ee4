//! Following and guarding a player, until told otherwise.

use echo_tools::{Event, ToolError};

use super::{Act, Outcome, Way};
use crate::sense::{Seen, Session};

/// The bot sets off beyond the first distance, and stops within the second.
const LEASH: (f64, f64) = (3.0, 2.8);
/// A guard fights what comes this near to its ward.
const WATCHED: f64 = 8.0;
/// How many ticks pass before a player who cannot be reached is tried again.
const RETRY: u32 = 40;

impl Act {
    /// Keeps the body after the tool has returned.
    pub(crate) fn stand_by(mut self, player: String, guarding: bool) {
        self.call = self.call.take().map(|call| call.standing());
        tokio::spawn(async move {
            let Err(reason) = self.escort(&player, guarding).await;
            let by = self.call.as_ref().map_or("", |call| call.caller().name()).into();
            let (tool, ok) =
                (if guarding { "guard" } else { "follow" }.into(), reason.kind == echo_tools::ErrorKind::Cancelled);
            self.report(Event::JobEnded { tool, by, ok, outcome: reason.message });
        });
    }

    async fn escort(&self, player: &str, guarding: bool) -> Result<std::convert::Infallible, ToolError> {
        let mut complained = false;
        loop {
            self.release();
            self.tick().await?;
            self.heed().await?;
            let seen = self.see().player(player).cloned();
            let problem = match &seen {
                Some(ward) => {
                    self.keep_up(ward, guarding).await.err().map(|_| format!("I cannot find a way to {player}."))
                }
                None => Some(format!("I cannot see {player}. I will wait here.")),
            };
            self.check()?;
            let Some(text) = problem else {
                complained = false;
                continue;
            };
            // A player who vanished during the walk is reported on the next round.
            if seen.is_some() && self.see().player(player).is_none() {
                continue;
            }
            if !std::mem::replace(&mut complained, true) {
                self.report(Event::Notice { text });
            }
            self.pause(if seen.is_some() { RETRY } else { 0 }).await?;
        }
    }

    async fn keep_up(&self, ward: &Seen, guarding: bool) -> Outcome {
        if let Some(enemy) = guarding.then(|| self.menace(ward.id)).flatten() {
            let strayed = |session: &Session| {
                session
                    .entities
                    .get(ward.id)
                    .is_none_or(|ward| ward.position.distance_to(session.me.position) > 2.0 * WATCHED)
            };
            if self.fight(enemy, &strayed).await.is_ok() && !strayed(&self.see()) {
                return Ok(());
            }
            self.pause(10).await?;
        }
        let me = self.me();
        if ward.position.distance_to(me.position) > LEASH.0 || !self.terrain().sees(me.eye(), ward.head()) {
            return self.approach(ward.id, LEASH.1, Way::Walk).await;
        }
        self.look_at(ward.head());
        Ok(())
    }

    fn menace(&self, ward: i32) -> Option<i32> {
        let session = self.see();
        let ward = session.entities.get(ward)?;
        let culprit = ward.attacker.filter(|(_, tick)| session.ticks - tick < 200).map(|(id, _)| id);
        let is_menace = |seen: &Seen| {
            let looms =
                seen.is_threat() && seen.name != "creeper" && seen.position.distance_to(ward.position) <= WATCHED;
            (looms || Some(seen.id) == culprit)
                && self.is_fair_game(seen)
                && session.terrain.sees(ward.head(), seen.head())
        };
        session.entities.nearest(ward.position, 2.0 * WATCHED, is_menace).map(|seen| seen.id)
    }

    /// Waits, with the reflexes awake.
    pub(crate) async fn pause(&self, ticks: u32) -> Outcome {
        for _ in 0..ticks {
            self.release();
            self.tick().await?;
            self.heed().await?;
        }
        Ok(())
    }
}
