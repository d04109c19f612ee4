// Builds elements. Strings only ever become text nodes, so nothing from a player, a model or memory is markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] A string is the class.
 * @param {...(Node | string | false | null | undefined)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag)
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties)
  for (const child of children) if (child) element.append(child)
  return element
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function byId(id, kind) {
  const element = document.getElementById(id)
  if (!(element instanceof kind)) throw new Error(`The page has no ${id}`)
  return element
}

let toastTimer = 0

/** @param {string} text */
export function toast(text) {
  const box = byId('toast', HTMLElement)
  box.textContent = text
  box.hidden = false
  clearTimeout(toastTimer)
  toastTimer = setTimeout(() => (box.hidden = true), 6000)
}

/** @param {unknown} error @returns {string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error))

/**
 * An event handler that shows its own failure.
 * @param {() => unknown} act
 * @returns {(event?: Event) => Promise<void>}
 */
export const handler = (act) => async (event) => {
  event?.preventDefault()
  try {
    await act()
  } catch (error) {
    toast(messageOf(error))
  }
}

/** @param {string} label @param {() => unknown} act @param {string} [className] @returns {HTMLButtonElement} */
export const button = (label, act, className = 'small') =>
  el('button', { type: 'button', className, onclick: handler(act) }, label)

/**
 * Changes a list that grows downwards, keeping it short, and at its end unless the reader has scrolled up.
 * @param {HTMLElement} list
 * @param {() => void} change
 */
export function following(list, change) {
  const wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 60
  change()
  while (list.children.length > 300) list.firstElementChild?.remove()
  if (wasAtEnd) list.scrollTop = list.scrollHeight
}

/** @param {number} count @returns {string} */
export const number = (count) => count.toLocaleString('en')

/** @param {number} ms @returns {string} */
export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`)
