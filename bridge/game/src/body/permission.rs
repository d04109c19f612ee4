//! The gate that every act passes: the game mode, the policy, and an owner's yes where that needs one.

use std::{collections::BTreeMap, sync::Arc};

use azalea::{BlockPos, core::game_type::GameMode};
use echo_tools::{Role, ToolError, Words, words};
use rustc_hash::FxHashSet;

use super::{Body, Outcome};
use crate::{
    data::{self, Name},
    rules::{
        gear,
        property::{Policy, Reason, Sanctuary, Verdict},
    },
    world::{bounds_of, shown},
};

/// A place that an owner protects in the middle of a job is respected after at most this long.
const SANCTUARIES_FRESH_TICKS: u64 = 20;

#[derive(Default)]
pub(super) struct Permissions {
    /// The questions that an owner has said yes to in this job. Each names its block and place, so
    /// when the block changes, the question does too.
    approved: FxHashSet<String>,
    sanctuaries: Option<(u64, Arc<[Sanctuary]>)>,
}

/// Where items go when they leave the bot.
#[derive(Clone, Copy)]
pub(crate) enum Recipient<'a> {
    Player(&'a str),
    Ground,
    /// A container, or the world when the item is placed as a block.
    Block(BlockPos),
}

impl Body {
    pub(crate) async fn policy(&self) -> Outcome<Policy> {
        let known = self.0.permissions.borrow().sanctuaries.clone();
        let sanctuaries = match known.filter(|(tick, _)| self.now().abs_diff(*tick) < SANCTUARIES_FRESH_TICKS) {
            Some((_, sanctuaries)) => sanctuaries,
            None => {
                let sanctuaries = self.wait_on(self.avatar().sanctuaries()).await??;
                self.0.permissions.borrow_mut().sanctuaries = Some((self.now(), sanctuaries.clone()));
                sanctuaries
            }
        };
        Ok(self.avatar().policy(sanctuaries))
    }

    /// Makes the next act go by the protected places as they are now.
    pub(crate) fn look_at_places_again(&self) {
        self.0.permissions.borrow_mut().sanctuaries = None;
    }

    pub(crate) fn is_creative(&self) -> bool {
        self.world().game_mode == GameMode::Creative
    }

    /// Fails in a game mode that forbids changing blocks. `act` completes "I cannot …".
    pub(crate) fn require_building(&self, act: &str) -> Outcome {
        match self.world().game_mode {
            mode @ (GameMode::Adventure | GameMode::Spectator) => Err(self.wrong_mode(mode, act)),
            _ => Ok(()),
        }
    }

    /// Fails for a spectator, who can only look and talk.
    pub(crate) fn require_hands(&self, act: &str) -> Outcome {
        match self.world().game_mode {
            mode @ GameMode::Spectator => Err(self.wrong_mode(mode, act)),
            _ => Ok(()),
        }
    }

    fn wrong_mode(&self, mode: GameMode, act: &str) -> ToolError {
        let mode = mode.name();
        let name = &self.world().name;
        ToolError::failed(words!("wrong-game-mode", act = act, mode = mode, name = name))
    }

    /// Acts on the policy's verdict. `act` completes "May I …?".
    pub(super) async fn obey(&self, verdict: Verdict, act: &Words) -> Outcome {
        match verdict {
            Verdict::Allowed => Ok(()),
            Verdict::NeedsApproval => self.ask(act, &act.to_string()).await,
            Verdict::Refused => Err(ToolError::denied(words!("not-unasked", act = act))),
        }
    }

    /// Asks an owner, unless one has already allowed what `key` stands for.
    pub(super) async fn ask(&self, act: &Words, key: &str) -> Outcome {
        if self.0.permissions.borrow().approved.contains(key) {
            return Ok(());
        }
        let Some(call) = self.call() else { return Err(ToolError::denied("A reflex never does that.")) };
        self.wait_on(call.confirm(act)).await??;
        self.0.permissions.borrow_mut().approved.insert(key.into());
        Ok(())
    }

