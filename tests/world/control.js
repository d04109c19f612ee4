// The operations by which a test sets the scene and reads what happened.
const { randomUUID } = require('node:crypto')
const { setTimeout: sleep } = require('node:timers/promises')
const { applySilence, pushResourcePack } = require('./connection')
const { bare, blockOf, parseState, textTag } = require('./data')
const { treeBlocks } = require('./land/terrain')
const { reconfigure, refresh, transfer, teleportBetweenPings } = require('./proxying')
const { setEffect } = require('./rules/attributes')
const { setLevel } = require('./rules/benches')
const { setWhole, whyForbidden } = require('./rules/blocks')
const chat = require('./rules/chat')
const { swing } = require('./rules/combat')
const { containerAt } = require('./rules/containers')
const { enchantmentsOf, withEnchantments } = require('./rules/enchantments')
const { stack, sized, stackSize } = require('./rules/items')
const { setGameMode } = require('./rules/modes')
const { look, sneak } = require('./rules/movement')
const { potion, potionIn } = require('./rules/potions')
const { cellsBetween } = require('./space')
const { RECORDS } = require('./world')

/** How long a change waits for a client that does not answer. */
const CATCH_UP_MS = 10000

const listed = slots => slots.flatMap((item, slot) => item ? [{ slot, name: item.name, count: item.count, damage: item.damage, ...details(item) }] : [])

function details (item) {
  const enchantments = enchantmentsOf(item)
  const customName = item.components.find(component => component.type === 'custom_name')?.data.value.text?.value
  return { ...Object.keys(enchantments).length > 0 && { enchantments }, potion: potionIn(item), custom_name: customName }
}

function described ({ item, count = 1, damage, enchantments, name, potion: contents, components = [] }) {
  const plain = contents ? potion(contents, item) : stack(item, count, damage, [...components, ...name ? [{ type: 'custom_name', data: textTag(name) }] : []])
  return sized(enchantments ? withEnchantments(plain, enchantments) : plain, count)
}

function lookups (world) {
  const need = (found, problem) => {
    if (!found) throw new Error(problem)
    return found
  }
  const level = (name = world.home.name) => need(world.levels[bare(name)], `no dimension is named ${name}`)
  const who = name => need(world.findPlayer(name), `${name} is not online`)
  return {
    level,
    who,
    puppet: name => need(!who(name).client && who(name), `${name} is not a puppet`),
    container: (at, dimension) => need(containerAt(level(dimension), at), `there is no container at ${at}`),
    entity: id => need(typeof id === 'string' ? world.findPlayer(id) : world.entities.get(id), `there is no entity ${id}`)
  }
}

function readings (world) {
  const { who, level, container } = lookups(world)
  const record = name => ({ player }) => world.records[name].filter(entry => !player || (entry.player ?? entry.from) === player)
  return {
    ...Object.fromEntries(RECORDS.map(name => [name, record(name)])),
    connections: () => world.connections,
    stand_ins: () => world.save?.standIns() ?? {},
    time: () => world.time % 24000,
    players: () => world.players.map(player => player.username),
    inventory: ({ player }) => listed(who(player).inventory.slots.with(0, null)),
    container: ({ at, dimension }) => listed(container(at, dimension).slots),
    block ({ at, dimension }) {
      const { name, properties } = level(dimension).block(at)
      return { name, properties }
    },
    /** The solid blocks over the head of someone who stands at a point, lowest first. */
    blocks_above ({ at: [x, y, z], dimension }) {
      const land = level(dimension)
      const blocks = [...cellsBetween([x, y + 2, z], [x, land.minY + land.height, z])].map(cell => land.block(cell))
      return blocks.filter(block => block.shapes.length > 0).map(block => block.name)
    },
    count_blocks ({ from, to, block, dimension }) {
      let count = 0
      for (const cell of cellsBetween(from, to)) if (level(dimension).block(cell).name === bare(block)) count++
      return count
    },
    player ({ player: name }) {
      const { id, uuid, position, yaw, pitch, health, food, air, deaths, ...player } = who(name)
      const state = { burning: player.fireTicks > 0, sleeping: Boolean(player.bed), sneaking: player.sneaking, logged_in: player.loggedIn, game_mode: player.gameMode, experience: player.experience ?? 0 }
      const client = { has_loaded: player.hasLoaded, has_chat_key: Boolean(player.chain) }
      return { id, uuid, position, yaw, pitch, health, food, air, deaths, dimension: player.level.name, held: player.inventory.held?.name, ...state, ...client }
    },
    /** The farthest that a client has moved in one of its ticks, since this was last asked. */
    longest_stride ({ player }) {
      const { longestStride } = who(player)
      who(player).longestStride = 0
      return longestStride
    },
    entities: () => [...world.entities.values()].filter(entity => entity.health > 0).map(({ id, type, position, health, username, item, baby, shorn, owner, holder }) =>
      ({ id, name: type.name, position, health, username, baby, shorn, owner: owner?.username, leashed: Boolean(holder), item: item?.name, count: item?.count }))
  }
}

