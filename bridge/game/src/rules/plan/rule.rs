//! One way to come by an item. The search knows nothing of the game but what a rule says.

use super::Work;
use crate::data::{self, Block, Mob, Name, Recipe};

/// An item's id.
pub(super) type Id = usize;

pub(super) struct Rule {
    pub(super) item: Id,
    /// How many one application gives, on average.
    pub(super) yields: f32,
    /// What one application uses up. The slots with the fewest options come first, so that the others cannot take
    /// their items.
    pub(super) consumes: Vec<Slot>,
    /// The tools that it takes and leaves. One from each list will do, and the humblest is first.
    pub(super) needs: Vec<Vec<Id>>,
    pub(super) site: Site,
    /// For one application.
    pub(super) seconds: f32,
    /// How often it can be applied.
    pub(super) limit: Option<u32>,
    pub(super) method: Method,
}

pub(super) struct Slot {
    pub(super) options: Vec<Id>,
    pub(super) count: u32,
    /// Where it goes in a crafting grid.
    pub(super) cells: &'static [usize],
}

/// Where the bot must be.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Anywhere,
    Block(&'static Block),
    Mob(&'static Mob),
    /// At this workstation, which may be near, carried or made.
    Station(Id),
}

/// Which kind of step carries it out.
#[derive(Clone, Copy)]
pub(super) enum Method {
    Mine,
    Hunt,
    Craft(&'static Recipe),
    /// It burns fuel too.
    Smelt,
    Work(Work),
}

impl Rule {
    /// One item, for nothing, anywhere.
    pub(super) fn new(item: &str, method: Method, seconds: f32) -> Self {
        let site = Site::Anywhere;
        Self {
            item: id(item),
            yields: 1.0,
            consumes: Vec::new(),
            needs: Vec::new(),
            site,
            seconds,
            limit: None,
            method,
        }
    }

    pub(super) fn yielding(self, yields: f32) -> Self {
        Self { yields, ..self }
    }

    pub(super) fn consuming(mut self, item: &str, count: u32) -> Self {
        self.consumes.push(Slot { options: vec![id(item)], count, cells: &[] });
        self
    }

    /// An empty list means that a hand will do.
    pub(super) fn needing(mut self, any_of: &[Name]) -> Self {
        self.needs.extend((!any_of.is_empty()).then(|| ids(any_of)));
        self
    }

    pub(super) fn at(self, site: Site) -> Self {
        Self { site, ..self }
    }

    /// Whether it takes something from the land, and so cannot be done from what is carried alone.
    pub(super) fn is_outdoors(&self) -> bool {
        matches!(self.site, Site::Block(_) | Site::Mob(_)) || matches!(self.method, Method::Work(Work::Grow))
    }

    pub(super) fn times_for(&self, count: u32) -> u32 {
        (count as f32 / self.yields).ceil() as u32
    }
}

/// Anything unknown is air, which has no rule and no use.
pub(super) fn id(name: &str) -> Id {
    data::item(name).map_or(0, |item| item.id as Id)
}

pub(super) fn ids(names: &[Name]) -> Vec<Id> {
    names.iter().map(|name| id(name)).filter(|id| *id != 0).collect()
}

pub(super) fn name(id: Id) -> Name {
    data::items()[id].name
}

pub(super) fn names(ids: &[Id]) -> Vec<Name> {
    ids.iter().map(|id| name(*id)).collect()
}
