//! The game crate against the practice world, through the tool registry.

mod building;
mod errands;
mod fighting;
mod hands;
mod hearing;
mod homestead;
mod items;
mod joining;
mod moves;
mod moving;
mod obtaining;
mod portals;
mod property;
mod protocol;
mod reflexes;
mod rig;
mod scene;
mod scripting;
mod seeing;
mod server_rules;
mod stations;
mod stock;
mod surviving;
mod team;
mod working;
