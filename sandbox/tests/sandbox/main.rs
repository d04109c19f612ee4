//! The real engine and registry, around a small world that stands still. `tests/tests/scripts` has a real one.

mod api;
mod errors;
mod limits;
mod rig;
mod skills;
