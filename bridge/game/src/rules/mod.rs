//! The game's rules and the bot's own, as functions of what they are given.
//!
//! Nothing here acts, waits or needs a server, so each rule has a plain unit test.

pub(crate) mod ballistics;
pub(crate) mod blueprint;
pub(crate) mod boating;
pub(crate) mod collapse;
pub(crate) mod combat;
pub(crate) mod crops;
pub(crate) mod footing;
pub(crate) mod gear;
pub(crate) mod light;
pub(crate) mod livestock;
pub(crate) mod motion;
pub(crate) mod picture;
pub(crate) mod placement;
pub(crate) mod plan;
pub(crate) mod portal;
pub(crate) mod property;
pub(crate) mod stock;
pub(crate) mod structure;
pub(crate) mod supplies;
