// Stands in for services on the web: a loopback HTTPS proxy that answers by itself and forwards nothing.
const { execFileSync } = require('node:child_process')
const { once } = require('node:events')
const fs = require('node:fs')
const http = require('node:http')
const https = require('node:https')
const path = require('node:path')
const { text } = require('node:stream/consumers')

/** Only on Linux does SSL_CERT_FILE choose whom to trust. */
const NEEDS_LINUX = { skip: process.platform !== 'linux' }

function makeCertificate (folder, hosts) {
  const [key, cert] = ['key.pem', 'cert.pem'].map(name => path.join(folder, name))
  const extensions = [`subjectAltName=${hosts.map(host => `DNS:${host}`)}`, 'basicConstraints=critical,CA:FALSE'].flatMap(value => ['-addext', value])
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=stand-in', '-keyout', key, '-out', cert, ...extensions], { stdio: 'pipe' })
  return { file: cert, key: fs.readFileSync(key), cert: fs.readFileSync(cert) }
}

/**
 * Leads every HTTPS request of a home's processes to `services`. Each has `hosts`, and `answer(path, sent)` that gives
 * `[status, body]`, where `sent` is the authorization and the body. It stops with the test.
 */
async function standIn (t, home, ...services) {
  const { file, key, cert } = makeCertificate(home.home, services.flatMap(service => service.hosts))
  const site = https.createServer({ key, cert }, async (request, response) => {
    const service = services.find(({ hosts }) => hosts.includes(request.headers.host))
    const [status, body = ''] = await service.answer(request.url, `${request.headers.authorization} ${await text(request)}`)
    response.writeHead(status, { connection: 'close' }).end(typeof body === 'string' ? body : JSON.stringify(body))
  })
  const proxy = http.createServer().on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    site.emit('connection', socket)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  t.after(() => proxy.close())
  Object.assign(home.env, { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, SSL_CERT_FILE: file })
}

module.exports = { NEEDS_LINUX, standIn }
