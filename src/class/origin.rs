//! `origin.caller` of `origin.lua`, without the table that `debug.getinfo` would make.

use crate::vm::self_check::Verified;
use crate::vm::{Index, Kind, Results, Stack};

/// Enough for any line number.
const DIGITS: usize = 10;
/// Keep it equal to `MAX_CHUNK_NAME` in `origin.lua`, which says why there is a limit.
const MAX_CHUNK_NAME: usize = 245;
/// Room for "LINE:CHUNKNAME".
const CAPACITY: usize = DIGITS + 1 + MAX_CHUNK_NAME;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, _: Option<Verified>) {
    lua.set_function(functions, "caller", caller);
}

/// Stack: [constructor] -> the position, or failing that the constructor if it is a function, or nothing
extern "C-unwind" fn caller(mut lua: Stack) -> Results {
    let has_result = push_position(&mut lua).is_some() || lua.kind(1) == Kind::Function;
    lua.results(has_result.into())
}

/// Stack: -> "LINE:CHUNKNAME" of the caller's caller, or nothing if that is too long
fn push_position(lua: &mut Stack) -> Option<()> {
    let (chunk, mut line) = lua.position_of(2)?;
    // The line is written backwards from the colon, in place, as a `String` could leak if the push raised.
    let mut text = [b':'; CAPACITY];
    let end = DIGITS + 1 + chunk.len();
    text.get_mut(DIGITS + 1..end)?.copy_from_slice(chunk);
    let mut start = DIGITS;
    while line > 0 {
        start -= 1;
        text[start] = b'0' + (line % 10) as u8;
        line /= 10;
    }
    lua.push_str(&text[start..end]);
    Some(())
}
