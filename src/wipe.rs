//! `wipe` of `lua/fastclass/ecs/renew.lua`, for both native engines.

use crate::vm::view::Value;
use crate::vm::{Results, Stack, self_check};

const INSTANCE: i32 = 1;
const METATABLE: i32 = 2;

/// Stack: anything -> a table with the function of each engine
pub extern "C-unwind" fn open(mut lua: Stack) -> Results {
    let functions = lua.push_table(0, 2);
    lua.push_closure(api, 0);
    lua.set_field(functions, "api");
    if self_check::passes(&mut lua) {
        lua.push_closure(direct, 0);
        lua.set_field(functions, "direct");
    }
    1
}

/// Stack: instance metatable -> whether it was wiped
extern "C-unwind" fn api(mut lua: Stack) -> Results {
    lua.set_top(METATABLE);
    let instance = lua.table_argument(INSTANCE);
    let is_as_expected = lua.push_metatable(instance).is_some() && lua.address(-1) == lua.address(METATABLE);
    lua.push_nil();
    while is_as_expected && lua.next(instance) {
        lua.pop(1);
        lua.push_value(-1);
        lua.push_nil();
        lua.raw_set(instance);
    }
    lua.push_bool(is_as_expected);
    1
}

/// Stack: instance metatable -> whether it was wiped
extern "C-unwind" fn direct(lua: Stack) -> Results {
    match try_wipe(&lua) {
        Some(()) => 1,
        None => api(lua),
    }
}

/// Stack: instance metatable -> the same, then true if it succeeds
#[inline(always)]
fn try_wipe(lua: &Stack) -> Option<()> {
    let frame = lua.frame().holding(METATABLE)?;
    let instance = frame.get(INSTANCE).table()?;
    (instance.metatable()? == frame.get(METATABLE).table()? && instance.array_limit() == 0).then_some(())?;
    for position in 0..instance.node_count() {
        if let Some((_, entry)) = instance.pair(position) {
            entry.set(Value::nil())?;
        }
    }
    frame.push([Value::boolean(true)]);
    Some(())
}
