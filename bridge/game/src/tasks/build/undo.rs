//! Putting back what stood there before a build, and leaving whatever somebody has changed since.

use azalea::BlockPos;
use rustc_hash::FxHashSet;

use super::{Materials, build_from, supply::Needs};
use crate::{
    body::{Body, Outcome},
    data::{self, Name},
    rules::{
        placement::{Act, Piece},
        structure::Change,
    },
    tasks::stations::walk_and_open,
    travel::Walk,
    world::{FACES, Terrain, Traits, blocks, kinds, states},
};

#[derive(Default)]
pub(crate) struct Undone {
    pub(crate) removed: u32,
    pub(crate) restored: u32,
    /// Cells left as they are, because somebody has changed or is using them.
    pub(crate) kept: u32,
    /// What should have gone back, and was not at hand.
    pub(crate) lacking: Needs,
}

/// Whether the cell is as the build left it. A door may have been opened since, and grass may have spread.
pub(crate) fn is_as_built(piece: &Piece, terrain: &Terrain) -> bool {
    match piece.next_act(terrain) {
        None | Some(Act::Switch) => piece.is_present(terrain) || piece.is_air(),
        _ => piece.kind != terrain.at(piece.cell).kind && kinds::is_same_block(piece.kind, terrain.at(piece.cell).kind),
    }
}

/// Whether something that is no part of the structure, such as a player's torch, would drop without this cell.
fn holds_something(cell: BlockPos, own: &FxHashSet<BlockPos>, terrain: &Terrain) -> bool {
    FACES.into_iter().any(|face| {
        let near = cell + face.normal();
        let block = terrain.at(near);
        let attached = || Piece::exact(near, &states::text_of(block.state)).filter(Piece::needs_lasting_support);
        let is_held_here = |piece: Piece| piece.faces().next() == Some(face);
        !own.contains(&near)
            && block.is(Traits::MADE)
            && !block.is(Traits::UNKNOWN)
            && attached().is_some_and(is_held_here)
    })
}

/// Whether a chest or a furnace holds anything, or cannot be looked into.
pub(crate) async fn is_in_use(body: &Body, cell: BlockPos) -> Outcome<bool> {
    let block = body.terrain().at(cell);
    if !kinds::is_container(block.kind)
        && !matches!(block.name(), "furnace" | "blast_furnace" | "smoker" | "brewing_stand")
    {
        return Ok(false);
    }
    let is_open = walk_and_open(body, cell, Walk::Plain).await.is_ok();
    let is_empty =
        body.world().inventory.window.as_ref().is_some_and(|window| window.slots.iter().all(Option::is_none));
    body.close_window().await?;
    body.check().map(|()| !(is_open && is_empty))
}

/// What was there, if it is worth putting back. Plants, water and the crowns of trees are not.
fn former(change: &Change) -> Option<Piece> {
    let piece = Piece::exact(change.piece.cell, &change.before).filter(|piece| !piece.is_air())?;
    let block = blocks::facts(piece.state());
    (block.is(Traits::MADE) || (piece.is_solid() && !block.is(Traits::FOLIAGE | Traits::LOG))).then_some(piece)
}

/// The former block, or else what digging it yielded, or else for a hole in the ground any soil or rubble.
fn fillings(former: &Piece) -> Vec<Piece> {
    let drops = data::block(former.block).into_iter().flat_map(|block| &block.drops).map(|loot| loot.item);
    let is_ground = !blocks::facts(former.state()).is(Traits::MADE);
    let rubble = ["dirt", "cobblestone", "cobbled_deepslate", "netherrack"].into_iter().filter(|_| is_ground);
    let others = drops.chain(rubble).filter_map(|block: Name| Piece::exact(former.cell, block));
    [former.clone()].into_iter().chain(others.filter(Piece::is_solid)).collect()
}

/// `others` are the pieces of the same structure that stay. One that drops off in the work is put back.
/// If the last work on it `was_cut_short`, a missing block is the bot's doing, and not a player's.
pub(crate) async fn undo(body: &Body, changes: &[Change], others: &[Piece], was_cut_short: bool) -> Outcome<Undone> {
    let pieces: Vec<_> = changes.iter().map(|change| change.piece.clone()).collect();
    super::bring_into_sight(body, &pieces).await?;
    let terrain = body.terrain();
    let mut own: FxHashSet<_> = pieces.iter().chain(others).map(|piece| piece.cell).collect();
    own.extend(pieces.iter().chain(others).filter_map(|piece| Some(piece.by_product()?.cell)));
    let staying: Vec<_> =
        others.iter().filter(|piece| piece.needs_lasting_support() && piece.is_done(&terrain)).cloned().collect();
    let mut undone = Undone::default();
    let mut clearing = Vec::new();
    let mut formers = Vec::new();
    for change in changes {
        let Change { piece, before } = change;
        let there = terrain.at(piece.cell);
        let is_untouched = states::text_of(there.state) == **before;
        let is_empty = there.is(Traits::REPLACEABLE);
        let is_filled_in =
            || former(change).is_some_and(|former| fillings(&former).iter().any(|filling| filling.is_done(&terrain)));
        if is_untouched || (!is_as_built(piece, &terrain) && is_filled_in()) {
            continue;
        }
        if is_empty && (was_cut_short || piece.is_air()) {
            formers.extend(former(change));
        } else if is_as_built(piece, &terrain)
            && !holds_something(piece.cell, &own, &terrain)
            && !is_in_use(body, piece.cell).await?
        {
            undone.removed += u32::from(!piece.is_by_product());
            clearing.push(Piece::plain(piece.cell, "air"));
            formers.extend(former(change));
        } else {
            undone.kept += 1;
        }
    }
    if !clearing.is_empty() {
        build_from(body, clearing, Materials::AsTheyCome).await?;
    }
    let mut used = Needs::new();
    let mut restoring = Vec::new();
    formers.extend(staying.into_iter().filter(|piece| !piece.is_done(&terrain) && piece.has_support(&terrain)));
    // The top of the ground comes first, so that what is at hand at least covers a hole.
    formers.sort_by_key(|former| -former.cell.y);
    for former in formers.into_iter().filter(|former| !former.is_by_product()) {
        let is_at_hand = |piece: &Piece| {
            body.is_creative() || body.count(&[piece.item]) >= used.get(piece.item).unwrap_or(&0) + piece.items()
        };
        match fillings(&former).into_iter().find(is_at_hand) {
            Some(filling) => {
                *used.entry(filling.item).or_default() += filling.items();
                restoring.push(filling);
            }
            None => *undone.lacking.entry(former.item).or_default() += former.items(),
        }
    }
    if !restoring.is_empty() {
        undone.restored = build_from(body, restoring, Materials::AsTheyCome).await?;
    }
    Ok(undone)
}
