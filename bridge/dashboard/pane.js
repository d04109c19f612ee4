// A list that grows downwards. It draws once a frame at most, and only its newest entries, so that a long history
// costs no more than a short one. It stays at its end until the reader scrolls up.

import { arrange, el } from './dom.js'

/**
 * @typedef {object} Entry
 * @property {() => HTMLElement} draw Makes its element, or brings that up to date.
 * @property {() => number} size About how many characters of room it takes.
 * @property {boolean} [staysLast]
 */

/** A few times what a pane shows. */
const SCREENFUL = 6000
const MOST_ENTRIES = 5000
const NEAR_PIXELS = 40

export class Pane {
  /** @type {Entry[]} */
  #entries = []
  /** The elements of the entries that are drawn and up to date. @type {Map<Entry, HTMLElement>} */
  #drawn = new Map()
  /** The oldest entry on the page. @type {Entry | undefined} */
  #first
  #isFollowing = true
  #isScheduled = false
  #lastTop = 0
  #earlier = el('button', { type: 'button', className: 'small earlier', onclick: () => this.#showEarlier() }, 'Show earlier')
  #box

  /** @param {HTMLElement} box */
  constructor(box) {
    this.#box = box
    box.onscroll = () => this.#scrolled()
    // A question's box takes room from the pane, and a page that was hidden has not been drawn.
    new ResizeObserver(() => this.#schedule()).observe(box)
  }

  clear() {
    this.#entries = []
    this.#drawn.clear()
    this.follow()
  }

  follow() {
    this.#isFollowing = true
    this.#schedule()
  }

  /** @param {Entry} entry */
  add(entry) {
    const before = entry.staysLast ? this.#entries.length : this.#entries.findLastIndex((other) => !other.staysLast) + 1
    this.#entries.splice(before, 0, entry)
    if (this.#entries.length > MOST_ENTRIES) this.#entries.splice(0, MOST_ENTRIES / 10)
    this.#schedule()
  }

  /** @param {Entry} entry */
  changed(entry) {
    this.#drawn.delete(entry)
    this.#schedule()
  }

  /** @param {Entry} entry */
  remove(entry) {
    const index = this.#entries.lastIndexOf(entry)
    if (index >= 0) this.#entries.splice(index, 1)
    this.changed(entry)
  }

  #schedule() {
    if (this.#isScheduled) return
    this.#isScheduled = true
    requestAnimationFrame(() => {
      this.#isScheduled = false
      if (this.#box.clientHeight) this.#draw()
    })
  }

  #draw() {
    const isTyping = this.#box.querySelector('textarea:focus, input:focus')
    const follows = this.#isFollowing && !isTyping
    const shownFrom = this.#first ? this.#entries.lastIndexOf(this.#first) : -1
    let start = shownFrom < 0 ? this.#screenfulBefore(this.#entries.length) : shownFrom
    if (follows) start = Math.max(start, this.#screenfulBefore(this.#entries.length, 4))
    this.#show(start)
    if (follows) this.#scrollTo(this.#box.scrollHeight)
  }

  /** @param {number} end @param {number} [screens] @returns {number} An index. */
  #screenfulBefore(end, screens = 1) {
    let start = end
    for (let room = SCREENFUL * screens; start > 0 && room > 0; start--) room -= this.#entries[start - 1].size()
    return start
  }

  /** @param {number} start */
  #show(start) {
    const shown = this.#entries.slice(start)
    this.#first = shown[0]
    this.#drawn = new Map(shown.map((entry) => [entry, this.#drawn.get(entry) ?? entry.draw()]))
    arrange(this.#box, [...(start > 0 ? [this.#earlier] : []), ...this.#drawn.values()])
  }

  #showEarlier() {
    const fromEnd = this.#box.scrollHeight - this.#box.scrollTop
    this.#isFollowing = false
    this.#show(this.#screenfulBefore(this.#first ? this.#entries.lastIndexOf(this.#first) : 0, 2))
    this.#scrollTo(this.#box.scrollHeight - fromEnd)
  }

  /** @param {number} top */
  #scrollTo(top) {
    this.#box.scrollTop = top
    this.#lastTop = this.#box.scrollTop
  }

  /** Only the reader moves the pane upwards. */
  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.#box
    if (!clientHeight) return
    if (scrollHeight - scrollTop - clientHeight < NEAR_PIXELS) this.#isFollowing = true
    else if (scrollTop < this.#lastTop) this.#isFollowing = false
    this.#lastTop = scrollTop
    if (!this.#isFollowing && scrollTop < NEAR_PIXELS && this.#earlier.isConnected) this.#showEarlier()
  }
}
