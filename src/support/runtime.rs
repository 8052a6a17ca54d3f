//! Lets `runtime.lua` tell C functions from Lua functions without the `debug` library.

use crate::vm::self_check::Verified;
use crate::vm::{Index, Results, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "is_c_function", is_c_function);
}

/// Stack: value -> boolean
pub extern "C-unwind" fn is_c_function(mut lua: Stack) -> Results {
    lua.set_top(1);
    lua.push_bool(lua.is_c_function(1));
    lua.results(1)
}
