//! What is dangerous, what is best left alone, and whom a blow would hit.

use azalea::{
    Vec3,
    registry::{builtin::EntityKind, tags::entities as tags},
};

use crate::world::{Entity, Session};

/// How far an arm reaches to a body.
const ARM: f64 = 3.0;

/// Striking it unasked only makes things worse: a warden hunts what hits it, a creaking takes no harm,
/// and a creeper or an end crystal explodes.
pub(crate) fn is_best_left_alone(kind: EntityKind) -> bool {
    matches!(kind, EntityKind::Warden | EntityKind::Creaking | EntityKind::EndCrystal | EntityKind::Creeper)
}

/// It attacks from afar.
pub(crate) fn is_shooter(kind: EntityKind) -> bool {
    use EntityKind::*;
    let is_archer = tags::SKELETONS.contains(&kind) && !matches!(kind, WitherSkeleton | SkeletonHorse);
    is_archer || matches!(kind, Pillager | Illusioner | Witch | Blaze | Ghast | Breeze | Shulker | Guardian)
}

/// A point of the entity that the bot can see and hit.
pub(crate) fn aim(world: &Session, id: i32) -> Option<Vec3> {
    let eye = world.me.eye();
    let target = world.entities.living(id).filter(|target| target.gap(eye) <= ARM)?;
    let nearest = target.position.with_y(eye.y.clamp(target.centre().y, target.head().y));
    [nearest, target.centre(), target.head()].into_iter().find(|point| world.terrain.sees(eye, *point))
}

/// Whether a sword's sweep at `target` could hit anything but a monster.
///
/// The game sweeps within a block of the target. Half a block more allows for those who move meanwhile.
pub(crate) fn has_bystander(world: &Session, target: &Entity) -> bool {
    let swept = target.bounds().inflate(Vec3::new(1.5, 0.75, 1.5));
    world.entities.iter().any(|other| {
        let can_be_hurt = other.is_living() || other.kind == EntityKind::ArmorStand;
        let is_enemy = other.is_threat() && !is_best_left_alone(other.kind);
        other.id != target.id && can_be_hurt && !is_enemy && other.bounds().intersects_aabb(&swept)
    })
}
