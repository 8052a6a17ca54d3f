//! Gives `init.lua` the state's heap.

use crate::vm::self_check::Verified;
use crate::vm::{Index, Results, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "enable", enable);
    lua.set_function(functions, "statistics", statistics);
}

/// Stack: huge_pages -> the reason for refusing, or nothing
extern "C-unwind" fn enable(mut lua: Stack) -> Results {
    let huge_pages = lua.is_truthy(1);
    let Err(reason) = lua.enable_heap(huge_pages) else { return lua.results(0) };
    lua.push_str(reason);
    lua.results(1)
}

/// Stack: anything -> bytes in use, bytes reserved
extern "C-unwind" fn statistics(mut lua: Stack) -> Results {
    for bytes in lua.heap_statistics() {
        lua.push_size(bytes);
    }
    lua.results(2)
}
