//! The deep copy of `deep_copy.lua`, for the `direct` engine.
//!
//! It copies a table node for node, and then replaces each table among the copy's values by a copy of its own.
//! Copies wait their turn in a queue, so any depth will do. It gives up, and leaves the job to Lua, at a table that
//! is a key and at a metatable that affects copying.

use super::fast_path::{Key, SHARED, push_fast_path};
use crate::vm::self_check::Verified;
use crate::vm::view::{Contents, Direct};
use crate::vm::{Index, Kind, Results, Stack};

const ROOT: Index = 1;
/// An optional function. It is shown each metatable, and returns true to leave the job to Lua. With it, the job
/// is also left at a nested table that holds a function, as that may be a class.
const IS_SPECIAL: Index = 2;
const ROOT_COPY: Index = 3;
/// Has each copy under its source, and under its place in the queue. Nil until a nested table is met.
const COPIES: Index = 4;
/// The copy whose values are being replaced.
const CURRENT: Index = 5;

type Copying<'call> = Direct<'call, SHARED>;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, direct: Option<Verified>) {
    if let Some(vm) = direct {
        lua.push_nil();
        push_fast_path(lua, vm, deep_copy);
        lua.set_field(functions, "copy");
    }
}

/// Stack: value [is_special] -> its copy, or nothing
extern "C-unwind" fn deep_copy(mut lua: Copying) -> Results {
    lua.set_top(IS_SPECIAL);
    let is_copied = copy_all(&mut lua).is_some();
    lua.results(is_copied.into())
}

/// Stack: root is_special -> root is_special copy
fn copy_all(lua: &mut Copying) -> Option<()> {
    push_shallow_copy(lua, ROOT)?;
    lua.push_nil();
    lua.push_value(ROOT_COPY);
    let (mut done, mut queued) = (0, 0);
    loop {
        let may_be_class = done > 0 && lua.is_truthy(IS_SPECIAL);
        replace_nested_tables(lua, &mut queued, may_be_class)?;
        if done == queued {
            lua.set_top(ROOT_COPY);
            return Some(());
        }
        done += 1;
        lua.frame().pop();
        lua.push_item(COPIES, done);
    }
}

/// Stack: -> a copy that has the metatable of the source, and still shares its values
fn push_shallow_copy(lua: &mut Copying, source: Index) -> Option<()> {
    lua.frame().get(source).table()?;
    if lua.push_node_copy(source, Contents::Everything).is_none() {
        push_copy_by_key(lua, source);
    }
    let frame = lua.frame();
    let Some(metatable) = frame.get(source).table()?.metatable() else { return Some(()) };
    for key in [Key::Metatable, Key::Pairs, Key::Gc] {
        if metatable.field(key.name(frame)?).is_some() {
            return None;
        }
    }
    frame.push([metatable.into()])?;
    if frame.get(IS_SPECIAL).is_truthy() {
        frame.push([frame.get(IS_SPECIAL), metatable.into()])?;
        lua.call(1, 1);
        if lua.is_truthy(-1) {
            return None;
        }
        lua.pop(1);
    }
    lua.set_metatable();
    Some(())
}

/// For a table with much unused capacity. Stack: -> a raw, shallow copy
fn push_copy_by_key(lua: &mut Copying, source: Index) {
    let (mut items, mut fields) = (0, 0);
    lua.push_nil();
    while lua.next(source) {
        lua.pop(1);
        if fields == 0 && lua.number_at(-1) == (items + 1) as f64 {
            items += 1;
        } else {
            fields += 1;
        }
    }
    let copy = lua.push_table(items, fields);
    lua.push_nil();
    while lua.next(source) {
        lua.push_value(-2);
        lua.insert(-2);
        lua.raw_set(copy);
    }
}

/// Replaces each table among the values of the current copy. Stack: unchanged
fn replace_nested_tables(lua: &mut Copying, queued: &mut i32, may_be_class: bool) -> Option<()> {
    let current = lua.frame().get(CURRENT).table()?;
    let (items, nodes) = (current.array_size()?, current.node_count());
    // Views end at each call that can allocate, so the copy is looked up again for each value.
    for index in 0..items {
        let item = lua.frame().get(CURRENT).table()?.item(index)?.get();
        if item.is_some_and(|item| item.table().is_some()) {
            lua.push_size(index + 1);
            lua.push_item(CURRENT, index as i32 + 1);
            store_copy(lua, queued)?;
        }
    }
    for position in 0..nodes {
        let frame = lua.frame();
        let Some((key, value, _)) = frame.get(CURRENT).table()?.pair(position) else { continue };
        if key.table().is_some() || may_be_class && value.is_function() {
            return None;
        }
        if value.table().is_some() {
            frame.push([key, value])?;
            store_copy(lua, queued)?;
        }
    }
    Some(())
}

/// Sets the key in the current copy to the copy of the source, and queues that if it is new. Stack: key source ->
fn store_copy(lua: &mut Copying, queued: &mut i32) -> Option<()> {
    const SOURCE: Index = CURRENT + 2;
    const COPY: Index = CURRENT + 3;
    if lua.frame().get(COPIES).is_nil() {
        lua.push_table(8, 8);
        lua.replace(COPIES);
        remember(lua, ROOT, ROOT_COPY)?;
    }
    lua.push_value(SOURCE);
    if lua.raw_get(COPIES) == Kind::Nil {
        lua.frame().pop();
        push_shallow_copy(lua, SOURCE)?;
        remember(lua, SOURCE, COPY)?;
        *queued += 1;
        lua.push_value(COPY);
        lua.set_item(COPIES, *queued);
    } else if lua.is_truthy(IS_SPECIAL) {
        // The caller must learn that a table is in two places, which only the copy in Lua tells it.
        return None;
    }
    lua.replace(SOURCE);
    lua.raw_set(CURRENT);
    Some(())
}

/// Stack: unchanged
fn remember(lua: &mut Copying, source: Index, copy: Index) -> Option<()> {
    let frame = lua.frame();
    frame.push([frame.get(source), frame.get(copy)])?;
    lua.raw_set(COPIES);
    Some(())
}
