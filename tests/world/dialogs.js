// A login plugin's form, which holds a client in configuration until it is answered.
const nbt = require('prismarine-nbt')
const { data, textTag } = require('./data')
const { next } = require('./login')

// The game puts a length before the payload, which minecraft-data leaves out.
data.protocol.types.packet_common_custom_click_action = ['container', [{ name: 'id', type: 'string' }, { name: 'payload', type: 'ByteArray' }]]

const button = (label, id) => ({ label, action: { type: 'minecraft:dynamic/custom', id, additions: { form: 'login' } } })
const LOGIN_FORM = {
  type: 'minecraft:multi_action',
  title: { text: 'Log in to play' },
  inputs: [{ type: 'minecraft:text', key: 'secret', label: 'Password' }],
  actions: [button('Cancel', 'practice:cancel'), button('Log in', 'practice:submit')]
}

/** The payload's compound has no name, which the parser expects. */
const fieldsOf = payload => nbt.simplify(nbt.parseUncompressed(Buffer.concat([payload.subarray(0, 1), Buffer.alloc(2), payload.subarray(1)])))

/** `dialog` is `login`, or a dialog of the test's own, which no answer gets past. */
async function holdBehindDialog (world, client, dialog) {
  client.write('show_dialog', { dialog: textTag(dialog === 'login' ? LOGIN_FORM : dialog) })
  const { id, payload } = await next(client, 'custom_click_action')
  const { form, secret } = fieldsOf(payload)
  client.gavePassword = id === 'practice:submit' && form === 'login' && secret === world.settings.password
  if (!client.gavePassword) world.kick(client, 'Wrong password!')
}

module.exports = { holdBehindDialog }
