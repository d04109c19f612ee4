// The settings that the page offers.

/**
 * @typedef {object} Field
 * @property {string} key Dotted, as in the file.
 * @property {string} label
 * @property {'text' | 'long' | 'number' | 'names' | 'switch' | 'secret' | string[]} kind A list of strings is a choice.
 * @property {string} [hint]
 */

/** @param {string} key @param {string} label @param {Field['kind']} kind @param {string} [hint] @returns {Field} */
const field = (key, label, kind, hint) => ({ key, label, kind, hint })

export const OWNERS = field('owners', 'Owners', 'names', 'Minecraft names or UUIDs. They can do everything.')
export const MODEL = [
  field('model.url', 'URL', 'text', 'Such as https://api.openai.com/v1, or http://localhost:11434/v1 for Ollama.'),
  field('model.model', 'Model name', 'text'),
  field('model.api', 'API', ['', 'chat', 'responses', 'anthropic']),
  field('api_key', 'API key', 'secret', 'It is stored sealed, and only ever sent to that URL.'),
]

/** @type {Record<string, Field[]>} */
export const SECTIONS = {
  Model: [...MODEL, field('no_llm', 'Use no model', 'switch')],
  Server: [
    field('server', 'Address', 'text'),
    field('username', 'Bot’s name', 'text'),
    field('account', 'Account', ['offline', 'microsoft'], 'Run “echo-loop login” first for Microsoft.'),
    field('world', 'World', 'text', 'Whose memories to use. Leave it empty for one world for each host.'),
  ],
  Roles: [OWNERS, field('friends', 'Friends', 'names', 'They can give orders. Everyone else can only talk.')],
  Persona: [
    field('agent.persona', 'Character', 'long'),
    field('agent.language', 'Language', 'text', 'Leave it empty to answer in the player’s.'),
    field('agent.plan_mode', 'Ask before carrying out a plan', 'switch'),
  ],
  Reflexes: [
    field('game.reflexes.eat', 'Eat when hungry', 'switch'),
    field('game.reflexes.defend', 'Fight back', 'switch'),
    field('game.reflexes.flee', 'Flee from creepers, and at low health', 'switch'),
    field('game.reflexes.escape', 'Leave lava, fire and deep water', 'switch'),
    field('game.reflexes.armour', 'Wear the best armour', 'switch'),
    field('game.reflexes.pick_up', 'Pick up nearby drops', 'switch'),
    field('game.reflexes.look', 'Look at whoever speaks', 'switch'),
  ],
  Limits: [
    field('limits.daily_calls', 'Model calls a day', 'number'),
    field('limits.daily_tokens', 'Tokens a day', 'number'),
    field('limits.steps', 'Model calls in a turn', 'number'),
    field('limits.turn_tokens', 'Tokens in a turn', 'number'),
    field('limits.turn_seconds', 'Seconds of thinking in a turn', 'number'),
  ],
}

/** @param {number} index @returns {Field[]} Those of one bot in `[[bots]]`. */
export function botFields(index) {
  const hint = 'Leave it empty to use the shared one.'
  return [
    field(`bots.${index}.persona`, 'Character', 'long', hint),
    field(`bots.${index}.owners`, 'Owners', 'names', hint),
    field(`bots.${index}.friends`, 'Friends', 'names', hint),
  ]
}

/** @param {string} key @returns {string} */
export const labelOf = (key) => Object.values(SECTIONS).flat().find((field) => field.key === key)?.label ?? key
