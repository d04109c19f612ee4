//! Finding a player who is out of sight.

use echo_tools::{ToolError, words};

use crate::{
    body::{Body, Outcome},
    search::Goal,
    travel::{Walk, travel_until},
    world::{Entity, Lead, Session},
};

/// A player farther off than this has teleported, or does not mean to be walked to.
const FARTHEST: f64 = 1000.0;

/// Walks towards the player until they are in sight.
pub(crate) async fn seek(body: &Body, name: &str) -> Outcome<Entity> {
    let start = body.me().position;
    let is_in_sight = |world: &Session| world.player(name).is_some();
    loop {
        if let Some(player) = body.world().player(name) {
            return Ok(player.clone());
        }
        let is_within_bounds = body.me().position.distance_to(start) < FARTHEST;
        let goal = way_to(body, name).filter(|goal| is_within_bounds && !goal.is_met(&body.world()));
        let goal = goal.ok_or_else(|| out_of_sight(name))?;
        body.progress(words!("looking-for-player", player = name), 0, 1);
        travel_until(body, &goal, Walk::Determined, &is_in_sight).await?;
        // The bar is told of a new place a moment after the bot gets to the old one.
        body.wait_for(5, is_in_sight).await?;
    }
}

fn way_to(body: &Body, name: &str) -> Option<Goal> {
    let world = body.world();
    if let Some(teammate) = body.avatar().commons.teammate(name) {
        return (teammate.dimension == world.dimension).then_some(Goal::Near(teammate.position, 4.0));
    }
    Some(match world.lead_to(name)? {
        Lead::Point(point) => Goal::Near(point, 4.0),
        Lead::Column(point) => Goal::Column(point, 4.0),
    })
}

pub(crate) fn out_of_sight(name: &str) -> ToolError {
    ToolError::failed(words!("player-out-of-sight", player = name))
}