    /// One yes may have covered this block among many.
    pub(super) async fn obey_on_breaking(&self, verdict: Verdict, name: &str, cell: BlockPos) -> Outcome {
        match verdict {
            Verdict::Allowed => Ok(()),
            Verdict::NeedsApproval => self.ask(&breaking(name, cell), &breaking_key(name, cell)).await,
            Verdict::Refused => self.obey(verdict, &breaking(name, cell)).await,
        }
    }

    /// Asks once for all of these blocks that need an owner's yes, naming what they are.
    pub(crate) async fn ask_to_break(&self, cells: &[BlockPos]) -> Outcome {
        self.require_building("break blocks")?;
        let mut policy = self.policy().await?;
        let terrain = self.terrain();
        let needing = cells.iter().filter(|cell| policy.dig(**cell, Reason::Order) == Verdict::NeedsApproval);
        let blocks: Vec<_> = needing.map(|cell| (*cell, terrain.name(*cell))).collect();
        let act = match blocks[..] {
            [] => return Ok(()),
            [(cell, name)] => breaking(name, cell),
            _ => breaking_all(&blocks),
        };
        let is_approved =
            |(cell, name): &(BlockPos, Name)| self.0.permissions.borrow().approved.contains(&breaking_key(name, *cell));
        if !blocks.iter().all(is_approved) {
            self.ask(&act, &act.to_string()).await?;
        }
        self.0.permissions.borrow_mut().approved.extend(blocks.iter().map(|(cell, name)| breaking_key(name, *cell)));
        Ok(())
    }

    /// Asks before valuables leave the bot, unless they stay with the owner who asked.
    pub(crate) async fn ask_to_part_with(&self, items: &[Name], count: u32, recipient: Recipient<'_>) -> Outcome {
        let by_owner = self.call().is_some_and(|call| call.caller().role == Role::Owner);
        let what = words!("amount", count = count, item = data::label(items));
        let (stays_with_owner, act) = match recipient {
            Recipient::Player(name) => {
                let is_asker = self.asker().is_some_and(|asker| asker.eq_ignore_ascii_case(name));
                (by_owner && is_asker, words!("act-give", player = name, items = what))
            }
            Recipient::Ground => (false, words!("act-drop", items = what)),
            Recipient::Block(cell) => (by_owner, words!("act-leave", items = what, at = shown(cell))),
        };
        if stays_with_owner || !self.has_valuables(items) { Ok(()) } else { self.ask(&act, &act.to_string()).await }
    }

    /// Asks once for all the valuable blocks of a build.
    pub(crate) async fn ask_to_build_with(&self, item: Name, count: u32) -> Outcome {
        let by_owner = self.call().is_some_and(|call| call.caller().role == Role::Owner);
        if by_owner || self.is_creative() || !self.has_valuables(&[item]) {
            return Ok(());
        }
        self.ask(&words!("act-build-with", count = count, item = item), &format!("build with {item}")).await
    }

    fn has_valuables(&self, items: &[Name]) -> bool {
        self.world().inventory.stacks().any(|(_, stack)| items.contains(&stack.name) && gear::is_valuable(&stack))
    }

    /// Writes off the land around a block that the server would not let the bot change.
    pub(super) fn note_refusal(&self, cell: BlockPos) {
        let world = self.world();
        self.notes().claims.note_refusal(&world.dimension, cell, world.world_spawn);
    }
}

fn breaking(name: &str, cell: BlockPos) -> Words {
    words!("act-break", block = name, at = shown(cell))
}

fn breaking_key(name: &str, cell: BlockPos) -> String {
    format!("{name} {}", shown(cell))
}

fn breaking_all(blocks: &[(BlockPos, Name)]) -> Words {
    let mut counts = BTreeMap::<Name, u32>::new();
    blocks.iter().for_each(|(_, name)| *counts.entry(name).or_default() += 1);
    let (low, high) = bounds_of(blocks.iter().map(|(cell, _)| *cell)).unwrap_or_default();
    let kinds = Words::list(counts.iter().map(|(name, count)| words!("amount", count = count, item = name)));
    words!("act-break-all", blocks = kinds, from = shown(low), to = shown(high))
}
