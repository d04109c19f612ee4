//! Whose things the bot may touch.
//!
//! [`Policy`] is the one judge of every dig, placement and blow. The body asks it at the moment of the act,
//! and the route planner asks it too, so that a plan holds only what will be allowed.

mod areas;
mod buildings;
mod ledger;
mod pens;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use areas::{Area, Claims, Sanctuary};
use azalea::{
    BlockPos, Vec3,
    registry::{
        builtin::{BlockKind, ItemKind},
        tags::{blocks as block_tags, items as item_tags},
    },
};
use buildings::Survey;
pub(crate) use ledger::{Ledger, Marks, Origin};

use super::crops;
use crate::{
    config::AttackConfig,
    data::Category,
    world::{Entity, Grid, Side, Terrain, Traits},
};

/// Fire, lava and TNT need an owner's yes within this many blocks of anything built.
const BLAST_RADIUS: u32 = 12;
/// Water runs this far over level ground, and washes away torches, crops and redstone.
const FLOOD_RADIUS: u32 = 7;

/// Why the bot would act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// Someone named this very block or creature.
    Order,
    /// It would yield what a job needs.
    Gather,
    /// It is a crop in a field that the bot works and sows again.
    Harvest,
    /// It is a tuft of grass on ground that the bot may work.
    Weed,
    /// It is in the way of a walk.
    Route,
    /// The bot is saving its own life, or another's.
    Danger,
    /// The bot is taking back something of its own.
    Tidy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Allowed,
    NeedsApproval,
    Refused,
}

impl Verdict {
    /// What someone asked for by name is put to an owner. What the bot chose itself is simply not done.
    fn unless(is_property: bool, reason: Reason) -> Self {
        match (is_property, reason) {
            (false, _) => Self::Allowed,
            (true, Reason::Order) => Self::NeedsApproval,
            (true, _) => Self::Refused,
        }
    }
}

/// Whether the settings let the bot strike it without asking.
pub(crate) fn may_fight(target: &Entity, allowed: &AttackConfig) -> bool {
    match target.category {
        Category::Other => false,
        Category::Player => allowed.players,
        _ => (allowed.pets || !target.is_pet()) && (allowed.villagers || !target.is_villager()),
    }
}

/// A judge for one moment. It remembers what it has read, so make a new one when the world may have changed.
pub(crate) struct Policy {
    survey: Survey,
    sanctuaries: Arc<[Sanctuary]>,
    /// Land where the server refuses the bot.
    claimed: Vec<Area>,
}

impl Policy {
    pub(crate) fn new(terrain: Terrain, marks: Arc<Marks>, sanctuaries: Arc<[Sanctuary]>, claimed: Vec<Area>) -> Self {
        Self { survey: Survey::new(Grid::new(terrain), marks), sanctuaries, claimed }
    }

    pub(crate) fn dig(&mut self, cell: BlockPos, reason: Reason) -> Verdict {
        if self.survey.is_own(cell) {
            return Verdict::Allowed;
        }
        let block = self.survey.grid.at(cell);
        let is_property = match reason {
            Reason::Tidy => true,
            Reason::Weed => !block.is(Traits::REPLACEABLE) || self.is_protected(cell) || self.survey.is_marked(cell),
            // What falls on the bot's head was part of no building.
            Reason::Danger => !block.is(Traits::LOOSE) && (block.is(Traits::MADE) || self.survey.is_marked(cell)),
            Reason::Order => self.is_protected(cell) || self.survey.is_built(cell),
            Reason::Harvest => !crops::is_ready(self.survey.grid.terrain(), cell),
            Reason::Gather if block.is_ripe() => self.is_protected(cell) || self.is_claimed(cell),
            Reason::Gather | Reason::Route => {
                let is_tunnelled = reason == Reason::Route || !block.is(Traits::ORE | Traits::LOG);
                self.is_protected(cell)
                    || self.is_claimed(cell)
                    || self.survey.is_built(cell)
                    || (is_tunnelled && self.survey.undermines(cell))
            }
        };
        Verdict::unless(is_property, reason)
    }

    /// `origin` is what the block will be recorded as.
    pub(crate) fn place(&mut self, cell: BlockPos, kind: BlockKind, origin: Origin) -> Verdict {
        match origin {
            Origin::Player => {
                let is_dangerous = matches!(kind, BlockKind::Tnt | BlockKind::Lava) || block_tags::FIRE.contains(&kind);
                Verdict::unless(is_dangerous && self.is_near_property(cell), Reason::Order)
            }
            Origin::Scaffold => Verdict::Allowed,
            Origin::Station => Verdict::unless(self.is_claimed(cell) || self.survey.is_marked(cell), Reason::Route),
            Origin::Foothold | Origin::Filling => {
                // A foothold beside or over a building would also be a way into it.
                let intrudes = !self.survey.was_dug(cell) && (self.is_protected(cell) || self.survey.overlooks(cell));
                Verdict::unless(intrudes || self.is_claimed(cell), Reason::Route)
            }
        }
    }

