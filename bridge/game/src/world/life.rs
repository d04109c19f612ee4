//! Spawning, harm and death, each reported once.

use azalea::{BlockPos, Vec3, protocol::packets::common::CommonPlayerSpawnInfo};
use echo_tools::Event;

use super::{Effect, FULL_AIR, Session, Stack, plain, point_out};

/// How long a spawn waits for the neighbouring chunks and the first health.
const SETTLING_TICKS: u64 = 40;
/// How long a death waits for its message.
const DEATH_MESSAGE_TICKS: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Phase {
    /// In a world, at no position yet.
    #[default]
    Entering,
    /// Waiting for the ground, since this tick.
    Placed(u64),
    Alive,
    Dying {
        since: u64,
        at: Vec3,
        message: Option<String>,
    },
    /// Reported, and waiting to respawn since this tick.
    Dead(u64),
}

impl Session {
    pub(crate) fn is_alive(&self) -> bool {
        self.phase == Phase::Alive
    }

    pub(crate) fn is_dead(&self) -> bool {
        matches!(self.phase, Phase::Dying { .. } | Phase::Dead(_))
    }

    pub(crate) fn can_move(&self) -> bool {
        self.loaded && self.phase != Phase::Entering
    }

    pub(super) fn enter(&mut self, spawn: &CommonPlayerSpawnInfo) {
        self.phase = Phase::Entering;
        let dimension = plain(&spawn.dimension.to_string()).to_owned();
        // Within one dimension the server does not send again what the client already has.
        if dimension != self.dimension {
            self.entities = Default::default();
            self.locator = Default::default();
        }
        self.dimension = dimension;
        self.game_mode = spawn.game_type;
        self.inventory.close();
        self.loaded = false;
        self.vehicle = None;
        self.last_blow = None;
        self.harm_cause = None;
        self.me.air = FULL_AIR;
        self.me.burning = false;
        self.me.sleeping = false;
    }

    pub(super) fn place(&mut self) {
        if self.phase == Phase::Entering {
            self.phase = Phase::Placed(self.ticks);
        }
    }

    pub(super) fn set_vitals(&mut self, health: f32, food: u32) {
        let lost = self.me.health - health;
        (self.me.health, self.me.food) = (health, food);
        if health <= 0.0 {
            self.die(None);
        } else if lost > 0.0 && self.is_alive() {
            let cause = self.harm_cause.take().filter(|(_, tick)| self.ticks - tick < 20).map(|(cause, _)| cause);
            self.effects.push(Effect::Report(Event::Harm { health, lost, cause }));
        }
    }

    /// Both no health and a death message mean death, and they come in either order.
    pub(super) fn die(&mut self, told: Option<String>) {
        match &mut self.phase {
            Phase::Dying { message, .. } => *message = message.take().or(told),
            Phase::Dead(_) => {}
            Phase::Alive => {
                self.carried_at_death = Stack::total(self.inventory.stacks().map(|(_, stack)| stack));
                self.phase = Phase::Dying { since: self.ticks, at: self.me.position, message: told };
            }
            // It joined dead, and that death is an old one.
            Phase::Entering | Phase::Placed(_) => self.phase = Phase::Dead(self.ticks + 1),
        }
    }

    #[must_use]
    pub(crate) fn tick(&mut self) -> Vec<Effect> {
        self.ticks += 1;
        self.explain_changes();
        self.entities.measure_speeds(self.ticks);
        match self.phase.clone() {
            Phase::Placed(_) => {
                let spawn = self.spawn_if_ready();
                self.effects.extend(spawn);
            }
            Phase::Dying { since, at, message } if message.is_some() || self.ticks - since > DEATH_MESSAGE_TICKS => {
                self.phase = Phase::Dead(self.ticks + 1);
                let message = message.filter(|text| !text.is_empty()).unwrap_or_else(|| format!("{} died", self.name));
                self.effects.push(Effect::Died { at, message });
            }
            Phase::Dead(since) if (self.ticks - since).is_multiple_of(100) => self.effects.push(Effect::Respawn),
            _ => {}
        }
        std::mem::take(&mut self.effects)
    }

    /// The bot is alive once the server has placed it, and the land around it has arrived or is overdue.
    #[must_use]
    pub(crate) fn spawn_if_ready(&mut self) -> Option<Effect> {
        let Phase::Placed(since) = self.phase else { return None };
        if !self.loaded || !(self.is_settled() || self.ticks - since > SETTLING_TICKS) {
            return None;
        }
        self.phase = Phase::Alive;
        self.offline = None;
        self.has_spawned = true;
        self.life += 1;
        Some(Effect::Report(Event::Spawn { position: point_out(self.me.position), dimension: self.dimension.clone() }))
    }

    /// Whether the chunks around the bot have arrived.
    pub(crate) fn is_settled(&self) -> bool {
        let here = BlockPos::from(self.me.position);
        let around = (-1..=1).flat_map(|x| (-1..=1).map(move |z| here + BlockPos::new(x * 16, 0, z * 16)));
        self.me.health > 0.0 && around.into_iter().all(|cell| self.terrain.state(cell).is_some())
    }
}
