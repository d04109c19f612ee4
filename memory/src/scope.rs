//! Memory as one bot in one world sees it.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_tools::{Caller, Episode, Memory, Place, Places, Recalled, Skill, Skills, Tool, ToolError, World};
use serde::de::DeserializeOwned;

use crate::{
    Filter, Kind, Ranking, Record, Result, Store, Table,
    access::Old,
    database::Entry,
    index::{Index, Row},
    record::{FACT_IMPORTANCE, first_chars, is_coordinate, new_id, same_name, tidy},
    rights,
    store::Shared,
    tools,
};

/// A player is waiting, so a model that is slow or still loading is passed over.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_EPISODE_CHARS: usize = 4000;

#[derive(Clone)]
pub struct Scope {
    store: Store,
    pub(crate) world: String,
    bot: String,
}

impl Scope {
    pub(crate) fn new(store: Store, world: &str, bot: &str) -> Self {
        Self { store, world: tidy(world), bot: bot.into() }
    }

    /// `remember`, `recall`, `forget`, `save_place`, `protect` and `list_memories`.
    pub fn tools(&self, world: Arc<dyn World>) -> Vec<Tool> {
        tools::all(self.clone(), world)
    }

    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.store.shared
    }

    /// Marks a row as this bot's, in this world.
    pub(crate) fn own(&self, record: Record) -> Record {
        Record { world: Some(self.world.clone()), source: Some(self.bot.clone()), ..record }
    }

    pub(crate) fn visible_to(&self, viewer: &Caller, filter: Filter) -> impl Fn(&Record) -> bool + Send + use<> {
        let (viewer, filter) = (viewer.clone(), Filter { world: Some(self.world.clone()), ..filter });
        move |record| filter.matches(record) && rights::may_see(&viewer, record)
    }

    pub(crate) async fn search(
        &self,
        viewer: &Caller,
        query: &str,
        filter: Filter,
        limit: usize,
    ) -> Result<Vec<Record>> {
        self.shared().search(query, Ranking::Hybrid, limit, PATIENCE, self.visible_to(viewer, filter)).await
    }

    /// One for each name, in the order of the names. This world's own row hides an imported one.
    async fn named<T: DeserializeOwned + Send + 'static>(&self, table: Table) -> Result<Vec<T>> {
        let world = self.world.clone();
        let look = move |index: &Index| {
            let mut rows: Vec<_> = index.table(table).map(|row| &row.record).filter(|it| it.is_in(&world)).collect();
            rows.sort_by_key(|it| (it.world.is_some(), it.time));
            let by_name: BTreeMap<_, _> = rows.into_iter().map(|it| (it.name().map(str::to_lowercase), it)).collect();
            by_name.into_values().filter_map(Record::parse_data).collect()
        };
        self.shared().read(look).await
    }

    /// Replaces this world's row of the same name. Saving what is already there writes nothing.
    pub(crate) async fn save_named(&self, record: Record) -> Result<()> {
        let (mut record, world) = (self.own(record).valid()?, self.world.clone());
        let plan = move |index: &Index| {
            let mut olds = namesakes(index, record.table, &world, record.name().unwrap_or_default());
            olds.retain(|old| old.record.world.is_some());
            let old = olds.pop();
            if olds.is_empty() && old.is_some_and(|old| old.record.data == record.data) {
                return Ok((Vec::new(), ()));
            }
            record.id = old.map_or_else(new_id, |old| old.record.id.clone());
            record.player = record.player.or_else(|| old?.record.player.clone());
            let vector = old.filter(|old| old.record.text == record.text).and_then(|old| old.vector.clone());
            let removals = olds.iter().map(|old| Entry::remove(&old.record.id));
            Ok((removals.chain([Entry::put(record, vector)]).collect(), ()))
        };
        self.shared().write(Old::Lingers, plan).await
    }
}

fn namesakes<'a>(index: &'a Index, table: Table, world: &str, name: &str) -> Vec<&'a Row> {
    let is_namesake = |row: &&Row| row.record.is_in(world) && row.record.name().is_some_and(|own| same_name(own, name));
    index.table(table).filter(is_namesake).collect()
}

#[async_trait]
impl Memory for Scope {
    async fn recall(&self, viewer: &Caller, query: &str, limit: usize) -> Result<Vec<Recalled>, ToolError> {
        if query.trim().is_empty() {
            return Ok(Vec::new());
        }
        let recalled = |Record { id, table, text, player, time, .. }| Recalled {
            id,
            table: table.to_string(),
            text,
            player,
            time,
        };
        Ok(self.search(viewer, query, Filter::default(), limit).await?.into_iter().map(recalled).collect())
    }

    /// One odd episode must not cost the others, so each is made to fit instead of being refused.
    async fn record(&self, episodes: Vec<Episode>) -> Result<(), ToolError> {
        let records =
            episodes.into_iter().filter_map(|Episode { text, audience, position, present, importance, .. }| {
                let record = Record {
                    player: audience.player,
                    private: audience.reach == echo_tools::Reach::Private,
                    present,
                    position: position.filter(|at| [at.x, at.y, at.z].into_iter().all(is_coordinate)),
                    importance: if importance.is_nan() { 0.0 } else { importance.clamp(0.0, 1.0).into() },
                    ..Record::new(Table::Episodes, first_chars(&text, MAX_EPISODE_CHARS))
                };
                self.own(record).checked().ok()
            });
        self.shared().insert(records.collect()).await?;
        self.shared().condense_soon(&self.world);
        Ok(())
    }

    async fn learn(&self, caller: &Caller, lesson: &str) -> Result<(), ToolError> {
        if caller.audience().reach == echo_tools::Reach::Private {
            return Ok(());
        }
        let lesson =
            Record { kind: Some(Kind::Lesson), importance: FACT_IMPORTANCE, ..Record::new(Table::Facts, lesson) };
        self.shared().remember(self.own(lesson), None, Caller::event()).await?;
        Ok(())
    }
}

#[async_trait]
impl Places for Scope {
    async fn places(&self) -> Result<Vec<Place>, ToolError> {
        Ok(self.named(Table::Places).await?)
    }

    async fn save_place(&self, place: Place) -> Result<(), ToolError> {
        Ok(self.save_named(Record::of_place(&place)).await?)
    }
}

#[async_trait]
impl Skills for Scope {
    async fn skills(&self) -> Result<Vec<Skill>, ToolError> {
        Ok(self.named(Table::Skills).await?)
    }

    async fn save_skill(&self, skill: Skill) -> Result<(), ToolError> {
        Ok(self.save_named(Record::of_skill(&skill)).await?)
    }

    async fn delete_skill(&self, name: &str) -> Result<bool, ToolError> {
        let (name, world) = (name.trim().to_owned(), self.world.clone());
        let plan = move |index: &Index| {
            let rows = namesakes(index, Table::Skills, &world, &name);
            Ok((rows.iter().map(|row| Entry::remove(&row.record.id)).collect(), !rows.is_empty()))
        };
        Ok(self.shared().write(Old::IsErased, plan).await?)
    }
}
