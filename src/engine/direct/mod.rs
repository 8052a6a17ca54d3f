//! The common cases of the hot paths, on the VM's own structures.
//!
//! Each `try_` function either finishes, or returns `None` having changed nothing that a program
//! can see. It first runs trusting only what metatables remember, which keeps it small. Then it
//! runs `THOROUGH`, and at last the `api` engine starts again from the arguments.

pub mod allocate;

use super::{IS_A_UPVALUES, KEY, MAX_BASES, OBJECT, SLOT_SETTER, SLOT_VALUE, VALUE, api, return_nothing};
use crate::support::names::{Name, OWN, rule_out, visible_metatable};
use crate::vm::Results;
use crate::vm::view::{self, Contents, Direct, Event, Frame, Table, Value};
use std::hint::black_box;

const VALUE_INDEX: usize = SLOT_VALUE as usize - 1;
const SETTER_INDEX: usize = SLOT_SETTER as usize - 1;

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
    black_box(try_index::<true>(lua.frame()).map_or_else(|| api::index(lua.into_stack()), |()| 1))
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
        Some(Pending::RawSet) => api::raw_set(lua.into_stack()),
        Some(Pending::SetterCall) => lua.into_stack().call_then(3, 0, return_nothing),
        None => api::newindex(lua.into_stack()),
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
    black_box(try_is_a::<true>(lua.frame()).map_or_else(|| api::is_a(lua.into_stack()), |()| 1))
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
    api::copy(lua.into_stack())
}

/// Stack: table metatable -> whether it was wiped
pub extern "C-unwind" fn wipe(lua: Direct<OWN>) -> Results {
    try_wipe(lua.frame()).map_or_else(|| api::wipe(lua.into_stack()), |()| 1)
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
