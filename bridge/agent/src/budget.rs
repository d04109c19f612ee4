//! The daily budget of model calls and tokens, shared by every bot and kept across restarts.

use std::{fmt, sync::Arc};

use chrono::{NaiveDate, Utc};
use echo_tools::{Role, State, ToolError};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::Limits;

const KEY: &str = "budget";
const VERSION: u32 = 1;

#[derive(Clone)]
pub struct Budget(Arc<Shared>);

struct Shared {
    state: Arc<dyn State>,
    account: Mutex<Account>,
    /// What is on disk. The lock keeps an older count from overwriting a newer one.
    saved: tokio::sync::Mutex<Spent>,
}

struct Account {
    limits: Limits,
    spent: Spent,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Spent {
    version: u32,
    day: NaiveDate,
    calls: u64,
    tokens: u64,
    guest_calls: u64,
    guest_tokens: u64,
}

/// Today's use, and its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
}

impl Budget {
    pub async fn open(state: Arc<dyn State>, limits: &Limits) -> Result<Self, ToolError> {
        let spent = match state.load(KEY).await?.map(serde_json::from_value::<Spent>) {
            Some(Ok(spent)) => spent,
            Some(Err(_)) => {
                tracing::warn!("The stored model budget cannot be read, so today's count starts again.");
                Spent::default()
            }
            None => Spent::default(),
        };
        let account = Mutex::new(Account { limits: limits.clone(), spent: spent.clone() });
        Ok(Self(Arc::new(Shared { state, account, saved: spent.into() })))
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

    /// Counts one call, if the budget has room for it.
    pub(crate) fn begin_call(&self, role: Role) -> Result<(), Exhausted> {
        self.today(|spent, limits| {
            let share = |whole: u64| whole.saturating_mul(limits.guest_percent.into()).div_ceil(100);
            let share_is_spent =
                spent.guest_calls >= share(limits.daily_calls) || spent.guest_tokens >= share(limits.daily_tokens);
            if spent.calls >= limits.daily_calls {
                return Err(Exhausted::Calls(limits.daily_calls));
            } else if spent.tokens >= limits.daily_tokens {
                return Err(Exhausted::Tokens(limits.daily_tokens));
            } else if role == Role::Guest && share_is_spent {
                return Err(Exhausted::GuestShare);
            }
            spent.calls += 1;
            spent.guest_calls += u64::from(role == Role::Guest);
            Ok(())
        })?;
        self.save_soon();
        Ok(())
    }

    pub(crate) fn add_tokens(&self, role: Role, tokens: u64) {
        self.today(|spent, _| {
            spent.tokens = spent.tokens.saturating_add(tokens);
            if role == Role::Guest {
                spent.guest_tokens = spent.guest_tokens.saturating_add(tokens);
            }
        });
        self.save_soon();
    }

    fn today<T>(&self, use_it: impl FnOnce(&mut Spent, &Limits) -> T) -> T {
        let Account { limits, spent } = &mut *self.0.account.lock();
        let day = Utc::now().date_naive();
        if spent.day != day {
            *spent = Spent { version: VERSION, day, ..Spent::default() };
        }
        use_it(spent, limits)
    }

    /// Writes beside the model call, so that the disk never delays a reply.
    fn save_soon(&self) {
        let budget = self.clone();
        tokio::spawn(async move { budget.save().await });
    }

    pub(crate) async fn save(&self) {
        let mut saved = self.0.saved.lock().await;
        let spent = self.0.account.lock().spent.clone();
        if spent != *saved {
            match self.0.state.save(KEY, serde_json::to_value(&spent).ok()).await {
                Ok(()) => *saved = spent,
                Err(error) => tracing::warn!("Could not save the model budget: {error}"),
            }
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Usage { calls, tokens, daily_calls, daily_tokens } = self.usage();
        write!(f, "{daily_calls} calls and {daily_tokens} tokens a day ({calls} and {tokens} used today)")
    }
}
