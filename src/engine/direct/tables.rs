//! Making, copying and emptying whole tables.

use crate::support::fast_path::{Key, SHARED, fall_back};
use crate::vm::view::{Contents, Direct, Frame, Value};
use crate::vm::{Index, Results, Stack};

const TABLE: Index = 1;
const METATABLE: Index = 2;

/// Stack: count -> a table with capacity for that many fields
pub extern "C-unwind" fn new_table(mut lua: Stack) -> Results {
    let count = lua.number_at(1) as u16;
    lua.push_table(0, count.into());
    lua.results(1)
}

/// Stack: table -> a shallow copy, or nothing where Lua must make it
pub extern "C-unwind" fn copy(mut lua: Direct<SHARED>) -> Results {
    let is_copied = has_pairs_metamethod(lua.frame()) == Some(false)
        && lua.push_node_copy(TABLE, Contents::Everything).is_some();
    lua.results(is_copied.into())
}

fn has_pairs_metamethod(frame: Frame) -> Option<bool> {
    let Some(metatable) = frame.get(TABLE).table()?.metatable() else { return Some(false) };
    Some(metatable.field(Key::Pairs.name(frame)?).is_some())
}

/// Stack: table metatable -> whether it was emptied
pub extern "C-unwind" fn wipe(lua: Direct<SHARED>) -> Results {
    match try_wipe(lua.frame()) {
        Some(()) => lua.return_top(),
        None => fall_back(lua, 2),
    }
}

/// Stack: table metatable -> table true
#[inline(always)]
fn try_wipe(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    let table = frame.get(TABLE).table()?;
    if table.metatable() != frame.get(METATABLE).table() {
        return None;
    }
    for index in 0..table.array_size()? {
        table.item(index)?.set(Value::nil())?;
    }
    for position in 0..table.node_count() {
        if let Some((_, _, entry)) = table.pair(position) {
            entry.set(Value::nil())?;
        }
    }
    frame.set(METATABLE, Value::boolean(true));
    Some(())
}
