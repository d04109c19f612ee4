// A script is the body of an async function. Await actions: each ends when the server confirms it, or throws.
// It has no files, network or events. script_api has the topics 'tools' and 'skills' too.
declare const bot: Bot
declare const mcData: McData
declare const tools: Record<string, (input?: object) => Promise<any>> // await tools.obtain({item: 'torch', count: 4})
declare const skills: Record<string, (args?: object) => Promise<any>> // a saved skill; gives what it returned
declare const args: Record<string, any> // a skill's arguments
declare const console: Record<'log' | 'info' | 'warn' | 'error' | 'debug', (...values: unknown[]) => void>
declare const goals: Record<string, new (...args: any[]) => Goal>
declare function sleep(ms: number): Done
declare function setTimeout(callback: () => void, ms?: number): number
declare function setInterval(callback: () => void, ms?: number): number
declare function clearTimeout(id: number): void
declare function clearInterval(id: number): void
declare function require(name: 'vec3' | 'minecraft-data' | 'mineflayer-pathfinder'): any

declare function mineBlock(bot: Bot, block: string, count?: number): Promise<object>
declare function craftItem(bot: Bot, item: string, times?: number): Promise<object> // 1 time makes 4 planks
declare function smeltItem(bot: Bot, item: string, fuel?: string, count?: number): Promise<object> // picks its own fuel
declare function placeItem(bot: Bot, item: string, position: Point): Promise<object>
declare function killMob(bot: Bot, mob: string): Promise<object>
declare function exploreUntil<T>(bot: Bot, direction: Point, seconds: number, found: () => T): Promise<T | null> // walks as goto does

type Done = Promise<void>
type Point = { x: number, y: number, z: number }
type Kind = number | string | { name: string } // an id, a name or an entry. Generic ones work: 'log', 'planks', 'ore'
type Entry = { id: number, name: string, displayName: string, [fact: string]: any }
type Search = {
  matching: Kind | Kind[] | ((block: Block) => boolean)
  maxDistance?: number // 16; at most 128
  count?: number // 1
  point?: Point
  useExtraInfo?: boolean | ((block: Block) => boolean)
}

interface Bot {
  username: string
  version: string
  registry: McData
  world: { getBlock(position: Point): Block | null }
  entity: Entity
  entities: Record<number, Entity>
  players: Record<string, { username: string, entity: Entity | null }>
  health: number
  food: number
  game: { dimension: string, gameMode: string }
  time: { timeOfDay: number, isDay: boolean }
  heldItem: Item | null
  inventory: Inventory
  pathfinder: Pathfinder
  collectBlock: { collect(blocks: Block | Block[]): Done }
  pvp: { attack(entity: Entity): Done, stop(): void } // fights the nearest of its kind to the end
  blockAt(position: Point): Block | null // null if not loaded
  findBlocks(search: Search): Vec3[] // nearest first
  findBlock(search: Search): Block | null
  nearestEntity(filter?: (entity: Entity) => boolean): Entity | null
  canDigBlock(block: Block): boolean
  dig(block: Block): Done // picks the best tool
  stopDigging(): void
  placeBlock(reference: Block, face: Point): Done // the held item
  activateBlock(block: Block): Done
  activateEntity(entity: Entity): Done // with the held item
  useOn(entity: Entity): Done
  fish(): Done // one catch
  equip(item: Kind, destination?: 'hand' | 'off-hand' | 'head' | 'torso' | 'legs' | 'feet'): Done
  consume(): Done
  toss(item: Kind, metadata: null, count?: number): Done
  tossStack(item: Item): Done
  attack(entity: Entity): Done // one blow
  lookAt(position: Point): Done
  look(yaw: number, pitch: number): Done
  activateItem(offHand?: boolean): Done
  deactivateItem(): Done
  sleep(): Done // in the nearest bed
  chat(message: string): Done // never a /command
  whisper(player: string, message: string): Done
  waitForTicks(ticks: number): Done
  on(event: BotEvent, listener: Listener): void // for an owner's script, while it runs
  once(event: BotEvent, listener: Listener): void
  off(event: BotEvent, listener: Listener): void
  removeListener(event: BotEvent, listener: Listener): void
  loadPlugin(plugin: unknown): void // ignored
}

