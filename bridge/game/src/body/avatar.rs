//! What outlasts a job: one bot's state, and what the bots of a team share.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use azalea::{BlockPos, Vec3, block::BlockState};
use echo_tools::{Event, Places, Registry, ToolError, words};
use futures::future::{BoxFuture, Shared};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use rustc_hash::FxHashMap;

use super::{Controls, Outcome, workshop::Workshop};
use crate::{
    config::GameConfig,
    rules::property::{Claims, Ledger, Policy, Sanctuary},
    world::{Entity, Session, plain, point_in},
};

const MOST_UNWANTED_DROPS: usize = 256;
/// Flights from one creature count as repeats while they are less than this far apart.
const DANGER_REMEMBERED_FOR: Duration = Duration::from_secs(90);
const FOE_REMEMBERED_FOR: Duration = Duration::from_secs(30);

/// One bot in the game.
pub(crate) struct Avatar {
    pub(crate) name: String,
    /// Only the engine writes it.
    pub(crate) session: RwLock<Session>,
    pub(crate) controls: Mutex<Controls>,
    pub(crate) notes: Mutex<Notes>,
    pub(crate) registry: Registry,
    pub(crate) places: Arc<dyn Places>,
    pub(crate) commons: Arc<Commons>,
}

/// What a team shares. Each map is by the bot's name.
#[derive(Default)]
pub(crate) struct Commons {
    pub(crate) config: RwLock<Arc<GameConfig>>,
    pub(crate) server_is_public: AtomicBool,
    pub(crate) ledger: Mutex<Ledger>,
    pub(crate) workshop: Workshop,
    /// The block that each bot is going for.
    pub(crate) targets: Mutex<FxHashMap<String, BlockPos>>,
    /// The chest or furnace that each bot is using.
    pub(crate) containers: Mutex<FxHashMap<String, BlockPos>>,
    pub(crate) whereabouts: Mutex<FxHashMap<String, Whereabouts>>,
}

#[derive(Clone)]
pub(crate) struct Whereabouts {
    pub(crate) dimension: String,
    pub(crate) position: Vec3,
}

/// What one job leaves for the next, or a reflex for a job.
#[derive(Default)]
pub(crate) struct Notes {
    /// Drops that the bot threw away or cannot reach.
    unwanted_drops: Vec<i32>,
    /// Armour that it was told to take off, and so does not put on again by itself.
    pub(crate) taken_off: Vec<&'static str>,
    /// Doors and gates that it has swung and not yet swung back, each with the state that it left.
    pub(crate) swung_doors: Vec<(BlockPos, BlockState)>,
    /// The furnaces and brewing stands that it has loaded and not emptied.
    pub(super) loaded_stations: Vec<BlockPos>,
    /// What each merchant offered when the bot last looked, by entity.
    pub(crate) offers: FxHashMap<i32, Vec<crate::world::Offer>>,
    /// The portal that it last used or built in each dimension.
    pub(crate) portals: FxHashMap<String, BlockPos>,
    /// The lid of the hole that it has shut itself in for the night.
    pub(crate) shelter: Option<BlockPos>,
    /// The cells that it is about to walk through.
    pub(crate) route: Vec<BlockPos>,
    pub(crate) claims: Claims,
    /// The player who has cried for help, and on which tick.
    pub(crate) cry_for_help: Option<(String, u64)>,
    /// What `set_reflex` has changed of the settings, for this bot.
    pub(crate) switched_reflexes: FxHashMap<&'static str, bool>,
    /// Ends once the place of its last death is in the store.
    pub(crate) death_saved: Option<Shared<BoxFuture<'static, ()>>>,
    dangers: Vec<Danger>,
    /// Creatures that it has failed to fight off, and when.
    foes: Vec<(i32, Foe, Instant)>,
}

/// Why a fight failed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Foe {
    OutOfReach,
    Unharmed,
}

/// Something that the bot has run from.
#[derive(Clone)]
pub(crate) struct Danger {
    pub(crate) entity: i32,
    pub(crate) name: String,
    pub(crate) position: Vec3,
    /// How far away the bot is safe from it.
    pub(crate) range: f64,
    pub(crate) flights: u32,
    last_fled: Instant,
}

impl Avatar {
    pub(crate) fn new(name: String, registry: Registry, places: Arc<dyn Places>, commons: Arc<Commons>) -> Self {
        let session = RwLock::new(Session::offline("Still connecting. Try again in a moment.".into()));
        Self { name, session, controls: Mutex::default(), notes: Mutex::default(), registry, places, commons }
    }

