//! One QuickJS instance, and the few imports that are all it has: a clock, randomness and the host function.

use std::{
    sync::Arc,
    time::{SystemTime, UNIX_EPOCH},
};

use wasmtime::{
    AsContextMut, Caller, Instance, InstancePre, Linker, Module, ResourceLimiter, Result, Store, UpdateDeadline, bail,
    format_err,
};

use crate::{
    abi::{Abi, Handle},
    host::Host,
    limits::Limit,
    source,
};

/// Half of the stack that the guest has in its own memory.
const QUICKJS_STACK: u32 = 512 << 10;
const WASI_UNSUPPORTED: u32 = 52;
const WASM_PAGE: usize = 64 << 10;
const HOST_PAGE: usize = 4 << 10;

pub(crate) struct State {
    abi: Option<Arc<Abi>>,
    /// The runtime's `dispatch` function.
    pub(crate) dispatch: Handle,
    /// Absent while the image is built.
    host: Option<Host>,
}

impl State {
    fn abi(&self) -> Result<Arc<Abi>> {
        self.abi.clone().ok_or_else(|| format_err!("QuickJS called out before it had started"))
    }

    fn host(&mut self) -> Result<&mut Host> {
        self.host.as_mut().ok_or_else(|| format_err!("the runtime called out while it was loading"))
    }
}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, _current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        match &self.host {
            Some(host) if desired as u64 > u64::from(host.config().memory_mib) << 20 => Err(Limit::Memory.into()),
            _ => Ok(true),
        }
    }

    fn table_growing(&mut self, current: usize, _desired: usize, _maximum: Option<usize>) -> Result<bool> {
        Ok(current == 0)
    }
}

pub(crate) fn link(module: &Module) -> Result<InstancePre<State>> {
    const WASI: &str = "wasi_snapshot_preview1";
    let mut linker = Linker::new(module.engine());
    linker.func_wrap("env", "host_call", host_call)?;
    linker.func_wrap("env", "host_promise_rejection", promise_rejection)?;
    linker.func_wrap("env", "host_get_timezone_offset", |_: u32, _: u32| 0_u32)?;
    linker.func_wrap("env", "host_interrupt", || 0_u32)?;
    linker.func_wrap("env", "host_module_normalize", |_: u32, _: u32| 0_u32)?;
    linker.func_wrap("env", "host_module_load", |_: u32, _: u32| 0_u32)?;
    linker.func_wrap(WASI, "clock_time_get", |caller: Caller<'_, State>, _: u32, _: u64, at: u32| {
        let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as u64;
        write(caller, at, &nanos.to_le_bytes())
    })?;
    linker.func_wrap(WASI, "random_get", |caller: Caller<'_, State>, at: u32, length: u32| {
        let mut bytes = vec![0; length.min(256) as usize];
        getrandom::fill(&mut bytes).map_err(|error| format_err!("{error}"))?;
        write(caller, at, &bytes)
    })?;
    linker.func_wrap(WASI, "fd_close", |_: u32| WASI_UNSUPPORTED)?;
    linker.func_wrap(WASI, "fd_fdstat_get", |_: u32, _: u32| WASI_UNSUPPORTED)?;
    linker.func_wrap(WASI, "fd_seek", |_: u32, _: u64, _: u32, _: u32| WASI_UNSUPPORTED)?;
    linker.func_wrap(WASI, "fd_write", |_: u32, _: u32, _: u32, _: u32| WASI_UNSUPPORTED)?;
    linker.instantiate_pre(module)
}

fn write(mut caller: Caller<'_, State>, at: u32, bytes: &[u8]) -> Result<u32> {
    caller.data().abi()?.memory.write(&mut caller, at as usize, bytes)?;
    Ok(0)
}

fn host_call(
    mut caller: Caller<'_, State>,
    _name: u32,
    _length: u32,
    _this: u32,
    count: u32,
    list: u32,
) -> Result<Handle> {
    let (abi, cx) = (caller.data().abi()?, &mut caller.as_context_mut());
    if count != 1 {
        bail!("the host function takes one argument");
    }
    let request = abi.text(cx, abi.word(cx, list)?, Limit::CallSize)?;
    let answer = cx.data_mut().host()?.answer(&request)?;
    abi.string(cx, &answer)
}

fn promise_rejection(mut caller: Caller<'_, State>, promise: Handle, reason: Handle, handled: u32) -> Result<()> {
    let (abi, cx) = (caller.data().abi()?, &mut caller.as_context_mut());
    let arguments = [abi.string(cx, if handled == 0 { "rejected" } else { "handled" })?, promise, reason];
    let result = abi.apply(cx, cx.data().dispatch, &arguments)?;
    // At the very end of the stack even this call throws, which must not replace the script's own error.
    if let Some(error) = abi.thrown(cx, result)? {
        abi.free_value.call(&mut *cx, error)?;
    }
    abi.free_value.call(cx, result)
}

