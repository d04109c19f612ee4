//! What an MCP client does throughout the endurance run.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use fastrand::Rng;
use rmcp::{
    RoleClient, ServiceExt,
    model::CallToolRequestParams,
    service::RunningService,
    transport::{StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig},
};
use serde_json::{Value, json};

use super::{Endured, somewhere};
use crate::{
    app::{App, TOKEN},
    world::until,
};

/// Any one call must answer within this, whatever else is failing.
const STUCK: Duration = Duration::from_secs(150);
/// Bot, `when` and tool. Nothing else calls `come_up`, so its jobs count the runs.
const STANDING_ORDERS: [(&str, &str, &str); 3] =
    [("Echo", "death", "recover_items"), ("Echo", "after move_to", "status"), ("Ada", "every 5 seconds", "come_up")];

pub(super) struct Client<'a> {
    service: RunningService<RoleClient, ()>,
    endured: &'a RefCell<Endured>,
    is_over: &'a Cell<bool>,
}

impl<'a> Client<'a> {
    pub(super) async fn connect(app: &App, endured: &'a RefCell<Endured>, is_over: &'a Cell<bool>) -> Self {
        let address = StreamableHttpClientTransportConfig::with_uri(format!("{}/mcp", app.url)).auth_header(TOKEN);
        let service = ().serve(StreamableHttpClientTransport::from_config(address)).await.unwrap();
        Self { service, endured, is_over }
    }

    /// An error is the whole answer.
    pub(super) async fn call(&self, name: &'static str, arguments: Value) -> Result<Value, Value> {
        let request = CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone());
        let answer = tokio::time::timeout(STUCK, self.service.call_tool(request)).await;
        self.endured.borrow_mut().mcp_calls += 1;
        match answer.unwrap_or_else(|_| panic!("{name} is stuck")).unwrap() {
            answer if answer.is_error == Some(true) => Err(json!(answer)),
            answer => Ok(answer.structured_content.unwrap_or_default()),
        }
    }

    /// Returns the facts that were acknowledged.
    pub(super) async fn drive_echo(&self, mut dice: Rng) -> Vec<String> {
        let mut facts = Vec::new();
        while !self.is_over.get() {
            let fact = [(); 4].map(|()| (0..7).map(|_| dice.lowercase()).collect::<String>()).join(" ");
            self.call("remember", json!({ "text": fact })).await.expect("memory works whatever the game does");
            self.call("recall", json!({ "query": fact })).await.unwrap();
            facts.push(fact);
            let moved = self.call("move_to", somewhere(&mut dice)).await;
            let ran = self.call("run_script", json!({ "code": "await bot.waitForTicks(2); return bot.health" })).await;
            self.endured.borrow_mut().jobs_done += usize::from(moved.is_ok());
            self.endured.borrow_mut().scripts_done += usize::from(ran.is_ok());
            tokio::time::sleep(Duration::from_millis(dice.u64(1000..3000))).await;
        }
        facts
    }

    /// Gives the teammate a queue, a goal and time for her standing order, in turn.
    pub(super) async fn keep_ada_busy(&self, mut dice: Rng) {
        for (bot, when, tool) in STANDING_ORDERS {
            self.call("standing_order", json!({ "bot": bot, "name": tool, "when": when, "tool": tool })).await.unwrap();
        }
        let mut cursor = json!(0);
        while !self.is_over.get() {
            let is_done = self.queue_two_walks(&mut dice).await.is_ok_and(|job| job["state"] == "done");
            let report = self.call("delegate", json!({ "bot": "Ada", "goal": "Look around" })).await;
            tokio::time::sleep(Duration::from_millis(dice.u64(2000..5000))).await;
            // Three failures in a row switch an order off, and the faults cause them.
            for (bot, _, name) in STANDING_ORDERS {
                self.call("pause_standing_order", json!({ "bot": bot, "name": name, "paused": false })).await.unwrap();
            }
            let ended = json!({ "bot": "Ada", "after": cursor, "types": ["job_ended"] });
            let mut page = self.call("events", ended).await.unwrap();
            cursor = page["cursor"].take();
            let is_standing_order = |event: &&Value| event["tool"] == "come_up" && event["ok"] == true;
            let mut endured = self.endured.borrow_mut();
            endured.standing_orders_run += page["events"].as_array().unwrap().iter().filter(is_standing_order).count();
            endured.queued_done += usize::from(is_done);
            endured.goals_delegated += usize::from(report.is_ok_and(|report| report["outcome"] == "answered"));
        }
        for (bot, _, name) in STANDING_ORDERS {
            self.call("remove_standing_order", json!({ "bot": bot, "name": name })).await.unwrap();
        }
    }

    /// Returns how the second one fared.
    async fn queue_two_walks(&self, dice: &mut Rng) -> Result<Value, Value> {
        let mut walk = || json!({ "bot": "Ada", "tool": "move_to", "arguments": somewhere(dice), "after": true });
        self.call("start_job", walk()).await?;
        let second = self.call("start_job", walk()).await?;
        self.call("job_status", json!({ "bot": "Ada", "job": second["job"], "wait_ms": 20000 })).await
    }

    /// Resumes what was paused, until the bot has no job left.
    pub(super) async fn finish_jobs(&self, bot: &str) {
        loop {
            let jobs = async || self.call("list_jobs", json!({ "bot": bot })).await.unwrap()["jobs"].take();
            let is_running = |job: &Value| job["state"] == "running";
            until("no job runs", async || !jobs().await.as_array().unwrap().iter().any(is_running)).await;
            if self.call("resume_job", json!({ "bot": bot })).await.is_err() {
                return until("the queue is empty", async || jobs().await == json!([])).await;
            }
        }
    }
}
