// The page's only way to the process.

const TOKEN = 'echo-loop-token'

export class SignedOut extends Error {}

/** @param {string} token */
export function signIn(token) {
  localStorage.setItem(TOKEN, token.trim())
}

/** Takes the token out of a sign-in link, so that it stays out of the history. */
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token')
  if (!token) return
  signIn(token)
  history.replaceState(null, '', '/')
}

/** @param {string} route @param {object} [body] @returns {Promise<Response>} */
export async function send(route, body = {}) {
  const token = localStorage.getItem(TOKEN)
  if (!token || !/^[!-~]+$/.test(token)) throw new SignedOut('Sign in first.')
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
  const response = await fetch(`/api/${route}`, { method: 'POST', headers, body: JSON.stringify(body) })
  if (response.status === 401) throw new SignedOut('Sign in again.')
  if (response.ok) return response
  const failure = await response.json().catch(() => ({}))
  throw new Error(typeof failure.error === 'string' ? failure.error : `The request failed (${response.status}).`)
}

/** @param {string} route @param {object} [body] @returns {Promise<any>} */
export const post = async (route, body) => (await send(route, body)).json()

/** @param {string} bot @param {string} name @param {object} input @returns {Promise<any>} */
export const tool = (bot, name, input) => post('tool', { bot, name, arguments: input })

/** @param {number} ms @returns {Promise<void>} */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

/**
 * Follows the feed for ever. Each connection starts with `onOpen`, and then replays the history.
 * @param {() => void} onOpen
 * @param {(item: FeedItem) => void} onItem
 */
export async function followFeed(onOpen, onItem) {
  for (; ; await pause(1000)) {
    try {
      const reader = (await send('feed', { history: true })).body?.pipeThrough(new TextDecoderStream()).getReader()
      if (!reader) continue
      onOpen()
      let rest = ''
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        const lines = (rest + read.value).split('\n')
        rest = lines.pop() ?? ''
        for (const line of lines) if (line.startsWith('data:')) onItem(JSON.parse(line.slice(5)))
      }
    } catch {
      // The header shows that the process is away.
    }
  }
}
