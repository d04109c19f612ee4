//! The game crate against the practice world, through the tool registry.

mod building;
mod hearing;
mod items;
mod joining;
mod moves;
mod moving;
mod obtaining;
mod property;
mod protocol;
mod reflexes;
mod rig;
mod scripting;
mod seeing;
mod server_rules;
mod surviving;
mod team;
mod working;
