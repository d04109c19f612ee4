//! The daily budget of model calls and tokens, shared by every bot and kept across restarts.

mod charge;
mod day;

use std::{fmt, sync::Arc};

use echo_tools::{Role, State};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::charge::Charge;
use self::day::{Dates, Day, Now};
use crate::Limits;

const KEY: &str = "budget";
const VERSION: u32 = 1;

#[derive(Clone)]
pub struct Budget(Arc<Shared>);

struct Shared {
    state: Arc<dyn State>,
    account: Mutex<Account>,
    /// What is on disk. The lock keeps an older count from overwriting a newer one.
    saved: tokio::sync::Mutex<Stored>,
    runtime: tokio::runtime::Handle,
}

struct Account {
    limits: Limits,
    day: Day,
    spent: Spent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    dates: Dates,
    #[serde(flatten)]
    spent: Spent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Spent {
    calls: u64,
    tokens: u64,
    guest_calls: u64,
    guest_tokens: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    goal_calls: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    goal_tokens: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// Who a call is charged to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Payer {
    pub(crate) role: Role,
    /// It is for a goal of the bot's own, on which nobody is waiting.
    pub(crate) is_for_goal: bool,
}

impl From<Role> for Payer {
    fn from(role: Role) -> Self {
        Self { role, is_for_goal: false }
    }
}

/// Today's use, and its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Usage {
    pub calls: u64,
    pub tokens: u64,
    pub daily_calls: u64,
    pub daily_tokens: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exhausted {
    Calls(u64),
    Tokens(u64),
    GuestShare,
    GoalShare,
}

impl Budget {
    pub async fn open(state: Arc<dyn State>, limits: &Limits) -> Self {
        let stored = read(&*state).await.unwrap_or_else(|problem| {
            tracing::warn!("The stored model budget cannot be read, so today's count starts again. {problem}");
            Stored::default()
        });
        let (day, has_lapsed) = Day::resume(stored.dates.clone(), Now::read());
        let spent = if has_lapsed { Spent::default() } else { stored.spent.clone() };
        let account = Mutex::new(Account { limits: limits.clone(), day, spent });
        Self(Arc::new(Shared { state, account, saved: stored.into(), runtime: tokio::runtime::Handle::current() }))
    }

    pub fn reconfigure(&self, limits: &Limits) {
        self.0.account.lock().limits = limits.clone();
    }

    pub fn usage(&self) -> Usage {
        self.today(|spent, limits| Usage {
            calls: spent.calls,
            tokens: spent.tokens,
            daily_calls: limits.daily_calls,
            daily_tokens: limits.daily_tokens,
        })
    }

    /// Counts one call that this payer caused, if the budget has room for it.
    pub(crate) fn begin_call(&self, payer: impl Into<Payer>) -> Result<Charge, Exhausted> {
        let payer @ Payer { role, is_for_goal } = payer.into();
        self.today(|spent, limits| {
            let is_spent = |calls: u64, tokens: u64, percent: u8| {
                let share = |whole: u64| whole.saturating_mul(percent.into()).div_ceil(100);
                calls >= share(limits.daily_calls) || tokens >= share(limits.daily_tokens)
            };
            if spent.calls >= limits.daily_calls {
                return Err(Exhausted::Calls(limits.daily_calls));
            } else if spent.tokens >= limits.daily_tokens {
                return Err(Exhausted::Tokens(limits.daily_tokens));
            } else if role == Role::Guest && is_spent(spent.guest_calls, spent.guest_tokens, limits.guest_percent) {
                return Err(Exhausted::GuestShare);
            } else if is_for_goal && is_spent(spent.goal_calls, spent.goal_tokens, limits.goal_percent) {
                return Err(Exhausted::GoalShare);
            }
            spent.calls += 1;
            spent.guest_calls += u64::from(role == Role::Guest);
            spent.goal_calls += u64::from(is_for_goal);
            Ok(())
        })?;
        self.save_soon();
        Ok(Charge::new(self.clone(), payer))
    }

    fn add_tokens(&self, payer: Payer, tokens: u64) {
        self.today(|spent, _| {
            spent.tokens = spent.tokens.saturating_add(tokens);
            if payer.is_for_goal {
                spent.goal_tokens = spent.goal_tokens.saturating_add(tokens);
            }
            if payer.role == Role::Guest {
                spent.guest_tokens = spent.guest_tokens.saturating_add(tokens);
            }
        });
        self.save_soon();
    }

    fn today<T>(&self, use_it: impl FnOnce(&mut Spent, &Limits) -> T) -> T {
        let Account { limits, day, spent } = &mut *self.0.account.lock();
        if day.advance(Now::read()) {
            *spent = Spent::default();
        }
        use_it(spent, limits)
    }

    /// Writes beside the model call, so that the disk never delays a reply.
    fn save_soon(&self) {
        let budget = self.clone();
        self.0.runtime.spawn(async move { budget.save().await });
    }

    pub(crate) async fn save(&self) {
        let mut saved = self.0.saved.lock().await;
        let stored = self.0.account.lock().stored();
        if stored != *saved {
            match self.0.state.save(KEY, serde_json::to_value(&stored).ok()).await {
                Ok(()) => *saved = stored,
                Err(error) => tracing::warn!("Could not save the model budget: {error}"),
            }
        }
    }
}

impl Account {
    fn stored(&self) -> Stored {
        Stored { version: VERSION, dates: self.day.dates.clone(), spent: self.spent.clone() }
    }
}

async fn read(state: &dyn State) -> Result<Stored, String> {
    match state.load(KEY).await.map_err(|error| error.message)? {
        Some(value) => serde_json::from_value(value).map_err(|error| error.to_string()),
        None => Ok(Stored::default()),
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Usage { calls, tokens, daily_calls, daily_tokens } = self.usage();
        write!(f, "{daily_calls} calls and {daily_tokens} tokens a day ({calls} and {tokens} used today)")
    }
}
