// A scripted chat-completions server, for JavaScript tests and benchmarks.
const { once } = require('node:events')
const http = require('node:http')
const { json } = require('node:stream/consumers')

/**
 * `respond(body)` gives the reply's parts, or yields them one at a time: a string is text,
 * `{ thought }` is reasoning, and `{ tool, input }` is a call.
 */
async function startModel (respond) {
  const requests = []
  let key
  const server = http.createServer(async (request, response) => {
    if (request.method === 'GET') {
      response.statusCode = request.url === '/v1/models' ? 200 : 404
      return response.end(JSON.stringify({ data: [{ id: 'scripted' }] }))
    }
    const body = await json(request)
    if (request.url !== '/v1/chat/completions') return response.writeHead(404).end()
    if (key && request.headers.authorization !== `Bearer ${key}`) return response.writeHead(401).end()
    const record = { body, headers: request.headers, arrived: Date.now() }
    requests.push(record)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    const send = chunk => response.write(`data: ${JSON.stringify(chunk)}\n\n`)
    let calls = 0
    for await (const part of respond(body)) {
      const call = () => ({ index: calls, id: `call_${requests.length}_${calls++}`, type: 'function', function: { name: part.tool, arguments: JSON.stringify(part.input) } })
      const delta = part.tool ? { tool_calls: [call()] } : part.thought ? { reasoning_content: part.thought } : { content: part }
      send({ choices: [{ index: 0, delta }] })
    }
    send({ choices: [{ index: 0, delta: {}, finish_reason: calls ? 'tool_calls' : 'stop' }] })
    record.answered = Date.now()
    response.end('data: [DONE]\n\n')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${server.address().port}/v1`
  /** As with some providers, its list of models stays open to any key. */
  const requireKey = wanted => { key = wanted }
  return { url, requests, requireKey, flags: ['--llm-url', url, '--llm-model', 'scripted'], stop: () => server.close().closeAllConnections() }
}

module.exports = { startModel }
