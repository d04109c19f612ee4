//! Filling and emptying buckets. The game has the server follow the look for these, and no block is clicked.

use azalea::BlockPos;
use echo_tools::ToolError;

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
            self.obey(verdict, &«act-scoop: take the {@fluid} at {at} ||| 舀走 {at} 的{@fluid} ;; at = &at».to_string()).await?;
        }
        self.hold(&[empty]).await?;
        self.settle().await?;
        let point = self.terrain().aim_to_scoop(self.me().eye(), source, REACH);
        let point = point.ok_or_else(|| FAIL«fluid-out-of-reach: The {@fluid} at {at} is out of my reach. ||| 我够不着 {at} 的{@fluid}。 ;; at = &at»)?;
        let had = self.count(&[full]);
        self.use_towards(point).await?;
        if !self.wait_for(SWAP_TICKS, |world| world.inventory.count(&[full]) > had).await? {
            return Err(FAIL«scoop-refused: I got no {@full} from the {@fluid} at {at}. It may be protected, or my inventory full. ||| 我没能从 {at} 的{@fluid}装到{@full}。那里可能受保护，或者我的背包满了。»);
        }
        Ok(())
    }

    /// Empties a bucket into a cell in reach.
    pub(crate) async fn pour(&self, cell: BlockPos, bucket: Name, reason: Reason) -> Outcome {
        self.require_building("use a bucket")?;
        let at = shown(cell);
        let is_lava = bucket == "lava_bucket";
        if !is_lava && self.world().dimension == "the_nether" {
            return Err(FAIL«water-boils: Water boils away in the Nether, so I kept it. ||| 水在下界会蒸发，所以我没有倒。»);
        }
        if !self.terrain().is(cell, Traits::REPLACEABLE) {
            return Err(FAIL«no-room-to-pour: There is {@block} at {at}, and no room. ||| {at} 有{@block}，倒不进去。 ;; block = self.terrain().name(cell)»);
        }
        let verdict = self.policy().await?.pour(cell, is_lava, reason);
        self.obey(verdict, &«act-pour: empty a {@bucket} at {at} ||| 在 {at} 倒空{@bucket} ;; at = &at».to_string()).await?;
        self.hold(&[bucket]).await?;
        self.settle().await?;
        let point = self.terrain().aim_to_pour(self.me().eye(), cell, REACH);
        let point = point.ok_or_else(|| FAIL«nothing-to-pour-against: I see no block to pour against at {at}. ||| 我在 {at} 看不到可以对着倒的方块。 ;; at = &at»)?;
        let before = self.terrain().state(cell);
        self.use_towards(point).await?;
        if !self.wait_for(SWAP_TICKS, |world| world.terrain.state(cell) != before).await? {
            return Err(FAIL«pour-refused: The server did not let me empty the {@bucket} at {at}. ||| 服务器不让我在 {at} 倒空{@bucket}。»);
        }
        self.wait_for(SWAP_TICKS, |world| {
            world.inventory.held().is_none_or(|held| held.name != bucket) || self.is_creative()
        })
        .await
        .map(drop)
    }
}
