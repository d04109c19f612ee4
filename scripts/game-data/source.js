// minecraft-data, and helpers over its names.
const VERSION = '26.1'
const data = require('minecraft-data')(VERSION)

const COLOURS = 'white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black'.split(' ')
const OVERWORLD_WOODS = 'oak spruce birch jungle acacia cherry dark_oak pale_oak mangrove'.split(' ')
const NETHER_WOODS = ['crimson', 'warped']

/** @param {number} id */
const itemName = id => data.items[id].name

/**
 * The value of the first rule whose pattern matches the whole name.
 * @template T
 * @param {[string, T][]} rules
 * @param {string} name
 * @returns {T | undefined}
 */
const firstMatch = (rules, name) => rules.find(([pattern]) => new RegExp(`^(${pattern})$`).test(name))?.[1]

/**
 * Fails on a rule that matches nothing, which is how a renamed block or item shows up.
 * @param {[string, unknown][]} rules
 * @param {{name: string}[]} entries
 */
function checkRules (rules, entries) {
  for (const rule of rules) {
    if (!entries.some(({ name }) => firstMatch([rule], name) !== undefined)) throw new Error(`Nothing is named ${rule[0]}`)
  }
}

/**
 * @param {Record<string, number>} means The mean count of each item.
 * @returns {{item: string, count: number}[]}
 */
const loot = means => Object.entries(means).map(([item, count]) => ({ item, count }))

module.exports = { VERSION, data, COLOURS, OVERWORLD_WOODS, NETHER_WOODS, itemName, firstMatch, checkRules, loot }
