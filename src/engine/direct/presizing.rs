//! Looks at constructed instances for `presizing.lua`, which explains key templates.

use crate::support::fast_path::{SHARED, fall_back};
use crate::vm::view::{Direct, Frame, Table};
use crate::vm::{Index, Results};

const INSTANCE: Index = 1;
const SIZES: Index = 2;

/// The upvalue of `check_fit` that holds the string "fields".
const FIELDS_KEY: u8 = SHARED;

/// How many fields the table has, if all its keys are names.
#[inline(always)]
fn count_named_fields(table: Table) -> Option<usize> {
    if table.array_limit() > 0 {
        return None;
    }
    let mut count = 0;
    for (key, _, _) in (0..table.node_count()).filter_map(|position| table.pair(position)) {
        key.name()?;
        count += 1;
    }
    Some(count)
}

/// Stack: instance -> its count of nodes, and its count of fields or nothing if a key is not a name
pub extern "C-unwind" fn measure(mut lua: Direct<0>) -> Results {
    let Some(instance) = lua.frame().get(INSTANCE).table() else { return lua.results(0) };
    let (nodes, fields) = (instance.node_count(), count_named_fields(instance));
    lua.push_size(nodes);
    let Some(fields) = fields else { return lua.results(1) };
    lua.push_size(fields);
    lua.results(2)
}

/// Stack: instance -> whether items that are added later will stay out of its spare nodes
pub extern "C-unwind" fn bar_items_from_nodes(mut lua: Direct<0>) -> Results {
    let is_barred = lua.bar_items_from_nodes(INSTANCE).is_some();
    lua.push_bool(is_barred);
    lua.results(1)
}

/// Calls the fallback unless the key template suited the instance. Stack: instance sizes -> sizes
pub extern "C-unwind" fn check_fit(lua: Direct<{ SHARED + 1 }>) -> Results {
    if fits(lua.frame()) == Some(true) { lua.return_top() } else { fall_back(lua, 2) }
}

/// Whether Lua, growing the instance by itself, would have given it as many nodes.
#[inline(always)]
fn fits(frame: Frame) -> Option<bool> {
    let frame = frame.holding(2)?;
    let instance = frame.get(INSTANCE).table()?;
    let fields = count_named_fields(instance)?;
    if fields * 2 > instance.node_count() {
        return Some(true);
    }
    // Keys that were set to nil take nodes too, so the sample itself may have been this sparse.
    let sample_fields = frame.get(SIZES).table()?.field(frame.upvalue(FIELDS_KEY).name()?)?.int()?;
    Some(fields >= sample_fields as usize)
}
