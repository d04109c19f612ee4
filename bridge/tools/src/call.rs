//! Everything that travels with one tool call.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Caller, CpuMeter, Halt, Role, Surface, ToolError, Words, claim::Claim, words};

/// Asks an owner before a destructive act.
#[async_trait]
pub trait Approver: Send + Sync {
    /// `act` completes "May I …?". An error is the refusal, or says that nobody answered.
    async fn approve(&self, caller: &Caller, act: &Words) -> Result<(), ToolError>;
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Progress {
    pub message: String,
    /// The same, for a player.
    #[serde(skip)]
    pub words: Words,
    pub done: u32,
    pub total: Option<u32>,
}

/// The caller, their rights, the deadline, cancellation and progress of one call.
#[derive(Clone)]
pub struct Call {
    caller: Arc<Caller>,
    pub(crate) surface: Surface,
    /// The surface of the outermost call: a script that a model wrote is still the model's choice.
    chosen_by: Surface,
    pub(crate) halt: Halt,
    pub(crate) deadline: Option<Duration>,
    depth: u8,
    request: Option<Arc<str>>,
    lowest_quoted: Arc<Mutex<Role>>,
    cpu: Option<CpuMeter>,
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    pub(crate) approver: Option<Arc<dyn Approver>>,
    /// The client that made the call, if it can put a question to its user.
    asker: Option<Arc<dyn Approver>>,
    pub(crate) is_traced: bool,
    /// The number of the traced call that this one is nested in.
    pub(crate) traced_in: Option<u64>,
    pub(crate) claim: Option<Arc<Claim>>,
    job: Option<Arc<str>>,
    is_yielding: bool,
    is_hook: bool,
    /// The arguments that would finish the work, where they differ from those given.
    what_is_left: Arc<Mutex<Map<String, Value>>>,
    pub(crate) record: Arc<Record>,
    pub(crate) summary: Arc<Mutex<Option<Words>>>,
}

/// A call as it is stored: whose it is, and who chose it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptCall {
    pub caller: Caller,
    surface: Surface,
    chosen_by: Surface,
    request: Option<String>,
}

impl From<KeptCall> for Call {
    fn from(kept: KeptCall) -> Self {
        Self {
            chosen_by: kept.chosen_by,
            request: kept.request.map(Into::into),
            ..Self::new(kept.caller, kept.surface)
        }
    }
}

/// What a running tool leaves for the registry to read.
#[derive(Default)]
pub(crate) struct Record {
    pub(crate) standing: AtomicBool,
    pub(crate) last_progress: Mutex<Option<Words>>,
}

impl Call {
    pub fn new(caller: Caller, surface: Surface) -> Self {
        Self {
            caller: Arc::new(caller),
            surface,
            chosen_by: surface,
            halt: Halt::new(),
            deadline: None,
            depth: 0,
            lowest_quoted: Arc::new(Mutex::new(Role::Owner)),
            request: None,
            cpu: None,
            on_progress: None,
            approver: None,
            asker: None,
            is_traced: true,
            traced_in: None,
            claim: None,
            job: None,
            is_yielding: false,
            is_hook: false,
            what_is_left: Arc::default(),
            record: Arc::default(),
            summary: Arc::default(),
        }
    }

    /// Lets `halt` cancel this call.
    #[must_use]
    pub fn with_halt(mut self, halt: &Halt) -> Self {
        self.halt = halt.clone();
        self
    }

    /// Shortens the tool's own deadline.
    #[must_use]
    pub fn with_deadline(mut self, deadline: Duration) -> Self {
        self.deadline = Some(deadline);
        self
    }

