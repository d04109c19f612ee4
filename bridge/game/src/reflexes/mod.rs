//! What the bot does unasked, with no model.
//!
//! Each file holds one reflex: when it is needed, and what it does. To add one, write its file and list it in
//! [`REFLEXES`]. The driver checks them on every tick, so no task has to.

mod armour;
mod ashore;
mod breathe;
mod buried;
mod burning;
mod clear_scaffolding;
mod cover;
mod defend;
mod douse;
mod eat;
mod flee;
mod look;
mod make_way;
mod pick_up;
mod rescue;
mod shelter;
mod shut_door;
mod steady;

use futures::{FutureExt, future::LocalBoxFuture};

use crate::{
    body::{Body, Keys, Outcome},
    config::ReflexConfig,
    search::Goal,
    travel::{Walk, travel},
};

/// The most pressing first. Each pre-empts those after it.
pub(crate) static REFLEXES: [&Reflex; 19] = [
    &buried::BURIED,
    &burning::BURNING,
    &breathe::BREATHE,
    &douse::DOUSE,
    &flee::FLEE,
    &cover::COVER,
    &rescue::RESCUE,
    &defend::DEFEND,
    &shelter::COME_OUT,
    &eat::EAT,
    &armour::ARMOUR,
    &ashore::ASHORE,
    &make_way::MAKE_WAY,
    &clear_scaffolding::CLEAR_SCAFFOLDING,
    &shut_door::SHUT_DOOR,
    &shelter::DIG_IN,
    &pick_up::PICK_UP,
    &steady::STEADY,
    &look::LOOK,
];

/// At this health or less the bot runs rather than fights.
const LOW_HEALTH: f32 = 6.0;

/// How a reflex stands towards a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// Only with no job at all. Between a script's calls, the script expects to find the body as it left it.
    Leisure,
    /// Whenever no job is using the body at that moment.
    Waiting,
    /// It pre-empts a job, once that is between two acts.
    Upkeep,
    /// It gives a job a second to finish a jump or a click.
    Danger,
    /// It gives it a quarter of a second.
    Survival,
}

pub(crate) struct Reflex {
    pub(crate) urgency: Urgency,
    /// Its switch in the settings.
    pub(crate) is_on: fn(&ReflexConfig) -> bool,
    /// Runs on every tick, so it must be quick.
    pub(crate) check: fn(&Body) -> Option<Reaction>,
}

type Run = Box<dyn FnOnce(Body) -> LocalBoxFuture<'static, Outcome>>;

pub(crate) struct Reaction {
    /// What the event log is told, such as "eating bread".
    pub(crate) action: Option<String>,
    pub(crate) run: Run,
}

impl Reaction {
    fn new(action: impl Into<String>, run: impl AsyncFnOnce(&Body) -> Outcome + 'static) -> Self {
        Self { action: Some(action.into()), ..Self::quiet(run) }
    }

    fn quiet(run: impl AsyncFnOnce(&Body) -> Outcome + 'static) -> Self {
        Self { action: None, run: Box::new(|body| async move { run(&body).await }.boxed_local()) }
    }
}

/// With no way out, swimming up is still better than nothing.
async fn scramble(body: &Body, goal: Goal) -> Outcome {
    let outcome = travel(body, &goal, Walk::Short).await;
    if outcome.is_err() {
        body.press(Keys { jump: true, ..Keys::default() });
        body.wait_for(20, |world| goal.is_met(world)).await?;
    }
    outcome
}
