//! `strip` of `removal.lua`, for the direct engine.

use crate::support::names::{self, Name, OWN, rule_out};
use crate::vm::self_check::Verified;
use crate::vm::view::{self, Direct, Event, Frame, Table, Value};
use crate::vm::{self, Results, Stack};

const BOOKS: i32 = 1;
const ENTITY: i32 = 2;

/// Its own upvalues are these keys.
const KEYS: [&str; 7] = ["is_plain", "type", "OnDetach", "native_twin", "Reset", "entity", "drop"];
const UPVALUES: usize = OWN + KEYS.len();

/// Longer chains of `__index`, and entities with more components, are left to Lua.
const MAX_CHAIN: usize = 8;
const MAX_COMPONENTS: usize = 8;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: vm::Table, direct: Option<Verified>) {
    if let Some(vm) = direct {
        lua.push_nil();
        KEYS.into_iter().for_each(|key| lua.push_str(key));
        names::push_direct_closure(lua, vm, strip);
        lua.set_field(functions, "strip");
    }
}

fn keys(frame: Frame<'_>) -> Option<[view::Name<'_>; KEYS.len()]> {
    let mut keys = [frame.upvalue(OWN).name()?; KEYS.len()];
    for (position, key) in keys.iter_mut().enumerate() {
        *key = frame.upvalue(OWN + position).name()?;
    }
    Some(keys)
}

/// Stack: books entity -> true, or nothing with nothing changed
extern "C-unwind" fn strip(mut lua: Direct<UPVALUES>) -> Results {
    let Some(nodes) = try_release_components(lua.frame()) else { return 0 };
    for position in 0..nodes {
        if push_drop_call(lua.frame(), position).is_some() {
            lua.call(2, 0);
        }
    }
    lua.push_bool(true);
    1
}

/// Succeeds if `table[key]` is nil for each key, and finding that out runs no code.
fn expect_absent<'a>(frame: Frame<'a>, mut table: Table<'a>, keys: &[view::Name<'a>]) -> Option<()> {
    for _ in 0..MAX_CHAIN {
        keys.iter().all(|&key| table.field(key).is_none()).then_some(())?;
        if rule_out::<false>(frame, table.metatable(), Event::Index).is_some() {
            return Some(());
        }
        table = table.metatable()?.field(Name::Index.view(frame)?)?.table()?;
    }
    None
}

/// Makes `entity` false in every component, if none has a hook. Returns how many nodes the books have.
fn try_release_components(frame: Frame) -> Option<usize> {
    let frame = frame.holding(2)?;
    let [is_plain, kind_type, on_detach, native_twin, reset, entity, _] = keys(frame)?;
    let books = frame.get(BOOKS).table()?;
    let mut count = 0;
    // The first item is not an attachment.
    for index in 1..books.array_size()? {
        let Some(kind) = books.item(index)?.get().table() else { break };
        kind.field(is_plain)?.is_truthy().then_some(())?;
        expect_absent(frame, kind.field(kind_type)?.table()?, &[reset])?;
        count += 1;
    }

    let mut components = [books; MAX_COMPONENTS];
    let mut found = 0;
    for (key, entry) in (0..books.node_count()).filter_map(|position| books.pair(position)) {
        // An attachment that is outside the array has a number for its key.
        key.int().is_none().then_some(())?;
        if let (Some(_), Some(component)) = (key.table(), entry.get().table()) {
            component.prefetch_nodes(4);
            *components.get_mut(found)? = component;
            found += 1;
        }
    }
    (found == count).then_some(())?;
    for &component in &components[..found] {
        component.field(entity)?;
        expect_absent(frame, component, &[on_detach, native_twin])?;
    }
    for component in &components[..found] {
        component.set_known_field(entity, Value::boolean(false))?;
    }
    Some(books.node_count())
}

/// Stack: books entity -> the same, then `drop books entity` if that node of the books has a roster's row
fn push_drop_call(frame: Frame, position: usize) -> Option<()> {
    let (roster, row) = frame.get(BOOKS).table()?.pair(position)?;
    row.get().int()?;
    let drop = roster.table()?.field(frame.upvalue(UPVALUES - 1).name()?)?;
    frame.push([drop, frame.get(BOOKS), frame.get(ENTITY)]);
    Some(())
}
