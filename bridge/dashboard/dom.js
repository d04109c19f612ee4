// Builds elements. Strings only ever become text nodes, so nothing from a player, a model or memory is markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] A string is the class.
 * @param {...Child} children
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

/** Leaves unchanged text alone, so that it can be selected. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text
}

/** Leaves a box alone while its words stay the same, so that it keeps the focus. @param {HTMLElement} box @param {...Child} children */
export function fill(box, ...children) {
  const next = el('div', {}, ...children)
  if (box.textContent !== next.textContent) box.replaceChildren(...next.childNodes)
}

/** Gives a box these children without moving one that stays, which would lose the focus. @param {HTMLElement} box @param {HTMLElement[]} children */
export function arrange(box, children) {
  const staying = new Set(/** @type {Element[]} */ (children))
  for (const child of [...box.children]) if (!staying.has(child)) child.remove()
  let next = box.firstElementChild
  for (const child of children) {
    if (child === next) next = next.nextElementSibling
    else box.insertBefore(child, next)
  }
}

/**
 * Shows a row for each item, and makes one only for a key that is new.
 * @template Item
 * @param {HTMLElement} box
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => HTMLElement} make
 * @returns {HTMLElement[]} The rows.
 */
export function showRows(box, items, keyOf, make) {
  const known = new Map([...box.children].map((row) => [row.getAttribute('data-key'), /** @type {HTMLElement} */ (row)]))
  const rows = items.map((item) => {
    const row = known.get(keyOf(item)) ?? make(item)
    row.dataset.key = keyOf(item)
    return row
  })
  arrange(box, rows)
  return rows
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

/** @param {HTMLElement} output @param {'' | 'success' | 'warning' | 'error'} tone @param {string} text */
export function tell(output, tone, text) {
  output.className = tone
  output.textContent = text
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

/**
 * A handler that acts once for a double click, and not again until it has finished.
 * @param {() => unknown} act
 * @returns {(event: Event) => Promise<void>}
 */
export function once(act) {
  let isBusy = false
  return async (event) => {
    event.preventDefault()
    if (isBusy || (event instanceof MouseEvent && event.detail > 1)) return
    isBusy = true
    await handler(act)()
    isBusy = false
  }
}

/**
 * While it acts it is marked as taking no click. `disabled` would do that too, but would lose the focus.
 * @param {string} label
 * @param {() => unknown} act
 * @param {string} [className]
 * @returns {HTMLButtonElement}
 */
export function button(label, act, className = 'small') {
  const element = el('button', { type: 'button', className }, label)
  element.onclick = once(async () => {
    element.ariaDisabled = 'true'
    try {
      await act()
    } finally {
      element.ariaDisabled = null
    }
  })
  return element
}

/** Keeps a click that was meant for whatever was there before from landing on a button. @param {HTMLButtonElement} risky @returns {HTMLButtonElement} */
export function armedLater(risky) {
  const READING_MS = 1000
  risky.disabled = true
  setTimeout(() => (risky.disabled = false), READING_MS)
  return risky
}

/** Has the browser ask before the tab is closed or reloaded. @param {() => boolean} hasUnsavedText */
export function guardUnsaved(hasUnsavedText) {
  addEventListener('beforeunload', (event) => hasUnsavedText() && event.preventDefault())
}

/** @param {string} png In base 64. @param {string} alt @returns {HTMLImageElement} */
export const picture = (png, alt) => el('img', { className: 'picture', src: `data:image/png;base64,${png}`, alt })
