//! Breaking one block, at the vanilla client's pace.

use azalea::{
    BlockPos,
    protocol::packets::game::{ServerboundPlayerAction, s_player_action::Action},
};
use echo_tools::{ToolError, Words, words};

use super::{Body, Outcome, Tick, packets};
use crate::{
    data::{self, Digging},
    rules::{
        collapse, gear,
        property::{Origin, Reason},
    },
    world::{ARMOUR, BlockFacts, Hit, REACH, Session, Traits, shown},
};

/// The client rests five ticks after a dig that took time, and starts the next on the sixth.
const REST_TICKS: u64 = 6;

impl Body {
    /// Fails if nothing that the bot may use would make the block drop.
    pub(crate) fn require_tool(&self, block: &data::Block) -> Outcome {
        let carried = self.carried();
        let tool = gear::best_tool(block, &carried, true);
        if block.can_harvest(tool.map(|tool| tool.name)) || self.is_creative() {
            return Ok(());
        }
        let name = block.name;
        let needed = block.harvest_tools.first().copied().unwrap_or("tool");
        let error = ToolError::failed(words!("need-a-tool", needed = needed, block = name));
        Err(match carried.iter().find(|stack| gear::is_spared(stack) && block.can_harvest(Some(stack.name))) {
            Some(spared) => error.and(words!("sparing-a-tool", item = spared.name)),
            None => error.and(words!("get-it-first")),
        })
    }

    /// Breaks a block that is in sight and in reach. It fails if the block is no longer `expected`.
    pub(crate) async fn dig(&self, cell: BlockPos, expected: &'static BlockFacts, reason: Reason) -> Outcome {
        self.require_building("break blocks")?;
        let name = expected.name();
        let at = shown(cell);
        let mut refusals = 0;
        loop {
            let verdict = self.policy().await?.dig(cell, reason);
            self.obey_on_breaking(verdict, name, cell).await?;
            let is_wild = self.origin_of(cell).is_none() && !expected.is(Traits::MADE);
            let since = self.now();
            let Some(sequence) = self.swing_at(cell, expected, reason).await? else { continue };
            let is_gone = |world: &Session| {
                world.terrain.at(cell).kind != expected.kind || world.was_replaced(cell, expected.kind, since)
            };
            if self.confirmed(sequence, is_gone).await? {
                let dimension = self.world().dimension.clone();
                if is_wild {
                    self.0.dug.borrow_mut().push(cell);
                    self.avatar().commons.ledger.lock().note_dug(&dimension, cell, expected.state);
                }
                return Ok(());
            }
            // A lagging server can miss a dig, so it takes a second refusal, or a word from the server, to be sure.
            refusals += 1;
            if refusals == 2 || self.world().remark.as_ref().is_some_and(|(_, tick)| *tick >= since) {
                self.note_refusal(cell);
                let message = words!("dig-refused", block = name, at = &at);
                return Err(ToolError::failed(message));
            }
        }
    }

    /// Says whether the job digs plants with shears, for the plants themselves.
    pub(crate) fn want_cuttings(&self, wanted: bool) {
        self.0.wants_cuttings.set(wanted);
    }

    /// Who placed the block there, if the ledger knows.
    pub(crate) fn origin_of(&self, cell: BlockPos) -> Option<Origin> {
        let world = self.world();
        self.avatar().commons.ledger.lock().marks(&world.dimension).origin(cell, world.terrain.at(cell).kind)
    }

    /// One try. Returns the number of its last packet, or `None` if a reflex cut it short.
    async fn swing_at(&self, cell: BlockPos, block: &'static BlockFacts, reason: Reason) -> Outcome<Option<u32>> {
        let facts = block.data().ok_or_else(|| unloaded(cell))?;
        let failed = |problem: Words| {
            ToolError::failed(words!("block-problem", block = facts.name, at = shown(cell), problem = problem))
        };
        // Every look checks the block again, so that nothing put there meanwhile is broken in its place.
        let look = || {
            let terrain = self.terrain();
            if terrain.at(cell).kind != block.kind {
                return Err(failed(words!("block-changed", block = terrain.name(cell))));
            }
            let hit = terrain.aim(self.me().eye(), cell, REACH).ok_or_else(|| failed(words!("block-out-of-reach")))?;
            self.release();
            self.look_at(hit.point);
            Ok(hit)
        };
        look()?;
        // In creative mode a sword breaks nothing, and a hand breaks everything at once.
        let tool = gear::best_tool(facts, &self.carried(), reason != Reason::Danger).filter(|_| !self.is_creative());
        let shears = self.carried().into_iter().find(|stack| stack.name == "shears" && !gear::is_spared(stack));
        self.hold_tool(shears.filter(|_| facts.cutting.is_some() && self.0.wants_cuttings.get()).or(tool)).await?;
        let mut hit;
        loop {
            hit = look()?;
            if self.tick().await? == Tick::Resumed {
                return Ok(None);
            }
            if self.now() >= self.avatar().controls.lock().rested_at {
                break;
            }
        }
        look()?;
        if reason != Reason::Danger && collapse::would_bury(&self.terrain(), cell, self.me().position) {
            return Err(failed(words!("block-holds-back")));
        }
        let ticks_needed = || self.dig_ticks(facts).ok_or_else(|| failed(words!("block-unbreakable")));
        if ticks_needed()? == 0 {
            if self.is_creative() {
                self.rest_from_digging();
            }
            return Ok(Some(self.send_dig(Action::StartDestroyBlock, hit)));
        }
        self.send_dig(Action::StartDestroyBlock, hit);
        self.control(|controls| controls.digging = Some(cell));
        let mut progress = 0.0;
        while progress < 1.0 - 1e-9 {
            if self.tick().await? == Tick::Resumed {
                return Ok(None);
            }
            hit = look().inspect_err(|_| self.abort_dig())?;
            self.swing();
            progress += 1.0 / f64::from(ticks_needed()?.max(1));
        }
        self.control(|controls| controls.digging = None);
        self.rest_from_digging();
        Ok(Some(self.send_dig(Action::StopDestroyBlock, hit)))
    }

    /// With what is in hand, as things stand on this tick.
    fn dig_ticks(&self, block: &data::Block) -> Option<u32> {
        let world = self.world();
        let me = &world.me;
        let has_aqua_affinity =
            world.inventory.slot(ARMOUR.start).is_some_and(|helmet| helmet.spells.aqua_affinity > 0);
        let digging = Digging {
            on_ground: me.on_ground,
            underwater: world.terrain.is(me.eye().into(), Traits::WATER) && !has_aqua_affinity,
            haste: me.haste,
            fatigue: me.fatigue,
            break_speed: me.break_speed.unwrap_or(1.0),
            ..Digging::default()
        };
        let ticks = gear::dig_ticks(block, world.inventory.held().as_ref(), digging)?;
        Some(if self.is_creative() { 0 } else { ticks })
    }

    fn send_dig(&self, action: Action, hit: Hit) -> u32 {
        let seq = self.next_sequence();
        self.send(ServerboundPlayerAction { action, pos: hit.block, direction: hit.face, seq });
        self.swing();
        seq
    }

    fn abort_dig(&self) {
        self.control(|controls| {
            controls.digging.take().into_iter().for_each(|cell| controls.send(packets::abort_dig(cell)))
        });
    }

    fn rest_from_digging(&self) {
        let rested_at = self.now() + REST_TICKS;
        self.control(|controls| controls.rested_at = rested_at);
    }
}

pub(crate) fn unloaded(cell: BlockPos) -> ToolError {
    ToolError::failed(words!("beyond-sight", at = shown(cell)))
}
