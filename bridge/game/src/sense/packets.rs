//! Applies the server's packets to the session.

use azalea::{
    Identifier,
    core::game_type::GameMode,
    entity::{EntityDataItem, EntityDataValue},
    protocol::packets::game::{
        ClientboundDamageEvent, ClientboundGameEvent, ClientboundGamePacket as Packet, ClientboundPlayerInfoUpdate,
        ClientboundSetTime, ServerboundPong, c_game_event::EventType,
    },
    registry::DataRegistry,
};
use echo_tools::Event;

use super::Session;
use crate::{Bot, chat::Listed};

impl Session {
    pub(crate) fn receive(&mut self, packet: &Packet, bot: &Bot) {
        match packet {
            Packet::Login(login) => {
                self.me.id = login.player_id.0;
                self.enter(&login.common);
                self.inventory = Default::default();
            }
            Packet::Respawn(respawn) => self.enter(&respawn.common),
            Packet::StartConfiguration(_) => {
                self.offline = Some("The server is moving it to another world. Try again in a moment.".into());
                self.players.clear();
                self.unacknowledged_chat = 0;
            }
            Packet::PlayerPosition(_) => self.place(),
            Packet::SetHealth(vitals) => self.set_vitals(vitals.health, vitals.food, bot),
            Packet::PlayerCombatKill(kill) if kill.player_id.0 == self.me.id => {
                self.die(Some(bot.redact(&kill.message.to_string())));
            }
            Packet::DamageEvent(damage) if damage.entity_id.0 == self.me.id => self.note_damage(damage),
            Packet::SetEntityData(data) if data.id.0 == self.me.id => {
                data.packed_items.0.iter().for_each(|item| self.note_own_data(item));
            }
            Packet::BlockChangedAck(ack) => self.acknowledged = ack.seq,
            // As from the vanilla client, the answer means that all before it has been applied.
            Packet::Ping(ping) => bot.0.controls.lock().send(ServerboundPong { id: ping.id }),
            Packet::SetTime(time) => self.set_time(time),
            Packet::GameEvent(event) => self.note_game_event(event, bot),
            Packet::PlayerInfoUpdate(update) if update.actions.add_player => self.add_players(update, bot),
            Packet::PlayerInfoRemove(removal) => {
                for player in self.players.extract_if(.., |player| removal.profile_ids.contains(&player.uuid)) {
                    bot.report(Event::PlayerLeft { player: player.name });
                }
            }
            Packet::PlayerChat(_) | Packet::DisguisedChat(_) | Packet::SystemChat(_) => self.hear(packet, bot),
            Packet::SetActionBarText(bar) => self.remark = Some((bot.redact(&bar.text.to_string()), self.ticks)),
            _ => {
                self.entities.receive(packet, &self.players, self.ticks);
                self.inventory.receive(packet);
            }
        }
    }

    fn note_damage(&mut self, damage: &ClientboundDamageEvent) {
        let attacker = damage.source_cause_id.0.and_then(|id| self.entities.get(id as i32));
        self.attacker = attacker.map(|seen| (seen.id, self.ticks)).or(self.attacker);
        let kind = || self.terrain.registry_name(Identifier::new("damage_type"), damage.source_type_id);
        self.harm_cause = attacker.map(|seen| seen.label().to_owned()).or_else(kind).map(|cause| (cause, self.ticks));
    }

    fn note_own_data(&mut self, item: &EntityDataItem) {
        match (item.index, &item.value) {
            (0, EntityDataValue::Byte(flags)) => self.me.burning = flags & 1 != 0,
            (1, EntityDataValue::Int(air)) => self.me.air = *air,
            (_, EntityDataValue::OptionalBlockPos(bed)) => self.me.sleeping = bed.is_some(),
            _ => {}
        }
    }

    /// The server states a clock only when it is set or changes pace. In between it runs with game time.
    fn set_time(&mut self, time: &ClientboundSetTime) {
        let clock = &mut self.clock;
        clock.day_time += time.game_time.saturating_sub(clock.game_time) as f64 * clock.rate;
        clock.game_time = time.game_time;
        for (id, state) in &time.clock_updates {
            let name = self.terrain.registry_name(Identifier::new("world_clock"), id.protocol_id());
            if name.is_none_or(|name| name == "overworld") {
                (clock.day_time, clock.rate) = (state.total_ticks as f64, state.rate.into());
            }
        }
    }

    fn note_game_event(&mut self, event: &ClientboundGameEvent, bot: &Bot) {
        match event.event {
            EventType::StartRaining => self.raining = true,
            EventType::StopRaining => self.raining = false,
            EventType::ChangeGameMode => {
                self.game_mode = GameMode::from_id(event.param as u8).unwrap_or(self.game_mode);
            }
            // The credits end as a death does.
            EventType::WinGame => super::life::ask_to_respawn(bot),
            _ => {}
        }
    }

    fn add_players(&mut self, update: &ClientboundPlayerInfoUpdate, bot: &Bot) {
        for profile in update.entries.iter().map(|entry| &entry.profile) {
            if self.players.iter().any(|player| player.uuid == profile.uuid) {
                continue;
            }
            self.players.push(Listed { name: profile.name.clone(), uuid: profile.uuid });
            self.entities.name_player(profile.uuid, &profile.name);
            if self.offline.is_none() && profile.name != self.name {
                bot.report(Event::PlayerJoined { player: profile.name.clone() });
            }
        }
    }
}
