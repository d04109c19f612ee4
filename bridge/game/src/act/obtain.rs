//! Carrying out the planner's steps, and planning again after each.

use std::collections::BTreeSet;

use echo_tools::ToolError;

use super::{
    Act, Outcome, Quarry, amount,
    craft::stations,
    fight::is_prey,
    gather::{SIGHT, is_available, wanted},
};
use crate::{
    Bot,
    plan::{self, Step, Surroundings},
    sense::Wilds,
};

/// How many steps in a row may fail.
const MOST_FAILURES: u32 = 4;
/// More steps than any plan has, in case the world keeps undoing them.
const MOST_STEPS: u32 = 400;

impl Bot {
    /// The plan to end with `count` of the items, from what is carried and in sight. It is slow.
    fn plan_for(
        &self,
        items: &[&'static str],
        count: u32,
        wilds: &mut Wilds,
        unavailable: &BTreeSet<String>,
    ) -> Outcome<Vec<Step>> {
        let mut around = Surroundings { unavailable: unavailable.clone(), ..Surroundings::default() };
        let (blocks, mobs) = plan::sources(items);
        let (terrain, me, stock) = {
            let session = self.online()?;
            around.dimension = session.dimension.clone();
            for seen in session.entities.iter().filter(|seen| mobs.contains(&seen.name) && is_prey(seen, wilds)) {
                let nearest = around.mobs.entry(seen.name.into()).or_insert(f32::MAX);
                *nearest = nearest.min(seen.position.distance_to(session.me.position) as f32);
            }
            (session.terrain.clone(), session.me, session.inventory.stock())
        };
        let present: BTreeSet<_> =
            terrain.states_near(me.cell(), SIGHT).into_iter().map(crate::sense::blocks::name).collect();
        for name in blocks.into_iter().filter(|name| present.contains(name)) {
            if let Some(cell) =
                terrain.find(me.cell(), SIGHT, 1, wanted(&[name]), |cell| is_available(&terrain, wilds, cell)).pop()
            {
                around.blocks.insert(name.into(), cell.center().distance_to(me.position) as f32);
            }
        }
        let usable = |name| stations(&terrain, me.cell(), name).iter().any(|cell| !wilds.useless.contains(cell));
        (around.table, around.furnace) = (usable("crafting_table"), usable("furnace"));
        plan::plan(items, count, &stock, &around)
    }

    /// What `obtain` would do now.
    pub(crate) async fn preview(&self, items: Vec<&'static str>, count: u32) -> Outcome<Vec<Step>> {
        if !self.is_online() {
            return plan::plan(&items, count, &plan::Stock::new(), &Surroundings::default());
        }
        let (bot, mut wilds) = (self.clone(), self.wilds().await?);
        let planning = tokio::task::spawn_blocking(move || bot.plan_for(&items, count, &mut wilds, &BTreeSet::new()));
        planning.await.map_err(|_| ToolError::failed("The planner hit a fault in echo-loop. Please report it."))?
    }
}

impl Act {
    /// Ends with `count` of the items in the pockets, above ground. Returns the steps that it took.
    pub(crate) async fn obtain(&self, items: &[&'static str], count: u32) -> Outcome<Vec<String>> {
        let (start, mut done) = (self.me().position, Vec::new());
        let outcome = self.work_towards(items, count, &mut done).await;
        let back = async {
            self.pack_up().await?;
            self.climb_out(start).await
        };
        let back = back.await;
        let account = || {
            let steps = if done.is_empty() { String::new() } else { format!(" Done so far: {}.", done.join("; ")) };
            format!("I have {} of {}.{steps}", self.count(items), amount(count, items))
        };
        outcome.map_err(|error| error.and(account()))?;
        back.map_err(|error| ToolError { message: format!("{} But on the way back: {error}", account()), ..error })?;
        Ok(done)
    }

    async fn work_towards(&self, items: &[&'static str], count: u32, done: &mut Vec<String>) -> Outcome {
        let (mut failures, mut unavailable, mut last_error) = (0, BTreeSet::new(), None::<ToolError>);
        for _ in 0..MOST_STEPS {
            let (bot, wanted, given_up, mut wilds) =
                (self.bot.clone(), items.to_vec(), unavailable.clone(), self.wilds.lock().clone());
            let planned = self.think(move || bot.plan_for(&wanted, count, &mut wilds, &given_up)).await?;
            let steps =
                planned.map_err(|error| last_error.take().map_or(error.clone(), |cause| cause.and(error.message)))?;
            let Some(step) = steps.first() else { return Ok(()) };
            self.progress(step.to_string(), done.len() as u32, (done.len() + steps.len()) as u32);
            // Taking a table along changes the plan, so it is a step of its own.
            if matches!(step, Step::Mine { .. } | Step::Hunt { .. }) && !self.stations.lock().is_empty() {
                self.pack_up().await?;
                continue;
            }
            let (tools, stock) = (self.tools_carried(), self.see().inventory.stock());
            let Err(error) = self.perform(step).await else {
                done.push(step.to_string());
                failures = 0;
                continue;
            };
            self.check().map_err(|_| error.clone())?;
            let worn_out = self.tools_carried().len() < tools.len();
            let changed = self.see().inventory.stock() != stock;
            failures += u32::from(!worn_out);
            if failures == MOST_FAILURES || self.see().inventory.empty_slots().next().is_none() {
                return Err(error);
            }
            if let (Step::Mine { blocks: sources, .. } | Step::Hunt { mobs: sources, .. }, false) = (step, changed) {
                unavailable.extend(sources.iter().map(|name| name.to_string()));
            }
            last_error = Some(error);
        }
        Err(ToolError::failed(format!("I gave up after {MOST_STEPS} steps.")))
    }

    pub(crate) async fn perform(&self, step: &Step) -> Outcome {
        match step {
            Step::Mine { blocks, items, count, .. } => {
                self.gather(&Quarry { blocks: blocks.clone(), items: items.clone() }, *count).await.map(drop)
            }
            Step::Hunt { mobs, item, count, .. } => self.hunt(mobs, item, *count).await,
            Step::Craft { item, times, count, grid, needs_table } => {
                self.craft(item, grid, *times, *count, *needs_table).await
            }
            Step::Smelt { input, output, count, fuel, fuel_count } => {
                self.smelt(input, output, *count, (fuel, *fuel_count)).await
            }
        }
    }

    pub(crate) fn has_table_near(&self) -> bool {
        !stations(&self.terrain(), self.me().cell(), "crafting_table").is_empty()
    }
}
