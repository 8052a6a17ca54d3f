//! Reading, pushing and moving the values on the stack.

use super::{Access, Index, Native, Stack, api, c_function};
use mlua::ffi;
use std::ffi::{c_int, c_void};
use std::{ptr, slice};

/// A value's type, as far as fastclass tells types apart.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Nil,
    String,
    Table,
    Function,
    Userdata,
    Thread,
    /// A boolean, a number or a light userdata.
    Scalar,
}

impl Kind {
    #[inline]
    pub(super) fn of(code: c_int) -> Self {
        match code {
            ffi::LUA_TNIL | ffi::LUA_TNONE => Self::Nil,
            ffi::LUA_TSTRING => Self::String,
            ffi::LUA_TTABLE => Self::Table,
            ffi::LUA_TFUNCTION => Self::Function,
            ffi::LUA_TUSERDATA => Self::Userdata,
            ffi::LUA_TTHREAD => Self::Thread,
            _ => Self::Scalar,
        }
    }
}

/// Questions. They leave the stack as it is, and take an index without a value for nil.
impl<A: Access> Stack<'_, A> {
    pub fn kind(&self, index: Index) -> Kind {
        if self.is_readable(index) { Kind::of(api!(self, lua_type, index)) } else { Kind::Nil }
    }

    pub fn is_truthy(&self, index: Index) -> bool {
        self.is_readable(index) && api!(self, lua_toboolean, index) != 0
    }

    pub fn is_c_function(&self, index: Index) -> bool {
        self.is_readable(index) && api!(self, lua_iscfunction, index) != 0
    }

    pub fn raw_equal(&self, first: Index, second: Index) -> bool {
        self.is_readable(first) && self.is_readable(second) && api!(self, lua_rawequal, first, second) != 0
    }

    /// 0 for a value that is not an object.
    pub fn address(&self, index: Index) -> usize {
        if self.is_readable(index) { api!(self, lua_topointer, index).addr() } else { 0 }
    }

    pub fn bytes_at(&self, index: Index) -> Option<&[u8]> {
        if self.kind(index) != Kind::String {
            return None;
        }
        let mut length = 0;
        let start = api!(self, lua_tolstring, index, &mut length);
        // SAFETY: the collector cannot run while `self` is borrowed.
        Some(unsafe { slice::from_raw_parts(start.cast(), length) })
    }

    /// 0 for a value that is not a number.
    pub fn number_at(&self, index: Index) -> f64 {
        if self.kind(index) == Kind::Scalar { api!(self, lua_tonumber, index) } else { 0.0 }
    }
}

/// Moving values.
impl<A: Access> Stack<'_, A> {
    /// Stack: anything -> exactly `count` values, cut off or padded with nil
    pub fn set_top(&mut self, count: c_int) {
        self.expect(count >= 0);
        self.reserve(count - self.top());
        api!(self, lua_settop, count);
    }

    /// Stack: `count` values ->
    pub fn pop(&mut self, count: c_int) {
        self.expect_operands(count);
        api!(self, lua_pop, count);
    }

    /// Stack: value -> , with the value now at `position`
    pub fn replace(&mut self, position: Index) {
        self.expect(self.is_position(position));
        api!(self, lua_replace, position);
    }

    /// Stack: value -> , with the value now at `position` and the rest shifted up
    pub fn insert(&mut self, position: Index) {
        self.expect(self.is_position(position));
        api!(self, lua_insert, position);
    }

    /// Stack: -> the value at `index`
    #[inline]
    pub fn push_value(&mut self, index: Index) {
        self.expect(self.is_readable(index));
        self.reserve(1);
        api!(self, lua_pushvalue, index);
    }
}

/// Making values.
impl<A: Access> Stack<'_, A> {
    /// Stack: -> nil
    pub fn push_nil(&mut self) {
        self.reserve(1);
        api!(self, lua_pushnil);
    }

    /// Stack: -> boolean
    pub fn push_bool(&mut self, value: bool) {
        self.reserve(1);
        api!(self, lua_pushboolean, value.into());
    }

    /// Stack: -> number
    pub fn push_size(&mut self, value: usize) {
        self.reserve(1);
        api!(self, lua_pushinteger, value.try_into().unwrap_or(ffi::lua_Integer::MAX));
    }

    /// Stack: -> light userdata
    pub fn push_address(&mut self, address: u8) {
        self.reserve(1);
        api!(self, lua_pushlightuserdata, ptr::without_provenance_mut::<c_void>(address.into()));
    }

    /// Stack: -> string
    pub fn push_str(&mut self, text: impl AsRef<[u8]>) {
        let bytes = text.as_ref();
        self.reserve(1);
        api!(self, lua_pushlstring, bytes.as_ptr().cast(), bytes.len());
    }

    /// Stack: -> the parts as one string
    pub(super) fn push_joined(&mut self, parts: &[&str]) {
        self.push_str("");
        parts.iter().for_each(|part| self.push_str(part));
        api!(self, lua_concat, parts.len() as c_int + 1);
    }

    /// Stack: `upvalues` values -> function
    pub fn push_closure(&mut self, function: Native, upvalues: u8) {
        self.expect_operands(upvalues.into());
        self.reserve(1);
        api!(self, lua_pushcclosure, c_function(function), upvalues.into());
    }
}
