// What the process sends to the page. `node tests/dashboard/types.js` writes this file from the Rust types.

export type FeedItem = {
  id: number
  time: string
  bot: string
} & FeedItem1
export type FeedItem1 =
  | {
      kind: 'event'
      data: Event
    }
  | {
      kind: 'turn'
      data: TurnEvent
    }
  | {
      kind: 'order_started'
      data: Order
    }
  | {
      kind: 'order'
      data: OrderResult
    }
  | {
      kind: 'console'
      data: {
        text: string
      }
    }
  | {
      kind: 'reply'
      data: {
        text: string
      }
    }
  | {
      kind: 'question'
      data: Question
    }
  | {
      kind: 'erased'
      data: {
        ids: number[]
      }
    }
export type Event =
  | (ChatLine & {
      type: 'chat'
    })
  | {
      type: 'server_message'
      text: string
    }
  | {
      type: 'said'
      text: string
      to: string | null
    }
  | {
      type: 'spawn'
      position: Position
      dimension: string
    }
  | {
      type: 'harm'
      health: number
      lost: number
      cause: string | null
    }
  | {
      type: 'death'
      position: Position
      message: string
    }
  | {
      type: 'offline'
      reason: string
    }
  | {
      type: 'player_joined'
      player: string
    }
  | {
      type: 'player_left'
      player: string
    }
  | {
      type: 'job_started'
      tool: string
      by: string
    }
  | {
      type: 'job_ended'
      tool: string
      by: string
      ok: boolean
      outcome: string
    }
  | {
      type: 'reflex'
      action: string
    }
  | {
      type: 'notice'
      text: string
    }
export type Proof = 'uuid' | 'format' | 'guess'
export type TurnEvent = {
  turn: number
} & TurnEvent1
export type TurnEvent1 =
  | {
      type: 'started'
      by: string
      goal: string
    }
  | {
      type: 'observed'
      text: string
    }
  | {
      type: 'steered'
      text: string
    }
  | {
      type: 'step'
      step: number
    }
  | {
      type: 'reasoning'
      delta: string
    }
  | {
      type: 'text'
      delta: string
    }
  | {
      type: 'retry'
      reason: string
      seconds: number
    }
  | {
      type: 'tool_call'
      name: string
      arguments: string
      role: Role
    }
  | {
      type: 'tool_result'
      name: string
      ok: boolean
      output: string
    }
  | {
      type: 'compacted'
      layer: string
    }
  | {
      type: 'reflecting'
    }
  | (Report & {
      type: 'ended'
    })
export type Role = 'guest' | 'friend' | 'owner'
export type Outcome = 'answered' | 'stopped' | 'limit' | 'failed'
export type OrderOutcome = 'done' | 'stopped' | 'refused' | 'failed'
export type Unconfirmed = Guarded[]
export type Table = 'episodes' | 'facts' | 'places' | 'skills'
export type Kind = 'lesson' | 'passage' | 'summary' | 'own'

