//! Gives `init.lua` the state's heap.

use crate::vm::self_check::Verified;
use crate::vm::{Asker, Index, Results, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "enable", enable);
    lua.set_function(functions, "statistics", statistics);
}

/// Stack: huge_pages -> the reason for refusing, or nothing
extern "C-unwind" fn enable(mut lua: Stack) -> Results {
    let huge_pages = lua.is_truthy(1);
    let Err(reason) = lua.enable_heap(Asker::Script, huge_pages) else { return lua.results(0) };
    lua.push_str(reason.to_bytes());
    lua.results(1)
}

/// Stack: anything -> bytes in use and bytes reserved, or nothing if the state has no heap
extern "C-unwind" fn statistics(mut lua: Stack) -> Results {
    let Some([in_use, reserved]) = lua.heap_statistics() else { return lua.results(0) };
    lua.push_size(in_use);
    lua.push_size(reserved);
    lua.results(2)
}
