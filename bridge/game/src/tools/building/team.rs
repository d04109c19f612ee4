//! Teammates at one build. Each runs `build` for the same structure, and they keep out of each other's cells.

use std::{pin::pin, sync::Arc, task::Poll};

use echo_tools::{Call, ErrorKind, Role, Surface};
use futures::future::{join_all, maybe_done};
use serde_json::json;

use crate::{
    body::{Avatar, Body, Outcome},
    data::Name,
    rules::{placement::Piece, structure::Structure},
    tasks::build::{Materials, build_from},
};

/// Teammates further off than this are not called.
const WITHIN: f64 = 128.0;

/// The teammates nearby that have no job, and that whoever asked may give orders to.
pub(super) fn idle_teammates(body: &Body) -> Vec<Arc<Avatar>> {
    let Some(call) = body.call() else { return Vec::new() };
    let here = body.me().position;
    let dimension = body.world().dimension.clone();
    let can_help = |other: &Arc<Avatar>| {
        other.name != body.avatar().name
            && other.registry.body().job().is_none()
            && call.caller().role_with(Some(&other.name)) >= Role::Friend
            && other
                .online()
                .is_ok_and(|world| world.dimension == dimension && world.me.position.distance_to(here) < WITHIN)
    };
    body.avatar().commons.workshop.team().into_iter().filter(can_help).collect()
}

pub(super) fn carried_by(helpers: &[Arc<Avatar>], item: Name) -> u32 {
    helpers.iter().map(|helper| helper.world().inventory.count(&[item])).sum()
}

/// Returns how many pieces the team placed. Stopping this bot stops its helpers.
pub(super) async fn together(
    body: &Body,
    helpers: &[Arc<Avatar>],
    structure: &Structure,
    pieces: Vec<Piece>,
    materials: Materials,
) -> Outcome<u32> {
    let Some(call) = body.call().filter(|_| !helpers.is_empty()) else {
        return build_from(body, pieces, materials).await;
    };
    let terrain = body.terrain();
    let pending = pieces.iter().filter(|piece| !piece.is_done(&terrain)).count() as u32;
    let help = async |helper: &Arc<Avatar>| {
        // Owning one bot gives no rights over a teammate that has other owners.
        let caller = call.caller().clone().at_most(call.caller().role_with(Some(&helper.name)));
        let surface = if call.is_chosen_by_model() { Surface::Model } else { Surface::Order };
        let order = Call::new(caller, surface).with_halt(call.halt()).part_of(call);
        helper.registry.call("build", json!({ "name": structure.name, "supply": false }), order).await
    };
    let mut helping = pin!(maybe_done(join_all(helpers.iter().map(help))));
    let mut own_share = pin!(build_from(body, pieces.clone(), materials));
    let outcome = loop {
        let own = futures::poll!(&mut own_share);
        let _ = futures::poll!(&mut helping);
        match own {
            Poll::Ready(outcome) => break outcome,
            Poll::Pending => futures::pending!(),
        }
    };
    if body.check().is_err() || outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Denied) {
        return outcome;
    }
    body.wait_on(helping).await?;
    // What was in a teammate's hands when this bot ran out of work has been done since, or is tried once more.
    if outcome.is_err() {
        build_from(body, pieces, materials).await?;
    }
    Ok(pending)
}
