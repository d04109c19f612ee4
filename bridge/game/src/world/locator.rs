//! Where players are when they are out of sight: by the locator bar, or else where they were last seen.

use azalea::{
    BlockPos, Vec3,
    protocol::packets::game::{
        ClientboundGamePacket as Packet,
        c_waypoint::{WaypointData, WaypointIdentifier, WaypointOperation},
    },
};
use rustc_hash::FxHashMap;
use uuid::Uuid;

use super::{Entities, Session};

/// More players than a server holds.
const MOST_KEPT: usize = 4096;
/// How far the bot walks on a bare direction before it looks at the bar again.
const LEG_BLOCKS: f64 = 48.0;

/// For one dimension.
#[derive(Default)]
pub(super) struct Locator {
    waypoints: FxHashMap<Uuid, WaypointData>,
    last_seen: FxHashMap<String, Vec3>,
}

/// Where to go next to find a player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lead {
    Point(Vec3),
    /// The height is unknown.
    Column(Vec3),
}

impl Locator {
    /// Must see a packet before `entities` does.
    pub(super) fn receive(&mut self, packet: &Packet, entities: &Entities) {
        match packet {
            Packet::Waypoint(change) => {
                let WaypointIdentifier::Uuid(uuid) = change.waypoint.identifier else { return };
                self.waypoints.remove(&uuid);
                if change.operation != WaypointOperation::Untrack && self.waypoints.len() < MOST_KEPT {
                    self.waypoints.insert(uuid, change.waypoint.data.clone());
                }
            }
            Packet::RemoveEntities(removed) => {
                for leaving in removed.entity_ids.iter().filter_map(|id| entities.living(id.0)) {
                    if let Some(name) = leaving.username.clone().filter(|_| self.last_seen.len() < MOST_KEPT) {
                        self.last_seen.insert(name, leaving.position);
                    }
                }
            }
            _ => {}
        }
    }
}

impl Session {
    /// The server leaves a player off the bar while they crouch or are invisible, and may turn the bar off.
    pub(crate) fn lead_to(&self, name: &str) -> Option<Lead> {
        let player = self.players.iter().find(|player| player.name.eq_ignore_ascii_case(name))?;
        let here = self.me.position;
        match self.locator.waypoints.get(&player.uuid) {
            Some(WaypointData::Vec3i(at)) => Some(Lead::Point(BlockPos::new(at.x, at.y, at.z).center_bottom())),
            Some(WaypointData::Chunk { x, z }) => {
                Some(Lead::Column(Vec3::new(f64::from(*x) * 16.0 + 8.0, here.y, f64::from(*z) * 16.0 + 8.0)))
            }
            // The angle is the yaw that faces them, in radians.
            Some(WaypointData::Azimuth { angle }) => {
                let (sine, cosine) = f64::from(*angle).sin_cos();
                Some(Lead::Column(here + Vec3::new(-sine, 0.0, cosine) * LEG_BLOCKS))
            }
            Some(WaypointData::Empty) | None => self.locator.last_seen.get(&player.name).copied().map(Lead::Point),
        }
        .filter(|(Lead::Point(point) | Lead::Column(point))| super::point_in(super::point_out(*point)).is_ok())
    }
}
