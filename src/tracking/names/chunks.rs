//! The native part of `chunks.lua`. All functions of a chunk share one string as their chunk name. The address of
//! that string identifies the chunk, so we need not copy the name, which can be very long.

use crate::vm::self_check::Verified;
use crate::vm::{Index, Results, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "chunk_key", chunk_key);
}

/// The key is the address of the function's chunk name, packed into a Lua string.
/// Stack: function -> key, the line where the function starts
extern "C-unwind" fn chunk_key(mut lua: Stack) -> Results {
    lua.set_top(1);
    let Some((address, line)) = lua.definition_of(1) else { return lua.results(0) };
    lua.push_str(address.to_ne_bytes());
    lua.push_size(line);
    lua.results(2)
}
