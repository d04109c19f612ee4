//! Harvesting and sowing fields, and going to bed.

use azalea::BlockPos;
use echo_tools::ToolError;

use super::{Act, Outcome, Piece, Way};
use crate::{
    data,
    path::Goal,
    sense::{
        REACH, Session,
        blocks::{self, AIR},
        shown,
    },
};

const FIELD_RADIUS: u32 = 24;
const BED_RADIUS: u32 = 32;
/// Each crop, with what is planted to grow it.
const SEEDS: [(&str, &str); 5] = [
    ("wheat", "wheat_seeds"),
    ("carrots", "carrot"),
    ("potatoes", "potato"),
    ("beetroots", "beetroot_seeds"),
    ("nether_wart", "nether_wart"),
];

impl Act {
    /// Harvests every ripe crop nearby, replants it, and sows bare farmland.
    pub(crate) async fn farm(&self) -> Outcome<String> {
        let (terrain, centre) = (self.terrain(), self.me().cell());
        let mut ripe = terrain.find(centre, FIELD_RADIUS, 512, blocks::is_ripe, |_| true);
        let (total, mut reaped, mut sown) = (ripe.len() as u32, 0, 0);
        let outcome: Outcome = async {
            while let Some(cell) = self.take_nearest(&mut ripe) {
                self.progress(format!("Harvested {reaped} of {total} crops"), reaped, total);
                if self.travel(&Goal::Reach(cell, 1.5), Way::Stroll).await.is_ok()
                    && terrain.state(cell).is_some_and(blocks::is_ripe)
                {
                    sown += u32::from(self.harvest(cell).await?);
                    reaped += 1;
                }
                self.check()?;
            }
            let mut bare = terrain
                .find(centre, FIELD_RADIUS, 512, blocks::named(&["farmland"]), |soil| terrain.is(soil.up(1), AIR));
            while let Some(soil) = self.take_nearest(&mut bare) {
                let Some((crop, seed)) = SEEDS[..4].iter().find(|(_, seed)| self.count(&[seed]) > 0) else { break };
                sown += u32::from(self.sow(soil.up(1), crop, seed).await?);
            }
            Ok(())
        }
        .await;
        let account = format!("Harvested {reaped} of {total} ripe crops, and planted {sown}.");
        outcome.map_err(|error| error.and(&account))?;
        match (reaped + sown, total) {
            (0, 0) => Err(ToolError::failed(format!(
                "Within {FIELD_RADIUS} blocks there is no ripe crop, and no bare farmland that I have seeds for."
            ))),
            _ if reaped < total => Err(ToolError::failed(account).and("I could not reach the rest.")),
            _ => Ok(account),
        }
    }

    fn take_nearest(&self, cells: &mut Vec<BlockPos>) -> Option<BlockPos> {
        let here = self.me().cell();
        (0..cells.len())
            .min_by_key(|index| cells[*index].distance_squared_to(here))
            .map(|index| cells.swap_remove(index))
    }

    /// Breaks a crop in reach and picks up its yield. Returns whether it was replanted.
    pub(super) async fn harvest(&self, cell: BlockPos) -> Outcome<bool> {
        let name = self.terrain().name(cell);
        self.dig(cell).await?;
        let mut yields: Vec<_> =
            data::block(name).iter().flat_map(|block| &block.drops).map(|loot| loot.item).collect();
        let seed = SEEDS.iter().find(|(crop, _)| *crop == name).map(|(_, seed)| *seed);
        yields.extend(seed);
        self.sweep(&yields, cell.center(), Way::Stroll).await?;
        match seed {
            Some(seed) => self.sow(cell, name, seed).await,
            None => Ok(false),
        }
    }

    async fn sow(&self, cell: BlockPos, crop: &'static str, seed: &'static str) -> Outcome<bool> {
        let piece = Piece { item: seed, ..Piece::plain(cell, crop) };
        let sown = self.count(&[seed]) > 0 && self.go_place(&piece, Way::Stroll).await.is_ok();
        self.check().map(|()| sown)
    }

    pub(crate) async fn sleep(&self) -> Outcome<String> {
        if self.see().dimension != "overworld" {
            return Err(ToolError::failed("A bed explodes in this dimension, so I will not use one."));
        }
        if !self.see().is_night() && !self.see().raining {
            return Err(ToolError::failed("It is day. Beds work at night and in thunderstorms."));
        }
        let is_free_bed =
            |state| blocks::name(state).ends_with("_bed") && blocks::property(state, "occupied") != Some("true");
        let Some(bed) = self.terrain().find(self.me().cell(), BED_RADIUS, 1, is_free_bed, |_| true).pop() else {
            return Err(ToolError::failed(format!(
                "There is no free bed within {BED_RADIUS} blocks. Obtain and place one."
            )));
        };
        self.travel(&Goal::Reach(bed, 2.0), Way::Walk).await?;
        let refused = |why: Option<String>| {
            let why = why.unwrap_or_else(|| "It may be day, or monsters may be near".into());
            ToolError::failed(format!("I could not sleep in the bed at {}.", shown(bed))).and(why)
        };
        let (hit, since) =
            (self.terrain().aim(self.me().eye(), bed, REACH).ok_or_else(|| refused(None))?, self.see().ticks);
        let sequence = self.click_block(hit, false).await?;
        if !self.confirmed(sequence, |session| session.me.sleeping).await? {
            return Err(refused(self.see().remark.clone().filter(|(_, tick)| *tick >= since).map(|(text, _)| text)));
        }
        // The night passes after five seconds, if everyone is in bed.
        if !self.wait_for(200, |session| !session.me.sleeping).await? {
            return Ok("I am in bed. The night passes once the other players sleep too.".into());
        }
        match self.wait_for(40, |session: &Session| !session.is_night()).await? {
            true => Ok("I slept until morning.".into()),
            false => Err(ToolError::failed("I was woken before morning.")),
        }
    }
}
