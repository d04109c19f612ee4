//! The built binary, end to end: a server over TCP, sealed LanceDB, wasmtime and a real MCP client.

mod approvals;
mod commands;
mod companion;
mod connection;
mod danger;
mod memory_commands;
mod names;
mod orders;
mod privacy;
mod random_orders;
mod replies;
mod rights;
mod scene;
mod secrets;
mod soak;
mod story;
mod team;

use echo_tests::{
    app::{App, Home},
    model::ScriptedModel,
    world::{PracticeWorld, WorldOptions},
};

/// A flat world in which Sam stands three blocks from the spawn point.
async fn world_with_sam() -> PracticeWorld {
    PracticeWorld::start(WorldOptions { puppets: vec!["Sam".into()], ..WorldOptions::default() }).await
}

/// Sam's bot, online.
async fn sams_bot(home: &Home, world: &PracticeWorld, model: &ScriptedModel) -> App {
    let app = home.run(world.port(), &[&["--owner", "Sam"][..], &model.flags()].concat()).await;
    app.online().await;
    app
}
