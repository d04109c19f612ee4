//! Jobs: the queue, pausing, carrying on, and scripts that take the body late. The tests step the time.

use std::{collections::HashMap, sync::Arc};

use echo_tools::*;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Notify;

#[derive(Deserialize, JsonSchema)]
struct Work {
    name: String,
    seconds: u64,
}

#[derive(Clone, Default)]
struct Bot {
    registry: Registry,
    /// One entry for each second of work.
    done: Arc<Mutex<String>>,
    is_dying: Arc<Mutex<bool>>,
    second: Arc<Notify>,
}

#[derive(Default)]
struct Disk(Mutex<HashMap<String, Value>>);

#[async_trait::async_trait]
impl State for Disk {
    async fn load(&self, key: &str) -> Result<Option<Value>, ToolError> {
        Ok(self.0.lock().get(key).cloned())
    }

    async fn save(&self, key: &str, value: Option<Value>) -> Result<(), ToolError> {
        self.0.lock().remove(key);
        self.0.lock().extend(value.map(|value| (key.into(), value)));
        Ok(())
    }
}

async fn work(bot: Bot, call: Call, Work { name, seconds }: Work) -> Result<Value, ToolError> {
    for left in (0..seconds).rev() {
        tokio::select! {
            () = bot.second.notified() => {}
            reason = call.halt().stopped() => return Err(reason),
        }
        if *bot.is_dying.lock() {
            return Err(ToolError::new(ErrorKind::Died, "I died."));
        }
        bot.done.lock().push_str(&name);
        call.leaves("seconds", left);
    }
    Ok(json!({}))
}

/// Waits so many seconds, and then works for one.
async fn script(bot: Bot, call: Call, Work { name, seconds }: Work) -> Result<Value, ToolError> {
    for _ in 0..seconds {
        tokio::select! {
            () = bot.second.notified() => {}
            reason = call.halt().stopped() => return Err(reason),
        }
    }
    bot.registry.call("work", json!({ "name": name, "seconds": 1 }), call.nested(Surface::Script)).await
}

fn sam() -> Caller {
    Caller::player("Sam", Role::Owner)
}

impl Bot {
    fn new() -> Self {
        let bot = Self::default();
        bot.registry.add([
            Tool::new(Spec::acting("work", ""), bot.clone(), work),
            Tool::new(Spec::acting("script", "").takes_body_late(), bot.clone(), script),
        ]);
        bot
    }

    fn start(&self, tool: &str, name: &str, seconds: u64, timing: Timing, by: Caller) -> Job {
        let arguments = json!({ "name": name, "seconds": seconds });
        let order =
            JobOrder { tool: tool.into(), arguments, call: Call::new(by, Surface::Order), timing, carries_on: true };
        self.registry.jobs().start(order).unwrap()
    }

    fn work(&self, name: &str, seconds: u64, timing: Timing) -> Job {
        self.start("work", name, seconds, timing, sam())
    }

    async fn done_after(&self, seconds: u32) -> String {
        for second in 0..=seconds {
            if second > 0 {
                self.second.notify_waiters();
            }
            // The test's one thread runs every task until all of them wait.
            for _ in 0..50 {
                tokio::task::yield_now().await;
            }
        }
        self.done.lock().clone()
    }

    fn respawn(&self) {
        self.registry.events().push(Event::Spawn { position: Position::default(), dimension: "overworld".into() });
    }
}

#[tokio::test]
async fn the_queue_keeps_its_order_and_a_standing_order_comes_last() {
    let bot = Bot::new();
    bot.work("a", 2, Timing::Now);
    bot.work("s", 1, Timing::WhenFree);
    bot.work("b", 2, Timing::After);
    let dropped = bot.work("x", 2, Timing::After);
    bot.work("c", 1, Timing::After);
    bot.registry.jobs().cancel(&dropped, &sam()).unwrap();
    assert_eq!(bot.done_after(9).await, "aabbcs");
    assert!(bot.registry.jobs().is_idle());
}

#[tokio::test]
async fn a_second_order_sets_the_first_aside_with_its_queue_and_resuming_finishes_the_rest() {
    let bot = Bot::new();
    let first = bot.work("a", 4, Timing::Now);
    bot.work("b", 1, Timing::After);
    bot.done_after(1).await;
    bot.work("x", 1, Timing::Now);
    bot.work("y", 1, Timing::After);
    assert_eq!((&*bot.done_after(9).await, first.state()), ("axy", JobState::Paused));

    assert_eq!(
        bot.registry.jobs().resume(&first, &Caller::player("Fay", Role::Friend)).unwrap_err().kind,
        ErrorKind::Busy
    );
    bot.registry.jobs().resume(&bot.registry.jobs().last_paused(&sam()).unwrap(), &sam()).unwrap();
    assert_eq!(bot.done_after(9).await, "axyaaab");
}

