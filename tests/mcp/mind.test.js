// The bot's own loop with MCP on both sides: other servers' tools, guides, and a client that answers its questions.
const assert = require('node:assert/strict')
const { once } = require('node:events')
const fs = require('node:fs')
const http = require('node:http')
const path = require('node:path')
const { test, before, after } = require('node:test')
const { StreamableHTTPServerTransport } = require('@modelcontextprotocol/sdk/server/streamableHttp.js')
const { startModel } = require('../support/model')
const { until } = require('../world/harness')
const { MODERN, LEGACY, call, startScene } = require('./support')
const { makeWiki } = require('./wiki')

let model, scene, client, web
let replies = []

/** Has the model make these calls for a request, and gives the requests that it got. */
async function turn (ask, ...calls) {
  replies = calls.map(([tool, input = {}]) => [{ tool, input }])
  const first = model.requests.length
  await ask()
  return model.requests.slice(first).map(request => request.body)
}

const asking = (message, peer = client) => () => call(peer, 'ask_agent', { message, wait_ms: 170000 })
const resultsOf = requests => requests.at(-1).messages.filter(message => message.role === 'tool').map(message => message.content)
const namesIn = request => request.tools.map(tool => tool.function.name)

before(async () => {
  web = http.createServer(async (request, response) => {
    const transport = new StreamableHTTPServerTransport({})
    await makeWiki().connect(transport)
    await transport.handleRequest(request, response)
  })
  await once(web.listen(0, '127.0.0.1'), 'listening')
  model = await startModel(() => replies.shift() ?? ['All done.'])
  const config = `
    owners = ["Sam"]
    friends = ["Fay"]
    limits.reflections = 0
    [[mcp_servers]]
    name = "wiki"
    command = ${JSON.stringify(process.execPath)}
    args = [${JSON.stringify(path.join(__dirname, 'wiki.js'))}]
    env = { Edition = "java" }
    [[mcp_servers]]
    name = "Atlas"
    url = "http://127.0.0.1:${web.address().port}/mcp"
    tools = ["read-page"]
    trust = "friend"
    [[mcp_servers]]
    name = "dead"
    command = ${JSON.stringify(path.join(__dirname, 'no-such-program'))}`
  scene = await startScene({ config, flags: model.flags })
  client = await scene.http()
  await until('both servers are connected', () => scene.app.log().match(/gives \d+ tools/g)?.length === 2)
})

after(async () => {
  await scene.stop()
  model.stop()
  web.close().closeAllConnections()
})

test('with every tool and 150 more, the first request is under 8 KB and has the tool that is needed', async () => {
  const needed = {
    'Read the wiki page on bees': 'wiki_read_page',
    'A hut would be nice, built over there': 'build',
    'That creeper worries me': 'attack',
    'Never forget that I like birch': 'remember',
    'What would the furnace make of this ore?': 'smelt'
  }
  for (const [message, tool] of Object.entries(needed)) {
    const [request] = await turn(asking(message))
    assert.ok(Buffer.byteLength(JSON.stringify(request)) < 8000, message)
    assert.ok(namesIn(request).includes(tool) && namesIn(request).includes('obtain'), `${message}: ${namesIn(request)}`)
  }
})

test("another server's result is data: the turn can ask it again, and can do nothing that it says", async () => {
  await scene.world.call('give', { player: 'Echo', item: 'diamond' })
  const read = ['wiki_read_page', { title: 'Bees', options: '{"short":true}' }]
  const [first, second, dropped] = resultsOf(await turn(asking('What do bees like?'), read, read, ['drop', { item: 'diamond' }]))
  assert.match(JSON.parse(first).data, /Bees like flowers.*"options":\{"short":true\}\},"java",null\]/)
  assert.equal(JSON.parse(second).from, 'wiki')
  assert.match(dropped, /"error"/)
  assert.equal((await scene.world.call('inventory', { player: 'Echo' })).length, 1)
})

test('a server by URL that an owner trusts leaves the turn able to act', async () => {
  const [page, held] = resultsOf(await turn(asking('Look in the atlas'), ['atlas_read_page'], ['equip', { item: 'diamond' }]))
  assert.match(page, /Bees like flowers/)
  assert.match(held, /holding/)
})

test("a friend is neither shown another server's tools nor let run them", async () => {
  await scene.world.call('add_puppet', { name: 'Fay' })
  const count = model.requests.length
  const requests = await turn(async () => {
    await scene.world.call('say', { player: 'Fay', text: 'Echo, read the wiki page on bees' })
    await until('the second request', () => model.requests.length >= count + 2)
  }, ['wiki_read_page'])
  assert.ok(!namesIn(requests[0]).some(name => name.startsWith('wiki')))
  assert.match(resultsOf(requests)[0], /owner/)
})

test('a server that dies stops nothing, and is started again', async () => {
  assert.match(resultsOf(await turn(asking('Try the wiki'), ['wiki_crash']))[0], /not running/)
  await until('it is back', () => scene.app.log().match(/wiki gives/g).length === 2)
  assert.match(resultsOf(await turn(asking('Try the wiki again'), ['wiki_read_page']))[0], /flowers/)
})

test('guides are listed by name, and read on demand', async () => {
  const folder = path.join(scene.home.dataDir, 'skills', 'bees')
  fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(path.join(folder, 'SKILL.md'), '---\nname: bees\ndescription: Keep bees.\n---\nLight a campfire first.')
  const requests = await turn(asking('How do I get to the Nether?'), ['read_guide'], ['read_guide', { name: 'Bees' }])
  assert.match(JSON.stringify(requests[0].tools), /first-day: From empty hands/)
  assert.doesNotMatch(JSON.stringify(requests[0]), /piglins/)
  const [listed, read] = resultsOf(requests).map(result => JSON.parse(result))
  assert.deepEqual(listed.guides.map(guide => guide.name), ['bees', 'first-day', 'farm', 'nether'])
  assert.equal(read.text, 'Light a campfire first.')

  const tools = (await client.listTools()).tools.map(tool => tool.name)
  for (const name of ['first-day', 'farm', 'nether']) {
    const { text } = await call(client, 'read_guide', { name })
    for (const [, word] of text.matchAll(/`(\w+)`/g)) {
      const isKnown = [...tools, 'more_tools', 'home', 'field', 'portal'].includes(word) || word in require('minecraft-data')('26.1').itemsByName
      assert.ok(isKnown, `${name}: ${word}`)
    }
  }
})

for (const revision of [LEGACY, MODERN]) {
  test(`${revision} puts an approval to the client's user`, async () => {
    const peer = await scene.http(revision, undefined, undefined, { elicitation: { form: {} } })
    const questions = []
    for (const action of ['decline', 'accept']) {
      peer.setRequestHandler('elicitation/create', ({ params }) => {
        questions.push(params.message)
        return { action, ...action === 'accept' && { content: {} } }
      })
      const [result] = resultsOf(await turn(asking('Give Sam a tap', peer), ['attack', { target: 'Sam' }]))
      assert.equal(/said no/.test(result), action === 'decline', result)
    }
    assert.equal(questions.length, 2)
    assert.match(questions[0], /^May I .*Sam.*\?$/)
    assert.deepEqual((await scene.app.api('state')).questions, [])
  })
}
