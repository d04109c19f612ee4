//! The compiled engine, its cache on disk, and the clock that interrupts running scripts.

use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    thread::{self, Thread},
    time::Duration,
};

use sha2::{Digest, Sha256};
use wasmtime::{Config, InstancePre, Module, Result};

use crate::guest::{self, Image, State};

const QUICKJS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/quickjs.wasm"));
const TICK: Duration = Duration::from_millis(10);
/// With this much, QuickJS notices deep recursion first, and throws an error that has a line.
const WASM_STACK: usize = 16 << 20;
/// Leaves room for the host's frames.
pub(crate) const THREAD_STACK: usize = WASM_STACK + (4 << 20);

pub(crate) struct LazyEngine {
    cache_dir: PathBuf,
    engine: OnceLock<Result<Engine, String>>,
}

pub(crate) struct Engine {
    pub(crate) module: InstancePre<State>,
    pub(crate) image: Image,
    ticker: Ticker,
}

impl LazyEngine {
    pub(crate) fn new(cache_dir: PathBuf) -> Self {
        Self { cache_dir, engine: OnceLock::new() }
    }

    /// Blocks until the engine is ready. The thread needs [`THREAD_STACK`].
    pub(crate) fn get(&self) -> Result<&Engine, &String> {
        self.engine.get_or_init(|| Engine::load(&self.cache_dir).map_err(|error| format!("{error:#}"))).as_ref()
    }

    pub(crate) fn warm_up(&self) {
        let cache_dir = self.cache_dir.clone();
        let compile = move || -> Result<()> {
            let wasmtime = wasmtime()?;
            if !cache_file(&wasmtime, &cache_dir).exists() {
                module(&wasmtime, &cache_dir)?;
            }
            Ok(())
        };
        // A failure shows when the first script tries again.
        let _ = thread::Builder::new().name("script-compile".into()).spawn(compile);
    }
}

impl Engine {
    fn load(cache_dir: &Path) -> Result<Self> {
        let wasmtime = wasmtime()?;
        let module = guest::link(&module(&wasmtime, cache_dir)?)?;
        Ok(Self { image: Image::build(&module)?, module, ticker: Ticker::start(wasmtime)? })
    }

    /// Keeps the epoch ticking until the result is dropped.
    pub(crate) fn ticking(&self) -> Arc<()> {
        let user = self.ticker.users.clone();
        self.ticker.thread.unpark();
        user
    }
}

fn wasmtime() -> Result<wasmtime::Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(WASM_STACK).async_stack_size(THREAD_STACK);
    // The image overwrites the data segments, so mapping them would be wasted.
    config.memory_init_cow(false).wasm_backtrace_max_frames(None);
    wasmtime::Engine::new(&config)
}

/// Named for the guest, wasmtime's version and settings, and the processor.
fn cache_file(wasmtime: &wasmtime::Engine, cache_dir: &Path) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    (env!("QUICKJS_SHA256"), wasmtime.precompile_compatibility_hash()).hash(&mut hasher);
    cache_dir.join(format!("quickjs-v1-{:016x}.bin", hasher.finish()))
}

/// A cache that is damaged or cannot be written costs a compilation, and nothing more.
fn module(wasmtime: &wasmtime::Engine, cache_dir: &Path) -> Result<Module> {
    let path = cache_file(wasmtime, cache_dir);
    // Whoever comes second waits for the first one's result.
    let _lock = fs::create_dir_all(cache_dir)
        .and_then(|()| File::create(cache_dir.join("quickjs.lock")))
        .inspect(|file| drop(file.lock()));
    if let Some(module) = read_cache(wasmtime, &path) {
        return Ok(module);
    }
    let module = Module::new(wasmtime, QUICKJS)?;
    if let Err(error) = write_cache(&module.serialize()?, cache_dir, &path) {
        tracing::warn!("Cannot write {}: {error}. The script engine will compile at every start.", path.display());
    }
    Ok(module)
}

/// The file is the SHA-256 of the machine code, then the code.
fn read_cache(wasmtime: &wasmtime::Engine, path: &Path) -> Option<Module> {
    let bytes = fs::read(path).ok()?;
    let (hash, code) = bytes.split_at_checked(32)?;
    if Sha256::digest(code)[..] != *hash {
        return None;
    }
    // SAFETY: the hash shows these to be the bytes that `serialize` gave, and the cache is the user's own.
    unsafe { Module::deserialize(wasmtime, code) }.ok()
}

fn write_cache(code: &[u8], cache_dir: &Path, path: &Path) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(cache_dir)?;
    file.write_all(&Sha256::digest(code))?;
    file.write_all(code)?;
    file.persist(path)?;
    Ok(())
}

/// Advances the epoch while any script runs, and sleeps otherwise.
struct Ticker {
    /// Has one owner for the ticker, and one for each running script.
    users: Arc<()>,
    thread: Thread,
}

impl Ticker {
    fn start(wasmtime: wasmtime::Engine) -> io::Result<Self> {
        let users = Arc::new(());
        let watched = Arc::downgrade(&users);
        let tick = move || {
            while let count @ 1.. = watched.strong_count() {
                if count == 1 {
                    thread::park();
                }
                thread::sleep(TICK);
                wasmtime.increment_epoch();
            }
        };
        Ok(Self { users, thread: thread::Builder::new().name("script-clock".into()).spawn(tick)?.thread().clone() })
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.users = Arc::new(());
        self.thread.unpark();
    }
}
