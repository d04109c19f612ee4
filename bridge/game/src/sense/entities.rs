//! The entities that the server shows to one bot.
//!
//! azalea shares one copy between bots, and loses updates when they come and go.

use std::collections::BTreeMap;

use azalea::{
    Vec3,
    core::{aabb::Aabb, delta::PositionDelta8},
    entity::{EntityDataItem, EntityDataValue, LookDirection, dimensions::EntityDimensions},
    protocol::packets::game::ClientboundGamePacket as Packet,
};
use echo_tools::EntityInfo;
use uuid::Uuid;

use super::{Stack, plain, point_out};
use crate::{
    chat::Listed,
    data::{self, Category},
};

const DEATH_EVENT: u8 = 3;

#[derive(Default)]
pub(crate) struct Entities {
    seen: BTreeMap<i32, Seen>,
    /// How many of each item each player has been seen to pick up.
    taken: BTreeMap<(i32, &'static str), u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Seen {
    pub(crate) id: i32,
    pub(crate) name: &'static str,
    pub(crate) category: Category,
    pub(crate) username: Option<String>,
    pub(crate) position: Vec3,
    pub(crate) health: Option<f32>,
    pub(crate) dead: bool,
    /// What a dropped item is.
    pub(crate) item: Option<Stack>,
    pub(crate) baby: bool,
    /// The session's tick when it came into sight.
    pub(crate) since: u64,
    /// Who last hurt it, and on which tick.
    pub(crate) attacker: Option<(i32, u64)>,
    uuid: Uuid,
    size: (f64, f64),
    look: LookDirection,
    on_ground: bool,
    tamed: bool,
    named: bool,
}

impl Entities {
    pub(crate) fn get(&self, id: i32) -> Option<&Seen> {
        self.seen.get(&id)
    }

    /// Everything but the dying.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Seen> {
        self.seen.values().filter(|seen| !seen.dead)
    }

