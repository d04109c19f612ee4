// Points and cells are [x, y, z]. A box is [minX, minY, minZ, maxX, maxY, maxZ].

const plus = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
const cellOf = point => point.map(Math.floor)
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])
const toWire = ([x, y, z]) => ({ x, y, z })
const fromWire = ({ x, y, z }) => [x, y, z]

const boxAt = ([x, y, z], width, height) => [x - width / 2, y, z - width / 2, x + width / 2, y + height, z + width / 2]
const shifted = (box, by) => box.map((edge, i) => edge + by[i % 3])
const cubeAt = cell => shifted([0, 0, 0, 1, 1, 1], cell)
const grown = (box, wide, tall = wide) => box.map((edge, i) => edge + (i < 3 ? -1 : 1) * (i % 3 === 1 ? tall : wide))
const overlaps = (a, b) => a[0] < b[3] && b[0] < a[3] && a[1] < b[4] && b[1] < a[4] && a[2] < b[5] && b[2] < a[5]
const distanceToBox = (point, box) => Math.hypot(...point.map((v, i) => Math.max(box[i] - v, 0, v - box[i + 3])))
const within = (cell, { from, to }) => cell.every((v, i) => v >= Math.min(from[i], to[i]) && v <= Math.max(from[i], to[i]))

function * cellsBetween (from, to) {
  const [low, high] = [Math.min, Math.max].map(pick => from.map((v, i) => Math.floor(pick(v, to[i]))))
  for (let y = low[1]; y <= high[1]; y++) {
    for (let z = low[2]; z <= high[2]; z++) for (let x = low[0]; x <= high[0]; x++) yield [x, y, z]
  }
}

/** A number in [0, 1) that depends only on the given integers. */
function hash (...parts) {
  let h = 0x9e3779b9
  for (const part of parts) {
    h = Math.imul(h ^ part, 0x85ebca6b)
    h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35)
    h ^= h >>> 16
  }
  return (h >>> 0) / 2 ** 32
}

/** A repeatable stream of numbers in [0, 1). */
function seeded (...parts) {
  let drawn = 0
  return () => hash(...parts, drawn++)
}

module.exports = {
  plus, cellOf, distance, toWire, fromWire, boxAt, shifted, cubeAt, grown, overlaps, distanceToBox, within, cellsBetween, hash, seeded
}
