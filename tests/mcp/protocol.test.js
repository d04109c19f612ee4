// Tools, jobs, resources and prompts, on both transports and every revision.
const assert = require('node:assert/strict')
const { test, before, after, beforeEach } = require('node:test')
const { setTimeout: sleep } = require('node:timers/promises')
const { startModel } = require('../support/model')
const { until } = require('../world/harness')
const { MODERN, LEGACY, SPAWN, call, failure, startScene } = require('./support')

const FAR = { x: 0.5, y: 64, z: 60.5 }
let model, scene, world, client

const walking = () => until('the bot walks', async () => (await scene.position())[2] > 2)
const read = async (reader, path) => (await reader.readResource({ uri: `echo-loop://${path}` })).contents[0].text

async function assertStopsShort () {
  await until('the bot stands still', async () => {
    const earlier = await scene.position()
    await sleep(400)
    return String(earlier) === String(await scene.position())
  })
  assert.ok((await scene.position())[2] < FAR.z - 10)
}

before(async () => {
  model = await startModel(({ messages }) => messages.at(-1).role === 'tool' ? ['It is done.'] : [{ tool: 'move_to', input: { x: -4, y: 64, z: 0 } }])
  scene = await startScene({ flags: [...model.flags, '--owner', 'Sam'] })
  world = scene.world
  client = await scene.http()
})

after(async () => {
  await scene.stop()
  model.stop()
})

beforeEach(async () => {
  await call(client, 'stop')
  await world.call('teleport', { player: 'Echo', to: SPAWN })
})

for (const transport of ['http', 'stdio']) {
  for (const revision of ['2024-11-05', '2025-03-26', '2025-06-18', LEGACY, MODERN]) {
    test(`${revision} on ${transport} calls a tool`, async () => {
      const peer = await scene[transport](revision)
      assert.equal(peer.getNegotiatedProtocolVersion(), revision)
      assert.match(peer.getInstructions(), /one body/)
      const { content } = await peer.callTool({ name: 'block_at', arguments: { x: '0', y: ' 63', z: 0 } })
      assert.equal(JSON.parse(content[0].text).name, 'grass_block')
      await peer.close()
    })
  }

  for (const revision of [LEGACY, MODERN]) {
    test(`${revision} on ${transport} reports progress, and cancelling stops the body`, async () => {
      const peer = await scene[transport](revision)
      const cancel = new AbortController()
      const figures = []
      const walk = call(peer, 'move_to', FAR, { signal: cancel.signal, onprogress: ({ progress }) => figures.push(progress) })
      await walking()
      await until('two reports of progress', () => figures.length > 1)
      cancel.abort()
      await assert.rejects(walk)
      await assertStopsShort()
      assert.ok(figures.every((figure, i) => i === 0 || figure > figures[i - 1]), String(figures))
    })

    test(`${revision} on ${transport} hears when a watched resource changes`, async () => {
      const peer = await scene[transport](revision)
      const uri = 'echo-loop://inventory'
      let latest = ''
      peer.setNotificationHandler('notifications/resources/updated', async ({ params }) => {
        if (params.uri === uri) latest = await read(peer, 'inventory')
      })
      await world.call('clear', { player: 'Echo' })
      await (revision === MODERN ? peer.listen({ resourceSubscriptions: [uri] }) : peer.subscribeResource({ uri }))
      await world.call('give', { player: 'Echo', item: 'diamond' })
      await until('the update', () => latest.includes('diamond'))
      await peer.close()
    })
  }
}

test('tools say whether they read or destroy, and a lone bot needs no name', async () => {
  const tools = Object.fromEntries((await client.listTools()).tools.map(tool => [tool.name, tool]))
  assert.deepEqual(tools.status.annotations, { readOnlyHint: true, destructiveHint: false })
  assert.deepEqual(tools.forget.annotations, { readOnlyHint: false, destructiveHint: true })
  assert.equal(tools.status.inputSchema.properties.bot, undefined)
  assert.equal(tools['get-position'], undefined)
  for (const tool of Object.values(tools)) assert.equal(tool.outputSchema.type, 'object', tool.name)
})

