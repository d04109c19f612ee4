//! What the bot does unasked.
//!
//! A running job calls [`Act::heed`] wherever it can bear to be interrupted, and carries on
//! afterwards. With no job, [`idle`] does the same.

use std::sync::atomic::Ordering;

use azalea::Vec3;
use echo_tools::Event;
use futures::{FutureExt, future::BoxFuture};

use super::{Act, Keys, Outcome, Way, Wear, fight::aim, next_tick};
use crate::{
    Bot,
    data::Category,
    path::Goal,
    sense::{
        FULL_AIR, Seen, Session, Stack,
        blocks::{self, HAZARD, WATER},
    },
};

const LOW_HEALTH: f32 = 6.0;
const HUNGRY: u32 = 14;
/// Wounds heal from this much food up.
const HEALING: u32 = 18;
/// How many ticks a reflex that failed is left alone.
const REST: u64 = 100;

#[derive(Clone, Debug, PartialEq)]
enum Urge {
    LeaveHazard,
    Breathe,
    Douse,
    Flee(i32),
    Defend(i32),
    /// Hitting what is in reach, after a chase has failed.
    Parry(i32),
    Eat(&'static str),
    Wear(&'static str),
    Land,
    PickUp(i32),
}

/// What the reflexes keep between ticks.
#[derive(Default)]
pub(super) struct Memory {
    /// Urges that failed, and until which tick they rest.
    resting: Vec<(std::mem::Discriminant<Urge>, u64)>,
    /// Drops that the bot threw away or cannot reach.
    unwanted: Vec<i32>,
    /// Since when a script holds the use key.
    hand_kept: Option<u64>,
}

impl Memory {
    pub(super) fn leave_alone(&mut self, drops: impl IntoIterator<Item = i32>) {
        self.unwanted.extend(drops);
        self.unwanted.drain(..self.unwanted.len().saturating_sub(256));
    }

    pub(super) fn left_alone(&self) -> &[i32] {
        &self.unwanted
    }

    pub(super) fn keep_hand(&mut self, since: Option<u64>) {
        self.hand_kept = since;
    }
}

/// Runs the reflexes whenever no job has the body.
pub(crate) async fn idle(bot: Bot) {
    loop {
        next_tick(&bot).await;
        let free = bot.0.waiting.load(Ordering::Relaxed) == 0 && bot.see().is_alive();
        let Some(turn) = free.then(|| bot.0.turn.clone().try_lock_owned().ok()).flatten() else { continue };
        let act = Act::new(bot.clone(), None, turn);
        // In a task of its own, a panic ends one reflex and not all later ones.
        let _ = tokio::spawn(async move { act.stand_idle().await }).await;
    }
}

impl Act {
    async fn stand_idle(&self) -> Outcome {
        loop {
            let reflexes = self.0.team.config().reflexes.clone();
            if reflexes.escape {
                self.release();
            }
            if !self.heed().await? && reflexes.look && self.is_at_leisure() {
                let session = self.see();
                let speaker = session.speaker.as_ref().filter(|(_, tick)| session.ticks - tick < 60);
                speaker
                    .and_then(|(name, _)| session.player(name))
                    .into_iter()
                    .for_each(|seen| self.look_at(seen.head()));
            }
            self.tick().await?;
        }
    }

    /// Between a script's calls the body is free, but the script expects to find it as it was.
    fn is_at_leisure(&self) -> bool {
        self.call.is_none() && self.0.setup.registry.body().job().is_none() && !self.me().sleeping
    }

    pub(super) fn needs_reflex(&self) -> bool {
        self.urge().is_some()
    }

    /// Runs the most pressing reflex, if there is one, and returns whether it did.
    pub(crate) fn heed(&self) -> BoxFuture<'_, Outcome<bool>> {
        async {
            let Some(urge) = self.urge() else { return Ok(false) };
            if let Some(action) = self.describe(&urge) {
                self.report(Event::Reflex { action });
            }
            self.in_reflex.store(true, Ordering::Relaxed);
            let outcome = self.obey(&urge).await;
            self.in_reflex.store(false, Ordering::Relaxed);
            self.check()?;
            self.release();
            let rest = if outcome.is_err() { if urge == Urge::LeaveHazard { 20 } else { REST } } else { 1 };
            let (until, kind) = (self.see().ticks + rest, std::mem::discriminant(&urge));
            let resting = &mut self.0.controls.lock().reflexes.resting;
            resting.retain(|(other, _)| *other != kind);
            resting.push((kind, until));
            Ok(true)
        }
        .boxed()
    }

    fn urge(&self) -> Option<Urge> {
        if self.in_reflex.load(Ordering::Relaxed) {
            return None;
        }
        let (config, session) = (self.0.team.config(), self.see());
        let (on, me, now) = (&config.reflexes, &session.me, session.ticks);
        let rested = |urge: &Urge| {
            let resting = &self.0.controls.lock().reflexes.resting;
            !resting.iter().any(|(kind, until)| *kind == std::mem::discriminant(urge) && now < *until)
        };
        let hand_free = self.0.controls.lock().reflexes.hand_kept.is_none_or(|since| now - since > 200) && !me.sleeping;
        let hungry = me.food <= HUNGRY || (me.health < 20.0 && me.food < HEALING);
        // Chores are looked for twice a second, and dangers on every tick.
        let chores = hand_free && now.is_multiple_of(10) && (me.on_ground || me.in_water);
        let when = |applies: bool, urge: &dyn Fn() -> Option<Urge>| applies.then(urge).flatten().filter(rested);
        when(on.escape, &|| peril(&session))
            .or_else(|| when(on.flee, &|| dread(&session).map(|seen| Urge::Flee(seen.id))))
            .or_else(|| when(on.defend, &|| self.assailant(&session).map(Urge::Defend)))
            .or_else(|| {
                when(on.defend, &|| self.assailant(&session).filter(|id| aim(&session, *id).is_some()).map(Urge::Parry))
            })
            .or_else(|| when(on.eat && chores && hungry, &|| self.best_food().map(Urge::Eat)))
            .or_else(|| when(on.armour && chores, &|| better_armour(&session).map(Urge::Wear)))
            .or_else(|| {
                when(on.escape && me.in_water && self.is_at_leisure(), &|| is_adrift(&session).then_some(Urge::Land))
            })
            .or_else(|| {
                when(on.pick_up && chores && self.is_at_leisure(), &|| self.stray_drop(&session).map(Urge::PickUp))
            })
    }

    fn assailant(&self, session: &Session) -> Option<i32> {
        let me = &session.me;
        let culprit = session.attacker.filter(|(_, tick)| session.ticks - tick < 100).map(|(id, _)| id);
        let attacks = |seen: &Seen| {
            let close = seen.is_threat() && seen.position.distance_to(me.position) < 4.0;
            (close || Some(seen.id) == culprit)
                && seen.name != "creeper"
                && self.is_fair_game(seen)
                && session.terrain.sees(me.eye(), seen.head())
        };
        session.entities.nearest(me.position, 16.0, attacks).map(|seen| seen.id)
    }

    /// A drop within a few steps that no player is nearer to.
    fn stray_drop(&self, session: &Session) -> Option<i32> {
        let here = session.me.position;
        let is_stray = |seen: &Seen| {
            let is_player = |other: &Seen| other.category == Category::Player;
            seen.item.is_some_and(|stack| session.inventory.has_room_for(stack.name))
                && session.ticks - seen.since > 20
                && !self.0.controls.lock().reflexes.unwanted.contains(&seen.id)
                && session.entities.nearest(seen.position, seen.position.distance_to(here), is_player).is_none()
        };
        session.entities.nearest(here, 5.0, is_stray).map(|seen| seen.id)
    }

    fn describe(&self, urge: &Urge) -> Option<String> {
        let label = |id: &i32| self.see().entities.get(*id).map_or("attacker".into(), |seen| seen.label().to_owned());
        Some(match urge {
            Urge::LeaveHazard => "getting out of lava or fire".into(),
            Urge::Breathe => "swimming up for air".into(),
            Urge::Douse => "running to water, on fire".into(),
            Urge::Flee(id) => format!("fleeing from a {}", label(id)),
            Urge::Defend(id) => format!("fighting a {}", label(id)),
            Urge::Eat(food) => format!("eating {food}"),
            Urge::Wear(armour) => format!("putting on {armour}"),
            Urge::Land => "swimming to the shore".into(),
            Urge::Parry(_) | Urge::PickUp(_) => return None,
        })
    }

    async fn obey(&self, urge: &Urge) -> Outcome {
        let held = self.see().inventory.held();
        self.close_window().await?;
        self.get_up().await?;
        let (start, flees) = (self.me().position, self.0.team.config().reflexes.flee);
        match *urge {
            Urge::LeaveHazard => self.scramble(Goal::Land).await?,
            Urge::Breathe => {
                self.scramble(Goal::Air).await?;
                self.press(Keys { jump: true, ..Keys::default() });
                self.wait_for(80, |session| session.me.air > FULL_AIR - 30).await?;
            }
            Urge::Douse => self.travel_until(&Goal::Water, Way::Stroll, &|session| !session.me.burning).await?,
            Urge::Land => self.travel(&Goal::Land, Way::Walk).await?,
            Urge::Flee(id) => {
                let from = self.see().entities.get(id).map_or(start, |seen| seen.position);
                self.travel_until(&Goal::Away(from, 14.0), Way::Stroll, &|session| peril(session).is_some()).await?;
            }
            Urge::Defend(id) | Urge::Parry(id) => {
                let should_run = |session: &Session| flees && dread(session).is_some() && !self.is_cornered();
                let give_up = |session: &Session| {
                    let too_far = match urge {
                        Urge::Parry(_) => aim(session, id).is_none(),
                        _ => session.me.position.distance_to(start) > 16.0,
                    };
                    too_far || peril(session).is_some() || should_run(session)
                };
                self.fight(id, &give_up).await?;
            }
            Urge::Eat(food) => self.eat(&[food]).await.map(drop)?,
            Urge::Wear(armour) => self.equip(&[armour], Wear::usual(armour)).await.map(drop)?,
            Urge::PickUp(id) => self.fetch(id, Way::Stroll).await?,
        }
        // Whoever chose what the bot holds expects it to stay.
        if let Some(Stack { name, .. }) = held.filter(|stack| self.count(&[stack.name]) > 0) {
            self.hold(&[name]).await?;
        }
        Ok(())
    }

    /// Whether fleeing has just failed.
    fn is_cornered(&self) -> bool {
        let (now, fleeing) = (self.see().ticks, std::mem::discriminant(&Urge::Flee(0)));
        self.0.controls.lock().reflexes.resting.iter().any(|(kind, until)| *kind == fleeing && now + 1 < *until)
    }

    /// With no path out, swimming up is still better than nothing.
    async fn scramble(&self, goal: Goal) -> Outcome {
        let outcome = self.travel(&goal, Way::Stroll).await;
        if outcome.is_err() {
            self.press(Keys { jump: true, ..Keys::default() });
            self.wait(20).await?;
        }
        outcome
    }
}

fn peril(session: &Session) -> Option<Urge> {
    let (me, terrain) = (&session.me, &session.terrain);
    let is_hot = |point: Vec3| matches!(terrain.name(point.into()), "lava" | "fire" | "soul_fire" | "magma_block");
    if me.in_lava
        || (me.burning && terrain.touches(me.position, HAZARD))
        || is_hot(me.position)
        || (me.on_ground && is_hot(me.position.down(0.1)))
    {
        Some(Urge::LeaveHazard)
    } else if me.air < FULL_AIR / 2 && terrain.is(me.eye().into(), WATER) {
        Some(Urge::Breathe)
    } else if me.burning && !me.in_water {
        terrain.find(me.cell(), 8, 1, blocks::named(&["water"]), |_| true).pop().map(|_| Urge::Douse)
    } else {
        None
    }
}

/// A creeper that is near, or any monster when health is low.
fn dread(session: &Session) -> Option<&Seen> {
    let me = &session.me;
    let frightens = |seen: &Seen| {
        let feared = if seen.name == "creeper" { 6.0 } else { 0.0 };
        let range = if me.health <= LOW_HEALTH && seen.is_threat() { 8.0 } else { feared };
        seen.position.distance_to(me.position) < range && session.terrain.sees(me.eye(), seen.head())
    };
    session.entities.nearest(me.position, 8.0, frightens)
}

/// In water too deep to stand in.
fn is_adrift(session: &Session) -> bool {
    let cell = azalea::BlockPos::from(session.me.position);
    session.terrain.is(cell.up(1), WATER) || session.terrain.is(cell.down(1), WATER)
}

fn better_armour(session: &Session) -> Option<&'static str> {
    let worth =
        |stack: Stack| stack.facts()?.armour.as_ref().map(|armour| armour.points * 10 + armour.toughness as u32);
    let gains = session.inventory.pockets().filter_map(|(_, stack)| {
        let offered = worth(stack)?;
        // Something worn that is no armour, such as an elytra, was put on for a reason.
        let worn = session.inventory.slot(Wear::usual(stack.name).slot()?).map_or(Some(0), worth)?;
        (offered > worn).then_some((offered, stack.name))
    });
    gains.max().map(|(_, name)| name)
}
