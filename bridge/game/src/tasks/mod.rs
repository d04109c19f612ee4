//! What the bot does when it is asked. Each task is a free function over the [`Body`](crate::body::Body).
//!
//! A task never looks out for danger. The driver suspends it while a reflex runs, so after any tick the bot may be
//! somewhere else, and a task that has walked somewhere does so within `Body::resuming`.

pub(crate) mod build;
pub(crate) mod chest;
pub(crate) mod craft;
pub(crate) mod drops;
mod explore;
pub(crate) mod farm;
pub(crate) mod fight;
pub(crate) mod follow;
pub(crate) mod gather;
pub(crate) mod give;
mod hunt;
mod job;
pub(crate) mod obtain;
pub(crate) mod place;
mod prospect;
pub(crate) mod seek;
pub(crate) mod sleep;
pub(crate) mod smelt;
pub(crate) mod stations;
mod turns;

pub(crate) use job::Job;
