//! Every bot's connection, and the one ECS that they share.

use azalea::{app::App, core::tick::GameTick};

use super::{
    ecs,
    kick::Ending,
    link::{Join, Link},
};

pub(super) struct Engine {
    app: App,
    links: Vec<Link>,
}

impl Engine {
    pub(super) fn new() -> Self {
        Self { app: ecs::new_app(), links: Vec::new() }
    }

    pub(super) fn is_shaking_hands(&self) -> bool {
        self.links.iter().any(Link::is_shaking_hands)
    }

    pub(super) fn has_lines_waiting(&self) -> bool {
        self.links.iter().any(Link::has_lines_waiting)
    }

    pub(super) fn join(&mut self, join: Join) {
        self.links.push(Link::new(self.app.world_mut(), join));
    }

    /// Reads the network, brings each session up to date, and sends the answers and any chat.
    pub(super) fn receive(&mut self) {
        if self.links.is_empty() {
            return;
        }
        for link in &mut self.links {
            link.read(self.app.world_mut());
        }
        // azalea applies chunks and block changes here.
        self.app.update();
        let world = self.app.world_mut();
        for link in &mut self.links {
            link.catch_up(world);
            link.flush(world);
        }
        for link in self.links.extract_if(.., |link| link.has_ended()) {
            ecs::despawn(world, link.entity());
            link.end(Ending::closed());
        }
    }

    /// Sends what the body asked for, and moves every bot by one tick.
    pub(super) fn tick(&mut self) {
        if self.links.is_empty() {
            return;
        }
        let world = self.app.world_mut();
        self.links.iter_mut().for_each(|link| link.tick(world));
        world.run_schedule(GameTick);
        self.links.iter_mut().for_each(|link| link.flush(world));
    }

    pub(super) fn end_all(&mut self, cause: &str) {
        self.links.drain(..).for_each(|link| link.end(Ending::passing(cause)));
    }
}
