//! Memory as one bot in one world sees it.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_tools::{Audience, Caller, Episode, Memory, Reach, Recalled, Role, Tool, ToolError, World};

use crate::{
    Filter, Kind, Ranking, Record, Result, Store, Table,
    record::{FACT_IMPORTANCE, first_chars, is_coordinate, same_name, tidy},
    rights,
    store::Shared,
    tools,
};

/// A player is waiting, so a model that is slow or still downloading is passed over.
const VECTOR_WAIT: Duration = Duration::from_secs(2);
const MAX_EPISODE_CHARS: usize = 4000;

/// Says whether the bot of that name has the same owners as this one.
pub type Housemates = Arc<dyn Fn(&str) -> bool + Send + Sync>;

#[derive(Clone)]
pub struct Scope {
    store: Store,
    pub(crate) world: String,
    bot: String,
    housemates: Housemates,
}

impl Scope {
    pub(crate) fn new(store: Store, world: &str, bot: &str) -> Self {
        Self { store, world: tidy(world), bot: bot.into(), housemates: Arc::new(|_| true) }
    }

    /// This bot replaces and protects only the places of its housemates. Without this, every bot is one.
    #[must_use]
    pub fn with_housemates(self, housemates: Housemates) -> Self {
        Self { housemates, ..self }
    }

    /// `remember`, `recall`, `forget`, `save_place`, `protect` and `list_memories`.
    pub fn tools(&self, world: Arc<dyn World>) -> Vec<Tool> {
        echo_tools::Group::MEMORY.of(tools::all(self.clone(), world))
    }

    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.store.shared
    }

    /// Marks a row as this bot's, in this world. Every row that a bot writes gets its audience here.
    pub(crate) fn own(&self, record: Record, audience: &Audience) -> Record {
        Record {
            world: Some(self.world.clone()),
            source: Some(audience.bot.clone().unwrap_or_else(|| self.bot.clone())),
            player: audience.player.clone(),
            private: audience.reach == Reach::Private,
            public: audience.reach == Reach::Everyone,
            ..record
        }
    }

    pub(crate) fn is_of_household(&self, record: &Record) -> bool {
        record.bot().is_none_or(|bot| same_name(bot, &self.bot) || (self.housemates)(bot))
    }

    /// False for what is about another bot alone.
    pub(crate) fn concerns(&self, record: &Record) -> bool {
        record.kind != Some(Kind::Own) || record.bot().is_none_or(|bot| same_name(bot, &self.bot))
    }

    /// Every read for a caller goes through this.
    pub(crate) fn visible_to(&self, viewer: &Caller, filter: Filter) -> impl Fn(&Record) -> bool + Send + Sync + use<> {
        let filter = Filter { world: Some(self.world.clone()), ..filter };
        let viewer = viewer.clone();
        let scope = self.clone();
        move |record| filter.matches(record) && rights::may_see(&viewer, record) && scope.concerns(record)
    }

    /// `hears_guests` is false where the rows would steer a turn that has more rights than a guest.
    pub(crate) async fn search(
        &self,
        viewer: &Caller,
        query: &str,
        filter: Filter,
        limit: usize,
        hears_guests: bool,
    ) -> Result<Vec<Record>> {
        let is_visible = self.visible_to(viewer, filter);
        let viewer = viewer.clone();
        let admits = move |it: &Record| is_visible(it) && (hears_guests || !rights::holds_guests_words(&viewer, it));
        self.shared().search(query, Ranking::Hybrid, limit, VECTOR_WAIT, admits).await
    }

    /// One odd episode must not cost the others, so each is made to fit instead of being refused.
    fn to_record(&self, episode: Episode) -> Option<Record> {
        let Episode { text, audience, role, position, present, importance } = episode;
        let record = Record {
            role,
            present,
            position: position.filter(|at| [at.x, at.y, at.z].into_iter().all(is_coordinate)),
            importance: if importance.is_nan() { 0.0 } else { importance.clamp(0.0, 1.0).into() },
            ..Record::new(Table::Episodes, first_chars(&text, MAX_EPISODE_CHARS))
        };
        self.own(record, &audience).checked().ok()
    }
}

#[async_trait]
impl Memory for Scope {
    async fn recall(&self, viewer: &Caller, query: &str, limit: usize) -> Result<Vec<Recalled>, ToolError> {
        if query.trim().is_empty() {
            return Ok(Vec::new());
        }
        let is_visible = self.visible_to(viewer, Filter::default());
        let viewer = viewer.clone();
        let may_steer = move |it: &Record| viewer.role == Role::Guest || !rights::holds_guests_words(&viewer, it);
        let admits = Arc::new(move |it: &Record| is_visible(it) && may_steer(it) && !it.is_receipt());
        let admits_row = admits.clone();
        let found = self.shared().search(query, Ranking::Hybrid, limit, VECTOR_WAIT, move |it| admits_row(it)).await?;
        let with_questions = self.shared().read(move |index| {
            let recalled = |Record { id, table, text, player, time, .. }| {
                let answers = index.question_of(&id).filter(|line| admits(line)).map(|line| line.text.clone());
                Recalled { id, table: table.to_string(), text, player, time, answers }
            };
            found.into_iter().map(recalled).collect()
        });
        Ok(with_questions.await?)
    }

    async fn record(&self, episodes: Vec<Episode>) -> Result<(), ToolError> {
        let payer = episodes.iter().map(|episode| episode.role.unwrap_or(Role::Friend)).min();
        self.shared().insert(episodes.into_iter().filter_map(|episode| self.to_record(episode)).collect()).await?;
        if let Some(payer) = payer {
            self.shared().condense_soon(&self.world, payer);
        }
        Ok(())
    }

    async fn learn(&self, caller: &Caller, lesson: &str) -> Result<(), ToolError> {
        let lesson = Record {
            kind: Some(Kind::Lesson),
            role: Some(caller.role),
            importance: FACT_IMPORTANCE,
            ..Record::new(Table::Facts, lesson)
        };
        self.shared().remember(self.own(lesson, &caller.audience()), None, caller.clone()).await?;
        Ok(())
    }
}
