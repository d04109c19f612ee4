// A machine with a stand-in for Java, GitHub's releases, and a game that announces its world on loopback.
const { createHash } = require('node:crypto')
const dgram = require('node:dgram')
const { once } = require('node:events')
const fs = require('node:fs')
const path = require('node:path')
const { makeHome } = require('../support/app.js')

const NEWER = { name: '26.3', protocol: 777 }
/** What the stand-in for ViaProxy takes for a jar. */
const JAR = JSON.stringify({ [NEWER.name]: NEWER.protocol })

/** Its only Java is the launcher's, and that one only with a `javaVersion`. */
function homeWithJava (config, javaVersion) {
  const home = makeHome(config)
  home.env.PATH = path.join(home.home, 'nothing')
  if (!javaVersion) return home
  const java = path.join(home.home, '.minecraft/runtime/java-runtime-epsilon/linux/java-runtime-epsilon/bin/java')
  const script = `[ "$1" = -version ] && { echo 'openjdk version "${javaVersion}"' >&2; exit; }\nexec '${process.execPath}' '${__dirname}/java.js' "$@"`
  fs.mkdirSync(path.dirname(java), { recursive: true })
  fs.writeFileSync(java, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return home
}

/** Each start of the stand-in that worked in `folder`, with its `pid`, `args` and `env`. */
function proxyRuns (home, folder = '.cache/echo-loop/viaproxy/run') {
  const file = path.join(home.home, folder, 'runs.jsonl')
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim().split('\n').map(line => JSON.parse(line)) : []
}

/** A test can change what is `served` for the jar, leave out the `digests`, or set `down`. */
function github () {
  const service = {
    hosts: ['api.github.com', 'github.com'],
    served: JAR,
    digests: true,
    down: false,
    downloads: [],
    answer (url) {
      if (service.down) return [503]
      const [, project] = url.match(/^\/repos\/\w+\/(\w+)\/releases\/latest$/) ?? []
      const digest = service.digests ? `sha256:${createHash('sha256').update(JAR).digest('hex')}` : null
      if (project) return [200, { tag_name: 'v9.0.1', assets: [{ name: `${project}-9.0.1+java8.jar`, digest: 'sha256:00' }, { name: `${project}-9.0.1.jar`, digest }] }]
      service.downloads.push(url)
      return [200, service.served]
    }
  }
  return service
}

/** Announces each of `worlds`, a list of `{name, port}` that a test can change, to a port that `home` listens on. */
async function announce (t, home, worlds) {
  const [socket, spare] = [dgram.createSocket('udp4'), dgram.createSocket('udp4')]
  await Promise.all([socket, spare].map(each => once(each.bind(0, '127.0.0.1'), 'listening')))
  const { port: listening } = spare.address()
  spare.close()
  home.env.ECHO_LOOP_LAN_LISTEN = `127.0.0.1:${listening}`
  const timer = setInterval(() => worlds.forEach(({ name, port }) => socket.send(`[MOTD]${name}[/MOTD][AD]${port}[/AD]`, listening, '127.0.0.1')), 300)
  t.after(() => {
    clearInterval(timer)
    socket.close()
  })
}

module.exports = { NEWER, JAR, homeWithJava, proxyRuns, github, announce }