test('bad arguments are a tool error, and a mistyped tool gets a suggestion', async () => {
  assert.match(await failure(client, 'move_to', { x: 'far', y: 64, z: 0 }), /move_to\(x, y\?, z/)
  assert.match(await failure(client, 'status', { bot: 'Nobody' }), /The bots are: Echo/)
  await assert.rejects(client.callTool({ name: 'inventry' }), { code: -32602, message: /Did you mean inventory/ })
})

test('a job outlives its client, and another client collects the result', async () => {
  const starter = await scene.stdio()
  const { job, state } = await call(starter, 'start_job', { tool: 'move_to', arguments: { x: 0.5, y: 64, z: 8.5 } })
  assert.equal(state, 'running')
  await starter.close()
  const report = await call(client, 'job_status', { job, wait_ms: '55000' })
  assert.equal(report.state, 'done')
  assert.ok(report.result.summary)
  assert.ok((await scene.position())[2] > 6.5)
})

test('a job can be cancelled, and one that cannot start is refused at once', async () => {
  const { job } = await call(client, 'start_job', { tool: 'move_to', arguments: FAR })
  await walking()
  assert.equal((await call(client, 'cancel_job', { job })).state, 'cancelled')
  await assertStopsShort()
  assert.match(await failure(client, 'start_job', { tool: 'obtain' }), /obtain\(item/)
  assert.match(await failure(client, 'job_status', { job: 'job-0' }), /no such job/)
})

test('a client that loses the body to a player is told who took it', async () => {
  const walk = failure(client, 'move_to', FAR)
  await walking()
  await world.call('say', { player: 'Sam', text: 'Echo, come' })
  assert.match(await walk, /Sam/)
})

test('ask_agent hands a goal to the built-in loop', async () => {
  assert.equal((await call(client, 'ask_agent', { message: 'Step a little to the west, please' })).text, 'It is done.')
  assert.ok((await scene.position())[0] < -2)
})

test('events waits for the next line, and says when some were dropped', async () => {
  const { cursor } = await call(client, 'events')
  let after = cursor
  const heard = until('the line', async () => {
    const page = await call(client, 'events', { after, wait_ms: 30000 })
    after = page.cursor
    return page.events.find(event => event.type === 'server_message')
  })
  await world.call('system_chat', { text: 'The server restarts soon' })
  assert.equal((await heard).text, 'The server restarts soon')
  await Promise.all(Array.from({ length: 1100 }, (_, i) => world.call('system_chat', { text: `notice ${i}` })))
  await until('the log overflows', async () => (await call(client, 'events', { after })).dropped > 0)
})

test('logging sends the events at or above the chosen level', async () => {
  const peer = await scene.stdio()
  const messages = []
  peer.setNotificationHandler('notifications/message', ({ params }) => messages.push(params))
  await peer.setLoggingLevel('warning')
  await world.call('system_chat', { text: 'Too quiet to log' })
  await world.call('damage', { player: 'Echo', amount: 1 })
  await until('the harm is logged', () => messages.length > 0)
  assert.deepEqual(messages.map(({ level, logger, data }) => [level, logger, data.type]), [['warning', 'Echo', 'harm']])
})

test('map is a PNG image', async () => {
  const { content, structuredContent } = await client.callTool({ name: 'map' })
  const image = content.find(block => block.type === 'image')
  assert.equal(image.mimeType, 'image/png')
  assert.equal(Buffer.from(image.data, 'base64').toString('latin1', 1, 4), 'PNG')
  assert.equal(structuredContent.png_base64, undefined)
})

test('every resource can be read', async () => {
  await call(client, 'remember', { text: 'The well is north of the barn' })
  await call(client, 'save_skill', { name: 'answer', description: 'Gives the answer', code: 'return 6 * 7' })
  await call(client, 'say', { message: 'Lovely weather' })
  for (const { uri, mimeType } of (await client.listResources()).resources) {
    const [content] = (await client.readResource({ uri })).contents
    assert.equal(content.mimeType, mimeType)
    if (mimeType === 'application/json') assert.equal(typeof JSON.parse(content.text), 'object')
  }
  assert.match(await read(client, 'memory/facts'), /north of the barn/)
  assert.match(await read(client, 'skills/answer'), /6 \* 7/)
  assert.match(await read(client, 'script-api'), /findBlock/)
  await until('the line is in the chat', async () => /Lovely weather/.test(await read(client, 'chat')))
  for (const path of ['nothing', 'skills/nothing', 'status?bot=Nobody']) await assert.rejects(read(client, path), /no such resource/)
})

test('prompts take their arguments, complete them, and name only tools that exist', async () => {
  const names = (await client.listTools()).tools.flatMap(tool => [tool.name, ...Object.keys(tool.inputSchema.properties)])
  const texts = [client.getInstructions()]
  for (const prompt of (await client.listPrompts()).prompts) {
    const given = Object.fromEntries(prompt.arguments.filter(({ required }) => required).map(({ name }) => [name, 'GIVEN']))
    const { text } = (await client.getPrompt({ name: prompt.name, arguments: given })).messages[0].content
    assert.equal(text.includes('GIVEN'), Object.keys(given).length > 0)
    assert.doesNotMatch(text, /[{}]/)
    texts.push(text)
  }
  for (const word of texts.join(' ').match(/\w+_\w+/g)) assert.ok(names.includes(word), word)
  await assert.rejects(client.getPrompt({ name: 'gather' }), /needs the argument "item"/)
  const { completion } = await client.complete({ ref: { type: 'ref/prompt', name: 'gather' }, argument: { name: 'item', value: 'Iron Pick' } })
  assert.deepEqual(completion.values, ['iron_pickaxe'])
})
