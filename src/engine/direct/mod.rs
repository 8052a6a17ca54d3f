//! The common cases of the hot paths, on the VM's own structures.
//!
//! Each `try_` function either finishes, or returns `None` having changed nothing that a program
//! can see. It first runs trusting only what metatables remember, which keeps it small. Then it
//! runs `THOROUGH`, and at last the Lua function starts again from the arguments.

use crate::support::names::{Name, OWN, fall_back, push_direct_closure, rule_out, visible_metatable};
use crate::vm::self_check::Verified;
use crate::vm::view::{self, Contents, Direct, Event, Frame, Table, Value};
use crate::vm::{self, Results, Stack, upvalue};
use std::hint::black_box;

const OBJECT: i32 = 1;
const KEY: i32 = 2;
const VALUE: i32 = 3;
const VALUE_INDEX: usize = 0;
const SETTER_INDEX: usize = 1;
const MAX_BASES: usize = 1_000_000;
const IS_A_UPVALUES: usize = Name::Eq as usize + 1;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: vm::Table, direct: Option<Verified>) {
    let Some(vm) = direct else { return };
    macro_rules! add_maker {
        ($name:literal, $function:ident, $own_upvalues:literal) => {{
            extern "C-unwind" fn make(mut lua: Direct<0>) -> Results {
                let vm = lua.verified();
                lua.set_top(1 + $own_upvalues);
                push_direct_closure(&mut lua, vm, $function);
                1
            }
            vm.push_closure(lua, make);
            lua.set_field(functions, $name);
        }};
    }
    add_maker!("new_index", index, 1);
    add_maker!("new_newindex", newindex, 0);
    add_maker!("new_is_a", is_a, 0);
    add_maker!("new_wipe", wipe, 0);
    lua.push_nil();
    push_direct_closure(lua, vm, copy);
    lua.set_field(functions, "copy");
    lua.set_function(functions, "new_table", new_table);
}

/// Stack: count -> a table with that capacity
extern "C-unwind" fn new_table(mut lua: Stack) -> Results {
    let count = lua.number_at(1) as u16;
    lua.push_sized_table(0, count.into());
    1
}

/// Stack: anything -> no results
extern "C-unwind" fn return_nothing(_: Stack) -> Results {
    0
}

/// Stack: object key value ->
fn store_in_lua(mut lua: Stack) -> Results {
    /// Stack: object key value is_prop setter old ->
    extern "C-unwind" fn call_setter(mut lua: Stack) -> Results {
        if !lua.is_truthy(4) {
            return 0;
        }
        [5, OBJECT, VALUE, 6].into_iter().for_each(|position| lua.push_value(position));
        lua.call_then(3, 0, return_nothing)
    }
    lua.set_top(VALUE);
    [upvalue(0), OBJECT, KEY, VALUE].into_iter().for_each(|position| lua.push_value(position));
    lua.call_then(3, 3, call_setter)
}

/// The upvalue in which `index` notes the object that it last read.
const LAST_OBJECT: usize = OWN;
/// Enough for most instances, and for `_` with its first slots. More delays look-ups that are in the cache.
const PREFETCHED_NODES: usize = 32;
const PREFETCHED_SLOT_BYTES: usize = 384;

/// `table[key]`, unless `__index` has a say.
#[inline(always)]
fn get<'a, const THOROUGH: bool>(
    frame: Frame<'a>,
    table: Table<'a>,
    key: view::Name<'a>,
) -> Option<Value<'a>> {
    if let Some(value) = table.field(key) {
        return Some(value);
    }
    rule_out::<THOROUGH>(frame, table.metatable(), Event::Index)?;
    Some(Value::nil())
}

/// What `rawget(object, "_")[key]` is, in the cases handled here.
enum Found<'a> {
    Slot(Table<'a>),
    NoSlot,
}

#[inline(always)]
fn slots_of<'a>(frame: Frame<'a>, object: Table<'a>) -> Option<Table<'a>> {
    object.field(Name::Slots.view(frame)?)?.table()
}

/// Reads of one object come in runs, and outside the cache each step of each would wait for the
/// step before. So the first of a run asks at once for what the others are likely to need.
#[inline(always)]
fn prefetched_slots_of<'a>(frame: Frame<'a>, object: Table<'a>) -> Option<Table<'a>> {
    if !(view::CAN_PREFETCH && frame.turns_to(object, LAST_OBJECT)) {
        return slots_of(frame, object);
    }
    object.prefetch_nodes(PREFETCHED_NODES);
    let slots = slots_of(frame, object)?;
    slots.prefetch_neighbours(PREFETCHED_SLOT_BYTES);
    Some(slots)
}

#[inline(always)]
fn find_slot<'a>(slots: Table<'a>, key: view::Name<'a>) -> Option<Found<'a>> {
    match slots.field(key) {
        Some(slot) => slot.table().map(Found::Slot),
        None => slots.metatable().is_none().then_some(Found::NoSlot),
    }
}

/// Stack: object key -> value
pub extern "C-unwind" fn index(lua: Direct<{ OWN + 1 }>) -> Results {
    match try_index::<false>(lua.frame()) {
        Some(()) => 1,
        None => index_thoroughly(lua),
    }
}

