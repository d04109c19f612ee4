// The page's only way to the process.

/** @import { Answers, Role, Tools } from './types.js' */

const TOKEN = 'echo-loop-token'
export const AWAY = 'echo-loop is not answering. Check that it is still running.'

export class SignedOut extends Error {}

/** The process has said no. */
export class Refused extends Error {
  /** @param {number} status @param {{ error?: unknown, field?: string }} answer */
  constructor(status, { error, field }) {
    super(typeof error === 'string' ? error : `The request failed (${status}).`)
    /** The setting that is at fault. */
    this.field = field
    /** Whether that setting was changed elsewhere. */
    this.isStale = status === 409
  }
}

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

/** @returns {never} */
function away() {
  throw new Error(AWAY)
}

/** @param {string} route @param {object | Blob} [body] @param {AbortSignal} [signal] @returns {Promise<Response>} */
export async function send(route, body = {}, signal = undefined) {
  const token = localStorage.getItem(TOKEN)
  if (!token || !/^[!-~]+$/.test(token)) throw new SignedOut('Sign in first.')
  const isFile = body instanceof Blob
  const headers = { authorization: `Bearer ${token}`, 'content-type': isFile ? 'application/octet-stream' : 'application/json' }
  const request = { method: 'POST', headers, body: isFile ? body : JSON.stringify(body), signal }
  const response = await fetch(`/api/${route}`, request).catch(away)
  if (response.status === 401) throw new SignedOut('That token is not the right one. Sign in again.')
  if (response.ok) return response
  throw new Refused(response.status, await response.json().catch(() => ({})))
}

/**
 * @template {string} Route
 * @param {Route} route
 * @param {object} [body]
 * @returns {Promise<Route extends keyof Answers ? Answers[Route] : any>}
 */
export const post = async (route, body) => (await send(route, body)).json().catch(away)

/**
 * @template {string} Name
 * @param {string} bot
 * @param {Name} name
 * @param {object} [input]
 * @returns {Promise<Name extends keyof Tools ? Tools[Name] : unknown>}
 */
export const tool = (bot, name, input = {}) => post('tool', { bot, name, arguments: input })

/**
 * A tool call that the action log shows as `line`.
 * @template {string} Name
 * @param {string} bot
 * @param {string} line
 * @param {Name} name
 * @param {object} input
 * @param {Role} [writtenFor] If a model wrote the input, the role of whoever it served.
 * @returns {Promise<Name extends keyof Tools ? Tools[Name] : unknown>}
 */
export const order = (bot, line, name, input, writtenFor) => post('order', { bot, line, name, arguments: input, written_for: writtenFor })

/** Saves a route's answer as a file. @param {string} route @param {object} body @param {string} name @returns {Promise<number>} Its rows. */
export async function download(route, body, name) {
  const response = await send(route, body)
  const href = URL.createObjectURL(await response.blob().catch(away))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
  return Number(response.headers.get('echo-rows'))
}

/** @param {number} ms @returns {Promise<void>} */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
