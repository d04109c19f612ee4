//! The entities that the server shows to one bot.
//!
//! azalea shares one copy between bots, and loses updates when they come and go.

use std::collections::{BTreeMap, VecDeque};

use azalea::{
    Vec3,
    core::{aabb::Aabb, delta::PositionDelta8},
    entity::{EntityDataItem, EntityDataValue, LookDirection, dimensions::EntityDimensions},
    inventory::components::EquipmentSlot,
    protocol::packets::game::{ClientboundGamePacket as Packet, c_animate::AnimationAction},
    registry::{builtin::EntityKind, tags::entities as tags},
};
use echo_tools::EntityInfo;
use uuid::Uuid;

use super::{Blow, Stack, plain, point_out};
use crate::{
    chat::Listed,
    data::{self, Category},
};

const DEATH_EVENT: u8 = 3;
const TAMED_EVENT: u8 = 7;
const LOVE_EVENT: u8 = 18;
/// A server tells of a mob's position every third tick, so a speed is measured over a multiple of that.
const SPEED_TICKS: u64 = 6;
/// Indices of the metadata that every mob shares. azalea's typed metadata works only on its own ECS.
const CUSTOM_NAME: u8 = 2;
const LIVING_FLAGS: u8 = 8;
const HEALTH: u8 = 9;
const BABY: u8 = 16;
/// A sheep's colour is in the low four bits of its wool, and this bit is set once it is shorn.
const SHORN: u8 = 0x10;
/// How many entities are remembered after they leave, so that a job can learn how a fight ended.
const MOST_DEPARTED: usize = 32;

#[derive(Default)]
pub(crate) struct Entities {
    seen: BTreeMap<i32, Entity>,
    /// How many of each item each player has been seen to pick up.
    taken: BTreeMap<(i32, &'static str), u32>,
    departed: VecDeque<Entity>,
}

#[derive(Clone, Debug)]
pub(crate) struct Entity {
    pub(crate) id: i32,
    pub(crate) kind: EntityKind,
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
    /// Who last hurt it.
    pub(crate) last_blow: Option<Blow>,
    pub(crate) on_ground: bool,
    pub(super) is_crouching: bool,
    /// In blocks a tick, over the last few.
    pub(crate) velocity: Vec3,
    /// How many signs the server has given of a change in it, other than moving.
    pub(crate) changes: u32,
    /// It is drawing a bow, holding up a shield or eating.
    pub(crate) is_using_item: bool,
    /// A sheep's fleece, by the number of its colour. `None` when it is shorn, and for other kinds.
    pub(crate) fleece: Option<u8>,
    /// For a fishing bobber.
    pub(crate) has_bite: bool,
    /// Who cast or shot it.
    pub(crate) thrower: i32,
    /// Who or what holds its lead.
    pub(crate) leash_holder: Option<i32>,
    /// The tick on which it last showed hearts, for being fed.
    pub(crate) in_love_since: Option<u64>,
    pub(crate) tamed: bool,
    /// Where it was when its speed was last measured.
    measured_at: Option<Vec3>,
    /// The tick on which it last swung an arm.
    pub(super) swung_at: Option<u64>,
    /// What each hand holds, and has lately held.
    hands: Vec<Held>,
    uuid: Uuid,
    size: (f64, f64),
    look: LookDirection,
    named: bool,
}

#[derive(Clone, Debug)]
struct Held {
    slot: EquipmentSlot,
    stack: Stack,
    /// The tick on which it left the hand.
    until: Option<u64>,
}

impl Entities {
    pub(crate) fn get(&self, id: i32) -> Option<&Entity> {
        self.seen.get(&id)
    }

    pub(crate) fn living(&self, id: i32) -> Option<&Entity> {
        self.get(id).filter(|entity| !entity.dead)
    }

    /// As it is, or as it was when it left the bot's sight a short while ago.
    pub(crate) fn last_known(&self, id: i32) -> Option<&Entity> {
        self.get(id).or_else(|| self.departed.iter().find(|entity| entity.id == id))
    }

    /// Everything but the dying.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entity> {
        self.seen.values().filter(|entity| !entity.dead)
    }

