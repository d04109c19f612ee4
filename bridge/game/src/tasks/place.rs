//! Walking to where one block can be placed, and placing it.

use std::sync::Arc;

use crate::{
    body::{Body, Outcome},
    rules::{placement::Piece, property::Origin},
    search::Goal,
    travel::{Walk, travel},
    world::Terrain,
};

pub(crate) async fn go_place(body: &Body, piece: &Piece, walk: Walk) -> Outcome {
    let wanted = piece.clone();
    let can_place = move |terrain: &Terrain, feet, reach| wanted.click(terrain, feet, reach).is_some();
    let goal = Goal::Where(piece.cell, Arc::new(can_place));
    body.resuming(async || {
        // Momentum can carry the bot past the spot.
        for _ in 0..2 {
            travel(body, &goal, walk).await?;
            body.settle().await?;
        }
        body.place(piece, Origin::Player).await
    })
    .await
}
