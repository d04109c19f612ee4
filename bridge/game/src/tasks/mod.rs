//! What the bot does when it is asked. Each task is a free function over the [`Body`](crate::body::Body).
//!
//! A task never looks out for danger. The driver suspends it while a reflex runs, so after any tick the bot may be
//! somewhere else, and a task that has walked somewhere does so within `Body::resuming`.

pub(crate) mod animals;
pub(crate) mod benches;
pub(crate) mod brew;
pub(crate) mod build;
mod casting;
pub(crate) mod chest;
mod chores;
pub(crate) mod craft;
pub(crate) mod drops;
mod explore;
pub(crate) mod farm;
pub(crate) mod field;
pub(crate) mod fight;
pub(crate) mod fish;
pub(crate) mod fluids;
pub(crate) mod follow;
pub(crate) mod gather;
pub(crate) mod give;
pub(crate) mod herding;
mod hunt;
mod job;
pub(crate) mod lighting;
pub(crate) mod mine;
pub(crate) mod obtain;
pub(crate) mod place;
pub(crate) mod portal;
mod prospect;
pub(crate) mod sail;
pub(crate) mod seek;
pub(crate) mod shelter;
pub(crate) mod sleep;
pub(crate) mod smelt;
pub(crate) mod stations;
pub(crate) mod stock;
mod tidying;
pub(crate) mod trade;
mod turns;

pub(crate) use job::Job;
