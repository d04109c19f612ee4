// The questions that wait for a yes or no. Only the chosen bot's can be answered, and every page shows them.

/** @import { Question } from './types.js' */
import { addressOf, chosenBot, chosenPage } from './address.js'
import { post } from './api.js'
import { armedLater, button, byId, el, showRows } from './dom.js'

/** @param {Question[]} questions */
export function showQuestions(questions) {
  const isInChat = (/** @type {Question} */ question) => question.bot === chosenBot() && chosenPage() === 'live'
  const keyOf = (/** @type {Question} */ question) => `${question.id} ${location.hash}`
  const make = (/** @type {Question} */ question) => (question.bot === chosenBot() ? ask(question) : pointTo(question))
  showRows(byId('question', HTMLElement), questions.filter(isInChat), keyOf, make)
  showRows(byId('other-questions', HTMLElement), questions.filter((question) => !isInChat(question)), keyOf, make)
}

/** @param {Question} question @returns {HTMLElement} */
function ask({ id, bot, text }) {
  const answer = (/** @type {boolean} */ allow) => async () => {
    await post('answer', { id, allow })
    // Left until the next poll, it would take a click that was meant for the next question.
    box.hidden = true
  }
  const choices = el('div', 'row', armedLater(button('Approve', answer(true), 'primary')), button('Refuse', answer(false), 'danger'))
  const box = el('div', 'question', el('p', {}, el('b', {}, `${bot} asks: `), text), choices)
  return box
}

/** @param {Question} question @returns {HTMLElement} */
const pointTo = ({ bot }) => el('p', {}, `${bot} is waiting for an answer. `, el('a', { href: addressOf(chosenPage(), bot) }, `Switch to ${bot}`))
