//! Starts a script's thread, carries out its calls, and sees that none of them outlives it.

use std::{
    collections::HashMap,
    pin::pin,
    sync::{Arc, mpsc as sync_mpsc},
    thread,
    time::Duration,
};

use echo_tools::{Call, Halt, Registry, Surface, ToolError, World};
use futures::{StreamExt, stream::FuturesUnordered};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time};

use crate::{
    Sandbox,
    engine::THREAD_STACK,
    host::{Host, Message},
    limits::{Budget, Limit},
    report::{Outcome, Report},
    script::{Ending, Script, fault},
    source,
};

/// How long stopped actions have to tell what they did. Less than the registry gives the script.
const GRACE: Duration = Duration::from_millis(400);

tokio::task_local! {
    /// The budget of the script whose call is being polled, and how many skills deep that script is.
    static CALLER: (Arc<Budget>, u32);
}

#[derive(Clone)]
pub(crate) struct Runner {
    pub(crate) sandbox: Sandbox,
    pub(crate) registry: Registry,
    pub(crate) world: Arc<dyn World>,
}

pub(crate) enum Task {
    Script,
    Skill(Value),
    /// Compiles the code without running it.
    Check,
}

struct StopOnDrop(Halt);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop("The script has ended.");
    }
}

impl Runner {
    pub(crate) async fn run(&self, call: &Call, code: &str, task: Task) -> Result<Outcome, ToolError> {
        let (budget, depth) = CALLER
            .try_with(Clone::clone)
            .unwrap_or_else(|_| (Arc::new(Budget::new(self.sandbox.config.read().clone())), 0));
        let (config, depth) = (&budget.config, depth + u32::from(matches!(task, Task::Skill(_))));
        if depth > config.skill_depth {
            let most = config.skill_depth;
            return Err(ToolError::failed(format!("Skills may call skills {most} deep at most. Use a loop instead.")));
        }
        if code.len() > (config.source_kib as usize) << 10 {
            let (size, most) = (code.len().div_ceil(1024), config.source_kib);
            return Err(ToolError::invalid(format!(
                "The code is {size} KiB, and the limit is {most}. Use loops or skills."
            )));
        }
        let may_act = !matches!(task, Task::Check);
        let arguments = match task {
            Task::Script => Some(Value::Object(Default::default())),
            Task::Skill(arguments) => Some(arguments),
            Task::Check => None,
        };

        let ending = StopOnDrop(call.halt().child());
        let halt = &ending.0;
        let (sender, mut messages) = mpsc::unbounded_channel();
        let (settle, results) = sync_mpsc::channel();
        let host = Host::new(self.registry.clone(), self.world.clone(), budget.clone(), halt.clone(), sender.clone());
        let (script, engine) = (Script { code: source::wrap(code), arguments, results }, self.sandbox.engine.clone());
        thread::Builder::new()
            .name("script".into())
            .stack_size(THREAD_STACK)
            .spawn(move || script.run(&engine, host, |ending| drop(sender.send(Message::Ended(ending)))))
            .map_err(|error| ToolError::failed(format!("Cannot start a thread for the script: {error}.")))?;

        let mut report = Report::default();
        let (mut calls, mut halts) = (FuturesUnordered::new(), HashMap::<u32, Halt>::new());
        let mut out_of_time = pin!(time::sleep(Duration::MAX));
        let ended = loop {
            // Calls come before messages, so that one made just before the end still starts.
            tokio::select! {
                biased;
                reason = halt.stopped() => break Ending::Stopped(reason),
                () = &mut out_of_time => break Ending::Stopped(Limit::Time.explain(config)),
                Some((id, tool, result)) = calls.next() => {
                    halts.remove(&id);
                    if let Ok(value) = &result {
                        report.completed(call, tool, value);
                    }
                    let json = match result {
                        Ok(value) => json!({ "id": id, "value": value }),
                        Err(error) => json!({ "id": id, "error": error }),
                    };
                    match budget.check_cpu().and_then(|()| budget.hold(id, json.to_string())) {
                        Ok(result) => drop(settle.send(result)),
                        Err(limit) => break Ending::Stopped(limit.explain(config)),
                    }
                }
                message = messages.recv() => match message {
                    Some(Message::Started) => out_of_time.set(time::sleep(Duration::from_secs(config.total_seconds.into()))),
                    Some(Message::Log(line)) => report.logs.push(line),
                    // Only code that closes its own function can run while it is compiled.
                    Some(Message::Call { .. }) if !may_act => break fault("The code has a } too many. Remove it."),
                    Some(Message::Call { id, tool, arguments }) => {
                        let nested = call.nested(Surface::Script).with_halt(halts.entry(id).or_insert(halt.child()));
                        let nested = nested.with_cpu_meter(&budget.cpu);
                        calls.push(CALLER.scope((budget.clone(), depth), async move {
                            let result = self.registry.call(&tool, arguments, nested).await;
                            (id, tool, result)
                        }));
                    }
                    Some(Message::Cancel { id }) => halts.get(&id).into_iter().for_each(|halt| halt.stop("Stopped by the script.")),
                    Some(Message::Ended(ending)) => break ending,
                    None => break fault("The script hit a fault in echo-loop. Please report it, with the log."),
                },
            }
        };

        drop((ending, settle));
        while let Ok(message) = messages.try_recv() {
            if let Message::Log(line) = message {
                report.logs.push(line);
            }
        }
        let last_words = async {
            while let Some((_, tool, result)) = calls.next().await {
                match result {
                    Ok(value) => report.completed(call, tool, &value),
                    Err(error) => report.interrupted(&tool, &error),
                }
            }
        };
        let _ = time::timeout(GRACE, last_words).await;
        report.finish(ended, code)
    }
}
