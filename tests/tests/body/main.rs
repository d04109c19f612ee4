//! The game crate against the practice world, through the tool registry.

mod building;
mod hearing;
mod items;
mod joining;
mod moving;
mod obtaining;
mod reflexes;
mod rig;
mod scripting;
mod seeing;
mod team;
mod working;
