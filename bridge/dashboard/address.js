// The page and the bot that are chosen. Both live in the address, as in `#memory/Ada`, so that a reload keeps them.

const PAGES = ['live', 'tasks', 'builds', 'memory', 'settings']

/** @returns {string} */
export const chosenPage = () => PAGES.find((page) => page === location.hash.slice(1).split('/')[0]) ?? 'live'

/** @returns {string} Empty until the bots are known. */
export const chosenBot = () => location.hash.split('/')[1] ?? ''

/** @param {string} page @param {string} [bot] @returns {string} */
export const addressOf = (page, bot = chosenBot()) => (bot ? `#${page}/${bot}` : `#${page}`)