/** These return at once, so that a test can time the answer or send a burst. */
function speech (world) {
  const { who } = lookups(world)
  return {
    say: ({ player, text, to }) => to ? chat.whisper(who(player), to, text) : chat.say(who(player), text),
    /** What the session service would tell the server of an account that has joined. */
    vouch ({ name, uuid, hash }) {
      world.vouched.set(`${name} ${hash}`, uuid.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12})$/, '$1-$2-$3-$4-$5'))
    },
    system_chat: ({ text, action_bar: actionBar }) => world.players.forEach(player => player.tell(text, actionBar)),
    disguised_chat: ({ sender, text, type, target }) => world.players.forEach(player => chat.sendDisguised(player, sender, text, type, target))
  }
}

function changes (world) {
  const { who, puppet, level, container, entity } = lookups(world)
  return {
    configure (settings) {
      const unknown = Object.keys(settings).find(key => !(key in world.settings))
      if (unknown) throw new Error(`no setting is named ${unknown}`)
      Object.assign(world.settings, settings)
      if ('silent' in settings) applySilence(world)
      if ('daylight_cycle' in settings) world.setTime(world.time)
    },
    set_time: ({ ticks }) => world.setTime(ticks),
    set_block: ({ at, block, dimension }) => setWhole(level(dimension), at, parseState(block)),
    fill ({ from, to, block, dimension }) {
      const state = parseState(block)
      for (const cell of cellsBetween(from, to)) level(dimension).set(cell, state)
    },
    tree ({ at, wood = 'oak', height = 5 }) {
      for (const [cell, state] of treeBlocks(at, wood, height)) if (level().block(cell).name === 'air') level().set(cell, state)
    },
    stock ({ at, item, count = 1, slot, dimension }) {
      const { slots } = container(at, dimension)
      for (let left = count; left > 0; left -= stackSize(stack(item))) {
        const free = slot ?? slots.indexOf(null)
        if (free < 0) throw new Error(`the container at ${at} is full`)
        slots[free] = stack(item, Math.min(left, stackSize(stack(item))))
      }
    },
    give ({ player, slot, ...what }) {
      const { inventory } = who(player)
      const given = described(what)
      if (slot != null) inventory.slots[slot] = given
      else if (given && inventory.add(given)) throw new Error(`${player} has no room for ${given.count} ${given.name}`)
    },
    clear ({ player }) {
      who(player).inventory.slots.fill(null)
    },
    effect: ({ player, effect, level = 1, ticks }) => setEffect(who(player), effect, level, ticks),
    set_game_mode: ({ player, mode }) => setGameMode(who(player), mode),
    teleport: ({ player, to }) => who(player).teleport(to),
    change_dimension: ({ player, dimension }) => who(player).changeDimension(level(dimension)),
    set_vitals ({ player: name, health, food, air, fire_ticks: fireTicks }) {
      const player = who(name)
      if (health <= 0) player.hurt(player.health, 'generic_kill')
      else if (health != null) player.setHealth(health)
      if (food != null) Object.assign(player, { food, saturation: 0, exhaustion: 0 })
      Object.assign(player, { air: air ?? player.air, fireTicks: fireTicks ?? player.fireTicks })
    },
    damage ({ player, amount, by, cause }) {
      const attacker = by == null ? undefined : entity(by)
      entity(player).hurt(amount, cause ?? (attacker ? `${attacker.username ? 'player' : 'mob'}_attack` : 'generic'), attacker)
    },
    kill ({ player }) {
      entity(player).hurt(entity(player).health, 'generic_kill')
    },
    /** A merchant's `offers` are each `{price: [item, item?], goods: item, uses}`, with items as for `give`. */
    summon ({ kind, at, dimension, owner, offers = [], ...options }) {
      const trades = offers.map(({ price, goods, uses = 12 }) => ({ price: price.map(described), goods: described(goods), uses: 0, maxUses: uses }))
      return world.summon(level(dimension), kind, at, { ...options, offers: trades, owner: owner && who(owner) }).id
    },

    set_level: ({ player, level }) => setLevel(who(player), level),

    /** A plugin's menu. Each click in it is cancelled, and noted in `answers`. */
    open_menu ({ player, title, items }) {
      who(player).inventory.openWindow('menu', { title, own: Array.from({ length: 27 }, (_, slot) => items[slot] ? described(items[slot]) : null) })
    },

    remove_entity: ({ id }) => entity(id).remove(),
    drop_item: ({ at, item, count, dimension }) => world.drop(level(dimension), at, stack(item, count)).id,
    /** One that is `verified` has the kind of UUID that an account has. */
    add_puppet ({ name, at, verified }) {
      world.join(name, null, at, verified ? randomUUID() : undefined)
    },
    walk: ({ player, to }) => puppet(player).walk(to),
    look: ({ player, yaw, pitch }) => look(puppet(player), yaw, pitch),
    sneak: ({ player, sneaking = true }) => sneak(puppet(player), sneaking),
    /** Others see what they would of a real player: the block in hand, the swing, and then the block in place. */
    place ({ player, at, block }) {
      const [builder, state] = [puppet(player), parseState(block)]
      const reason = whyForbidden(builder, at)
      if (reason) throw new Error(`${player} cannot place at ${at}: ${reason}`)
      builder.inventory.slots[builder.inventory.handSlot()] = stack(blockOf(state).name.replace('wall_', ''))
      world.flush()
      swing(builder)
      setWhole(builder.level, at, state)
      world.record('placed', { player: builder.username, block: blockOf(state).name, at })
    },
    reconfigure: ({ player }) => reconfigure(who(player)),
    refresh: ({ player }) => refresh(who(player)),
    transfer: ({ player, host = '127.0.0.1', port, ticket = '' }) => transfer(who(player), host, port, ticket),
    teleport_between_pings: ({ player, to }) => teleportBetweenPings(who(player), to),
    send_bytes: ({ player, bytes }) => who(player).client.writeRaw(Buffer.from(bytes)),
    kick: ({ player, reason = 'Kicked' }) => who(player).kick(reason),
    push_resource_pack: ({ player, required = true }) => pushResourcePack(world, who(player).client, required)
  }
}

function staged (world, change) {
  world.staging = true
  try {
    return change()
  } finally {
    world.staging = false
  }
}

/** Every operation by name. A change returns once the clients have seen it. */
function operations (world) {
  const settled = change => async args => {
    const result = await staged(world, () => change(args))
    world.flush()
    const patience = new AbortController()
    await Promise.race([Promise.all(world.players.map(player => player.caughtUp())), sleep(CATCH_UP_MS, null, { signal: patience.signal })])
    patience.abort()
    return result
  }
  return { ...readings(world), ...speech(world), ...Object.fromEntries(Object.entries(changes(world)).map(([name, change]) => [name, settled(change)])) }
}

module.exports = { operations }