type BotEvent = 'chat' | 'whisper' | 'messagestr' | 'health' | 'death' | 'spawn' | 'end' | 'playerJoined' | 'playerLeft'
type Listener = (...values: any[]) => void

interface Inventory {
  slots: (Item | null)[]
  items(): Item[]
  count(item: Kind): number
  findInventoryItem(item: Kind): Item | null
  emptySlotCount(): number
}

interface Pathfinder {
  goto(goal: Goal): Done // with no plain route, digs or builds one in natural ground
  setGoal(goal: Goal | null): void // walks there once, while the script goes on
  stop(): void
  isMoving(): boolean
  setMovements(movements: Movements): void // canDig = false: walks change no block
}

type Goal = GoalBlock | GoalNear | GoalXZ | GoalNearXZ | GoalFollow | GoalGetToBlock | GoalLookAtBlock
declare class GoalBlock { constructor(x: number, y: number, z: number) } // beside it, if it is solid
declare class GoalNear { constructor(x: number, y: number, z: number, range: number) }
declare class GoalXZ { constructor(x: number, z: number) }
declare class GoalNearXZ { constructor(x: number, z: number, range: number) }
declare class GoalFollow { constructor(entity: Entity, range: number) }
declare class GoalGetToBlock { constructor(x: number, y: number, z: number) }
declare class GoalLookAtBlock { constructor(position: Point, world?: unknown) } // within reach
declare class Movements { constructor(bot?: Bot, data?: McData); canDig: boolean }

interface Block {
  name: string
  displayName: string
  type: number
  stateId: number
  position: Vec3
  boundingBox: 'block' | 'empty'
  hardness: number
  diggable: boolean
  metadata: number // a crop's age, a fluid's level
  getProperties(): Record<string, string | number | boolean>
  canHarvest(itemType: number | null): boolean
}

interface Item {
  name: string
  displayName: string
  type: number
  count: number
  slot: number
  stackSize: number
}

interface Entity {
  id: number
  name: string
  displayName: string
  type: 'player' | 'hostile' | 'animal' | 'mob' | 'other'
  username?: string
  position: Vec3
  yaw: number // radians
  pitch: number
  height: number
  onGround: boolean
  health?: number
  isValid: boolean
}

interface McData {
  blocksByName: Record<string, Entry>
  itemsByName: Record<string, Entry>
  entitiesByName: Record<string, Entry>
  foodsByName: Record<string, Entry>
  blocks: Record<number, Entry>
  items: Record<number, Entry>
  foods: Record<number, Entry>
  blocksArray: Entry[]
  itemsArray: Entry[]
  entitiesArray: Entry[]
  foodsArray: Entry[]
}

declare class Vec3 {
  constructor(x: number, y: number, z: number)
  x: number
  y: number
  z: number
  offset(dx: number, dy: number, dz: number): Vec3
  plus(other: Point): Vec3
  minus(other: Point): Vec3
  scaled(factor: number): Vec3
  floored(): Vec3
  rounded(): Vec3
  unit(): Vec3
  abs(): Vec3
  min(other: Point): Vec3
  max(other: Point): Vec3
  cross(other: Point): Vec3
  clone(): Vec3
  dot(other: Point): number
  norm(): number
  distanceTo(other: Point): number
  distanceSquared(other: Point): number
  xzDistanceTo(other: Point): number
  manhattanDistanceTo(other: Point): number
  equals(other: Point, error?: number): boolean
  toArray(): number[]
  toString(): string
  // These change the vector:
  set(x: number, y: number, z: number): this
  update(other: Point): this
  translate(dx: number, dy: number, dz: number): this
  add(other: Point): this
  subtract(other: Point): this
  scale(factor: number): this
  floor(): this
  round(): this
  normalize(): this
}
