//! Filling and emptying buckets. The game has the server follow the look for these, and no block is clicked.

use azalea::BlockPos;
use echo_tools::{ToolError, words};

use super::{Body, Outcome};
use crate::{
    data::Name,
    rules::property::Reason,
    world::{REACH, Traits, shown},
};

/// The item changes within this long of the server's acknowledgement.
const SWAP_TICKS: u32 = 20;

impl Body {
    /// Fills a bucket or a bottle from a source in reach, and so gains one `full`.
    pub(crate) async fn scoop(&self, source: BlockPos, empty: Name, full: Name, reason: Reason) -> Outcome {
        let at = shown(source);
        let fluid = self.terrain().name(source);
        if empty == "bucket" {
            self.require_building("use a bucket")?;
            let verdict = self.policy().await?.scoop(source, reason);
            self.obey(verdict, &words!("act-scoop", fluid = fluid, at = &at)).await?;
        }
        self.hold(&[empty]).await?;
        self.settle().await?;
        let point = self.terrain().aim_to_scoop(self.me().eye(), source, REACH);
        let point = point.ok_or_else(|| ToolError::failed(words!("fluid-out-of-reach", fluid = fluid, at = &at)))?;
        let had = self.count(&[full]);
        self.use_towards(point).await?;
        if !self.wait_for(SWAP_TICKS, |world| world.inventory.count(&[full]) > had).await? {
            return Err(ToolError::failed(words!("scoop-refused", full = full, fluid = fluid, at = at)));
        }
        Ok(())
    }

    /// Empties a bucket into a cell in reach.
    pub(crate) async fn pour(&self, cell: BlockPos, bucket: Name, reason: Reason) -> Outcome {
        self.require_building("use a bucket")?;
        let at = shown(cell);
        let is_lava = bucket == "lava_bucket";
        if !is_lava && self.world().dimension == "the_nether" {
            return Err(ToolError::failed(words!("water-boils")));
        }
        if !self.terrain().is(cell, Traits::REPLACEABLE) {
            return Err(ToolError::failed(words!("no-room-to-pour", at = at, block = self.terrain().name(cell))));
        }
        let verdict = self.policy().await?.pour(cell, is_lava, reason);
        self.obey(verdict, &words!("act-pour", bucket = bucket, at = &at)).await?;
        self.hold(&[bucket]).await?;
        self.settle().await?;
        let point = self.terrain().aim_to_pour(self.me().eye(), cell, REACH);
        let point = point.ok_or_else(|| ToolError::failed(words!("nothing-to-pour-against", at = &at)))?;
        let before = self.terrain().state(cell);
        self.use_towards(point).await?;
        if !self.wait_for(SWAP_TICKS, |world| world.terrain.state(cell) != before).await? {
            return Err(ToolError::failed(words!("pour-refused", bucket = bucket, at = at)));
        }
        self.wait_for(SWAP_TICKS, |world| {
            world.inventory.held().is_none_or(|held| held.name != bucket) || self.is_creative()
        })
        .await
        .map(drop)
    }
}
