//! `object[key]` and `object[key] = value`, with metamethods that may yield.
//!
//! `lua_gettable` and `lua_settable` forbid yields, which Lua code allows from 5.2 on. So there the
//! chain is followed here, and a function at its end is called with a continuation.

use crate::support::names::Name;
use crate::vm::{Kind, Native, Results, Stack};

/// Longer chains are left to the VM, which reports loops.
const MAX_CHAIN: usize = 100;

/// Stack: object key -> something value, then `rest`
#[inline(always)]
pub fn get_then(mut lua: Stack, rest: Native) -> Results {
    if push_handler_call(&mut lua, Name::Index, 2) {
        return lua.call_then(2, 1, rest);
    }
    lua.get();
    rest(lua)
}

/// Stack: object key value -> something, then `rest`
#[inline(always)]
pub fn set_then(mut lua: Stack, rest: Native) -> Results {
    if push_handler_call(&mut lua, Name::NewIndex, 3) {
        return lua.call_then(3, 0, rest);
    }
    lua.set();
    rest(lua)
}

/// Replaces the object, the first of the `operands`, by the last one of its chain for `event`.
/// Stack: operands -> object handler operands if a function handles it, else operands
fn push_handler_call(lua: &mut Stack, event: Name, operands: i32) -> bool {
    if !cfg!(since_lua52) {
        return false;
    }
    for _ in 0..MAX_CHAIN {
        let Some(handler) = event.push_metafield(lua, -operands) else {
            break;
        };
        let object = lua.top() - operands;
        if has_raw_value(lua, object) {
            lua.pop(1);
            break;
        }
        if handler == Kind::Function {
            lua.insert(object + 1);
            lua.push_value(object);
            lua.insert(object + 2);
            return true;
        }
        lua.replace(object);
    }
    false
}

/// Whether the value at `object` is a table that has the key above it. Stack: unchanged
fn has_raw_value(lua: &mut Stack, object: i32) -> bool {
    lua.table_at(object).is_some_and(|table| {
        lua.push_value(object + 1);
        let found = lua.raw_get(table) != Kind::Nil;
        lua.pop(1);
        found
    })
}
