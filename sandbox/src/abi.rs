//! Strings, values and calls across the edge of QuickJS's memory. A script owns that memory, so none of it is trusted.

use wasmtime::{Instance, Memory, Result, StoreContextMut, TypedFunc, bail, format_err};

use crate::{
    guest::State,
    limits::{CALL_BYTES, Limit},
};

/// Where a JavaScript value is in the guest's memory.
pub(crate) type Handle = u32;
type Context<'a> = StoreContextMut<'a, State>;

pub(crate) struct Abi {
    pub(crate) memory: Memory,
    malloc: TypedFunc<u32, u32>,
    free: TypedFunc<u32, ()>,
    eval: TypedFunc<(u32, u32, u32, u32), Handle>,
    call: TypedFunc<(Handle, Handle, u32, u32), Handle>,
    new_string: TypedFunc<(u32, u32), Handle>,
    get_string: TypedFunc<(Handle, u32), u32>,
    free_string: TypedFunc<u32, ()>,
    pub(crate) free_value: TypedFunc<Handle, ()>,
    is_exception: TypedFunc<Handle, u32>,
    pub(crate) get_exception: TypedFunc<(), Handle>,
    pub(crate) run_job: TypedFunc<(), i32>,
}

impl Abi {
    pub(crate) fn of(instance: &Instance, mut cx: Context) -> Result<Self> {
        Ok(Self {
            memory: instance.get_memory(&mut cx, "memory").ok_or_else(|| format_err!("QuickJS has no memory"))?,
            malloc: instance.get_typed_func(&mut cx, "wasm_malloc")?,
            free: instance.get_typed_func(&mut cx, "wasm_free")?,
            eval: instance.get_typed_func(&mut cx, "qjs_eval")?,
            call: instance.get_typed_func(&mut cx, "qjs_call")?,
            new_string: instance.get_typed_func(&mut cx, "qjs_new_string")?,
            get_string: instance.get_typed_func(&mut cx, "qjs_get_string_len")?,
            free_string: instance.get_typed_func(&mut cx, "qjs_free_cstring")?,
            free_value: instance.get_typed_func(&mut cx, "qjs_free_value")?,
            is_exception: instance.get_typed_func(&mut cx, "qjs_is_exception")?,
            get_exception: instance.get_typed_func(&mut cx, "qjs_get_exception")?,
            run_job: instance.get_typed_func(&mut cx, "qjs_execute_pending_job")?,
        })
    }

    /// Copies bytes in, with a zero after them.
    pub(crate) fn put(&self, cx: &mut Context, bytes: &[u8]) -> Result<u32> {
        let pointer = self.malloc.call(&mut *cx, u32::try_from(bytes.len() + 1)?)?;
        if pointer == 0 {
            return Err(Limit::Memory.into());
        }
        self.memory.write(&mut *cx, pointer as usize, bytes)?;
        self.memory.write(cx, pointer as usize + bytes.len(), &[0])?;
        Ok(pointer)
    }

    pub(crate) fn word(&self, cx: &Context, pointer: u32) -> Result<u32> {
        let mut bytes = [0; 4];
        self.memory.read(cx, pointer as usize, &mut bytes)?;
        Ok(u32::from_le_bytes(bytes))
    }

    pub(crate) fn string(&self, cx: &mut Context, text: &str) -> Result<Handle> {
        let pointer = self.put(cx, text.as_bytes())?;
        let value = self.new_string.call(&mut *cx, (pointer, text.len() as u32))?;
        self.free.call(cx, pointer)?;
        Ok(value)
    }

    /// The value as text, or `too_long` if it is larger than any message may be.
    pub(crate) fn text(&self, cx: &mut Context, value: Handle, too_long: Limit) -> Result<String> {
        let length_at = self.put(cx, &[0; 4])?;
        let pointer = self.get_string.call(&mut *cx, (value, length_at))?;
        let length = self.word(cx, length_at)? as usize;
        if length > CALL_BYTES {
            return Err(too_long.into());
        }
        let mut bytes = vec![0; length];
        self.memory.read(&*cx, pointer as usize, &mut bytes)?;
        self.free_string.call(&mut *cx, pointer)?;
        self.free.call(cx, length_at)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// What was thrown, if `value` stands for an exception.
    pub(crate) fn thrown(&self, cx: &mut Context, value: Handle) -> Result<Option<Handle>> {
        (self.is_exception.call(&mut *cx, value)? != 0).then(|| self.get_exception.call(cx, ())).transpose()
    }

    pub(crate) fn unless_thrown(&self, cx: &mut Context, value: Handle) -> Result<Handle> {
        match self.thrown(cx, value)? {
            Some(error) => bail!("{}", self.text(cx, error, Limit::Output)?),
            None => Ok(value),
        }
    }

    pub(crate) fn evaluate(&self, cx: &mut Context, code: &str, file: &str) -> Result<Handle> {
        let (code_at, file_at) = (self.put(cx, code.as_bytes())?, self.put(cx, file.as_bytes())?);
        let value = self.eval.call(&mut *cx, (code_at, code.len() as u32, file_at, 0))?;
        self.free.call(&mut *cx, code_at)?;
        self.free.call(cx, file_at)?;
        Ok(value)
    }

    /// Calls `function`, and frees the arguments.
    pub(crate) fn apply(&self, cx: &mut Context, function: Handle, arguments: &[Handle]) -> Result<Handle> {
        let list = self.put(cx, &arguments.iter().flat_map(|handle| handle.to_le_bytes()).collect::<Vec<_>>())?;
        let result = self.call.call(&mut *cx, (function, function, arguments.len() as u32, list))?;
        self.free.call(&mut *cx, list)?;
        arguments.iter().try_for_each(|handle| self.free_value.call(&mut *cx, *handle))?;
        Ok(result)
    }

    /// Hands the runtime an event with its values, and returns the answer.
    pub(crate) fn dispatch(&self, cx: &mut Context, event: &str, values: &[Handle]) -> Result<String> {
        let arguments = [&[self.string(cx, event)?], values].concat();
        let result = self.apply(cx, cx.data().dispatch, &arguments)?;
        self.unless_thrown(cx, result)?;
        let answer = self.text(cx, result, Limit::Output)?;
        self.free_value.call(cx, result)?;
        Ok(answer)
    }
}
