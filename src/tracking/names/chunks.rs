//! The native part of `chunks.lua`. The functions of a chunk all point to one chunk name, so its address identifies
//! the chunk, and the name, which can be very long, need not be copied.

use crate::vm::self_check::Verified;
use crate::vm::{Index, Results, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "chunk_key", chunk_key);
}

/// Stack: function -> a key for its chunk (the bytes of that address), the function's first line
extern "C-unwind" fn chunk_key(mut lua: Stack) -> Results {
    lua.set_top(1);
    let Some((address, line)) = lua.definition_of(1) else { return lua.results(0) };
    lua.push_str(address.to_ne_bytes());
    lua.push_size(line);
    lua.results(2)
}
