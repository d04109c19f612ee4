//! The bot's own state.

use azalea::{
    BlockPos, Vec3,
    core::{aabb::Aabb, attribute_modifier_operation::AttributeModifierOperation as Operation},
    entity::{EntityDataItem, EntityDataValue},
    protocol::packets::game::c_update_attributes::AttributeSnapshot,
    registry::builtin::Attribute,
};

pub(crate) const EYE_HEIGHT: f64 = 1.62;
const SNEAKING_EYE_HEIGHT: f64 = 1.27;
pub(crate) const FULL_AIR: i32 = 300;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Me {
    pub(crate) id: i32,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) yaw: f32,
    pub(crate) pitch: f32,
    pub(crate) on_ground: bool,
    pub(crate) in_water: bool,
    pub(crate) in_lava: bool,
    /// Pressed against a wall.
    pub(crate) blocked: bool,
    pub(crate) sneaking: bool,
    pub(crate) burning: bool,
    pub(crate) sleeping: bool,
    /// How far it has dropped since it last stood.
    pub(crate) fallen: f64,
    pub(crate) health: f32,
    pub(crate) food: u32,
    pub(crate) air: i32,
    /// Of experience.
    pub(crate) level: u32,
    /// The movement speed attribute, without sprinting. It is 0.1 with no effects.
    pub(crate) walk_speed: f64,
    /// The block break speed attribute, where the server has stated one.
    pub(crate) break_speed: Option<f32>,
    pub(crate) haste: u8,
    pub(crate) fatigue: u8,
}

impl Me {
    pub(crate) fn eye(&self) -> Vec3 {
        self.position.up(if self.sneaking { SNEAKING_EYE_HEIGHT } else { EYE_HEIGHT })
    }

    /// The block that a route counts the feet in: above a slab or farmland, within a carpet.
    pub(crate) fn cell(&self) -> BlockPos {
        BlockPos::from(self.position.up(if self.on_ground { 0.8 } else { 0.1 }))
    }

    pub(crate) fn speed(&self) -> f64 {
        self.velocity.horizontal_distance()
    }

    pub(crate) fn can_sprint(&self) -> bool {
        self.food > 6
    }

    pub(super) fn note_data(&mut self, item: &EntityDataItem) {
        const FLAGS: u8 = 0;
        const AIR_SUPPLY: u8 = 1;
        match (item.index, &item.value) {
            (FLAGS, EntityDataValue::Byte(flags)) => self.burning = flags & 1 != 0,
            (AIR_SUPPLY, EntityDataValue::Int(air)) => self.air = *air,
            (_, EntityDataValue::OptionalBlockPos(bed)) => self.sleeping = bed.is_some(),
            _ => {}
        }
    }

    pub(super) fn note_attribute(&mut self, snapshot: &AttributeSnapshot) {
        if snapshot.attribute == Attribute::BlockBreakSpeed {
            self.break_speed = Some(value_of(snapshot).max(0.0) as f32);
        }
    }
}

/// The game applies every addition first, and then the two kinds of multiplier.
fn value_of(snapshot: &AttributeSnapshot) -> f64 {
    let amounts = |operation: Operation| {
        snapshot
            .modifiers
            .iter()
            .filter(move |modifier| modifier.operation == operation)
            .map(|modifier| modifier.amount)
    };
    let base = snapshot.base + amounts(Operation::AddValue).sum::<f64>();
    let scaled = base * (1.0 + amounts(Operation::AddMultipliedBase).sum::<f64>());
    amounts(Operation::AddMultipliedTotal).fold(scaled, |value, amount| value * (1.0 + amount))
}

/// The space that a standing player takes up.
pub(crate) fn body_box(feet: Vec3) -> Aabb {
    Aabb { min: feet + Vec3::new(-0.3, 0.0, -0.3), max: feet + Vec3::new(0.3, 1.8, 0.3) }
}
