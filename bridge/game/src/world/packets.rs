//! Applies the server's packets to the session.

use azalea::{
    Identifier,
    core::game_type::GameMode,
    protocol::packets::game::{
        ClientboundDamageEvent, ClientboundGameEvent, ClientboundGamePacket as Packet, ClientboundPlayerInfoUpdate,
        ClientboundSetTime, c_game_event::EventType,
    },
    registry::DataRegistry,
};
use echo_tools::Event;

use super::{Blow, Effect, Session};
use crate::chat::Listed;

impl Session {
    #[must_use]
    pub(crate) fn receive(&mut self, packet: &Packet) -> Vec<Effect> {
        match packet {
            Packet::Login(login) => {
                self.me.id = login.player_id.0;
                self.enter(&login.common);
                self.entities = Default::default();
                self.inventory = Default::default();
            }
            Packet::Respawn(respawn) => self.enter(&respawn.common),
            Packet::StartConfiguration(_) => {
                self.offline = Some("The server is moving it to another world. Try again in a moment.".into());
                self.players.clear();
                self.unacknowledged_chat = 0;
            }
            Packet::PlayerPosition(_) => self.place(),
            Packet::SetDefaultSpawnPosition(spawn) => self.world_spawn = Some(spawn.global_pos.pos),
            Packet::SetHealth(vitals) => self.set_vitals(vitals.health, vitals.food),
            Packet::SetExperience(experience) => self.me.level = experience.experience_level,
            Packet::SetPassengers(riders) => match riders.passengers.iter().position(|rider| rider.0 == self.me.id) {
                Some(seat) => self.vehicle = Some((riders.vehicle.0, seat == 0)),
                None => _ = self.vehicle.take_if(|(vehicle, _)| *vehicle == riders.vehicle.0),
            },
            Packet::MoveVehicle(correction) => self.vehicle_correction = Some(correction.pos),
            Packet::PlayerCombatKill(kill) if kill.player_id.0 == self.me.id => {
                self.die(Some(kill.message.to_string()))
            }
            Packet::DamageEvent(damage) if damage.entity_id.0 == self.me.id => self.note_damage(damage),
            Packet::SetEntityData(data) if data.id.0 == self.me.id => {
                data.packed_items.0.iter().for_each(|item| self.me.note_data(item));
            }
            Packet::UpdateAttributes(update) if update.entity_id.0 == self.me.id => {
                update.values.iter().for_each(|snapshot| self.me.note_attribute(snapshot));
            }
            Packet::BlockUpdate(update) => self.note_change(update.pos, update.block_state),
            Packet::SectionBlocksUpdate(update) => {
                update.states.iter().for_each(|block| self.note_change(update.section_pos + block.pos, block.state));
            }
            Packet::BlockChangedAck(ack) => self.acknowledged = ack.seq,
            Packet::SetTime(time) => self.set_time(time),
            Packet::GameEvent(event) => self.note_game_event(event),
            Packet::PlayerInfoUpdate(update) if update.actions.add_player => self.add_players(update),
            Packet::PlayerInfoRemove(removal) => {
                for player in self.players.extract_if(.., |player| removal.profile_ids.contains(&player.uuid)) {
                    self.effects.push(Effect::Report(Event::PlayerLeft { player: player.name }));
                }
            }
            Packet::PlayerChat(_) | Packet::DisguisedChat(_) | Packet::SystemChat(_) => self.hear(packet),
            Packet::SetActionBarText(bar) => self.effects.push(Effect::Remark(bar.text.to_string())),
            _ => {
                self.locator.receive(packet, &self.entities);
                self.entities.receive(packet, &self.players, self.ticks);
                self.inventory.receive(packet, &self.terrain);
            }
        }
        std::mem::take(&mut self.effects)
    }

    fn note_damage(&mut self, damage: &ClientboundDamageEvent) {
        let attacker = damage.source_cause_id.0.and_then(|id| self.entities.get(id as i32));
        if let Some(attacker) = attacker {
            self.last_blow = Some(Blow { attacker: attacker.id, tick: self.ticks });
        }
        let kind = || self.terrain.registry_name(Identifier::new("damage_type"), damage.source_type_id);
        let cause = attacker.map(|attacker| attacker.label().to_owned()).or_else(kind);
        self.harm_cause = cause.map(|cause| (cause, self.ticks));
    }

    /// The server states a clock only when it is set or changes pace. In between it runs with game time.
    fn set_time(&mut self, time: &ClientboundSetTime) {
        let clock = &mut self.clock;
        clock.day_time += time.game_time.saturating_sub(clock.game_time) as f64 * clock.rate;
        clock.game_time = time.game_time;
        clock.told_at = self.ticks;
        for (id, state) in &time.clock_updates {
            let name = self.terrain.registry_name(Identifier::new("world_clock"), id.protocol_id());
            if name.is_none_or(|name| name == "overworld") {
                (clock.day_time, clock.rate) = (state.total_ticks as f64, state.rate.into());
            }
        }
    }

    fn note_game_event(&mut self, event: &ClientboundGameEvent) {
        match event.event {
            EventType::StartRaining => self.raining = true,
            EventType::StopRaining => self.raining = false,
            EventType::ChangeGameMode => {
                self.game_mode = GameMode::from_id(event.param as u8).unwrap_or(self.game_mode);
            }
            // The credits end as a death does.
            EventType::WinGame => self.effects.push(Effect::Respawn),
            _ => {}
        }
    }

    fn add_players(&mut self, update: &ClientboundPlayerInfoUpdate) {
        for profile in update.entries.iter().map(|entry| &entry.profile) {
            if self.players.iter().any(|player| player.uuid == profile.uuid) {
                continue;
            }
            self.players.push(Listed { name: profile.name.clone(), uuid: profile.uuid });
            self.entities.name_player(profile.uuid, &profile.name);
            if self.offline.is_none() && profile.name != self.name {
                self.effects.push(Effect::Report(Event::PlayerJoined { player: profile.name.clone() }));
            }
        }
    }
}