/// The memory of an instance that has loaded the runtime and run nothing else. Each script starts from a copy.
pub(crate) struct Image {
    size: usize,
    /// The pages that differ from a new instance's, by offset.
    pages: Vec<(usize, Vec<u8>)>,
    dispatch: Handle,
}

impl Image {
    pub(crate) fn build(module: &InstancePre<State>) -> Result<Self> {
        let (mut store, instance, abi) = instantiate(module, None)?;
        let cx = &mut store.as_context_mut();
        let new = abi.memory.data(&*cx).to_vec();
        instance.get_typed_func::<(), ()>(&mut *cx, "_initialize")?.call(&mut *cx, ())?;
        if instance.get_typed_func::<(), i32>(&mut *cx, "qjs_init")?.call(&mut *cx, ())? != 0 {
            bail!("QuickJS did not start");
        }
        for (setting, value) in [("qjs_set_max_stack_size", QUICKJS_STACK), ("qjs_set_promise_rejection_handler", 1)] {
            instance.get_typed_func::<u32, ()>(&mut *cx, setting)?.call(&mut *cx, value)?;
        }
        let name = abi.put(cx, b"host")?;
        let new_function = instance.get_typed_func::<(u32, u32, u32), Handle>(&mut *cx, "qjs_new_host_function")?;
        let host = new_function.call(&mut *cx, (name, 4, 1))?;
        let load = abi.evaluate(cx, &source::runtime(), "runtime")?;
        abi.unless_thrown(cx, load)?;
        let dispatch = abi.apply(cx, load, &[host])?;
        abi.unless_thrown(cx, dispatch)?;

        let memory = abi.memory.data(&*cx);
        let pages = (0..).step_by(HOST_PAGE).zip(memory.chunks(HOST_PAGE));
        let changed = pages.filter(|(at, page)| *page != new.get(*at..at + HOST_PAGE).unwrap_or(&[0; HOST_PAGE]));
        Ok(Self { size: memory.len(), pages: changed.map(|(at, page)| (at, page.to_vec())).collect(), dispatch })
    }
}

fn instantiate(module: &InstancePre<State>, host: Option<Host>) -> Result<(Store<State>, Instance, Arc<Abi>)> {
    let mut store = Store::new(module.module().engine(), State { abi: None, dispatch: 0, host });
    store.limiter(|state| state);
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(|mut cx| {
        cx.data_mut().host.as_mut().map_or(Ok(()), Host::check)?;
        Ok(UpdateDeadline::Continue(1))
    });
    let instance = module.instantiate(&mut store)?;
    let abi = Arc::new(Abi::of(&instance, store.as_context_mut())?);
    store.data_mut().abi = Some(abi.clone());
    Ok((store, instance, abi))
}

pub(crate) struct Guest {
    store: Store<State>,
    abi: Arc<Abi>,
}

impl Guest {
    pub(crate) fn new(module: &InstancePre<State>, image: &Image, host: Host) -> Result<Self> {
        let (mut store, _, abi) = instantiate(module, Some(host))?;
        let missing = image.size - abi.memory.data_size(&store);
        abi.memory.grow(&mut store, (missing / WASM_PAGE) as u64)?;
        let memory = abi.memory.data_mut(&mut store);
        for (at, page) in &image.pages {
            memory[*at..at + page.len()].copy_from_slice(page);
        }
        store.data_mut().dispatch = image.dispatch;
        Ok(Self { store, abi })
    }

    pub(crate) fn host(&mut self) -> Result<&mut Host> {
        self.store.data_mut().host()
    }

    /// Compiles `code`, which must evaluate to a function, and hands the runtime that or the syntax error.
    pub(crate) fn load(&mut self, code: &str) -> Result<()> {
        let cx = &mut self.store.as_context_mut();
        let function = self.abi.evaluate(cx, code, "script")?;
        match self.abi.thrown(cx, function)? {
            Some(error) => self.abi.dispatch(cx, "invalid", &[error]),
            None => self.abi.dispatch(cx, "load", &[function]),
        }
        .map(drop)
    }

    /// Tells the runtime of an event, runs every promise job that follows, and returns how the script stands.
    pub(crate) fn turn(&mut self, event: &str, json: &str) -> Result<String> {
        let cx = &mut self.store.as_context_mut();
        let payload = self.abi.string(cx, json)?;
        self.abi.dispatch(cx, event, &[payload])?;
        loop {
            match self.abi.run_job.call(&mut *cx, ())? {
                0 => return self.abi.dispatch(cx, "status", &[]),
                1.. => {}
                _ => {
                    let error = self.abi.get_exception.call(&mut *cx, ())?;
                    self.abi.dispatch(cx, "thrown", &[error])?;
                }
            }
        }
    }
}
