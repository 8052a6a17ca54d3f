//! What only Lua's debug interface shows: the references that an object holds out of sight.

use super::stack::{Access, api};
use super::{Index, Kind, Stack};
use mlua::ffi::{self, lua_Debug};
use std::ffi::c_int;
use std::mem::MaybeUninit;

impl<A: Access> Stack<'_, A> {
    /// Counts from 1. Stack: -> that upvalue of the function, or nothing after the last
    pub fn push_upvalue_of(&mut self, function: Index, position: u8) -> bool {
        self.reserve(1);
        position > 0
            && self.kind(function) == Kind::Function
            && !api!(self, lua_getupvalue, function, position.into()).is_null()
    }

    /// An attachment is what Lua 5.1 calls an environment, and later versions a user value. Counts from 1.
    /// Stack: -> that attachment of the holder, or nothing after the last
    pub fn push_attachment(&mut self, holder: Index, position: c_int) -> bool {
        self.reserve(1);
        let kind = self.kind(holder);
        #[cfg(not(since_lua52))]
        if position == 1 && matches!(kind, Kind::Function | Kind::Userdata | Kind::Thread) {
            api!(self, lua_getfenv, holder);
            return true;
        }
        #[cfg(all(since_lua52, not(since_lua54)))]
        if position == 1 && kind == Kind::Userdata {
            api!(self, lua_getuservalue, holder);
            return true;
        }
        #[cfg(since_lua54)]
        if kind == Kind::Userdata {
            if api!(self, lua_getiuservalue, holder, position) != ffi::LUA_TNONE {
                return true;
            }
            self.pop(1);
        }
        false
    }

    /// `None` unless the value is a full userdata.
    pub fn userdata_bytes(&self, index: Index) -> Option<usize> {
        (self.kind(index) == Kind::Userdata).then(|| api!(self, lua_rawlen, index))
    }

    /// Stack: -> the running thread if it is the main one, or nothing
    pub fn push_thread_if_main(&mut self) -> bool {
        self.reserve(1);
        let is_main = api!(self, lua_pushthread) == 1;
        if !is_main {
            self.pop(1);
        }
        is_main
    }

    /// The coroutine at `index`, if it is neither running nor waiting for one that is.
    fn idle_thread(&self, index: Index) -> Option<Thread> {
        if self.kind(index) != Kind::Thread {
            return None;
        }
        let thread = Thread(api!(self, lua_tothread, index));
        let is_stopped = api!(thread, lua_status) != ffi::LUA_OK;
        let has_frames = api!(thread, lua_getstack, 0, Activation::new().record()) != 0;
        (thread.0 != self.0 && (is_stopped || !has_frames)).then_some(thread)
    }

    pub fn is_idle_thread(&self, index: Index) -> bool {
        self.idle_thread(index).is_some()
    }

    /// Copies each value on the stack of an idle coroutine to the table at `list`, after its first `count` items.
    /// Both indexes are positive. Stack: unchanged
    pub fn append_thread_values(&mut self, thread: Index, list: Index, mut count: c_int) {
        self.reserve(1);
        let Some(thread) = self.idle_thread(thread) else { return };
        if api!(thread, lua_checkstack, 1) == 0 {
            return;
        }
        // A raw set runs no Lua code, so the coroutine stays as it is throughout.
        let mut take_top = || {
            api!(thread, lua_xmove, self.0, 1);
            count += 1;
            self.set_item(list, count);
        };
        let mut activation = Activation::new();
        if api!(thread, lua_getstack, 0, activation.record()) == 0 {
            // It has not started, so it holds only its function and arguments.
            for index in 1..=api!(thread, lua_gettop) {
                api!(thread, lua_pushvalue, index);
                take_top();
            }
        }
        let mut level = 0;
        while api!(thread, lua_getstack, level, activation.record()) != 0 {
            api!(thread, lua_getinfo, c"f".as_ptr(), activation.record());
            take_top();
            // Negative positions are the extra arguments of a vararg function.
            for direction in [1, -1] {
                let mut position = direction;
                while !api!(thread, lua_getlocal, activation.record(), position).is_null() {
                    take_top();
                    position += direction;
                }
            }
            level += 1;
        }
    }
}

/// A coroutine that the running function holds on its stack.
struct Thread(*mut ffi::lua_State);

/// A `lua_Debug`, with spare bytes for hosts that were built with a larger `LUA_IDSIZE`.
struct Activation(MaybeUninit<[lua_Debug; 16]>);

impl Activation {
    fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    fn record(&mut self) -> *mut lua_Debug {
        self.0.as_mut_ptr().cast()
    }
}
