//! The native half of `lua/fastclass/origin.lua`.

use crate::vm::{Results, Stack};

/// Enough for any line number.
const DIGITS: usize = 10;
const CAPACITY: usize = 256;

/// Stack: anything -> "LINE:CHUNKNAME" of the caller's caller, or nothing if that is not short
pub extern "C-unwind" fn caller(mut lua: Stack) -> Results {
    let Some((chunk, mut line)) = lua.position_of(2) else { return 0 };
    let mut text = [b':'; CAPACITY];
    let end = DIGITS + 1 + chunk.len();
    let Some(room) = text.get_mut(DIGITS + 1..end) else { return 0 };
    room.copy_from_slice(chunk);
    let mut start = DIGITS;
    while line > 0 {
        start -= 1;
        text[start] = b'0' + (line % 10) as u8;
        line /= 10;
    }
    lua.push_str(&text[start..end]);
    1
}