/// Hiding the result makes the call to this a jump, so that the caller needs no frame.
/// Stack: object key -> value
#[cold]
#[inline(never)]
extern "C-unwind" fn index_thoroughly(lua: Direct<{ OWN + 1 }>) -> Results {
    black_box(try_index::<true>(lua.frame()).map_or_else(|| fall_back(lua.into_stack(), 2), |()| 1))
}

/// Stack: object key -> object value
#[inline(always)]
fn try_index<const THOROUGH: bool>(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    let (object, key) = (frame.get(OBJECT).table()?, frame.get(KEY).name()?);
    let value = match find_slot(prefetched_slots_of(frame, object)?, key)? {
        Found::Slot(slot) => match slot.item(VALUE_INDEX)?.get().present() {
            Some(value) => value,
            None => slot.metatable().is_none().then(Value::nil)?,
        },
        Found::NoSlot => get::<THOROUGH>(frame, visible_metatable::<THOROUGH>(frame, object)?, key)?,
    };
    frame.set(KEY, value);
    Some(())
}

/// What is left to do after [`try_newindex`].
enum Pending {
    Nothing,
    RawSet,
    SetterCall,
}

/// Stack: object key value ->
pub extern "C-unwind" fn newindex(lua: Direct<OWN>) -> Results {
    match try_newindex(lua.frame()) {
        Some(Pending::Nothing) => 0,
        Some(Pending::RawSet) => {
            let mut lua = lua.into_stack();
            let object = lua.table_argument(OBJECT);
            lua.raw_set(object);
            0
        }
        Some(Pending::SetterCall) => lua.into_stack().call_then(3, 0, return_nothing),
        None => store_in_lua(lua.into_stack()),
    }
}

/// Stack: object key value -> the same, then `setter object value old` for a pending call
#[inline(always)]
fn try_newindex(frame: Frame) -> Option<Pending> {
    let frame = frame.holding(3)?;
    let (object, key, value) = (frame.get(OBJECT).table()?, frame.get(KEY).name()?, frame.get(VALUE));
    let Found::Slot(slot) = find_slot(slots_of(frame, object)?, key)? else {
        return Some(object.set_known_field(key, value).map_or(Pending::RawSet, |()| Pending::Nothing));
    };
    slot.metatable().is_none().then_some(())?;
    let (setter, entry) = (slot.item(SETTER_INDEX)?.get().present()?, slot.item(VALUE_INDEX)?);
    let old = entry.get().present().unwrap_or(Value::nil());
    entry.set(value)?;
    frame.push([setter, object.into(), value, old]);
    Some(Pending::SetterCall)
}

/// Stack: value class -> boolean
pub extern "C-unwind" fn is_a(lua: Direct<IS_A_UPVALUES>) -> Results {
    match try_is_a::<false>(lua.frame()) {
        Some(()) => 1,
        None => is_a_thoroughly(lua),
    }
}

/// Stack: value class -> boolean
#[cold]
#[inline(never)]
extern "C-unwind" fn is_a_thoroughly(lua: Direct<IS_A_UPVALUES>) -> Results {
    black_box(try_is_a::<true>(lua.frame()).map_or_else(|| fall_back(lua.into_stack(), 2), |()| 1))
}

/// Stack: value class -> value boolean
#[inline(always)]
fn try_is_a<const THOROUGH: bool>(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    frame.set(2, Value::boolean(descends::<THOROUGH>(frame)?));
    Some(())
}

#[inline(always)]
fn descends<const THOROUGH: bool>(frame: Frame) -> Option<bool> {
    let (object, wanted) = (frame.get(OBJECT).table()?, frame.get(2).table()?);
    let mut ancestor = visible_metatable::<THOROUGH>(frame, object)?;
    if ancestor == wanted {
        return Some(true);
    }
    rule_out::<THOROUGH>(frame, wanted.metatable(), Event::Eq)?;
    let base = Name::Base.view(frame)?;
    for _ in 0..MAX_BASES {
        // Before 5.3, one operand without `__eq` settles it.
        if cfg!(since_lua53) {
            rule_out::<THOROUGH>(frame, ancestor.metatable(), Event::Eq)?;
        }
        let Some(parent) = get::<THOROUGH>(frame, ancestor, base)?.present() else {
            return Some(false);
        };
        ancestor = parent.table()?;
        if ancestor == wanted {
            return Some(true);
        }
    }
    None
}

/// Stack: table -> a shallow copy, or nothing if it has `__pairs`
pub extern "C-unwind" fn copy(mut lua: Direct<OWN>) -> Results {
    lua.set_top(1);
    if !Name::Pairs.is_metafield(&mut lua, 1) && lua.push_node_copy(1, Contents::Everything).is_some() {
        return 1;
    }
    0
}

/// Stack: table metatable -> whether it was wiped
pub extern "C-unwind" fn wipe(lua: Direct<OWN>) -> Results {
    try_wipe(lua.frame()).map_or_else(|| fall_back(lua.into_stack(), 2), |()| 1)
}

/// Stack: table metatable -> table true, if it succeeds
#[inline(always)]
fn try_wipe(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    let table = frame.get(1).table()?;
    (table.metatable() == frame.get(2).table()).then_some(())?;
    for index in 0..table.array_size()? {
        table.item(index)?.set(Value::nil())?;
    }
    for position in 0..table.node_count() {
        if let Some((_, entry)) = table.pair(position) {
            entry.set(Value::nil())?;
        }
    }
    frame.set(2, Value::boolean(true));
    Some(())
}