    pub(crate) fn world(&self) -> RwLockReadGuard<'_, Session> {
        self.session.read_recursive()
    }

    pub(crate) fn online(&self) -> Outcome<RwLockReadGuard<'_, Session>> {
        let world = self.world();
        match &world.offline {
            Some(reason) => Err(ToolError::offline(words!("not-in-the-game", name = &self.name, reason = reason))),
            None => Ok(world),
        }
    }

    pub(crate) fn report(&self, event: Event) {
        self.registry.events().push(event);
    }

    /// The protected places of this dimension.
    pub(crate) async fn sanctuaries(&self) -> Outcome<Arc<[Sanctuary]>> {
        let places = self.places.places().await?;
        let world = self.world();
        let here = places.iter().filter(|place| plain(&place.dimension) == world.dimension);
        let sanctuary = |place: &echo_tools::Place| {
            Some(Sanctuary { centre: point_in(place.position).ok()?.into(), radius: place.protected_radius? })
        };
        Ok(here.filter_map(sanctuary).chain(self.commons.workshop.site_spared_by(&self.name)).collect())
    }

    pub(crate) fn policy(&self, sanctuaries: Arc<[Sanctuary]>) -> Policy {
        let world = self.world();
        let marks = self.commons.ledger.lock().marks(&world.dimension);
        Policy::new(world.terrain.clone(), marks, sanctuaries, self.notes.lock().claims.areas(&world.dimension))
    }
}

impl Commons {
    pub(crate) fn config(&self) -> Arc<GameConfig> {
        self.config.read().clone()
    }

    /// Whether the bots keep to the ore that a player could see.
    pub(crate) fn plays_fair(&self) -> bool {
        self.config().fair_play.unwrap_or_else(|| self.server_is_public.load(Ordering::Relaxed))
    }

    /// Where a bot of the team is, in sight or not.
    pub(crate) fn teammate(&self, name: &str) -> Option<Whereabouts> {
        let everyone = self.whereabouts.lock();
        everyone.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, place)| place.clone())
    }
}

impl Notes {
    pub(crate) fn leave_alone(&mut self, drops: impl IntoIterator<Item = i32>) {
        self.unwanted_drops.extend(drops);
        self.unwanted_drops.drain(..self.unwanted_drops.len().saturating_sub(MOST_UNWANTED_DROPS));
    }

    pub(crate) fn is_unwanted(&self, drop: i32) -> bool {
        self.unwanted_drops.contains(&drop)
    }

    pub(crate) fn note_foe(&mut self, id: i32, foe: Foe) {
        self.foes.retain(|(other, _, when)| *other != id && when.elapsed() < FOE_REMEMBERED_FOR);
        self.foes.push((id, foe, Instant::now()));
    }

    pub(crate) fn foe(&self, id: i32) -> Option<Foe> {
        self.foes
            .iter()
            .find(|(other, _, when)| *other == id && when.elapsed() < FOE_REMEMBERED_FOR)
            .map(|(_, foe, _)| *foe)
    }

    pub(crate) fn note_flight(&mut self, from: &Entity, range: f64) {
        self.dangers.retain(|danger| danger.last_fled.elapsed() < DANGER_REMEMBERED_FOR);
        let earlier = self.dangers.extract_if(.., |danger| danger.entity == from.id).next();
        self.dangers.push(Danger {
            entity: from.id,
            name: from.label().into(),
            position: from.position,
            range,
            flights: earlier.map_or(1, |danger| danger.flights + 1),
            last_fled: Instant::now(),
        });
    }

    /// What the bot has lately fled more than once and is still about, each where it is now.
    pub(crate) fn dangers(&self, world: &Session) -> Vec<Danger> {
        let repeated = |danger: &&Danger| danger.flights > 1 && danger.last_fled.elapsed() < DANGER_REMEMBERED_FOR;
        let current = |danger: &Danger| {
            Some(Danger { position: world.entities.living(danger.entity)?.position, ..danger.clone() })
        };
        self.dangers.iter().filter(repeated).filter_map(current).collect()
    }
}

impl Danger {
    pub(crate) fn covers(&self, cell: BlockPos) -> bool {
        cell.center_bottom().distance_to(self.position) < self.range
    }

    /// Why a job ends.
    pub(crate) fn to_error(&self) -> ToolError {
        let place = crate::world::shown(self.position);
        ToolError::failed(words!("gave-up-fleeing", times = self.flights, mob = &self.name, at = place))
    }
}
