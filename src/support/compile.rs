//! Gives `compile.lua` a compiler that works whatever the game has done to `load`.

use crate::vm::self_check::Verified;
use crate::vm::{Index, Results, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "compile", compile);
}

/// Stack: source chunk_name -> function, or nil and the message
extern "C-unwind" fn compile(mut lua: Stack) -> Results {
    lua.set_top(2);
    if lua.compile(1, 2) {
        return lua.results(1);
    }
    lua.push_nil();
    lua.insert(-2);
    lua.results(2)
}
