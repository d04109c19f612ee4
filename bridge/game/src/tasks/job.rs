//! What the tasks of one job share, and how a job that went away comes back.

use azalea::{BlockPos, Vec3};
use echo_tools::{ToolError, Words, words};
use rustc_hash::FxHashSet;

use super::{portal, stock::Chests, tidying};
use crate::{
    body::{Body, Outcome},
    data::Stock,
    search::Goal,
    travel::{Walk, approach, travel},
    world::shown,
};

/// How near the bot stops to whoever asked.
const BESIDE: f64 = 3.0;
/// Protected land this near the start is worth a mention.
const NEARBY: i32 = 64;

pub(crate) struct Job {
    pub(super) start: Vec3,
    pub(super) dimension: String,
    /// What the bot carried at the start.
    pub(super) had: Stock,
    /// Which chests it may take from.
    pub(crate) chests: Chests,
    /// Blocks that the job tried and failed to reach or use.
    pub(super) unusable: FxHashSet<BlockPos>,
    /// Tables and furnaces that it put down, and will take along.
    pub(super) stations: Vec<BlockPos>,
}

impl Job {
    pub(crate) fn begin(body: &Body) -> Self {
        let world = body.world();
        Self {
            start: world.me.position,
            dimension: world.dimension.clone(),
            had: world.inventory.stock(),
            chests: Chests::Shared,
            unusable: FxHashSet::default(),
            stations: Vec::new(),
        }
    }

    /// Ends beside whoever asked, or else where the job began.
    pub(crate) async fn come_back(&self, body: &Body) -> Outcome {
        self.walk_back(body).await?;
        if tidying::fill_pits(body).await? { self.walk_back(body).await } else { Ok(()) }
    }

    pub(super) async fn walk_back(&self, body: &Body) -> Outcome {
        body.check()?;
        if body.world().dimension != self.dimension {
            portal::cross(body).await?;
        }
        let asker = || body.asker().and_then(|name| body.world().player(name).cloned());
        let home = asker().map_or(self.start, |asker| asker.position);
        if body.me().position.distance_to(home) > BESIDE {
            body.progress(words!("returning", at = shown(home)), 0, 1);
        }
        let terrain = body.terrain();
        if let (Some(surface), None) = (terrain.ground_above(body.me().cell()), terrain.ground_above(home.into())) {
            // If it fails, the walk home may still find a way.
            let _ = travel(body, &Goal::Sky(surface + 1), Walk::Mining).await;
        }
        if let Some(asker) = asker()
            && approach(body, asker.id, BESIDE, Walk::Determined).await.is_ok()
        {
            return body.settle().await;
        }
        // The settings may forbid digging on a walk, but the job must still leave its own mine.
        if travel(body, &Goal::Back(self.start), Walk::Determined).await.is_err() {
            travel(body, &Goal::Back(self.start), Walk::Mining).await?;
        }
        body.settle().await
    }

    /// A sentence on land nearby that the server protects, or nothing.
    pub(crate) fn protection_note(&self, body: &Body) -> Words {
        let world = body.world();
        let areas = body.notes().claims.areas(&world.dimension);
        match areas.iter().find(|area| area.gap(self.start.into()) < NEARBY).map(|area| area.centre) {
            Some(centre) if Some(centre) == world.world_spawn => words!("kept-out-of-spawn", at = shown(centre)),
            Some(centre) => words!("kept-out-of-claim", at = shown(centre)),
            None => Words::default(),
        }
    }

    pub(crate) fn explain(&self, body: &Body, error: ToolError) -> ToolError {
        error.and(self.protection_note(body))
    }
}
