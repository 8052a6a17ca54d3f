//! What only the debug interface shows: hidden references, and where code is running.

use super::stack::api;
use super::{Kind, Stack};
use mlua::ffi::{self, lua_Debug};
use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;

impl Stack {
    /// Counts from 1. Stack: -> the function's upvalue, or nothing after the last
    pub fn push_upvalue_of(&mut self, function: c_int, position: c_int) -> bool {
        !api!(self, lua_getupvalue, function, position).is_null()
    }

    /// What Lua 5.1 calls an environment and later versions a user value. Counts from 1.
    /// Stack: -> that value, or nothing after the last
    pub fn push_attachment(&mut self, holder: c_int, position: c_int) -> bool {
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

    /// Whether the value is a coroutine that is neither running nor waiting for one that is.
    pub fn is_idle_thread(&self, index: c_int) -> bool {
        let thread = Self(api!(self, lua_tothread, index));
        !thread.0.is_null()
            && (api!(thread, lua_status) != ffi::LUA_OK
                || api!(thread, lua_getstack, 0, Activation::default().record()) == 0)
    }

    /// Shows `visit` each value on the stack of an idle coroutine. Stack: unchanged, and for `visit`: value ->
    pub fn visit_thread(&mut self, thread: c_int, mut visit: impl FnMut(&mut Self)) {
        let thread = Self(api!(self, lua_tothread, thread));
        let mut hand_over = |lua: &mut Self| {
            api!(thread, lua_xmove, lua.0, 1);
            visit(lua);
        };
        let mut activation = Activation::default();
        if thread.0.is_null() || api!(thread, lua_checkstack, 1) == 0 {
            return;
        }
        if api!(thread, lua_getstack, 0, activation.record()) == 0 {
            for index in 1..=thread.top() {
                api!(thread, lua_pushvalue, index);
                hand_over(self);
            }
        }
        let mut level = 0;
        while api!(thread, lua_getstack, level, activation.record()) != 0 {
            api!(thread, lua_getinfo, c"f".as_ptr(), activation.record());
            hand_over(self);
            // Negative positions are the extra arguments of a vararg function.
            for direction in [1, -1] {
                let mut position = direction;
                while !api!(thread, lua_getlocal, activation.record(), position).is_null() {
                    hand_over(self);
                    position += direction;
                }
            }
            level += 1;
        }
    }

    /// The chunk name and current line of the Lua function `level` frames up. Lua 5.1's
    /// placeholder for a tail call is passed over, as later versions have none.
    pub fn position_of(&self, level: c_int) -> Option<(&[u8], u32)> {
        let mut activation = Activation::default();
        for level in [level, level + 1] {
            (api!(self, lua_getstack, level, activation.record()) != 0).then_some(())?;
            api!(self, lua_getinfo, c"Sl".as_ptr(), activation.record());
            // SAFETY: lua_getinfo has filled these in. The strings are constants or belong to a
            // function that is running, and so outlive this one.
            let (what, source, line) = unsafe {
                let record = activation.record();
                (*(*record).what as u8, CStr::from_ptr((*record).source), (*record).currentline)
            };
            if what != b't' {
                return Some((source.to_bytes(), line.try_into().ok()?));
            }
        }
        None
    }
}

/// A `lua_Debug`, with room for hosts that were built with a larger `LUA_IDSIZE`.
struct Activation(MaybeUninit<[lua_Debug; 16]>);

impl Default for Activation {
    fn default() -> Self {
        Self(MaybeUninit::uninit())
    }
}

impl Activation {
    fn record(&mut self) -> *mut lua_Debug {
        self.0.as_mut_ptr().cast()
    }
}
