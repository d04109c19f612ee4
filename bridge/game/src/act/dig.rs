//! Breaking one block, in the time that the vanilla client takes.

use azalea::{
    BlockPos,
    core::{direction::Direction, game_type::GameMode},
    protocol::packets::game::{ServerboundPlayerAction, s_player_action::Action},
    registry::builtin::BlockKind,
};
use echo_tools::ToolError;

use super::{Act, Outcome, Way};
use crate::{
    data::{self, Digging},
    path::Goal,
    sense::{
        REACH, Session,
        blocks::{self, LOG, MADE, WATER},
        shown,
    },
};

/// Tells the server if a dig is abandoned.
struct Swinging<'a> {
    act: &'a Act,
    cell: Option<BlockPos>,
}

impl Drop for Swinging<'_> {
    fn drop(&mut self) {
        if let Some(pos) = self.cell {
            let (action, direction) = (Action::AbortDestroyBlock, Direction::Down);
            self.act.send(ServerboundPlayerAction { action, pos, direction, seq: 0 });
        }
    }
}

impl Act {
    /// Walks until the block is in reach.
    pub(crate) async fn reach(&self, cell: BlockPos, way: Way) -> Outcome {
        self.travel(&Goal::Reach(cell, REACH + 1.0), way).await
    }

    /// Whether breaking the block would spoil someone's work or a protected place.
    pub(crate) fn is_cherished(&self, cell: BlockPos) -> bool {
        let (terrain, mut wilds) = (self.terrain(), self.wilds.lock());
        let built = terrain.is(cell, MADE) || (terrain.is(cell, LOG) && !wilds.is_tree(&terrain, cell));
        (built || wilds.is_protected(cell)) && !self.0.placed.lock().contains(&cell)
    }

    /// Fails if nothing carried would make the block drop.
    pub(crate) fn require_tool(&self, block: &data::Block) -> Outcome {
        if block.can_harvest(block.best_tool(self.tools_carried())) || self.see().game_mode == GameMode::Creative {
            return Ok(());
        }
        let (name, tool) = (block.name, block.harvest_tools.first().copied().unwrap_or("tool"));
        Err(ToolError::failed(format!("I need a {tool} or better: {name} drops nothing without one. Obtain it first.")))
    }

    /// Breaks a block that is in sight and in reach, with the best tool carried.
    pub(crate) async fn dig(&self, cell: BlockPos) -> Outcome {
        let Some(state) = self.terrain().state(cell) else { return Err(unloaded(cell)) };
        let (name, mut refusals) = (blocks::name(state), 0);
        let is_gone = |session: &Session| session.terrain.state(cell).map(BlockKind::from) != Some(state.into());
        while !is_gone(&self.see()) {
            let Some(sequence) = self.swing_at(cell, &is_gone).await? else {
                // A reflex may have led the bot away.
                if self.terrain().aim(self.me().eye(), cell, REACH).is_none() {
                    Box::pin(self.reach(cell, Way::Walk)).await?;
                }
                continue;
            };
            refusals += u32::from(!self.confirmed(sequence, is_gone).await?);
            if refusals == 2 {
                let at = shown(cell);
                return Err(ToolError::failed(format!(
                    "The server did not let me break the {name} at {at}. It may be protected."
                )));
            }
        }
        self.0.placed.lock().remove(&cell);
        Ok(())
    }

    /// One try. Returns the number of its last packet, or `None` if it was interrupted.
    async fn swing_at(&self, cell: BlockPos, is_gone: &(dyn Fn(&Session) -> bool + Sync)) -> Outcome<Option<u32>> {
        let terrain = self.terrain();
        let block = terrain.state(cell).and_then(blocks::facts).ok_or_else(|| unloaded(cell))?;
        let failed = |problem: &str| ToolError::failed(format!("The {} at {} {problem}.", block.name, shown(cell)));
        let tool = block.best_tool(self.tools_carried());
        self.release();
        self.hold_tool(tool).await?;
        let hit = terrain.aim(self.me().eye(), cell, REACH).ok_or_else(|| failed("is out of my reach"))?;
        let creative = self.see().game_mode == GameMode::Creative;
        let needed = || {
            let me = self.me();
            let underwater = terrain.is(me.eye().into(), WATER);
            let how = Digging {
                on_ground: me.on_ground,
                underwater,
                haste: me.haste,
                fatigue: me.fatigue,
                ..Digging::default()
            };
            block
                .dig_ticks(tool, how)
                .map(|ticks| if creative { 0 } else { ticks })
                .ok_or_else(|| failed("cannot be broken"))
        };
        needed()?;
        self.look_at(hit.point);
        self.tick().await?;
        let send = |action| {
            let seq = self.next_sequence();
            self.send(ServerboundPlayerAction { action, pos: cell, direction: hit.face, seq });
            self.swing();
            seq
        };
        let started = send(Action::StartDestroyBlock);
        if needed()? == 0 {
            return Ok(Some(started));
        }
        let (mut swinging, mut progress) = (Swinging { act: self, cell: Some(cell) }, 0.0);
        while progress < 1.0 - 1e-9 {
            self.tick().await?;
            if is_gone(&self.see()) || self.needs_reflex() {
                drop(swinging);
                return self.heed().await.map(|_| None);
            }
            self.release();
            self.look_at(hit.point);
            self.swing();
            progress += 1.0 / f64::from(needed()?.max(1));
        }
        swinging.cell = None;
        Ok(Some(send(Action::StopDestroyBlock)))
    }
}

pub(crate) fn unloaded(cell: BlockPos) -> ToolError {
    ToolError::failed(format!("{} is beyond what I can see. Move closer first.", shown(cell)))
}