    #[must_use]
    pub fn with_progress(mut self, on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(on_progress));
        self
    }

    /// Notes the words that led to this call, one message a line.
    #[must_use]
    pub fn with_request(mut self, request: &str) -> Self {
        self.request = Some(request.into());
        self
    }

    /// Counts this call's searches on `meter`.
    #[must_use]
    pub fn with_cpu_meter(mut self, meter: &CpuMeter) -> Self {
        self.cpu = Some(meter.clone());
        self
    }

    /// Lets the user of an MCP client answer this call's questions, beside the owners in the game.
    #[must_use]
    pub fn with_asker(mut self, asker: Arc<dyn Approver>) -> Self {
        self.asker = Some(asker);
        self
    }

    /// Keeps the call out of the trace. For a reading that is repeated only to keep a view fresh.
    #[must_use]
    pub fn untraced(mut self) -> Self {
        self.is_traced = false;
        self
    }

    /// Makes this call a part of `outer` for questions and for the trace, though it shares no lease with it.
    #[must_use]
    pub fn part_of(mut self, outer: &Self) -> Self {
        self.asker.clone_from(&outer.asker);
        self.traced_in = outer.traced_in;
        self.is_yielding |= outer.is_yielding;
        self
    }

    pub fn traced_in(&self) -> Option<u64> {
        self.traced_in
    }

    /// The same call with the rights of `role` at most, for running what someone of that role wrote.
    #[must_use]
    pub fn at_most(&self, role: Role) -> Self {
        Self { caller: Arc::new(self.caller().clone().at_most(role)), ..self.clone() }
    }

    /// A call made on behalf of this one. It inherits the lease and the rights, and ends with it.
    #[must_use]
    pub fn nested(&self, surface: Surface) -> Self {
        Self {
            surface,
            deadline: None,
            depth: self.depth.saturating_add(1),
            summary: Arc::default(),
            what_is_left: Arc::default(),
            ..self.clone()
        }
    }

    /// A call with the same rights that outlives this one.
    #[must_use]
    pub fn detached(&self) -> Self {
        Self { is_hook: self.is_hook, ..Self::from(self.kept()) }.part_of(self)
    }

    /// All that must be stored of a call, to make it again after a restart.
    pub fn kept(&self) -> KeptCall {
        let request = self.request().map(Into::into);
        KeptCall { caller: self.caller().clone(), surface: self.surface, chosen_by: self.chosen_by, request }
    }

    /// Nobody asked for it just now: it takes the body from no order, and gives it up to any.
    #[must_use]
    pub fn yielding(self) -> Self {
        Self { is_yielding: true, ..self }
    }

    pub fn is_yielding(&self) -> bool {
        self.is_yielding
    }

    /// The call of a hook that `author` set around this one. It shares the lease.
    #[must_use]
    pub fn hook(&self, author: KeptCall) -> Self {
        let inherited = Self { claim: self.claim.clone(), is_yielding: self.is_yielding, ..Self::from(author) };
        Self { halt: self.halt.clone(), depth: self.depth.saturating_add(1), is_hook: true, ..inherited }
    }

    pub fn is_hook(&self) -> bool {
        self.is_hook
    }

    pub(crate) fn in_job(self, id: &str) -> Self {
        Self { job: Some(id.into()), ..self }
    }

    /// The id of the job that this call is, or is part of.
    pub fn job(&self) -> Option<&str> {
        self.job.as_deref()
    }

    /// One run of a job's call. `watch` hears of progress too.
    pub(crate) fn again(&self, halt: &Halt, watch: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        let first = self.on_progress.clone();
        self.clone().with_halt(halt).with_progress(move |progress| {
            first.iter().for_each(|first| first(progress.clone()));
            watch(progress);
        })
    }

    pub(crate) fn for_caller(self, caller: Caller) -> Self {
        Self { caller: Arc::new(caller), ..self }
    }

    /// Says how an argument must change for the same call to finish the work, as when 5 of 20 logs are in.
    pub fn leaves(&self, argument: &str, value: impl Into<Value>) {
        self.what_is_left.lock().insert(argument.into(), value.into());
    }

    pub(crate) fn take_what_is_left(&self) -> Map<String, Value> {
        std::mem::take(&mut self.what_is_left.lock())
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    pub fn surface(&self) -> Surface {
        self.surface
    }

    /// The player's words that led to this call, one message a line.
    pub fn request(&self) -> Option<&str> {
        self.request.as_deref()
    }

    /// Runs a search off the async threads. A script that asked for it pays for its processor time.
    pub async fn compute<T: Send + 'static>(
        &self,
        search: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ToolError> {
        tokio::select! {
            biased;
            reason = self.halt.stopped() => Err(reason),
            result = self.cpu.clone().unwrap_or_default().run(search) => result,
        }
    }

    /// Whether a model chose this call, or wrote the script that made it.
    pub fn is_chosen_by_model(&self) -> bool {
        self.chosen_by == Surface::Model
    }

    /// Says that the result holds the words of someone with this role. The turn that reads it keeps no more rights.
    pub fn quotes(&self, role: Role) {
        let mut lowest = self.lowest_quoted.lock();
        *lowest = role.min(*lowest);
    }

    /// The lowest role whose words this call, or one nested in it, has given back.
    pub fn lowest_quoted(&self) -> Role {
        *self.lowest_quoted.lock()
    }

    /// What the tool said that it did, for a player, once it has returned.
    pub fn summary(&self) -> Option<Words> {
        self.summary.lock().clone()
    }

    /// How many calls this one is nested in.
    pub fn depth(&self) -> u8 {
        self.depth
    }

    /// Stops on cancellation, pre-emption and the deadline. A tool then has most of a second to
    /// return its own account of what it did, and is dropped after that.
    pub fn halt(&self) -> &Halt {
        &self.halt
    }

    /// Reports progress. The last message also joins the error if the tool has to be dropped.
    pub fn progress(&self, message: impl Into<Words>, done: u32, total: Option<u32>) {
        let words = message.into();
        let message = words.to_string();
        *self.record.last_progress.lock() = Some(words.clone());
        if let Some(claim) = &self.claim {
            claim.update(|job| job.progress = Some(message.clone()));
        }
        if let Some(on_progress) = &self.on_progress {
            on_progress(Progress { message, words, done, total });
        }
    }

    /// Asks an owner before a destructive act, unless an owner chose this very call.
    /// `act` completes "May I …?".
    pub async fn confirm(&self, act: impl Into<Words>) -> Result<(), ToolError> {
        let act = act.into();
        if self.caller.role == Role::Owner && matches!(self.chosen_by, Surface::Mcp | Surface::Order) {
            return Ok(());
        }
        // Only a friend's skill gives a client fewer rights, and a client that cannot ask its user would wait in vain.
        if self.chosen_by == Surface::Mcp && self.asker.is_none() {
            return Err(ToolError::denied(format!(
                "This skill has a friend's rights, so it may not {act}. Read it with show_skill, and save it again to \
                 give it an owner's."
            )));
        }
        let Some(approver) = &self.approver else {
            return Err(ToolError::denied(words!("only-an-owner-allows", act = act)));
        };
        self.ask(&**approver, &act).await
    }

    /// Asks the owners, and the user of the client that made the call. The first answer counts.
    pub async fn ask(&self, owners: &dyn Approver, act: &Words) -> Result<(), ToolError> {
        let from_client = async {
            match &self.asker {
                Some(asker) => asker.approve(&self.caller, act).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            answer = owners.approve(&self.caller, act) => answer,
            answer = from_client => answer,
            reason = self.halt.stopped() => Err(reason),
        }
    }

    /// Keeps the body after the tool returns, with no deadline, for as long as the returned call
    /// is held. Its holder must end when [`Call::halt`] stops: on `stop`, or on the next order.
    #[must_use]
    pub fn standing(&self) -> Self {
        self.record.standing.store(true, Ordering::Relaxed);
        if let Some(claim) = &self.claim {
            claim.update(|activity| activity.standing = true);
        }
        Self { on_progress: None, ..self.clone() }
    }
}
