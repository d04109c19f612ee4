//! Whoever is on the site: nobody is built into a wall, dug from under, or shut in.

use azalea::{BlockPos, Vec3, core::aabb::Aabb};
use echo_tools::{Language, Surface, words};
use rustc_hash::FxHashSet;
use serde_json::json;

use super::{site::Site, spot::Task, yard::Yard};
use crate::{
    body::{Body, Outcome},
    rules::placement::Act,
    search::Goal,
    travel::{Walk, travel},
    world::{Entity, Terrain},
};

/// Somebody who keeps a piece from being done.
#[derive(Clone)]
pub(super) struct Bystander {
    pub(super) label: String,
    is_player: bool,
    space: Aabb,
}

impl From<&Entity> for Bystander {
    fn from(entity: &Entity) -> Self {
        Self { label: entity.label().into(), is_player: entity.username.is_some(), space: entity.bounds() }
    }
}

pub(super) fn bodies(body: &Body) -> Vec<Bystander> {
    body.world().entities.iter().filter(|entity| entity.is_living() && !entity.dead).map(Bystander::from).collect()
}

pub(super) fn in_the_way<'a>(bodies: &'a [Bystander], Task { piece, act }: &Task) -> Option<&'a Bystander> {
    let corner = piece.cell.to_vec3_floored();
    let height = match act {
        // Whoever stands on it would fall.
        Act::Dig => 1.6,
        _ if piece.is_door() => 2.0,
        _ if piece.hinders_a_body() => 1.0,
        _ => return None,
    };
    let space = Aabb { min: corner + Vec3::new(0.0, 0.01, 0.0), max: corner + Vec3::new(1.0, height - 0.01, 1.0) };
    bodies.iter().find(|other| other.space.intersects_aabb(&space) && (other.is_player || *act != Act::Dig))
}

/// A player, a villager or a pet whose last way off the site the task would close.
pub(super) fn would_shut_in(body: &Body, yard: &mut Yard, task: &Task) -> Option<Bystander> {
    let is_somebody = |entity: &&Entity| entity.username.is_some() || entity.is_villager() || entity.is_pet();
    let site = yard.site.clone();
    let on_site = |entity: &&Entity| site.gap(entity.position.into()) <= 0;
    let people: Vec<_> = body.world().entities.iter().filter(is_somebody).filter(on_site).cloned().collect();
    people.iter().find_map(|person| {
        let cell = BlockPos::from(person.position.up(0.8));
        let stance = [0, 1, 2].into_iter().find_map(|down| yard.ground.stance(cell.down(down)))?;
        let exit = yard.exit(stance);
        yard.would_shut_in(&exit, task.piece.cell, task.outcome()).then(|| person.into())
    })
}

/// Those who have been asked to move.
#[derive(Default)]
pub(super) struct Bystanders(FxHashSet<String>);

impl Bystanders {
    /// A teammate is asked each time, silently. A player is asked once.
    pub(super) async fn ask_to_move(&mut self, body: &Body, site: &Site, who: &Bystander) -> Outcome {
        let avatar = body.avatar();
        let workshop = &avatar.commons.workshop;
        if let Some(teammate) = workshop.team().iter().find(|bot| who.is_player && bot.world().name == who.label) {
            workshop.asked_to_move.lock().insert(teammate.name.clone(), (site.low, site.high));
        } else if let Some(call) = body.call().filter(|_| who.is_player && self.0.insert(who.label.clone())) {
            let request = words!("step-aside", player = &who.label);
            let message = request.in_language(Language::of(call.request().unwrap_or_default()));
            let saying = avatar.registry.call(
                "say",
                json!({ "message": message, "to": who.label }),
                call.nested(Surface::Order),
            );
            // The build goes on around them whether or not the words got through.
            let _ = body.wait_on(saying).await?;
        }
        Ok(())
    }
}

/// Leaves a teammate's site, if one has asked.
pub(crate) async fn make_way(body: &Body) -> Outcome {
    let avatar = body.avatar();
    let Some((low, high)) = avatar.commons.workshop.asked_to_move.lock().remove(&avatar.name) else { return Ok(()) };
    let is_clear = move |_: &Terrain, feet: Vec3, _| {
        let beyond = |at: f64, low: i32, high: i32| at < f64::from(low) - 1.0 || at > f64::from(high) + 2.0;
        beyond(feet.x, low.x, high.x) || beyond(feet.z, low.z, high.z)
    };
    let here = body.me().cell();
    let edges = [here.with_x(low.x - 2), here.with_x(high.x + 2), here.with_z(low.z - 2), here.with_z(high.z + 2)];
    let nearest = edges.into_iter().min_by_key(|edge| edge.distance_squared_to(here)).unwrap_or(here);
    travel(body, &Goal::Where(nearest, std::sync::Arc::new(is_clear)), Walk::Plain).await?;
    body.settle().await
}