#[tokio::test]
async fn an_owners_standing_order_gives_way_to_a_friend_and_takes_the_body_from_nobody() {
    let bot = Bot::new();
    let standing = bot.work("s", 9, Timing::WhenFree);
    bot.done_after(1).await;
    bot.start("work", "f", 2, Timing::Now, Caller::player("Fay", Role::Friend));
    let intruder = Call::new(sam(), Surface::Order).yielding();
    bot.done_after(0).await;
    let refusal = bot.registry.call("work", json!({ "name": "x", "seconds": 1 }), intruder).await.unwrap_err();
    assert_eq!((refusal.kind, &*bot.done_after(9).await), (ErrorKind::Busy, "sff"));
    assert_eq!(standing.state(), JobState::Cancelled);
}

#[tokio::test]
async fn a_job_carries_on_after_one_death_and_not_after_two() {
    let bot = Bot::new();
    let job = bot.work("a", 9, Timing::Now);
    for (done, state) in [("a", JobState::Running), ("aa", JobState::Failed)] {
        bot.done_after(1).await;
        *bot.is_dying.lock() = true;
        assert_eq!((&*bot.done_after(3).await, job.state()), (done, state));
        *bot.is_dying.lock() = false;
        bot.respawn();
    }
}

#[tokio::test]
async fn a_restart_carries_on_with_what_is_left_and_with_the_rights_of_today() {
    let (disk, before) = (Arc::new(Disk::default()), Bot::new());
    before.registry.jobs().restore(disk.clone()).await;
    before.work("a", 3, Timing::Now);
    before.start("work", "f", 1, Timing::After, Caller::player("Fay", Role::Friend));
    before.work("b", 1, Timing::After);
    assert_eq!(before.done_after(1).await, "a");
    before.registry.jobs().close().await;

    let after = Bot::new();
    let without_fay =
        |caller: &Caller| caller.clone().at_most(if caller.is(Some("Fay")) { Role::Guest } else { Role::Owner });
    after.registry.jobs().set_rights(Arc::new(without_fay));
    after.registry.jobs().restore(disk.clone()).await;
    assert_eq!(after.done_after(9).await, "aab");
    after.registry.jobs().close().await;
    assert!(disk.0.lock().is_empty());
}

#[tokio::test]
async fn a_forgotten_players_jobs_leave_the_queue_and_the_disk() {
    let (disk, bot) = (Arc::new(Disk::default()), Bot::new());
    bot.registry.jobs().restore(disk.clone()).await;
    bot.work("a", 2, Timing::Now);
    let hers = bot.start("work", "f", 1, Timing::After, Caller::player("Fay", Role::Friend));
    bot.registry.jobs().erase(&Erasure { player: Some("fay".into()), ..Erasure::default() }.eraser()).await;
    assert!(bot.registry.jobs().find(hers.id()).is_none() && !disk.0.lock()["jobs"].to_string().contains("Fay"));
    assert_eq!(bot.done_after(9).await, "aa");

    let stored = json!({ "entries": [{ "caller": { "player": "Fay" } }, { "caller": { "player": "Sam" } }] });
    let rest = Erasure { player: Some("fay".into()), ..Erasure::default() }.eraser().rest_of_state(stored);
    assert_eq!(rest, Some(json!({ "entries": [{ "caller": { "player": "Sam" } }] })));
}

#[tokio::test]
async fn a_script_takes_the_body_only_when_it_acts_and_never_from_a_later_order() {
    let bot = Bot::new();
    let first = bot.work("", 9, Timing::Now);
    bot.done_after(0).await;
    bot.start("script", "s", 2, Timing::Now, Caller::mcp(false));
    assert_eq!((&*bot.done_after(1).await, first.state()), ("", JobState::Running));
    assert_eq!((&*bot.done_after(3).await, first.state()), ("s", JobState::Paused));

    let late = bot.start("script", "x", 2, Timing::Now, Caller::mcp(false));
    bot.done_after(0).await;
    bot.work("b", 3, Timing::Now);
    assert_eq!((&*bot.done_after(9).await, late.state()), ("sbbb", JobState::Cancelled));

    let waiting = bot.start("script", "x", 5, Timing::Now, Caller::mcp(false));
    bot.done_after(1).await;
    assert_eq!(bot.registry.body().stop_for(&sam()).unwrap().unwrap().tool, "script");
    assert_eq!(waiting.ended().await.unwrap_err().kind, ErrorKind::Cancelled);
}

#[tokio::test]
async fn a_job_that_could_never_run_is_refused_at_once_and_preview_is_no_way_round_the_lease() {
    let bot = Bot::new();
    let call = Call::new(sam(), Surface::Order);
    let order = JobOrder { tool: "work".into(), arguments: json!({}), call, timing: Timing::After, carries_on: true };
    assert!(bot.registry.jobs().start(order).is_err_and(|error| error.kind == ErrorKind::Invalid));
    assert!(bot.registry.get("work", Surface::Order).unwrap().needs_body_for(&json!({ "preview": true })));
}
