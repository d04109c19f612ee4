//! Leaving the site as a careful builder would: with no scaffolding and nothing dropped, and not in a hole.

use std::sync::Arc;

use azalea::{BlockPos, Vec3};

use super::{agenda::Agenda, builder::Builder, site::Site, spot::route_to};
use crate::{
    body::{Body, Outcome},
    rules::{footing::Stance, placement::Piece},
    search::Goal,
    travel::{Walk, travel},
    world::{Entity, Session, Traits},
};

/// A tower up to this high is dug from beside it.
const LOW_TOWER: usize = 3;
/// A drop can be picked up half a second after it appears.
const PICKUP_TICKS: u32 = 16;
/// What has rolled this far off the site is still fetched.
const SWEPT_MARGIN: i32 = 8;

/// How far the bot goes for a drop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// A few steps.
    Passing,
    OnFoot,
    WithTowers,
}

impl Builder<'_> {
    pub(super) async fn tidy(&mut self) -> Outcome {
        self.body.reserve(Default::default());
        self.sweep(Effort::Passing).await?;
        self.take_down_towers().await?;
        self.sweep(Effort::OnFoot).await?;
        self.sweep(Effort::WithTowers).await?;
        self.take_down_towers().await?;
        self.sweep(Effort::OnFoot).await
    }

    /// The scaffolding of the column that should go next, from its top down: first what stands on the building.
    fn next_tower(&self, failed: &[BlockPos]) -> Vec<BlockPos> {
        let here = self.stance().cell;
        let column =
            |top: BlockPos| (0..).map(move |down| top.down(down)).take_while(|cell| self.towers.contains(cell));
        let tops =
            self.towers.iter().copied().filter(|cell| !self.towers.contains(&cell.up(1)) && !failed.contains(cell));
        let is_on_building = |top: BlockPos| {
            column(top)
                .last()
                .is_some_and(|base| self.site.fills(base.down(1)) || !self.terrain.is(base.down(1), Traits::SOLID))
        };
        let next = tops.min_by_key(|top| (!is_on_building(*top), top.up(1).distance_squared_to(here)));
        next.into_iter().flat_map(column).collect()
    }

    pub(super) async fn take_down_towers(&mut self) -> Outcome {
        let mut failed = Vec::new();
        // Taking one down may need another, so the number of rounds is bounded.
        for _ in 0..2 * self.towers.len() + 2 {
            let terrain = self.terrain.clone();
            self.towers.retain(|cell| terrain.is(*cell, Traits::SOLID));
            let tower = self.next_tower(&failed);
            let (Some(&top), Some(&base)) = (tower.first(), tower.last()) else { break };
            let is_on_top = |builder: &Self| builder.stance().cell == top.up(1);
            let is_standing = terrain.is(base.down(1), Traits::FLOOR);
            if is_standing && tower.len() > LOW_TOWER && !is_on_top(self) {
                self.walk_to(top, (0, u32::MAX), move |stance| stance.cell == top.up(1)).await?;
            }
            if is_standing && is_on_top(self) {
                for cell in &tower {
                    if self.stance().cell != cell.up(1) || self.sink().await.is_err() {
                        break;
                    }
                }
            }
            self.work_through(&mut Agenda::errand(tower.iter().map(|cell| Piece::plain(*cell, "air")))).await?;
            failed.extend(tower.iter().filter(|cell| terrain.is(**cell, Traits::SOLID)));
            self.sweep(Effort::Passing).await?;
        }
        self.towers.retain(|cell| self.terrain.is(*cell, Traits::SOLID));
        self.share_towers();
        Ok(())
    }

    /// Returns whether it found a route. `limits` are the blocks and the ticks that the route may take.
    async fn walk_to(
        &mut self,
        target: BlockPos,
        limits: (u32, u32),
        suits: impl Fn(&Stance) -> bool + Send + 'static,
    ) -> Outcome<bool> {
        let mut yard = self.yard();
        let ends = (self.stance(), target);
        let Some(route) = self.body.think(move || route_to(&mut yard, ends, limits, suits)).await? else {
            return Ok(false);
        };
        let _ = self.go(&route, &mut Agenda::errand([])).await;
        self.body.check().map(|()| true)
    }

    /// What its own digging has left lying.
    pub(super) fn drops(&self) -> Vec<Entity> {
        let world = self.body.world();
        let is_ours = |drop: &&Entity| {
            drop.since >= self.began
                && self.site.gap(drop.position.into()) <= SWEPT_MARGIN
                && drop.item.is_some_and(|stack| self.yields.contains(stack.name))
        };
        world.entities.iter().filter(is_ours).cloned().collect()
    }

    pub(super) async fn sweep(&mut self, effort: Effort) -> Outcome {
        let body = self.body;
        if self.yields.is_empty() || body.is_creative() {
            return Ok(());
        }
        let mut tried = Vec::new();
        body.pause(2).await?;
        loop {
            let here = body.me().position;
            let is_wanted = |drop: &Entity| {
                tried.iter().filter(|id| **id == drop.id).count() < 2
                    && (effort != Effort::Passing || drop.position.distance_to(here) < 6.0)
                    && drop.item.is_some_and(|stack| body.world().inventory.has_room_for(stack.name))
            };
            let drops = self.drops().into_iter().filter(is_wanted);
            let Some(drop) = drops.min_by_key(|drop| (drop.position.distance_to(here) * 16.0) as u32) else {
                return Ok(());
            };
            tried.push(drop.id);
            let is_gone = |world: &Session| world.entities.get(drop.id).is_none();
            // A fresh drop is still in the air.
            body.wait_for((drop.since + 12).saturating_sub(body.now()) as u32, is_gone).await?;
            let Some(place) = body.world().entities.get(drop.id).map(|drop| drop.position) else { continue };
            let spare = self.spare_blocks(&Agenda::errand([])).iter().map(|(_, count)| count).sum();
            let limits = match effort {
                Effort::Passing => (0, 40),
                Effort::OnFoot => (0, u32::MAX),
                Effort::WithTowers => (spare, u32::MAX),
            };
            if self.walk_to(place.into(), limits, move |stance| is_within_grasp(place, stance.point())).await? {
                let middle = self.stance().point();
                let towards = (place - middle).xz();
                body.stand_at(middle + towards * (0.2 / towards.length().max(0.2))).await?;
                body.wait_for(PICKUP_TICKS, is_gone).await?;
            }
        }
    }

    /// Climbs out, if the work has left the bot in a pit.
    pub(super) async fn get_out(&mut self, start: Vec3) -> Outcome {
        if self.yard().exit(self.stance()).exists() || self.site.gap(start.into()) <= 0 {
            return Ok(());
        }
        let _ = travel(self.body, &Goal::Back(start), Walk::Determined).await;
        self.body.check()
    }
}

/// A player picks up what lies within a block of their body.
fn is_within_grasp(drop: Vec3, feet: Vec3) -> bool {
    let offset = drop - feet;
    offset.x.abs() < 1.45 && offset.z.abs() < 1.45 && (-0.55..2.1).contains(&offset.y)
}

/// Takes down the scaffolding that a stopped build has left, and returns what still stands.
pub(crate) async fn clear_scaffolding(body: &Body, cells: Vec<BlockPos>) -> Outcome<Vec<BlockPos>> {
    let site = Site::new(cells.into_iter().map(|cell| Piece::plain(cell, "air")).collect());
    let mut builder = Builder::new(body, Arc::new(site));
    builder.approach().await?;
    builder.tidy().await?;
    Ok(builder.towers.iter().copied().collect())
}
