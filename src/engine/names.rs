//! The upvalues of an engine's functions: the keys that they look up, ready interned, then one
//! value from the Lua engine. For `allocate` that is the tracker, and for the others the function
//! of the same name. A function's own upvalues follow.

use super::return_top;
use crate::vm::view::{self, Frame};
use crate::vm::{Kind, Native, Results, Stack, Table, upvalue};

#[derive(Clone, Copy)]
pub enum Name {
    Slots,
    Metatable,
    Base,
    Index,
    NewIndex,
    Eq,
    Gc,
    Pairs,
}

const TEXTS: [&str; 8] = ["_", "__metatable", "_base", "__index", "__newindex", "__eq", "__gc", "__pairs"];
pub const FROM_LUA: usize = TEXTS.len();

/// Stack: `extra` values, of which the first is [`FROM_LUA`] -> closure
pub fn push_closure(lua: &mut Stack, function: Native, extra: i32) {
    for text in TEXTS {
        lua.push_str(text);
        lua.insert(-1 - extra);
    }
    lua.push_closure(function, FROM_LUA as i32 + extra);
}

/// Hands the first `arguments` values to the Lua function. Stack: anything -> its result
pub fn fall_back(mut lua: Stack, arguments: i32) -> Results {
    lua.set_top(arguments);
    lua.push_value(upvalue(FROM_LUA));
    lua.insert(1);
    lua.call_then(arguments, 1, return_top)
}

impl Name {
    /// Stack: -> the name
    pub fn push(self, lua: &mut Stack) {
        lua.push_value(upvalue(self as usize));
    }

    /// Stack: -> the raw value of `table` under the name
    pub fn push_field(self, lua: &mut Stack, table: Table) -> Kind {
        self.push(lua);
        lua.raw_get(table)
    }

    /// Stack: -> this field of the metatable of the value at `index`, or nothing if it is nil
    pub fn push_metafield(self, lua: &mut Stack, index: impl Into<i32>) -> Option<Kind> {
        let metatable = lua.push_metatable(index)?;
        let kind = self.push_field(lua, metatable);
        if kind == Kind::Nil {
            lua.pop(2);
            return None;
        }
        lua.replace(-2);
        Some(kind)
    }

    /// Stack: unchanged
    pub fn is_metafield(self, lua: &mut Stack, index: impl Into<i32>) -> bool {
        self.push_metafield(lua, index).map(|_| lua.pop(1)).is_some()
    }

    /// `None` only after `debug.setupvalue` has replaced it.
    #[inline(always)]
    pub fn view(self, frame: Frame<'_>) -> Option<view::Name<'_>> {
        frame.upvalue(self as usize).name()
    }
}
