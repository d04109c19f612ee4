//! Places and skills: the rows that go by a name.

use std::collections::BTreeMap;

use async_trait::async_trait;
use echo_tools::{Audience, Caller, Channel, Place, Places, Reach, Skill, Skills, ToolError};
use serde::de::DeserializeOwned;

use crate::{
    Error, Filter, Kind, Record, Result, Scope, Table,
    access::Old,
    database::Entry,
    index::{Index, Row},
    record::{new_id, same_name},
};

impl Scope {
    /// The rows of `table` that pass, one for each name, in the order of the names.
    async fn named(
        &self,
        table: Table,
        viewer: Option<Caller>,
        admits: impl Fn(&Record) -> bool + Send + 'static,
    ) -> Result<Vec<Record>> {
        let scope = self.clone();
        let look = move |index: &Index| {
            let mut rows: Vec<_> = index.table(table).map(|row| &*row.record).filter(|it| admits(it)).collect();
            rows.sort_by_key(|record| scope.closeness(record, viewer.as_ref()));
            let by_name: BTreeMap<_, _> = rows.into_iter().map(|it| (it.name().map(str::to_lowercase), it)).collect();
            by_name.into_values().cloned().collect()
        };
        self.shared().read(look).await
    }

    /// Of several rows with one name, the closest is the one that is meant.
    fn closeness(&self, record: &Record, viewer: Option<&Caller>) -> impl Ord + use<> {
        let is_viewers = viewer.is_some_and(|viewer| viewer.is(record.player.as_deref()));
        (self.is_of_household(record), record.world.is_some(), is_viewers, record.time)
    }

    /// The place that `caller` means by `name`. They may name aloud what they saved in a whisper.
    pub(crate) async fn place_named(&self, caller: &Caller, name: &str) -> Result<Option<Record>> {
        let rows = self.place_rows(&caller.clone().on(Channel::Whisper)).await?;
        let is_meant = |row: &Record| self.is_of_household(row) && row.name().is_some_and(|own| same_name(own, name));
        Ok(rows.into_iter().find(is_meant))
    }

    async fn place_rows(&self, caller: &Caller) -> Result<Vec<Record>> {
        self.named(Table::Places, Some(caller.clone()), self.visible_to(caller, Filter::default())).await
    }

    /// The row that a place saved by `caller` takes the place of. Another player's private place stays theirs.
    pub(crate) async fn place_to_replace(&self, caller: &Caller, name: &str) -> Result<Option<Record>> {
        let is_callers = |old: &Record| old.player.is_none() || caller.is(old.player.as_deref());
        let old = self.place_named(caller, name).await?;
        Ok(old.filter(|old| old.world.is_some() && old.kind.is_none() && (!old.private || is_callers(old))))
    }

    /// Stores a place or a skill in place of the rows that `replaces` picks among its namesakes in this world.
    /// Saving what is already there writes nothing.
    pub(crate) async fn save_named(
        &self,
        record: Record,
        replaces: impl Fn(&Record) -> bool + Send + 'static,
    ) -> Result<()> {
        let mut record = record.valid()?;
        let world = self.world.clone();
        let plan = move |index: &Index| {
            let mut olds = namesakes(index, record.table, &world, record.name().unwrap_or_default());
            olds.retain(|old| replaces(&old.record));
            let old = olds.pop();
            let is_same = |old: &Record| old.data == record.data && old.reach() == record.reach();
            if olds.is_empty() && old.is_some_and(|old| is_same(&old.record)) {
                return Ok((Vec::new(), ()));
            }
            record.id = old.map_or_else(new_id, |old| old.record.id.clone());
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

/// A row that does not parse is an error, since passing over a place would drop its protection.
pub(crate) fn parsed<T: DeserializeOwned>(record: &Record) -> Result<T> {
    record.parse_data().ok_or_else(|| {
        let (id, table) = (&record.id, record.table);
        Error::Failed(format!("The row {id} of {table} does not parse. `echo-loop memory repair` sets it aside."))
    })
}

fn all_parsed<T: DeserializeOwned>(records: &[Record]) -> Result<Vec<T>, ToolError> {
    Ok(records.iter().map(parsed).collect::<Result<_>>()?)
}

#[async_trait]
impl Places for Scope {
    async fn places(&self) -> Result<Vec<Place>, ToolError> {
        let scope = self.clone();
        let look = move |index: &Index| {
            let rows = index.table(Table::Places).map(|row| &*row.record);
            let mut rows: Vec<_> = rows.filter(|record| record.is_in(&scope.world)).collect();
            rows.retain(|record| scope.concerns(record) || record.is_protection());
            rows.sort_by_cached_key(|record| record.name().map(str::to_lowercase));
            rows.into_iter().map(parsed).collect::<Result<Vec<_>>>()
        };
        let places = self.shared().read(look).await??;
        // A lost row may have been a protection.
        self.shared().check_whole()?;
        Ok(places)
    }

    async fn places_for(&self, caller: &Caller) -> Result<Vec<Place>, ToolError> {
        all_parsed(&self.place_rows(caller).await?)
    }

    async fn save_place(&self, place: Place) -> Result<(), ToolError> {
        let record = self.own(Record { kind: Some(Kind::Own), ..Record::of_place(&place) }, &Audience::trusted());
        let bot = record.source.clone();
        Ok(self.save_named(record, move |old| old.kind == Some(Kind::Own) && old.source == bot).await?)
    }

    async fn save_place_for(&self, caller: &Caller, mut place: Place) -> Result<(), ToolError> {
        let old = self.place_to_replace(caller, &place.name).await?;
        if let Some(old) = &old {
            place.protected_radius = place.protected_radius.max(parsed::<Place>(old)?.protected_radius);
        }
        let record = self.own(Record::of_place(&place), &caller.audience());
        Ok(self.save_named(record, move |row| old.as_ref().is_some_and(|old| old.id == row.id)).await?)
    }
}

#[async_trait]
impl Skills for Scope {
    async fn skills(&self) -> Result<Vec<Skill>, ToolError> {
        let world = self.world.clone();
        all_parsed(&self.named(Table::Skills, None, move |record| record.is_in(&world)).await?)
    }

    async fn save_skill(&self, skill: Skill) -> Result<(), ToolError> {
        let reach = if skill.private { Reach::Private } else { Reach::Trusted };
        let audience = Audience { reach, player: skill.author.clone(), bot: None };
        Ok(self.save_named(self.own(Record::of_skill(&skill), &audience), |old| old.world.is_some()).await?)
    }

    async fn delete_skill(&self, name: &str) -> Result<bool, ToolError> {
        let name = name.trim().to_owned();
        let world = self.world.clone();
        let plan = move |index: &Index| {
            let rows = namesakes(index, Table::Skills, &world, &name);
            Ok((rows.iter().map(|row| Entry::remove(&row.record.id)).collect(), !rows.is_empty()))
        };
        Ok(self.shared().write(Old::IsErased, plan).await?)
    }
}
