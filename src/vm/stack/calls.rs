//! Compiling, calling and raising.

use super::{Access, Index, Native, Results, Stack, api};
use mlua::ffi;
use std::ffi::c_int;

impl<'call, A: Access> Stack<'call, A> {
    /// Compiles the string at `source`, with the string at `name` as its chunk name. Returns whether it compiled.
    /// Stack: -> function, or message
    pub fn compile(&mut self, source: Index, name: Index) -> bool {
        self.reserve(1);
        // Lua does not check bytecode, which could crash it.
        let text = self.bytes_at(source).filter(|text| !text.starts_with(b"\x1b"));
        let (Some(text), Some(name)) = (text, self.bytes_at(name)) else {
            self.raise(&["expected source text and a name"]);
        };
        // Lua ends each string with a zero, so the name is a C string.
        api!(self, luaL_loadbuffer, text.as_ptr().cast(), text.len(), name.as_ptr().cast()) == ffi::LUA_OK
    }

    /// Joins the pieces of each argument, and raises an error if the source does not compile. Stack: -> function
    pub fn push_chunk(&mut self, name: &[&str], source: &[&str]) {
        self.push_joined(source);
        self.push_joined(name);
        if !self.compile(-2, -1) {
            api!(self, lua_error);
        }
        self.replace(-3);
        self.pop(1);
    }

    #[inline(always)]
    fn prepare_call(&mut self, arguments: u8, results: u8) -> (c_int, c_int) {
        let (arguments, results) = (c_int::from(arguments), c_int::from(results));
        self.expect_operands(arguments + 1);
        if results > arguments {
            self.reserve(results - arguments);
        }
        (arguments, results)
    }

    /// Stack: function, `arguments` values -> `results` values
    #[inline(always)]
    pub fn call(&mut self, arguments: u8, results: u8) {
        let (arguments, results) = self.prepare_call(arguments, results);
        api!(self, lua_call, arguments, results);
    }

    /// Like [`Self::call`], and then ends this native function with `rest`. From Lua 5.2 on the callee may yield,
    /// and Lua then calls `rest` when the coroutine resumes.
    #[inline(always)]
    pub fn call_then(mut self, arguments: u8, results: u8, rest: Native) -> Results<'call> {
        let (arguments, results) = self.prepare_call(arguments, results);
        #[cfg(not(since_lua52))]
        api!(self, lua_call, arguments, results);
        #[cfg(all(since_lua52, not(since_lua53)))]
        api!(self, lua_callk, arguments, results, 0, Some(super::c_function(rest)));
        #[cfg(since_lua53)]
        {
            let context = (rest as *const ()).expose_provenance() as isize;
            api!(self, lua_callk, arguments, results, context, Some(resume));
        }
        // SAFETY: it is the same state, in the same call.
        rest(unsafe { Stack::from_state(self.0) })
    }

    /// Whether the code that called this function might be able to yield.
    pub fn is_in_coroutine(&mut self) -> bool {
        #[cfg(not(since_lua53))]
        {
            self.reserve(1);
            let is_main = api!(self, lua_pushthread) == 1;
            self.pop(1);
            !is_main
        }
        #[cfg(since_lua53)]
        {
            api!(self, lua_isyieldable) != 0
        }
    }

    /// Raises the joined `parts` as a string.
    pub fn raise(&mut self, parts: &[&str]) -> ! {
        self.push_joined(parts);
        api!(self, lua_error)
    }
}

/// The continuation that `call_then` gives to Lua, with `rest` as its context. Stack: as for `rest`
#[cfg(since_lua53)]
unsafe extern "C-unwind" fn resume(state: *mut ffi::lua_State, _status: c_int, context: isize) -> c_int {
    let rest = std::ptr::with_exposed_provenance::<()>(context as usize);
    // SAFETY: Lua hands back the context that `call_then` made from a `Native`, with the state of that call.
    unsafe { std::mem::transmute::<*const (), Native>(rest)(Stack::from_state(state)).0 }
}
