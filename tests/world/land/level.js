// One dimension: its blocks, made as they are first needed and kept in memory.
const { blockOf, registryId } = require('../data')
const { containerAt } = require('../rules/containers')
const { stack } = require('../rules/items')
const { afterChange } = require('../rules/updates')
const { overlaps, shifted, toWire } = require('../space')
const { Column } = require('./column')

const chunkKey = (chunkX, chunkZ) => chunkX * 2 ** 22 + chunkZ

class Level {
  constructor (world, name, terrain) {
    this.world = world
    this.name = name
    this.terrain = terrain
    this.minY = name === 'overworld' ? -64 : 0
    this.height = name === 'overworld' ? 384 : 256
    this.biome = registryId('worldgen/biome', terrain.biome)
    this.columns = new Map()
    /** The contents of chests, barrels and furnaces, by cell. */
    this.containers = new Map()
    /** By cell: the fluids that are due to flow, the blocks that random ticks change, and the portals' blocks. */
    Object.assign(this, { scheduled: new Map(), growing: new Map(), portals: new Map() })
  }

  column (chunkX, chunkZ) {
    let column = this.columns.get(chunkKey(chunkX, chunkZ))
    if (!column) {
      column = new Column(this.minY, this.height, this.biome)
      const containers = this.terrain.fill(column, chunkX, chunkZ) ?? []
      this.columns.set(chunkKey(chunkX, chunkZ), column)
      containers.forEach(container => this.#stock(container))
      for (const { kind, at } of this.terrain.animals(chunkX, chunkZ)) this.world.summon(this, kind, at)
    }
    return column
  }

  /** The block that holds a cell or a point. */
  block (at) {
    const [x, y, z] = [Math.floor(at[0]), Math.floor(at[1]), Math.floor(at[2])]
    return blockOf(this.column(x >> 4, z >> 4).get(x, y, z))
  }

  set (cell, state) {
    const [x, y, z] = cell
    const before = this.block(cell)
    if (before.id === state) return
    if (before.name !== blockOf(state).name) this.containers.delete(String(cell))
    this.column(x >> 4, z >> 4).set(x, y, z, state)
    for (const player of this.world.players) {
      if (player.level === this && player.chunks.has(chunkKey(x >> 4, z >> 4))) this.show(player, cell)
    }
    afterChange(this, cell)
  }

  show (player, cell) {
    player.send('block_change', { location: toWire(cell), type: this.block(cell).id })
  }

  /** The collision boxes that overlap `box`. */
  obstacles (box) {
    const found = []
    // Fences and walls reach half a block above their cell.
    for (let y = Math.floor(box[1] - 0.5); y < box[4]; y++) {
      for (let z = Math.floor(box[2]); z < box[5]; z++) {
        for (let x = Math.floor(box[0]); x < box[3]; x++) {
          for (const shape of this.block([x, y, z]).shapes) {
            const placed = shifted(shape, [x, y, z])
            if (overlaps(placed, box)) found.push(placed)
          }
        }
      }
    }
    return found
  }

  #stock ({ cell, items }) {
    const slots = containerAt(this, cell)?.slots ?? []
    for (const { slot, name, count } of items) if (slot in slots) slots[slot] = stack(name, count)
  }
}

module.exports = { Level, chunkKey }
