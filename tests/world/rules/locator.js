// The locator bar: each player is told where the others in their dimension are, more vaguely the farther they are.
const { cellOf, distance, toWire } = require('../space')

/** Beyond this, only a direction is given. */
const REALLY_FAR = 332
const ICON = { style: 'minecraft:default' }

/** What `viewer` is told of `other`, or null if they are not on the bar. */
function waypointOf (other, viewer) {
  const isHidden = other.sneaking || other.gameMode === 'spectator' || other.effects.has('invisibility')
  if (!viewer.world.settings.locator_bar || other === viewer || other.level !== viewer.level || isHidden) return null
  const [x, , z] = other.position
  if (distance(other.position, viewer.position) > REALLY_FAR) {
    const angle = Math.atan2(viewer.position[0] - x, z - viewer.position[2])
    return { type: 'azimuth', data: Math.round(angle * 100) / 100 }
  }
  if (other.viewers.has(viewer)) return { type: 'vec3i', data: toWire(cellOf(other.position)) }
  return { type: 'chunk', data: { chunkX: Math.floor(x / 16), chunkZ: Math.floor(z / 16) } }
}

function sendWaypoints (viewer) {
  const shown = viewer.waypoints ?? new Map()
  viewer.waypoints = new Map()
  const send = (operation, uuid, waypoint) =>
    viewer.send('tracked_waypoint', { operation, waypoint: { hasUUID: true, uuid, icon: ICON, ...waypoint } })
  for (const other of viewer.world.players) {
    const waypoint = waypointOf(other, viewer)
    if (!waypoint) continue
    const before = shown.get(other.uuid)
    viewer.waypoints.set(other.uuid, waypoint)
    if (JSON.stringify(before) !== JSON.stringify(waypoint)) send(before?.type === waypoint.type ? 'update' : 'track', other.uuid, waypoint)
  }
  for (const uuid of shown.keys()) if (!viewer.waypoints.has(uuid)) send('untrack', uuid, { type: 'empty' })
}

module.exports = { sendWaypoints }
