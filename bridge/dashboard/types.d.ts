// What the process sends to the page.

interface Point { x: number; y: number; z: number }

interface Entity { category: string; username: string | null; position: Point }

interface BotState {
  name: string
  owners: string[]
  status: { online: boolean; reason?: string }
  snapshot: {
    me: Entity
    health: number
    food: number
    dimension: string
    inventory: { name: string; count: number }[]
    entities: Entity[]
  } | null
  path: Point[]
  job: { tool: string; by: string; progress: string | null } | null
  mind: {
    model: string | null
    goal: string | null
    plan: { steps: string[]; done: number } | null
    budget: { calls: number; tokens: number; daily_calls: number; daily_tokens: number }
  }
}

interface Question { id: number; bot: string; text: string }

interface AppState {
  server: string
  world: string
  no_llm: boolean
  model_problem: string | null
  claim_code: string | null
  name_codes: { player: string; command: string }[]
  questions: Question[]
  places: { name: string; position: Point; dimension: string }[]
  bots: BotState[]
}

interface FeedItem {
  id: number
  time: string
  bot: string
  kind: 'event' | 'turn' | 'order' | 'console' | 'reply' | 'question' | 'erased'
  /** Its fields depend on `kind`, and on its own `type`. */
  data: Record<string, any>
}

interface Row { id: string; table: string; text: string; time: string; player?: string; world?: string; private?: boolean; source?: string }

interface Counts { episodes: number; facts: number; places: number; skills: number }

interface Stats {
  tables: Counts
  days: (Counts & { day: string })[]
  worlds: string[]
  players: string[]
  embeddings: string
  bytes: number
}

interface Settings {
  file: string
  config: Record<string, any>
  set_by_flags: string[]
  awaiting_restart: string[]
  has_api_key: boolean
}

/** A setting's dotted key, label and kind. A list of strings is a choice. */
type Field = [key: string, label: string, kind: 'text' | 'long' | 'number' | 'names' | 'switch' | string[], hint?: string]
