//! Digging a stair down to a depth, which a player can walk.

use azalea::BlockPos;

use echo_tools::{ToolError, words};

use super::{Job, lighting::light_if_dark, tidying::make_room};
use crate::{
    body::{Body, Outcome},
    rules::{
        collapse::would_fill,
        property::{Policy, Reason, Verdict},
    },
    search::Goal,
    travel::{Walk, travel},
    world::{Grid, Side, Traits, shown},
};

/// Gravel may fall into a cell this often before the stair gives up on it.
const MOST_REFILLS: u32 = 12;

/// Ends at the bottom, with its feet at `depth`. The stair turns aside from water, lava, caves and buildings.
pub(crate) async fn dig_stair(body: &Body, job: &Job, depth: i32, mut heading: Side) -> Outcome {
    body.require_building("dig")?;
    let top = body.me().cell().y;
    let mut here = body.me().cell();
    while here.y > depth {
        body.progress(words!("digging-down", y = here.y), (top - here.y) as u32, (top - depth) as u32);
        let mut policy = body.policy().await?;
        let mut grid = Grid::new(body.terrain());
        let turns = [heading, heading.clockwise(), heading.clockwise().opposite()];
        let way = turns.into_iter().find(|side| is_safe(&mut grid, &mut policy, here.down(1) + side.step()));
        heading = way.ok_or_else(|| ToolError::failed(words!("stair-blocked", at = shown(here))))?;
        let next = here.down(1) + heading.step();
        make_room(body, job).await?;
        body.resuming(async || take_step(body, here, next).await).await?;
        light_if_dark(body).await?;
        here = next;
    }
    body.settle().await
}

/// From the top down, so that nothing falls on the bot.
fn headroom(feet: BlockPos) -> [BlockPos; 3] {
    [feet.up(2), feet.up(1), feet]
}

fn is_safe(grid: &mut Grid, policy: &mut Policy, feet: BlockPos) -> bool {
    grid.is(feet.down(1), Traits::FLOOR)
        && headroom(feet).into_iter().all(|cell| {
            let block = grid.at(cell);
            let may_dig = block.is(Traits::EARTH) && policy.dig(cell, Reason::Route) == Verdict::Allowed;
            (may_dig || !block.is(Traits::SOLID | Traits::HAZARD)) && !would_fill(grid, cell, true)
        })
}

async fn take_step(body: &Body, from: BlockPos, to: BlockPos) -> Outcome {
    if body.me().cell() != to {
        travel(body, &Goal::Near(from.center_bottom(), 0.3), Walk::Plain).await?;
        body.stand_at(from.center_bottom()).await?;
    }
    for _ in 0..MOST_REFILLS {
        let terrain = body.terrain();
        let Some(cell) = headroom(to).into_iter().find(|cell| terrain.is(*cell, Traits::SOLID)) else { break };
        let block = terrain.at(cell);
        let is_under_gravel = terrain.is(cell.up(1), Traits::LOOSE);
        // Stone by hand takes eight seconds a block, and ore would be lost.
        block.data().map_or(Ok(()), |facts| body.require_tool(facts))?;
        body.dig(cell, block, Reason::Route).await?;
        if is_under_gravel {
            body.pause(20).await?;
        }
    }
    travel(body, &Goal::Near(to.center_bottom(), 0.3), Walk::Short).await
}
