//! What the practice world reports.

use std::collections::BTreeMap;

use serde::Deserialize;

/// A block's `[x, y, z]`.
pub type Cell = [i32; 3];
/// An entity's feet. The middle of block `[0, 64, 0]` is `[0.5, 64.0, 0.5]`.
pub type Point = [f64; 3];

pub fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Block {
    pub name: String,
    pub properties: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Stack {
    /// For a player: 5 to 8 armour, 9 to 35 main, 36 to 44 hotbar, 45 off hand.
    pub slot: u16,
    pub name: String,
    pub count: u32,
    /// Durability used.
    pub damage: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Player {
    pub id: i32,
    pub uuid: String,
    pub position: Point,
    /// In the game's degrees: yaw 0 faces south, pitch 90 faces down.
    pub yaw: f64,
    pub pitch: f64,
    pub dimension: String,
    pub health: f64,
    pub food: u32,
    /// Ticks of breath, from 300 down.
    pub air: i32,
    pub burning: bool,
    pub sleeping: bool,
    pub sneaking: bool,
    pub game_mode: String,
    pub deaths: u32,
    pub held: Option<String>,
    /// False while the player still owes `/login`.
    pub logged_in: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Entity {
    pub id: i32,
    /// The kind: `zombie`, `item`, `player`.
    pub name: String,
    pub position: Point,
    pub health: f64,
    pub username: Option<String>,
    /// What a dropped item is, and how many.
    pub item: Option<String>,
    pub count: Option<u32>,
}

/// A line that a player said or whispered.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Said {
    pub from: String,
    pub text: String,
    pub to: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
}

/// One line of a record: a command run, an action refused, a kick or a violation.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Entry {
    pub player: String,
    pub text: String,
}

/// A block that a player broke or placed.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Edit {
    pub player: String,
    pub block: String,
    pub at: Cell,
}

/// An attack packet, whether or not it landed.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Attack {
    pub player: String,
    /// The kind of entity, or a player's name.
    pub target: String,
    pub damage: f64,
    /// Whether the target was only a bystander, caught by a sword's sweep.
    #[serde(default)]
    pub sweep: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Connections {
    /// Sockets opened.
    pub total: u32,
    /// Status pings.
    pub pings: u32,
    /// Attempts to log in, refused or not.
    pub logins: u32,
}
