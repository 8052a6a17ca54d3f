//! Gives the leak finder the references that Lua's `debug` library cannot see, and exact sizes.

use crate::vm::self_check::Verified;
use crate::vm::view::Direct;
use crate::vm::{Index, REGISTRY, Results, Stack};

const HOLDER: i32 = 1;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, direct: Option<Verified>) {
    lua.push_value(REGISTRY);
    lua.set_field(functions, "registry");
    lua.push_address(0);
    lua.set_field(functions, "light_userdata");
    if lua.push_thread_if_main() {
        lua.set_field(functions, "main_thread");
    }
    lua.set_function(functions, "is_c_function", crate::support::runtime::is_c_function);
    lua.set_function(functions, "hidden_references", hidden_references);
    lua.set_function(functions, "userdata_bytes", userdata_bytes);
    if let Some(vm) = direct {
        vm.push_closure(lua, stack_values_below);
        lua.set_field(functions, "stack_values_below");
        vm.push_closure(lua, stack_values);
        lua.set_field(functions, "stack_values");
        vm.push_closure(lua, table_bytes);
        lua.set_field(functions, "table_bytes");
    }
}

/// Lists the upvalues of a function, the stack of an idle coroutine, and the environment or user values of any
/// object. The list may have holes. Stack: holder -> list
extern "C-unwind" fn hidden_references(mut lua: Stack) -> Results {
    lua.set_top(HOLDER);
    let list = lua.push_table(0, 0);
    let mut count = 0;
    // Stack: value ->
    let mut append = |lua: &mut Stack| {
        count += 1;
        lua.set_item(list, count);
    };

    for position in 1..=u8::MAX {
        if !lua.push_upvalue_of(HOLDER, position) {
            break;
        }
        append(&mut lua);
    }
    let mut position = 1;
    while lua.push_attachment(HOLDER, position) {
        append(&mut lua);
        position += 1;
    }
    lua.append_thread_values(HOLDER, list, count);
    lua.results(1)
}

/// Lists the stack of an idle coroutine by reading it in place. Unlike the C API, this takes linear time and
/// finds the `...` of Lua 5.1. Stack: coroutine -> list
extern "C-unwind" fn stack_values(mut lua: Direct<0>) -> Results {
    lua.set_top(HOLDER);
    let list = lua.push_table(0, 0);
    let mut count = 0;
    while lua.is_idle_thread(HOLDER) {
        let frame = lua.frame();
        let Some(()) = frame.get(HOLDER).stack_value(count).and_then(|value| frame.push([value])) else {
            break;
        };
        count += 1;
        lua.set_item(list, count as i32);
    }
    lua.results(1)
}

/// Lists what lies on a thread's stack under the first place that has the function. The thread may be running.
/// Stack: thread, function -> list, which may have holes; or nothing if the function is not there
extern "C-unwind" fn stack_values_below(mut lua: Direct<0>) -> Results {
    const FUNCTION: i32 = 2;
    lua.set_top(FUNCTION);
    let list = lua.push_table(0, 0);
    for height in 0.. {
        let frame = lua.frame();
        let Some(()) = frame.get(HOLDER).stack_value(height).and_then(|value| frame.push([value])) else {
            break;
        };
        if lua.raw_equal(-1, FUNCTION) {
            lua.pop(1);
            return lua.results(1);
        }
        lua.set_item(list, height as i32 + 1);
    }
    lua.results(0)
}

/// Stack: value -> the size of its block if it is a full userdata, or nothing
extern "C-unwind" fn userdata_bytes(mut lua: Stack) -> Results {
    lua.set_top(HOLDER);
    let Some(bytes) = lua.userdata_bytes(HOLDER) else { return lua.results(0) };
    lua.push_size(bytes);
    lua.results(1)
}

/// Stack: table -> its size in bytes
extern "C-unwind" fn table_bytes(mut lua: Direct<0>) -> Results {
    lua.set_top(HOLDER);
    let bytes = lua.frame().get(HOLDER).table().map_or(0, |table| table.bytes());
    lua.push_size(bytes);
    lua.results(1)
}
