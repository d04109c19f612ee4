//! Fighting and hunting.

use echo_tools::ToolError;

use super::{
    Act, Outcome, Way, amount,
    gather::{SIGHT, SURFACE_LEGS},
};
use crate::{
    data::{self, Category},
    net::wire,
    sense::{Seen, Session, Wilds},
};

/// How far an arm reaches to a body.
const ARM: f64 = 3.0;

impl Act {
    /// Whether the config lets the bot attack this unasked.
    pub(crate) fn is_fair_game(&self, seen: &Seen) -> bool {
        let allowed = &self.0.team.config().attack;
        match seen.category {
            Category::Other => false,
            Category::Player => allowed.players,
            _ => (allowed.pets || !seen.is_pet()) && (allowed.villagers || !seen.is_villager()),
        }
    }

    /// Refuses what is not alive, and asks an owner about a player, a villager or a pet.
    pub(crate) async fn clear_target(&self, seen: &Seen) -> Outcome {
        if !seen.is_living() {
            return Err(ToolError::invalid(format!("A {} is not alive, so I will not attack it.", seen.name)));
        }
        if self.is_fair_game(seen) {
            return Ok(());
        }
        let kind = if seen.is_pet() {
            "the pet "
        } else if seen.username.is_none() {
            "the "
        } else {
            ""
        };
        self.confirm(&format!("attack {kind}{}", seen.label())).await
    }

    /// The weapon carried that does the most harm in a second.
    fn best_weapon(&self) -> Option<&'static data::Item> {
        let session = self.see();
        let weapons =
            session.inventory.pockets().filter_map(|(_, stack)| stack.facts()).filter(|item| item.attack_damage > 1.0);
        weapons.max_by_key(|item| (item.attack_damage * item.attack_speed.min(2.0) * 10.0) as u32)
    }

    /// One blow with what is held, once the arm has recovered. Returns false if the target is out of reach.
    pub(crate) async fn strike(&self, id: i32) -> Outcome<bool> {
        let held = self.see().inventory.held().and_then(|stack| stack.facts());
        // A body is immune for ten ticks after each blow.
        let ready = self.0.controls.lock().last_swing + u64::from(held.map_or(0, |item| item.cooldown_ticks()).max(10));
        loop {
            let Some(point) = aim(&self.see(), id) else { return Ok(false) };
            self.release();
            self.look_at(point);
            self.tick().await?;
            let now = self.see().ticks;
            if now >= ready && aim(&self.see(), id).is_some() {
                self.send(wire::attack(id));
                self.swing();
                self.0.controls.lock().last_swing = now;
                return self.tick().await.map(|()| true);
            }
        }
    }

    /// Chases and strikes until the target dies, or `give_up` holds. Returns whether it died.
    pub(crate) async fn fight(&self, id: i32, give_up: &(dyn Fn(&Session) -> bool + Sync)) -> Outcome<bool> {
        let (mut blows, mut struck_at) = (0, None);
        loop {
            let Some(seen) = self.see().entities.get(id).cloned() else {
                // Some servers remove the dead at once.
                return Ok(struck_at.is_some_and(|tick| self.see().ticks - tick < 10));
            };
            if seen.dead || give_up(&self.see()) {
                return Ok(seen.dead);
            }
            if blows == 60 {
                return Err(ToolError::failed(format!(
                    "The {} survived sixty blows. It may be protected.",
                    seen.label()
                )));
            }
            if let Some(weapon) = self.best_weapon() {
                self.hold(&[weapon.name]).await?;
            }
            if self.strike(id).await? {
                (blows, struck_at) = (blows + 1, Some(self.see().ticks));
                continue;
            }
            let changed = |session: &Session| {
                let moved = |now: &Seen| now.dead || now.position.distance_to(seen.position) > 2.0;
                aim(session, id).is_some() || give_up(session) || session.entities.get(id).is_none_or(moved)
            };
            let way = if seen.position.distance_to(self.me().position) < 12.0 { Way::Stroll } else { Way::Walk };
            self.travel_until(&crate::path::Goal::Meet(seen.position, 2.0), way, &changed).await?;
            self.tick().await?;
        }
    }

    /// Kills `mobs` until the bot holds `count` more of `item`.
    pub(super) async fn hunt(&self, mobs: &[&'static str], item: &'static str, count: u32) -> Outcome {
        let (had, mut spared, mut legs) = (self.count(&[item]), Vec::new(), 0);
        let gained = || self.count(&[item]).saturating_sub(had);
        while gained() < count {
            self.progress(format!("Hunted {} of {count} {item}", gained()), gained(), count);
            let prey = {
                let (session, wilds) = (self.see(), self.wilds.lock());
                let suits =
                    |seen: &Seen| mobs.contains(&seen.name) && !spared.contains(&seen.id) && is_prey(seen, &wilds);
                session.entities.nearest(session.me.position, SIGHT.into(), suits).map(|seen| seen.id)
            };
            match prey {
                Some(id) if spared.len() < 32 + count as usize => {
                    spared.push(id);
                    if self.fight(id, &|_| false).await == Ok(true) {
                        self.sweep(&[], self.me().position, Way::Stroll).await?;
                    }
                    self.check()?;
                }
                None if legs < SURFACE_LEGS => {
                    self.progress(format!("Exploring for {}", data::label(mobs)), legs, SURFACE_LEGS);
                    self.explore(None, legs).await?;
                    legs += 1;
                }
                _ => {
                    let (prey, wanted) = (data::label(mobs), amount(count, &[item]));
                    return Err(ToolError::failed(format!(
                        "I found no more {prey} to hunt, and got {} of {wanted}.",
                        gained()
                    )));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn is_prey(seen: &Seen, wilds: &Wilds) -> bool {
    let kept = seen.baby || seen.is_pet() || seen.is_villager() || wilds.is_protected(seen.position.into());
    seen.is_living() && seen.category != Category::Player && !kept
}

/// A point of the entity that the bot can see and hit.
pub(super) fn aim(session: &Session, id: i32) -> Option<azalea::Vec3> {
    let eye = session.me.eye();
    let seen = session.entities.get(id).filter(|seen| !seen.dead && seen.gap(eye) <= ARM)?;
    let nearest = seen.position.with_y(eye.y.clamp(seen.centre().y, seen.head().y));
    [nearest, seen.centre(), seen.head()].into_iter().find(|point| session.terrain.sees(eye, *point))
}