export interface Answers {
  state: AppState
  feed: FeedItem
  notices: Notices
  settings: Settings
  'test-model': ModelVerdict
  lan: OpenWorld[]
  schematic: SchematicFile
  ground: BlockPos
  list: Page
  stats: Stats
  'preview-forget-player': Preview
  'forget-player': Forgotten
}
export interface AppState {
  server: string
  world: string
  no_llm: boolean
  model_problem: string | null
  claim_code: string | null
  name_codes: NameCode[]
  question: Question | null
  questions: Question[]
  places: Place[]
  bots: BotState[]
}
export interface NameCode {
  player: string
  command: string
}
export interface Question {
  id: number
  bot: string
  text: string
}
export interface Place {
  name: string
  position: Position
  dimension: string
  protected_radius: number | null
  note: string | null
}
export interface Position {
  x: number
  y: number
  z: number
}
export interface BotState {
  name: string
  owners: string[]
  status: BotStatus
  snapshot: Snapshot | null
  path: BlockPos[]
  closed_land: Square[]
  job: Activity | null
  mind: AgentState
}
export interface BotStatus {
  online: boolean
  reason?: string | null
  [k: string]: unknown
}
export interface Snapshot {
  me: EntityInfo
  health: number
  food: number
  dimension: string
  game_mode: string
  time_of_day: number
  inventory: ItemStack[]
  selected_slot: number
  players: string[]
  entities: EntityInfo[]
}
export interface EntityInfo {
  id: number
  name: string
  category: string
  username: string | null
  position: Position
  yaw: number
  pitch: number
  on_ground: boolean
  health: number | null
}
export interface ItemStack {
  id: number
  name: string
  count: number
  slot: number
}
export interface BlockPos {
  x: number
  y: number
  z: number
}
export interface Square {
  centre: BlockPos
  radius: number
}
export interface Activity {
  tool: string
  by: string
  since: string
  standing: boolean
  progress: string | null
}
export interface AgentState {
  model: string | null
  turns: TurnState[]
  queued: number
  goal: string | null
  plan: Plan | null
  plan_mode: boolean
  budget: Usage
}
export interface TurnState {
  id: number
  by: string
  goal: string
  steps: number
  tokens: number
}
export interface Plan {
  steps: string[]
  done: number
}
export interface Usage {
  calls: number
  tokens: number
  daily_calls: number
  daily_tokens: number
}
export interface ChatLine {
  sender: string
  uuid: string | null
  proof: Proof
  text: string
  whisper: boolean
}
export interface Report {
  text: string
  outcome: Outcome
  steps: number
  tokens: number
  changes?: string | null
  offer?: string | null
}
export interface Order {
  by: string
  line: string
  tool: string
  arguments: unknown
}
export interface OrderResult {
  started: number
  by: string
  line: string
  tool: string
  arguments: unknown
  ok: boolean
  outcome: OrderOutcome
  output: string
  milliseconds: number
}
export interface Notices {
  key_reminder: string | null
  unconfirmed: Unconfirmed
  awaiting_restart: string[]
  problem: string | null
}
export interface Guarded {
  line: string
  digest: string
}
export interface Settings {
  file: string
  config: {
    [k: string]: unknown
  }
  set_by_flags: string[]
  awaiting_restart: string[]
  has_api_key: boolean
  has_key_variable: boolean
  model_awaits_confirmation: boolean
  granted: Grant[]
}
export interface Grant {
  name: string
  uuid: string | null
  role: Role
  by: string | null
}
export interface ModelVerdict {
  verdict: string
}
export interface OpenWorld {
  name: string
  address: string
}
export interface SchematicFile {
  name: string
}
export interface Page {
  records: Record[]
  total: number
}
export interface Record {
  id: string
  table: Table
  text: string
  time: string
  world?: string | null
  player?: string | null
  private?: boolean
  public?: boolean
  role?: Role | null
  importance: number
  position?: Position | null
  present?: string[]
  kind?: Kind | null
  source?: string | null
  superseded_by?: string | null
  request?: string | null
  data?: {
    [k: string]: unknown
  } | null
}
export interface Stats {
  total: number
  tables: Counts
  days: Day[]
  worlds: string[]
  players: string[]
  embeddings: string
  without_vector: number
  files: number
  bytes: number
}
export interface Counts {
  episodes: number
  facts: number
  places: number
  skills: number
}
export interface Day {
  day: string
  episodes: number
  facts: number
  places: number
  skills: number
}
export interface Preview {
  total_erased: number
  erased: Record[]
  total_kept: number
  kept: Record[]
}
export interface Forgotten {
  forgotten: number
}

export interface Tools {
  build: {
    summary: string
    placed: number
    name?: string | null
    from?: ({
      [k: string]: never
    } | null) & {
      x: number
      y: number
      z: number
    }
    to?: ({
      [k: string]: never
    } | null) & {
      x: number
      y: number
      z: number
    }
    materials?: (unknown[] | null) &
      {
        name: string
        count: number
        have: number
        stand_in?: string | null
      }[]
    removes?: (unknown[] | null) &
      {
        name: string
        count: number
      }[]
    seconds?: number | null
    png_base64?: string | null
  }
  find_blocks: {
    blocks: {
      x: number
      y: number
      z: number
      name: string
    }[]
  }
  list_jobs: {
    jobs: {
      job: string
      tool: string
      arguments: {
        [k: string]: unknown
      }
      by: string
      state: 'queued' | 'running' | 'paused' | 'done' | 'failed' | 'cancelled'
      progress: string | null
      result: {
        [k: string]: never
      } | null
      error: string | null
      kind: 'cancelled' | 'timed_out' | 'failed' | 'invalid' | 'denied' | 'offline' | 'busy' | 'died' | null
    }[]
  }
  list_standing_orders: {
    orders: {
      name: string
      when: string
      tool: string
      arguments: {
        [k: string]: unknown
      }
      by: string
      paused: boolean
      last_error: string | null
    }[]
    summary: string
  }
  map: {
    png_base64: string
    left: number
    top: number
    scale: number
    size: number
  }
  run_script: {
    value: unknown
    logs: string[]
    summary: string
  }
  save_skill: {
    name: string
    version: number
    parameters: string[]
    summary: string
  }
  schematics: {
    folder?: string | null
    schematics: {
      name: string
      bytes: number
    }[]
    designs: {
      name: string
      description: string
      /**
       * @minItems 3
       * @maxItems 3
       */
      size: (unknown[] | null) & [number, number, number]
    }[]
  }
  show_skill: {
    name: string
    description: string
    parameters: string[]
    code: string
    version: number
    earlier: string[]
    successes: number
    failures: number
    last_error: string | null
    author?: string | null
    author_role?: (string | null) & ('guest' | 'friend' | 'owner' | null)
    private?: boolean
  }
  stock: {
    summary: string
    chests: {
      position: {
        x: number
        y: number
        z: number
      }
      dimension: string
      seen: string | null
      shared: boolean
      items: {
        name: string
        count: number
      }[]
    }[]
  }
  structures: {
    structures: {
      name: string
      design: string
      dimension: string
      from: {
        x: number
        y: number
        z: number
      }
      to: {
        x: number
        y: number
        z: number
      }
      blocks: number
      finished: boolean
    }[]
  }
  view: {
    summary: string
    png_base64: string
  }
}
