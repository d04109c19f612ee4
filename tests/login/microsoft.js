// Stands in for the Microsoft, Xbox and Minecraft sign-in services: a loopback HTTPS proxy that answers by itself and forwards nothing.
const { execFileSync } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const http = require('node:http')
const https = require('node:https')
const path = require('node:path')
const { text } = require('node:stream/consumers')

const HOSTS = ['login.live.com', 'user.auth.xboxlive.com', 'xsts.auth.xboxlive.com', 'api.minecraftservices.com']

const microsoftToken = (kind, seconds) =>
  ({ token_type: 'bearer', expires_in: seconds, scope: 's', access_token: `secret-${kind}`, refresh_token: `secret-refresh-${kind}`, user_id: 'u' })
const xboxToken = token => ({ IssueInstant: '2020-01-01T00:00:00Z', NotAfter: '2100-01-01T00:00:00Z', Token: token, DisplayClaims: { xui: [{ uhs: 'hash' }] } })

/** Each step is answered only if it carries what the step before it gave. */
const STEPS = [
  ['/oauth20_connect.srf', 'device_code', { user_code: 'ABCD1234', device_code: 'device-1', verification_uri: 'https://link.example', expires_in: 60, interval: 0 }],
  ['/oauth20_token.srf', 'device-1', microsoftToken('first', 2)],
  ['/oauth20_token.srf', 'secret-refresh-first', microsoftToken('renewed', 86400)],
  ['/user/authenticate', 'secret-', xboxToken('secret-xbox')],
  ['/xsts/authorize', 'secret-xbox', xboxToken('secret-xsts')],
  ['/authentication/login_with_xbox', 'hash;secret-xsts', { username: 'u', roles: [], access_token: 'secret-game', token_type: 'Bearer', expires_in: 86400 }],
  ['/minecraft/profile', 'secret-game', { id: '0123456789abcdef0123456789abcdef', name: 'AccountName', skins: [], capes: [] }]
]

function makeCertificate (folder) {
  const [key, cert] = ['key.pem', 'cert.pem'].map(name => path.join(folder, name))
  const extensions = [`subjectAltName=${HOSTS.map(host => `DNS:${host}`)}`, 'basicConstraints=critical,CA:FALSE'].flatMap(value => ['-addext', value])
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=stand-in', '-keyout', key, '-out', cert, ...extensions], { stdio: 'pipe' })
  return { file: cert, key: fs.readFileSync(key), cert: fs.readFileSync(cert) }
}

/** `env` leads a process to the stand-in, and `renewals()` counts the refresh tokens that it took. */
async function startMicrosoft (folder) {
  const { file, key, cert } = makeCertificate(folder)
  let renewals = 0
  const services = https.createServer({ key, cert }, async (request, response) => {
    const sent = `${request.headers.authorization} ${await text(request)}`
    const step = STEPS.find(([route, proof]) => request.url.startsWith(route) && sent.includes(proof))
    if (step?.[1] === 'secret-refresh-first') renewals++
    response.writeHead(step ? 200 : 401, { connection: 'close' }).end(JSON.stringify(step?.[2] ?? {}))
  })
  const proxy = http.createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    services.emit('connection', socket)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  return { env: { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, SSL_CERT_FILE: file }, renewals: () => renewals, stop: () => proxy.close() }
}

module.exports = { startMicrosoft }
