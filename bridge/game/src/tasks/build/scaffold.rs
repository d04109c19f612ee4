//! Temporary blocks: towers to stand on, and props for a piece that has nothing to lean on.

use std::collections::VecDeque;

use azalea::{BlockPos, Vec3, WalkDirection};
use echo_tools::{ToolError, words};
use rustc_hash::FxHashMap;

use super::{
    agenda::Agenda,
    builder::Builder,
    yard::{Step, Way},
};
use crate::{
    body::{Body, Keys, Outcome},
    data::{Name, Stock},
    moves::pillar,
    rules::{footing::Stance, placement::Piece, property::Origin, supplies},
    search::Goal,
    travel::{Walk, travel},
    world::{FACES, Traits},
};

/// A build takes over the scaffolding that was left within this many blocks.
const NEAR: f64 = 64.0;
/// A chain of props is sought among this many cells.
const MOST_PROP_CELLS: usize = 30_000;
const CREEPING_TICKS: u32 = 30;

/// The scaffolding near the bot that no teammate is using.
pub(crate) fn left_standing(body: &Body) -> Vec<BlockPos> {
    let here = body.me().position;
    let commons = &body.avatar().commons;
    let marks = commons.ledger.lock().marks(&body.world().dimension);
    let builders = commons.workshop.builders.lock();
    let is_left = |cell: &BlockPos| {
        cell.center().distance_to(here) < NEAR && !builders.values().any(|shift| shift.scaffolding.contains(cell))
    };
    marks.cells(Origin::Scaffold).filter(is_left).filter(|cell| body.origin_of(*cell).is_some()).collect()
}

pub(super) fn lack_of(blocks: u32) -> ToolError {
    ToolError::failed(words!("need-scaffolding", count = blocks))
}

