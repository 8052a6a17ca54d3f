//! Gives `init.lua` the state's heap.

use crate::vm::self_check::Verified;
use crate::vm::{Results, Stack, Table};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Table, _: Option<Verified>) {
    lua.set_function(functions, "enable", enable);
    lua.set_function(functions, "statistics", statistics);
}

/// Stack: huge_pages -> the reason for refusing, or nothing
extern "C-unwind" fn enable(mut lua: Stack) -> Results {
    let huge_pages = lua.is_truthy(1);
    lua.enable_heap(huge_pages).map_err(|reason| lua.push_str(reason)).is_err().into()
}

/// Stack: anything -> bytes in use, bytes reserved
extern "C-unwind" fn statistics(mut lua: Stack) -> Results {
    for bytes in lua.heap_statistics() {
        lua.push_size(bytes);
    }
    2
}
