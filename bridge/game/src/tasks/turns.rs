//! Teammates take turns at a chest or a furnace, since two that click the same slots miscount each other's moves.

use azalea::BlockPos;

use crate::body::{Body, Outcome};

/// Until it is dropped, no teammate opens the container.
pub(super) struct Turn<'a>(&'a Body);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let avatar = self.0.avatar();
        avatar.commons.containers.lock().remove(&avatar.name);
    }
}

/// A double chest has two cells.
pub(super) fn is_taken(body: &Body, cell: BlockPos) -> bool {
    let avatar = body.avatar();
    avatar
        .commons
        .containers
        .lock()
        .iter()
        .any(|(bot, used)| *bot != avatar.name && used.distance_squared_to(cell) <= 1)
}

pub(super) async fn wait_for_turn(body: &Body, cell: BlockPos) -> Outcome<Turn<'_>> {
    while is_taken(body, cell) {
        body.pause(1).await?;
    }
    let avatar = body.avatar();
    avatar.commons.containers.lock().insert(avatar.name.clone(), cell);
    Ok(Turn(body))
}