impl Builder<'_> {
    /// What scaffolding may be made of, the best first.
    pub(super) fn spare_blocks(&self, agenda: &Agenda) -> Vec<(Name, u32)> {
        if self.body.is_creative() {
            return vec![("dirt", 1024)];
        }
        // On an errand, the agenda knows nothing of the rest of the build.
        let reserved = if agenda.is_errand { self.body.reserved() } else { agenda.needs.clone() };
        supplies::spare_blocks(&self.body.carried(), &if self.borrows { Stock::new() } else { reserved }, true)
    }

    /// Takes a route's steps. On a tower it works at each level, and it stops there if that changed anything.
    pub(super) async fn go(&mut self, route: &[Step], agenda: &mut Agenda) -> Outcome {
        let body = self.body;
        for steps in route.chunk_by(|a, b| a.way == Way::Walk && b.way == Way::Walk) {
            let Step { to, way, .. } = steps[steps.len() - 1];
            if way == Way::Walk {
                travel(body, &Goal::Near(to.cell.center_bottom(), 0.0), Walk::Short).await?;
                continue;
            }
            let from = if way == Way::Rise { to.cell.down(1) } else { to.cell.up(1) };
            // After a reflex the bot may be elsewhere, and the build looks for a spot again.
            if self.stance().cell != from {
                break;
            }
            body.stand_at(from.center_bottom()).await?;
            if way == Way::Rise {
                let (material, _) = *self.spare_blocks(agenda).first().ok_or_else(|| lack_of(1))?;
                self.towers.insert(from);
                self.share_towers();
                pillar::rise(body, &Piece::plain(from, material), Origin::Scaffold).await?;
            } else {
                self.sink().await?;
                let pending = agenda.len();
                self.work_from_here(agenda).await?;
                if agenda.len() < pending {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Digs out the scaffolding underfoot.
    pub(super) async fn sink(&mut self) -> Outcome {
        let cell = self.stance().cell.down(1);
        self.body.stand_at(cell.up(1).center_bottom()).await?;
        self.dig(cell).await?;
        self.towers.remove(&cell);
        self.share_towers();
        self.body
            .wait_for(40, |world| world.me.on_ground && world.me.position.y < f64::from(cell.y) + 0.5)
            .await
            .map(drop)
    }

    /// Comes to rest at `feet`, which may be over the edge of the stance's block.
    pub(super) async fn take_stand(&self, stance: Stance, feet: Vec3) -> Outcome {
        let body = self.body;
        let middle = stance.point();
        if body.me().position.distance_to(middle) > 1.2 {
            return Ok(());
        }
        let lean = (feet - middle).length();
        let outward = if lean > 0.0 { (feet - middle) * (1.0 / lean) } else { Vec3::ZERO };
        let offset = || body.me().position - middle;
        let aside = (offset() - outward * offset().dot(outward)).horizontal_distance();
        if lean == 0.0 || aside > 0.2 || body.me().speed() > 0.05 {
            body.stand_at(middle).await?;
        }
        for tick in (0..CREEPING_TICKS).take_while(|_| lean > 0.0) {
            let me = body.me();
            // A sneaking player coasts for less than a tenth of a block.
            let is_there = offset().dot(outward) >= lean - 0.04;
            if is_there && me.speed() < 0.005 {
                break;
            }
            // The first tick only crouches, since the game slows a player a tick after the key goes down.
            let walks = !is_there && (tick > 0 || me.sneaking);
            body.press(Keys {
                sneak: true,
                walk: if walks { WalkDirection::Forward } else { WalkDirection::None },
                ..Keys::default()
            });
            body.look_at(me.eye() + outward);
            body.tick().await?;
        }
        body.release();
        Ok(())
    }

    /// The shortest chain of free cells from something that stands to a face on which the piece could be placed,
    /// in the order in which it is built.
    pub(super) fn props_for(&self, piece: &Piece) -> Option<Vec<BlockPos>> {
        let mut grid = self.yard().ground.grid;
        let mut is_free = |cell: BlockPos| {
            let block = grid.at(cell);
            block.is(Traits::REPLACEABLE) && !block.is(Traits::HAZARD) && !self.site.fills(cell)
        };
        let firsts = piece.faces().map(|face| piece.cell - face.normal());
        let mut open: VecDeque<_> = firsts.filter(|cell| is_free(*cell)).collect();
        let mut towards_piece: FxHashMap<_, _> = open.iter().map(|cell| (*cell, None)).collect();
        while let Some(cell) = open.pop_front().filter(|_| towards_piece.len() < MOST_PROP_CELLS) {
            let is_firm =
                |near: BlockPos| self.terrain.is(near, Traits::SOLID) && !self.terrain.is(near, Traits::UNKNOWN);
            if FACES.iter().any(|face| is_firm(cell - face.normal())) {
                return Some(std::iter::successors(Some(cell), |cell| towards_piece[cell]).collect());
            }
            for near in FACES.map(|face| cell - face.normal()) {
                if near != piece.cell && !towards_piece.contains_key(&near) && is_free(near) {
                    towards_piece.insert(near, Some(cell));
                    open.push_back(near);
                }
            }
        }
        None
    }

    /// Builds the props, places the piece against them, and takes them away again.
    pub(super) async fn prop_up(&mut self, piece: &Piece, chain: &[BlockPos], agenda: &mut Agenda) -> Outcome {
        self.body.reserve(agenda.needs.clone());
        for cell in chain {
            let Some(&(material, _)) = self.spare_blocks(agenda).first() else { break };
            if !self.work_through(&mut Agenda::errand([Piece::plain(*cell, material)])).await? {
                break;
            }
        }
        self.work_through(&mut Agenda::errand([piece.clone()])).await?;
        let lacked = self.lacks_scaffolding;
        let props = chain.iter().filter(|cell| self.towers.contains(cell)).map(|cell| Piece::plain(*cell, "air"));
        self.work_through(&mut Agenda::errand(props.collect::<Vec<_>>())).await?;
        self.lacks_scaffolding = lacked;
        self.sweep(super::tidy::Effort::Passing).await
    }
}
