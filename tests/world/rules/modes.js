// Game modes.

/** By the protocol's number. */
const GAME_MODES = ['survival', 'creative', 'adventure', 'spectator']
/** The flags are invulnerable (1), flying (2), may fly (4) and builds at once (8). */
const ABILITIES = { survival: 0, creative: 13, adventure: 0, spectator: 7 }

const mayBuild = player => player.gameMode === 'survival' || player.gameMode === 'creative'
/** Such a player also needs no food or air, may fly, and is left alone by monsters. */
const isInvulnerable = player => player.gameMode === 'creative' || player.gameMode === 'spectator'

function sendAbilities (player) {
  player.send('abilities', { flags: ABILITIES[player.gameMode], flyingSpeed: 0.05, walkingSpeed: 0.1 })
}

function setGameMode (player, mode) {
  const number = GAME_MODES.indexOf(mode)
  if (number < 0) throw new Error(`no game mode is named ${mode}`)
  player.gameMode = mode
  sendAbilities(player)
  for (const other of player.world.players) other.send('player_info', { action: { update_game_mode: true }, data: [{ uuid: player.uuid, gamemode: number }] })
  player.send('game_state_change', { reason: 'change_game_mode', gameMode: number })
}

module.exports = { GAME_MODES, mayBuild, isInvulnerable, sendAbilities, setGameMode }