    /// Using a held item on the block, or towards it.
    pub(crate) fn use_item(&mut self, item: ItemKind, cell: BlockPos) -> Verdict {
        use ItemKind::{EndCrystal, LavaBucket, TntMinecart};
        let is_dangerous =
            item_tags::CREEPER_IGNITERS.contains(&item) || matches!(item, LavaBucket | EndCrystal | TntMinecart);
        // An axe strips a log, and a shovel or a hoe turns a lawn to a path or a field.
        let reshapes = [&item_tags::AXES, &item_tags::SHOVELS, &item_tags::HOES].iter().any(|tag| tag.contains(&item))
            && !self.survey.grid.is(cell, Traits::INTERACTIVE)
            && (self.is_protected(cell) || self.survey.is_part(cell));
        Verdict::unless(reshapes || (is_dangerous && self.is_near_property(cell)), Reason::Order)
    }

    /// Taking a source of water or lava. Water with a source on two sides fills up again, so it is nobody's loss.
    pub(crate) fn scoop(&mut self, cell: BlockPos, reason: Reason) -> Verdict {
        let grid = &mut self.survey.grid;
        let sources = Side::ALL.iter().filter(|side| grid.at(cell + side.step()).is_source()).count();
        let refills = grid.is(cell, Traits::WATER) && sources >= 2;
        let is_property = !refills
            && !self.survey.is_own(cell)
            && (self.is_protected(cell) || self.survey.is_marked(cell) || self.survey.has_part_within(cell, 4));
        Verdict::unless(is_property || (reason != Reason::Order && self.is_claimed(cell)), reason)
    }

    /// Emptying a bucket. Water in a hole with walls all round goes nowhere.
    pub(crate) fn pour(&mut self, cell: BlockPos, is_lava: bool, reason: Reason) -> Verdict {
        let mut rim = Side::ALL.iter().map(|side| cell + side.step()).chain([cell.down(1)]);
        let is_contained = rim.all(|near| self.survey.grid.is(near, Traits::SOLID));
        let is_harmful = if is_lava {
            self.is_near_property(cell)
        } else {
            !is_contained && (self.is_protected(cell) || self.survey.has_part_within(cell, FLOOD_RADIUS))
        };
        Verdict::unless(is_harmful, reason)
    }

    /// Right-clicking a creature. Feeding, milking and trading take nothing from its keeper. The rest can.
    pub(crate) fn handle(&mut self, target: &Entity, item: Option<ItemKind>, reason: Reason) -> Verdict {
        use ItemKind::{Lead, NameTag, Shears, WaterBucket};
        let alters = item.is_some_and(|item| {
            matches!(item, Lead | NameTag | Shears | WaterBucket)
                || item_tags::DYES.contains(&item)
                || item_tags::CREEPER_IGNITERS.contains(&item)
        });
        // A fleece grows back, so shearing a flock on request is a chore like any other.
        let is_chore = item == Some(Shears) && target.fleece.is_some() && reason == Reason::Order;
        let is_owned = target.is_pet() || target.is_villager() || self.is_kept(target);
        let would_explode = target.name == "creeper" && alters && self.is_near_property(target.position.into());
        // A click takes what a frame or an armour stand holds, or boards a boat.
        Verdict::unless(!target.is_living() || would_explode || (alters && is_owned && !is_chore), reason)
    }

    pub(crate) fn strike(&mut self, target: &Entity, reason: Reason, allowed: &AttackConfig) -> Verdict {
        if !target.is_living() {
            return Verdict::Refused;
        }
        if reason == Reason::Gather {
            let is_person = target.category == Category::Player || target.is_villager();
            return Verdict::unless(is_person || target.baby || target.is_pet() || self.is_kept(target), reason);
        }
        let is_livestock = reason == Reason::Order && !target.is_pet() && self.is_kept(target);
        Verdict::unless(is_livestock || !may_fight(target, allowed), reason)
    }

    /// Livestock: an animal in a pen or a protected place.
    fn is_kept(&mut self, target: &Entity) -> bool {
        target.category == Category::Animal && self.is_kept_at(target.position)
    }

    fn is_kept_at(&mut self, feet: Vec3) -> bool {
        self.is_protected(feet.into()) || pens::is_penned(&mut self.survey, feet)
    }

    fn is_claimed(&self, cell: BlockPos) -> bool {
        self.claimed.iter().any(|area| area.contains(cell))
    }

    fn is_protected(&self, cell: BlockPos) -> bool {
        self.sanctuaries.iter().any(|sanctuary| sanctuary.distance_to(cell) <= 0.0)
    }

    fn is_near_property(&mut self, cell: BlockPos) -> bool {
        self.sanctuaries.iter().any(|sanctuary| sanctuary.distance_to(cell) <= f64::from(BLAST_RADIUS))
            || self.survey.has_part_within(cell, BLAST_RADIUS)
    }
}