    pub(crate) fn nearest(&self, to: Vec3, within: f64, wanted: impl Fn(&Seen) -> bool) -> Option<&Seen> {
        let distance = |seen: &Seen| seen.position.distance_to(to);
        let near = self.iter().filter(|seen| distance(seen) <= within && wanted(seen));
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub(crate) fn taken_by(&self, player: i32, items: &[&'static str]) -> u32 {
        items.iter().filter_map(|item| self.taken.get(&(player, item))).sum()
    }

    pub(super) fn name_player(&mut self, uuid: Uuid, name: &str) {
        self.seen.values_mut().filter(|seen| seen.uuid == uuid).for_each(|seen| seen.username = Some(name.into()));
    }

    pub(super) fn receive(&mut self, packet: &Packet, players: &[Listed], tick: u64) {
        match packet {
            Packet::AddEntity(added) => {
                let (name, size) = (plain(added.entity_type.to_str()), EntityDimensions::from(added.entity_type));
                let degrees = |angle: i8| f32::from(angle) * 360.0 / 256.0;
                let seen = Seen {
                    id: added.id.0,
                    name,
                    category: data::mob(name).map_or(Category::Other, |mob| mob.category),
                    username: players.iter().find(|player| player.uuid == added.uuid).map(|player| player.name.clone()),
                    position: added.position,
                    health: None,
                    dead: false,
                    item: None,
                    baby: false,
                    since: tick,
                    attacker: None,
                    uuid: added.uuid,
                    size: (size.width.into(), size.height.into()),
                    look: LookDirection::new(degrees(added.y_rot), degrees(added.x_rot)),
                    on_ground: true,
                    tamed: false,
                    named: false,
                };
                self.seen.insert(seen.id, seen);
            }
            Packet::RemoveEntities(removed) => {
                for id in &removed.entity_ids {
                    if self.seen.remove(&id.0).is_some_and(|seen| seen.username.is_some()) {
                        self.taken.retain(|(player, _), _| *player != id.0);
                    }
                }
            }
            Packet::TakeItemEntity(take) => {
                let by_player = self.get(take.player_id.0).is_some_and(|seen| seen.username.is_some());
                if let Some(stack) = self.get(take.item_id as i32).and_then(|seen| seen.item).filter(|_| by_player) {
                    let total = self.taken.entry((take.player_id.0, stack.name)).or_default();
                    *total = total.saturating_add(take.amount.min(stack.count));
                }
            }
            Packet::MoveEntityPos(moved) => {
                self.edit(moved.entity_id.0, |seen| seen.shift(moved.delta, moved.on_ground))
            }
            Packet::MoveEntityPosRot(moved) => self.edit(moved.entity_id.0, |seen| {
                seen.shift(moved.delta, moved.on_ground);
                seen.look = moved.look_direction.into();
            }),
            Packet::MoveEntityRot(turned) => {
                self.edit(turned.entity_id.0, |seen| seen.look = turned.look_direction.into())
            }
            Packet::EntityPositionSync(sync) => self.edit(sync.id.0, |seen| {
                (seen.position, seen.look, seen.on_ground) =
                    (sync.values.pos, sync.values.look_direction, sync.on_ground);
            }),
            Packet::TeleportEntity(jump) => self.edit(jump.id.0, |seen| {
                let (old, relative) = (seen.position, &jump.relative);
                let kept = |is_relative: bool, value: f64| if is_relative { value } else { 0.0 };
                let base = Vec3::new(kept(relative.x, old.x), kept(relative.y, old.y), kept(relative.z, old.z));
                seen.position = base + jump.change.pos;
            }),
            Packet::SetEntityData(data) => {
                self.edit(data.id.0, |seen| data.packed_items.0.iter().for_each(|item| seen.note(item)));
            }
            Packet::EntityEvent(event) if event.event_id == DEATH_EVENT => {
                self.edit(event.entity_id.0, |seen| seen.dead = true);
            }
            Packet::DamageEvent(damage) => self.edit(damage.entity_id.0, |seen| {
                seen.attacker = damage.source_cause_id.0.map(|id| (id as i32, tick)).or(seen.attacker);
            }),
            _ => {}
        }
    }

    fn edit(&mut self, id: i32, change: impl FnOnce(&mut Seen)) {
        self.seen.get_mut(&id).map(change);
    }
}

impl Seen {
    /// A player's name, or the kind.
    pub(crate) fn label(&self) -> &str {
        self.username.as_deref().unwrap_or(self.name)
    }

    pub(crate) fn is_living(&self) -> bool {
        self.category != Category::Other
    }

    /// A monster that attacks unprovoked.
    pub(crate) fn is_threat(&self) -> bool {
        self.category == Category::Hostile && !data::mob(self.name).is_some_and(|mob| mob.neutral)
    }

    pub(crate) fn is_pet(&self) -> bool {
        self.tamed || (self.named && matches!(self.category, Category::Animal | Category::Mob))
    }

    pub(crate) fn is_villager(&self) -> bool {
        matches!(self.name, "villager" | "wandering_trader" | "allay") || self.name.ends_with("_golem")
    }

    fn bounds(&self) -> Aabb {
        Aabb::of_size(self.centre(), self.size.0, self.size.1, self.size.0)
    }

    pub(crate) fn centre(&self) -> Vec3 {
        self.position.up(self.size.1 / 2.0)
    }

    pub(crate) fn head(&self) -> Vec3 {
        self.position.up(self.size.1 * 0.9)
    }

    /// From `eye` to the nearest point of its body.
    pub(crate) fn gap(&self, eye: Vec3) -> f64 {
        let Aabb { min, max } = self.bounds();
        let outside = |at: f64, least: f64, most: f64| (least - at).max(at - most).max(0.0);
        Vec3::new(outside(eye.x, min.x, max.x), outside(eye.y, min.y, max.y), outside(eye.z, min.z, max.z)).length()
    }

    pub(crate) fn info(&self) -> EntityInfo {
        EntityInfo {
            id: self.id,
            name: self.name.into(),
            category: self.category.as_str().into(),
            username: self.username.clone(),
            position: point_out(self.position),
            yaw: self.look.y_rot(),
            pitch: self.look.x_rot(),
            on_ground: self.on_ground,
            health: self.health,
        }
    }

    fn shift(&mut self, delta: PositionDelta8, on_ground: bool) {
        let moved =
            |from: f64, by: i16| if by == 0 { from } else { ((from * 4096.0).round() + f64::from(by)) / 4096.0 };
        let Vec3 { x, y, z } = self.position;
        self.position = Vec3::new(moved(x, delta.xa), moved(y, delta.ya), moved(z, delta.za));
        self.on_ground = on_ground;
    }

    fn note(&mut self, item: &EntityDataItem) {
        match (item.index, &item.value) {
            (2, EntityDataValue::OptionalFormattedText(name)) => self.named = name.is_some(),
            (_, EntityDataValue::ItemStack(stack)) if self.name == "item" => self.item = Stack::read(stack),
            (9, EntityDataValue::Float(health)) if self.is_living() => {
                (self.health, self.dead) = (Some(*health), *health <= 0.0);
            }
            (16, EntityDataValue::Boolean(baby)) if self.category == Category::Animal => self.baby = *baby,
            (_, EntityDataValue::OptionalLivingEntityReference(owner)) => self.tamed |= owner.is_some(),
            // A horse shows that it is tame by a flag, and names no owner.
            (17.., EntityDataValue::Byte(flags)) if is_mount(self.name) => self.tamed = flags & 2 != 0,
            _ => {}
        }
    }
}

fn is_mount(name: &str) -> bool {
    matches!(name, "donkey" | "mule" | "camel") || name.ends_with("horse") || name.ends_with("llama")
}
