//! Temporary blocks: towers to stand on, and props under a piece that has nothing to lean on.

use std::sync::Arc;

use azalea::{BlockPos, core::direction::Direction};
use echo_tools::ToolError;
use futures::{FutureExt, future::BoxFuture};

use super::{Act, Keys, Outcome, Piece, Way, build::Site, travel::footing};
use crate::{
    net::wire,
    path::Goal,
    sense::{
        REACH, Terrain,
        blocks::{self, FLOOR, HAZARD, REPLACEABLE, WATER},
        shown,
    },
};

/// The tallest tower or prop.
const TALLEST: i32 = 24;
/// What scaffolding is made of, quickest to remove first.
const MATERIALS: [&str; 8] =
    ["dirt", "netherrack", "_planks", "cobblestone", "cobbled_deepslate", "andesite", "diorite", "granite"];

/// A build removes the scaffolding within this many blocks.
const NEAR: f64 = 64.0;

pub(crate) struct Scaffold {
    dimension: String,
    pub(super) cell: BlockPos,
    material: &'static str,
}

pub(super) struct Tower {
    /// Where the bot stands before it climbs.
    base: BlockPos,
    height: i32,
}

impl Act {
    /// A material of which the building leaves `count` to spare.
    fn scaffolding(&self, site: &Site, count: i32) -> Outcome<&'static str> {
        let (terrain, session) = (self.terrain(), self.see());
        let reserved = |item: &str| {
            site.pieces.iter().filter(|piece| piece.item == item && !piece.is_done(&terrain)).count() as u32
        };
        let carried = || session.inventory.pockets().map(|(_, stack)| stack.name);
        let mut kinds = MATERIALS.iter().flat_map(|ending| carried().filter(move |name| name.ends_with(ending)));
        let short = || ToolError::failed(format!("I need {count} spare dirt, planks or cobblestone for scaffolding."));
        kinds.find(|item| self.count(&[item]) >= reserved(item) + count as u32).ok_or_else(short)
    }

    /// A column from the ground up to the lowest piece.
    pub(super) fn props_under(&self, site: &Site, pending: &[Piece]) -> Outcome<Vec<Piece>> {
        let terrain = self.terrain();
        let lowest = pending.iter().map(|piece| piece.cell).min_by_key(|cell| cell.y).unwrap_or_default();
        let is_gap = |cell: &BlockPos| terrain.is(*cell, REPLACEABLE) && !site.cells.contains(cell);
        let gap: Vec<_> = (1..=TALLEST + 1).map(|depth| lowest.down(depth)).take_while(is_gap).collect();
        if gap.is_empty() || gap.len() > TALLEST as usize {
            return Err(ToolError::failed(format!("The block at {} has nothing to be placed against.", shown(lowest))));
        }
        let material = self.scaffolding(site, gap.len() as i32)?;
        Ok(gap.into_iter().map(|cell| Piece::plain(cell, material)).collect())
    }

    /// The tower, near the first of `pieces`, from which most of them can be worked on.
    pub(super) async fn find_tower(
        &self,
        site: &Arc<Site>,
        pieces: Vec<Piece>,
        indoors: bool,
    ) -> Outcome<Option<Tower>> {
        let (terrain, site, bot) = (self.terrain(), site.clone(), self.bot.clone());
        self.think(move || {
            let target = pieces.first()?.cell;
            let mut towers = Vec::new();
            for (column, top) in
                (0..49).flat_map(|index| [0, -1, -2].map(|top| (BlockPos::new(index % 7 - 3, 0, index / 7 - 3), top)))
            {
                let feet = target + column.up(top);
                let Some(base) = base_under(&terrain, &site, feet).filter(|base| indoors || !site.encloses(*base))
                else {
                    continue;
                };
                let served = pieces
                    .iter()
                    .filter(|piece| piece.work(&terrain, feet.center_bottom(), REACH - 0.3).is_some())
                    .count();
                if served > 0 {
                    towers.push((std::cmp::Reverse((served, top)), column.length_squared(), base, feet.y - base.y));
                }
            }
            towers.sort_by_key(|tower| (tower.0, tower.1));
            let can_reach =
                |base: BlockPos| bot.route_to(&Goal::Near(base.center_bottom(), 0.0)).is_ok_and(|route| route.complete);
            towers
                .into_iter()
                .take(6)
                .find(|tower| can_reach(tower.2))
                .map(|(_, _, base, height)| Tower { base, height })
        })
        .await
    }

    /// Jumps and places a block underfoot, until the tower stands.
    pub(super) async fn climb(&self, site: &Site, tower: &Tower) -> Outcome {
        let material = self.scaffolding(site, tower.height)?;
        self.travel(&Goal::Near(tower.base.center_bottom(), 0.0), Way::Walk).await?;
        self.centre_on(tower.base).await?;
        for cell in (0..tower.height).map(|level| tower.base.up(level)) {
            self.hold(&[material]).await?;
            let (top, had) = (f64::from(cell.y + 1), self.count(&[material]));
            self.look_at(cell.center_bottom());
            self.press(Keys { jump: true, ..Keys::default() });
            if !self.wait_for(30, |session| session.me.position.y > top).await? {
                return Err(ToolError::failed(format!("I could not climb at {}.", shown(cell))));
            }
            let sequence = self.next_sequence();
            self.send(wire::use_on(cell.down(1), Direction::Up, cell.center_bottom(), sequence));
            self.swing();
            self.release();
            self.note_scaffold(cell, material);
            self.confirm_placed(sequence, &Piece::plain(cell, material), had).await?;
            // If the server answered late, the bot has sunk into the block and must jump out.
            for _ in 0..40 {
                let me = self.me();
                if me.on_ground && me.position.y > top - 0.01 {
                    break;
                }
                self.press(Keys { jump: me.on_ground, ..Keys::default() });
                self.tick().await?;
            }
            self.release();
        }
        Ok(())
    }

    pub(super) fn note_scaffold(&self, cell: BlockPos, material: &'static str) {
        let dimension = self.see().dimension.clone();
        let mut scaffolds = self.0.scaffolds.lock();
        scaffolds.retain(|scaffold| scaffold.cell != cell);
        scaffolds.push(Scaffold { dimension, cell, material });
    }

    /// The bot's scaffolding that stands near it. It forgets what it sees to be gone.
    pub(super) fn scaffolds(&self) -> Vec<BlockPos> {
        let session = self.see();
        let is_near = |scaffold: &Scaffold| {
            scaffold.dimension == session.dimension
                && scaffold.cell.center().distance_to(session.me.position) < NEAR
                && session.terrain.state(scaffold.cell).is_some()
        };
        let mut scaffolds = self.0.scaffolds.lock();
        scaffolds.retain(|scaffold| !is_near(scaffold) || session.terrain.name(scaffold.cell) == scaffold.material);
        scaffolds.iter().filter(|scaffold| is_near(scaffold)).map(|scaffold| scaffold.cell).collect()
    }

    /// Digs away the tower underfoot, and returns whether there was one.
    pub(super) fn descend(&self) -> BoxFuture<'_, Outcome<bool>> {
        async {
            let mut material = None;
            while let Some(cell) = self.tower_top() {
                material = Some(self.terrain().name(cell));
                self.centre_on(cell.up(1)).await?;
                self.dig(cell).await?;
                self.wait_for(40, |session| session.me.on_ground && session.me.cell().y <= cell.y).await?;
            }
            let Some(material) = material else { return Ok(false) };
            self.sweep(&[material], self.me().position, Way::Stroll).await.map(|()| true)
        }
        .boxed()
    }

    fn tower_top(&self) -> Option<BlockPos> {
        let top = footing(&self.see()).down(1);
        (self.scaffolds().contains(&top) && self.terrain().is(top.down(1), FLOOR)).then_some(top)
    }
}

/// The ground beneath `feet`, if a tower could rise from there clear of the building.
fn base_under(terrain: &Terrain, site: &Site, feet: BlockPos) -> Option<BlockPos> {
    let is_free = |cell: &BlockPos| {
        terrain.traits(*cell) & (REPLACEABLE | WATER | HAZARD) == REPLACEABLE && !site.cells.contains(cell)
    };
    let base = (-2..=TALLEST).map(|depth| feet.down(depth)).take_while(is_free).last()?;
    let ground = terrain.traits(base.down(1));
    let firm = ground & FLOOR != 0
        && blocks::height(ground) == 16
        && !terrain.state(base.down(1)).is_some_and(blocks::is_interactive);
    (firm && base.y < feet.y).then_some(base)
}