    pub(crate) fn nearest(&self, to: Vec3, within: f64, wanted: impl Fn(&Entity) -> bool) -> Option<&Entity> {
        let distance = |entity: &Entity| entity.position.distance_to(to);
        let near = self.iter().filter(|entity| distance(entity) <= within && wanted(entity));
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    pub(crate) fn taken_by(&self, player: i32, items: &[&'static str]) -> u32 {
        items.iter().filter_map(|item| self.taken.get(&(player, item))).sum()
    }

    pub(super) fn name_player(&mut self, uuid: Uuid, name: &str) {
        self.seen
            .values_mut()
            .filter(|entity| entity.uuid == uuid)
            .for_each(|entity| entity.username = Some(name.into()));
    }

    pub(super) fn receive(&mut self, packet: &Packet, players: &[Listed], tick: u64) {
        match packet {
            Packet::AddEntity(added) => {
                let (name, size) = (plain(added.entity_type.to_str()), EntityDimensions::from(added.entity_type));
                let degrees = |angle: i8| f32::from(angle) * 360.0 / 256.0;
                let entity = Entity {
                    id: added.id.0,
                    kind: added.entity_type,
                    name,
                    category: data::mob(name).map_or(Category::Other, |mob| mob.category),
                    username: players.iter().find(|player| player.uuid == added.uuid).map(|player| player.name.clone()),
                    position: added.position,
                    health: None,
                    dead: false,
                    item: None,
                    baby: false,
                    since: tick,
                    last_blow: None,
                    swung_at: None,
                    hands: Vec::new(),
                    velocity: Vec3::ZERO,
                    measured_at: None,
                    changes: 0,
                    is_using_item: false,
                    // The server leaves out a value that is the default, which is white.
                    fleece: (added.entity_type == EntityKind::Sheep).then_some(0),
                    has_bite: false,
                    thrower: added.data,
                    leash_holder: None,
                    in_love_since: None,
                    uuid: added.uuid,
                    size: (size.width.into(), size.height.into()),
                    look: LookDirection::new(degrees(added.y_rot), degrees(added.x_rot)),
                    on_ground: true,
                    is_crouching: false,
                    tamed: false,
                    named: false,
                };
                self.seen.insert(entity.id, entity);
            }
            Packet::RemoveEntities(removed) => removed.entity_ids.iter().for_each(|id| self.remove(id.0)),
            Packet::TakeItemEntity(take) => {
                let by_player = self.get(take.player_id.0).is_some_and(|entity| entity.username.is_some());
                if let Some(stack) = self.get(take.item_id as i32).and_then(|entity| entity.item).filter(|_| by_player)
                {
                    let total = self.taken.entry((take.player_id.0, stack.name)).or_default();
                    *total = total.saturating_add(take.amount.min(stack.count));
                }
            }
            Packet::MoveEntityPos(moved) => {
                self.edit(moved.entity_id.0, |entity| entity.shift(moved.delta, moved.on_ground))
            }
            Packet::MoveEntityPosRot(moved) => self.edit(moved.entity_id.0, |entity| {
                entity.shift(moved.delta, moved.on_ground);
                entity.look = moved.look_direction.into();
            }),
            Packet::MoveEntityRot(turned) => {
                self.edit(turned.entity_id.0, |entity| entity.look = turned.look_direction.into())
            }
            Packet::EntityPositionSync(sync) => self.edit(sync.id.0, |entity| {
                (entity.position, entity.look, entity.on_ground) =
                    (sync.values.pos, sync.values.look_direction, sync.on_ground);
            }),
            Packet::TeleportEntity(jump) => self.edit(jump.id.0, |entity| {
                let (old, relative) = (entity.position, &jump.relative);
                let kept = |is_relative: bool, value: f64| if is_relative { value } else { 0.0 };
                let base = Vec3::new(kept(relative.x, old.x), kept(relative.y, old.y), kept(relative.z, old.z));
                entity.position = base + jump.change.pos;
            }),
            Packet::SetEntityData(data) => {
                self.edit(data.id.0, |entity| data.packed_items.0.iter().for_each(|item| entity.note(item)));
            }
            Packet::EntityEvent(event) if event.event_id == DEATH_EVENT => {
                self.edit(event.entity_id.0, |entity| entity.dead = true);
            }
            Packet::EntityEvent(event) => self.edit(event.entity_id.0, |entity| {
                entity.changes = entity.changes.wrapping_add(1);
                entity.tamed |= event.event_id == TAMED_EVENT;
                if event.event_id == LOVE_EVENT {
                    entity.in_love_since = Some(tick);
                }
            }),
            Packet::DamageEvent(damage) => self.edit(damage.entity_id.0, |entity| {
                entity.last_blow =
                    damage.source_cause_id.0.map(|id| Blow { attacker: id as i32, tick }).or(entity.last_blow);
            }),
            Packet::Animate(animation)
                if matches!(animation.action, AnimationAction::SwingMainHand | AnimationAction::SwingOffHand) =>
            {
                self.edit(animation.id.0, |entity| entity.swung_at = Some(tick));
            }
            Packet::SetEquipment(equipment) => self.edit(equipment.entity_id.0, |entity| {
                for (slot, stack) in &equipment.slots.slots {
                    if matches!(slot, EquipmentSlot::Mainhand | EquipmentSlot::Offhand) {
                        entity.hold(*slot, Stack::read(stack), tick);
                    }
                }
            }),
            Packet::SetEntityLink(link) => self.edit(link.source_id.0, |entity| {
                entity.changes = entity.changes.wrapping_add(1);
                entity.leash_holder = Some(link.dest_id.0).filter(|holder| *holder > 0);
            }),
            _ => {}
        }
    }

    /// The server does not tell a rower where their own boat has gone.
    pub(crate) fn move_own(&mut self, id: i32, position: Vec3) {
        self.edit(id, |entity| entity.position = position);
    }

    pub(super) fn measure_speeds(&mut self, tick: u64) {
        if !tick.is_multiple_of(SPEED_TICKS) {
            return;
        }
        for entity in self.seen.values_mut() {
            if let Some(before) = entity.measured_at.replace(entity.position) {
                entity.velocity = (entity.position - before) / SPEED_TICKS as f64;
            }
        }
    }

    fn remove(&mut self, id: i32) {
        let Some(entity) = self.seen.remove(&id) else { return };
        self.taken.retain(|(player, _), _| *player != id);
        if entity.is_living() {
            self.departed.truncate(MOST_DEPARTED - 1);
            self.departed.push_front(entity);
        }
    }

    fn edit(&mut self, id: i32, change: impl FnOnce(&mut Entity)) {
        self.seen.get_mut(&id).map(change);
    }
}

pub(crate) fn is_boat(kind: &str) -> bool {
    kind.ends_with("_boat") || kind.ends_with("_raft")
}

impl Entity {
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
        self.tamed
            || self.leash_holder.is_some()
            || (self.named && matches!(self.category, Category::Animal | Category::Mob))
    }

    pub(crate) fn is_boat(&self) -> bool {
        is_boat(self.name)
    }

    pub(crate) fn is_villager(&self) -> bool {
        use EntityKind::{Allay, CopperGolem, IronGolem, SnowGolem, Villager, WanderingTrader};
        matches!(self.kind, Villager | WanderingTrader | Allay | IronGolem | SnowGolem | CopperGolem)
    }

    pub(crate) fn bounds(&self) -> Aabb {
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

    pub(super) fn held(&self) -> Option<Stack> {
        let held = self.hands.iter().find(|held| held.slot == EquipmentSlot::Mainhand && held.until.is_none());
        held.map(|held| held.stack)
    }

    /// Whether a hand has held an item that places this block, at any time since that tick.
    pub(super) fn has_held_block(&self, block: &str, since: u64) -> bool {
        let mut lately = self.hands.iter().filter(|held| held.until.is_none_or(|until| until >= since));
        lately.any(|held| held.stack.facts().is_some_and(|item| item.places == Some(block)))
    }

    fn hold(&mut self, slot: EquipmentSlot, stack: Option<Stack>, tick: u64) {
        // Only the item that has just left this hand is kept.
        self.hands.retain(|held| held.slot != slot || held.until.is_none());
        self.hands.iter_mut().filter(|held| held.slot == slot).for_each(|held| held.until = Some(tick));
        self.hands.extend(stack.map(|stack| Held { slot, stack, until: None }));
    }

    fn shift(&mut self, delta: PositionDelta8, on_ground: bool) {
        let moved =
            |from: f64, by: i16| if by == 0 { from } else { ((from * 4096.0).round() + f64::from(by)) / 4096.0 };
        let Vec3 { x, y, z } = self.position;
        self.position = Vec3::new(moved(x, delta.xa), moved(y, delta.ya), moved(z, delta.za));
        self.on_ground = on_ground;
    }

    fn note(&mut self, item: &EntityDataItem) {
        self.changes = self.changes.wrapping_add(1);
        match (item.index, &item.value) {
            (_, EntityDataValue::Pose(pose)) => self.is_crouching = *pose == azalea::entity::Pose::Crouching,
            (_, EntityDataValue::Boolean(bite))
                if self.kind == EntityKind::FishingBobber && item.index > LIVING_FLAGS =>
            {
                self.has_bite = *bite;
            }
            (LIVING_FLAGS, EntityDataValue::Byte(flags)) if self.is_living() => self.is_using_item = flags & 1 != 0,
            (17.., EntityDataValue::Byte(wool)) if self.kind == EntityKind::Sheep => {
                self.fleece = (wool & SHORN == 0).then_some(wool & 0x0f);
            }
            (CUSTOM_NAME, EntityDataValue::OptionalFormattedText(name)) => self.named = name.is_some(),
            (_, EntityDataValue::ItemStack(stack)) if self.kind == EntityKind::Item => self.item = Stack::read(stack),
            (HEALTH, EntityDataValue::Float(health)) if self.is_living() => {
                (self.health, self.dead) = (Some(*health), *health <= 0.0);
            }
            (BABY, EntityDataValue::Boolean(baby)) if self.category == Category::Animal => self.baby = *baby,
            (_, EntityDataValue::OptionalLivingEntityReference(owner)) => self.tamed |= owner.is_some(),
            // A horse shows that it is tame by a flag, and names no owner.
            (17.., EntityDataValue::Byte(flags)) if is_mount(self.kind) => self.tamed = flags & 2 != 0,
            _ => {}
        }
    }
}

fn is_mount(kind: EntityKind) -> bool {
    use EntityKind::{Camel, Donkey, Llama, Mule, SkeletonHorse, TraderLlama};
    tags::CAN_WEAR_HORSE_ARMOR.contains(&kind)
        || matches!(kind, Donkey | Mule | Camel | Llama | TraderLlama | SkeletonHorse)
}
