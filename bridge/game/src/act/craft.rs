//! Crafting by slot clicks, and the tables and furnaces that work needs.

use azalea::{BlockPos, Vec3};
use echo_tools::ToolError;

use super::{
    Act, Outcome, Piece, Way,
    window::{Click, deal},
};
use crate::{
    data,
    path::Goal,
    sense::{
        REACH, Terrain,
        blocks::{self, FLOOR, LAVA, REPLACEABLE, WATER},
    },
};

/// A table or furnace this near is used rather than a new one.
const STATION_RADIUS: u32 = 24;
const RESULT: u16 = 0;

type Grid = [[Option<&'static str>; 3]; 3];

impl Act {
    /// Fills the grid `times` over and takes the `count` items that it makes.
    pub(super) async fn craft(&self, item: &'static str, grid: &Grid, times: u32, count: u32, table: bool) -> Outcome {
        let width = if table { 3 } else { 2 };
        let cells =
            (0..9).filter_map(|index| Some((grid[index / 3][index % 3]?, (1 + index / 3 * width + index % 3) as u16)));
        let mut cells: Vec<_> = cells.collect();
        cells.sort_unstable();
        let most = cells.iter().filter_map(|(name, _)| data::item(name)).map(|item| item.stack_size).min().unwrap_or(1);
        if table {
            self.open_station("crafting_table", |_| true).await?;
        } else {
            self.close_window().await?;
        }
        let mut left = times;
        while left > 0 {
            let (batch, had, mut clicks) = (left.min(most), self.count(&[item]), Vec::new());
            for same in cells.chunk_by(|a, b| a.0 == b.0) {
                let (ingredient, needed) = (same[0].0, batch * same.len() as u32);
                if self.count(&[ingredient]) < needed {
                    return Err(self.lacking(&[ingredient], needed));
                }
                let targets: Vec<_> = same.iter().map(|(_, slot)| (*slot, batch)).collect();
                clicks.extend(deal(&self.sources(ingredient), &targets));
            }
            self.click(&clicks).await?;
            let offered = |session: &crate::sense::Session| {
                session.inventory.window_slot(RESULT).is_some_and(|stack| stack.name == item)
            };
            if !self.wait_for(20, offered).await? {
                self.close_window().await?;
                return Err(ToolError::failed(format!(
                    "The server offered no {item} for its recipe. Its recipes may differ."
                )));
            }
            self.click(&[Click::shift(RESULT)]).await?;
            // What a recipe leaves behind, such as a bucket, goes back to the pockets.
            let leftovers = cells.iter().filter(|(_, slot)| self.see().inventory.window_slot(*slot).is_some());
            self.click(&leftovers.map(|(_, slot)| Click::shift(*slot)).collect::<Vec<_>>()).await?;
            let is_ingredient = cells.iter().any(|(name, _)| *name == item);
            if !is_ingredient && self.count(&[item]) < had + count / times * batch {
                self.close_window().await?;
                return Err(ToolError::failed(format!("I have no room for the {item}. Drop or store something.")));
            }
            left -= batch;
        }
        self.close_window().await
    }

    /// Opens the nearest such block that `suits`, or else puts down the one that the bot carries.
    pub(super) async fn open_station(
        &self,
        name: &'static str,
        suits: impl Fn(&crate::sense::Window) -> bool,
    ) -> Outcome<BlockPos> {
        let mut problem = ToolError::failed(format!(
            "I need a {name} within {STATION_RADIUS} blocks or in my inventory. Obtain one first."
        ));
        let carried = self.count(&[name]) > 0;
        for cell in stations(&self.terrain(), self.me().cell(), name) {
            if carried && cell.center().distance_to(self.me().position) > 8.0 {
                break;
            }
            let opened = match self.reach(cell, if carried { Way::Stroll } else { Way::Walk }).await {
                Ok(()) => self.open(cell).await,
                Err(error) => Err(error),
            };
            problem = match opened {
                Ok(window) if suits(&window) => return Ok(cell),
                Ok(_) => ToolError::failed(format!("The {name} nearby is in use. Obtain another.")),
                Err(error) => error,
            };
            self.check()?;
            self.wilds.lock().useless.insert(cell);
        }
        if !carried {
            return Err(problem);
        }
        let cell = self.set_down(name).await?;
        self.open(cell).await.map(|_| cell)
    }

    async fn set_down(&self, name: &'static str) -> Outcome<BlockPos> {
        self.close_window().await?;
        self.settle().await?;
        let spot = move |terrain: &Terrain, feet: Vec3, reach: f64| {
            let here = BlockPos::from(feet.up(0.8));
            let around = (0..75).map(|index| here + BlockPos::new(index % 5 - 2, index / 25 - 1, index / 5 % 5 - 2));
            let free = around.filter(|cell| {
                terrain.traits(*cell) & (REPLACEABLE | WATER | LAVA) == REPLACEABLE && terrain.is(cell.down(1), FLOOR)
            });
            let mut free: Vec<_> = free.collect();
            free.sort_by_key(|cell| cell.distance_squared_to(here) + 4 * (cell.y - here.y).abs());
            free.into_iter().find(|cell| Piece::plain(*cell, name).click(terrain, feet, reach).is_some())
        };
        if spot(&self.terrain(), self.me().position, REACH).is_none() {
            self.make_niche().await?;
            let has_spot = move |terrain: &Terrain, feet, reach| spot(terrain, feet, reach).is_some();
            self.travel(&Goal::Where(self.me().cell(), std::sync::Arc::new(has_spot)), Way::Stroll).await?;
        }
        let cell = spot(&self.terrain(), self.me().position, REACH);
        let cell = cell.ok_or_else(|| ToolError::failed(format!("There is no room here for a {name}.")))?;
        self.place(&Piece::plain(cell, name)).await?;
        self.stations.lock().push(cell);
        self.wilds.lock().own.insert(cell);
        Ok(cell)
    }

    /// In a tight tunnel, digs out room beside the bot.
    async fn make_niche(&self) -> Outcome {
        let (here, mut grid) = (self.me().cell(), crate::path::Grid::new(self.terrain(), Some(self.tunnelling())));
        let sides = [here.east(1), here.west(1), here.north(1), here.south(1)];
        let niche = sides.into_iter().find(|side| {
            self.terrain().is(side.down(1), FLOOR)
                && [side.up(1), *side].iter().all(|cell| grid.dig_cost(*cell).is_some())
        });
        for cell in niche.into_iter().flat_map(|side| [side.up(1), side]) {
            self.dig(cell).await?;
        }
        Ok(())
    }

    /// Takes back the tables and furnaces that this job put down, as far as it can.
    pub(crate) async fn pack_up(&self) -> Outcome {
        self.close_window().await?;
        loop {
            let Some(cell) = self.stations.lock().pop() else { return Ok(()) };
            let Some(block) = self.terrain().state(cell).and_then(blocks::facts) else { continue };
            if matches!(block.name, "crafting_table" | "furnace")
                && self.require_tool(block).is_ok()
                && self.travel(&Goal::Reach(cell, 1.5), Way::Stroll).await.is_ok()
                && self.dig(cell).await.is_ok()
            {
                self.sweep(&[block.name], cell.center(), Way::Stroll).await?;
            }
            self.check()?;
        }
    }
}

pub(super) fn stations(terrain: &Terrain, here: BlockPos, name: &str) -> Vec<BlockPos> {
    terrain.find(here, STATION_RADIUS, 3, blocks::named(&[name]), |_| true)
}
