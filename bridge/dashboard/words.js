// Numbers, names and places, as the page writes them.

// Making a format is slow, and using one is quick.
const NUMBER = new Intl.NumberFormat('en')
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' })

/** @param {number} count @returns {string} */
export const number = (count) => NUMBER.format(count)

/** @param {number} count @param {string} noun @returns {string} */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`

/** @param {number} ms @returns {string} */
export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`)

/** @param {number} time @returns {string} */
export const clock = (time) => CLOCK.format(time)

/** @param {string} name @returns {string} */
export const spoken = (name) => name.replaceAll('_', ' ')

/** @param {{ x: number, y: number, z: number }} position @returns {string} */
export const coordinates = ({ x, y, z }) => [x, y, z].map(Math.floor).join(', ')
