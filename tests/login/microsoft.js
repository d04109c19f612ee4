// Stands in for the Microsoft, Xbox, Minecraft and Mojang services. tests/support/https.js serves it.
const { generateKeyPairSync } = require('node:crypto')

const PROFILE = { id: '0123456789ab4def8123456789abcdef', name: 'AccountName', skins: [], capes: [] }

const microsoftToken = (kind, seconds) =>
  ({ token_type: 'bearer', expires_in: seconds, scope: 's', access_token: `secret-${kind}`, refresh_token: `secret-refresh-${kind}`, user_id: 'u' })
const xboxToken = token => ({ IssueInstant: '2020-01-01T00:00:00Z', NotAfter: '2100-01-01T00:00:00Z', Token: token, DisplayClaims: { xui: [{ uhs: 'hash' }] } })

function chatKey () {
  const keyPair = generateKeyPairSync('rsa', { modulusLength: 2048, publicKeyEncoding: { type: 'spki', format: 'pem' }, privateKeyEncoding: { type: 'pkcs8', format: 'pem' } })
  return { keyPair, publicKeySignature: 'AAAA', publicKeySignatureV2: 'AAAA', expiresAt: '2100-01-02T00:00:00Z', refreshedAfter: '2100-01-01T00:00:00Z' }
}

/**
 * `world` is told of each join. A test can change `gameTokenSeconds`, and make a route fail with `faults[route] = [status, body]`.
 * `count(route)` is how often a route was asked.
 */
function microsoft (world) {
  const asked = []
  const service = {
    hosts: ['login.live.com', 'user.auth.xboxlive.com', 'xsts.auth.xboxlive.com', 'api.minecraftservices.com', 'sessionserver.mojang.com'],
    gameTokenSeconds: 86400,
    faults: {},
    count: route => asked.filter(url => url.startsWith(route)).length,
    async answer (url, sent) {
      asked.push(url)
      const step = steps.find(([route, proof]) => url.startsWith(route) && sent.includes(proof))
      if (!step) return [401, {}]
      const body = !service.faults[step[0]] && await step[2](sent)
      return service.faults[step[0]] ?? (body ? [200, body] : [204])
    }
  }
  /** Each step is answered only if it carries what the step before it gave. */
  const steps = [
    ['/oauth20_connect.srf', 'device_code', () => ({ user_code: 'ABCD1234', device_code: 'device-1', verification_uri: 'https://link.example', expires_in: 60, interval: 0 })],
    ['/oauth20_token.srf', 'device-1', () => microsoftToken('first', 0)],
    ['/oauth20_token.srf', 'secret-refresh-first', () => microsoftToken('renewed', 86400)],
    ['/user/authenticate', 'secret-', () => xboxToken('secret-xbox')],
    ['/xsts/authorize', 'secret-xbox', () => xboxToken('secret-xsts')],
    ['/authentication/login_with_xbox', 'hash;secret-xsts', () => ({ access_token: 'secret-game', expires_in: service.gameTokenSeconds })],
    ['/minecraft/profile', 'secret-game', () => PROFILE],
    ['/player/certificates', 'secret-game', chatKey],
    ['/session/minecraft/join', 'secret-game', sent => world.call('vouch', { name: PROFILE.name, uuid: PROFILE.id, hash: sent.match(/"serverId":"(.*?)"/)[1] })]
  ]
  return service
}

module.exports = { microsoft }
