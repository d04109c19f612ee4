// @ts-check
// The least that an outside agent must do: connect, act and end. In place of thinking, this one plays the task's scripted right answer.
//   scripts/eval --agent 'node tests/eval/example-agent.js' everyday
const { Client, StreamableHTTPClientTransport } = require('@modelcontextprotocol/client')
const { loadTasks } = require('./tasks')

async function main () {
  const { ECHO_LOOP_MCP_URL: url = '', ECHO_LOOP_TOKEN: token, EVAL_TASK: id = '' } = process.env
  const client = new Client({ name: 'example-agent', version: '1' })
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }))
  for (const step of loadTasks([id])[0].right) {
    const call = typeof step === 'string' ? { name: 'say', arguments: { message: step } } : { name: step.tool, arguments: { ...step.arguments } }
    console.log(JSON.stringify((await client.callTool(call)).content))
  }
  await client.close()
}

main()
