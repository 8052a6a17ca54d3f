//! Lets `chunks.lua` tell which chunk a function is from without copying the chunk's name.

use crate::vm::self_check::Verified;
use crate::vm::{Index, Results, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "chunk_key", chunk_key);
}

/// Stack: function -> the address of its chunk's name as a string, and its first line
extern "C-unwind" fn chunk_key(mut lua: Stack) -> Results {
    lua.set_top(1);
    let Some((address, line)) = lua.definition_of(1) else { return lua.results(0) };
    lua.push_str(address.to_ne_bytes());
    lua.push_size(line);
    lua.results(2)
}
