//! The native engines. `lua/fastclass/engine/lua.lua` says what each of their functions means.

mod allocate;
pub mod api;
pub mod direct;
mod metamethods;
pub mod names;

use crate::vm::{Native, Results, Stack, host, self_check};
use std::env;

const OBJECT: i32 = 1;
const KEY: i32 = 2;
const VALUE: i32 = 3;

/// A slot is `{ value, setter }`.
const SLOT_VALUE: i32 = 1;
const SLOT_SETTER: i32 = 2;

/// A chain of `_base` this long is taken for a cycle.
const MAX_BASES: usize = 1_000_000;

const FUNCTIONS: [(&str, Native, Native); 5] = [
    ("index", direct::index, api::index),
    ("newindex", direct::newindex, api::newindex),
    ("is_a", direct::is_a, api::is_a),
    ("allocate", allocate::direct, allocate::api),
    ("copy", direct::copy, api::copy),
];

/// Stack: anything -> `fastclass.Native`
pub extern "C-unwind" fn open(mut lua: Stack) -> Results {
    let native = lua.push_table(0, 4);
    lua.push_closure(crate::origin::caller, 0);
    lua.set_field(native, "caller");
    push_requested_engine(&mut lua);
    lua.set_field(native, "requested");
    // On LuaJIT a C metamethod stops compilation, and a setter could not yield across it.
    if !host::is_luajit(&mut lua) {
        lua.push_closure(build::<false>, 0);
        lua.set_field(native, "api");
        if self_check::passes(&mut lua) {
            lua.push_closure(build::<true>, 0);
            lua.set_field(native, "direct");
        }
    }
    1
}

/// Stack: -> the start of `FASTCLASS_ENGINE`, which is empty if unset
fn push_requested_engine(lua: &mut Stack) {
    let mut name = [0; 64];
    let length = env::var_os("FASTCLASS_ENGINE").map_or(0, |value| {
        name.iter_mut().zip(value.as_encoded_bytes()).map(|(to, from)| *to = *from).count()
    });
    lua.push_str(&name[..length]);
}

/// Stack: the Lua engine -> a native engine that falls back on it
extern "C-unwind" fn build<const DIRECT: bool>(mut lua: Stack) -> Results {
    let fallbacks = lua.table_argument(1);
    let engine = lua.push_table(0, FUNCTIONS.len() + 1);
    for (name, direct, api) in FUNCTIONS {
        lua.push_str(if name == "allocate" { "tracker" } else { name });
        lua.raw_get(fallbacks);
        lua.push_nil(); // For `direct::LAST_OBJECT`.
        names::push_closure(&mut lua, if DIRECT { direct } else { api }, 2);
        lua.set_field(engine, name);
    }
    lua.push_closure(allocate::table_with_room, 0);
    lua.set_field(engine, "table_with_room");
    1
}

/// Stack: value -> value, as the result
pub extern "C-unwind" fn return_top(_: Stack) -> Results {
    1
}

/// Stack: anything -> no results
extern "C-unwind" fn return_nothing(_: Stack) -> Results {
    0
}
