//! The common cases of the hot paths, on the VM's own structures.
//!
//! Each `try_` function either finishes, or returns `None` having changed nothing that a program
//! can see. It first runs trusting only what metatables remember, which keeps it small. Then it
//! runs `THOROUGH`, and at last the `api` engine starts again from the arguments.

use super::names::{FROM_LUA, Name};
use super::{KEY, MAX_BASES, OBJECT, SLOT_SETTER, SLOT_VALUE, VALUE, api, return_nothing};
use crate::vm::view::{self, Contents, Event, Frame, Table, Value};
use crate::vm::{Results, Stack};
use std::hint::black_box;

const VALUE_INDEX: usize = SLOT_VALUE as usize - 1;
pub const SETTER_INDEX: usize = SLOT_SETTER as usize - 1;

/// The upvalue in which `index` notes the object that it last read.
const LAST_OBJECT: usize = FROM_LUA + 1;
/// Enough for most instances, and for `_` with its first slots. More delays look-ups that are in the cache.
const PREFETCHED_NODES: usize = 32;
const PREFETCHED_SLOT_BYTES: usize = 384;

/// Succeeds if `metatable` has no such metamethod.
#[inline(always)]
pub fn rule_out<'a, const THOROUGH: bool>(
    frame: Frame<'a>,
    metatable: Option<Table<'a>>,
    event: Event,
) -> Option<()> {
    let Some(metatable) = metatable else { return Some(()) };
    if metatable.is_known_to_lack(event) {
        return Some(());
    }
    let name = match event {
        Event::Index => Name::Index,
        Event::Gc => Name::Gc,
        Event::Eq => Name::Eq,
        Event::Metatable => Name::Metatable,
    };
    ((THOROUGH || !event.is_remembered()) && metatable.lacks(event, name.view(frame)?)).then_some(())
}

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

/// `getmetatable(object)`, if that is its real metatable.
#[inline(always)]
pub fn visible_metatable<'a, const THOROUGH: bool>(frame: Frame<'a>, object: Table<'a>) -> Option<Table<'a>> {
    let metatable = object.metatable()?;
    rule_out::<THOROUGH>(frame, Some(metatable), Event::Metatable)?;
    Some(metatable)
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
pub extern "C-unwind" fn index(lua: Stack) -> Results {
    match try_index::<false>(lua.frame()) {
        Some(()) => 1,
        None => index_thoroughly(lua),
    }
}

/// Hiding the result makes the call to this a jump, so that the caller needs no frame.
/// Stack: object key -> value
#[cold]
#[inline(never)]
extern "C-unwind" fn index_thoroughly(lua: Stack) -> Results {
    black_box(try_index::<true>(lua.frame()).map_or_else(|| api::index(lua), |()| 1))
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
pub extern "C-unwind" fn newindex(lua: Stack) -> Results {
    match try_newindex(lua.frame()) {
        Some(Pending::Nothing) => 0,
        Some(Pending::RawSet) => api::raw_set(lua),
        Some(Pending::SetterCall) => lua.call_then(3, 0, return_nothing),
        None => api::newindex(lua),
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
pub extern "C-unwind" fn is_a(lua: Stack) -> Results {
    match try_is_a::<false>(lua.frame()) {
        Some(()) => 1,
        None => is_a_thoroughly(lua),
    }
}

/// Stack: value class -> boolean
#[cold]
#[inline(never)]
extern "C-unwind" fn is_a_thoroughly(lua: Stack) -> Results {
    black_box(try_is_a::<true>(lua.frame()).map_or_else(|| api::is_a(lua), |()| 1))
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
        if !cfg!(any(api51, feature = "lua52")) {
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
pub extern "C-unwind" fn copy(mut lua: Stack) -> Results {
    lua.set_top(1);
    if !Name::Pairs.is_metafield(&mut lua, 1) && lua.push_twin(1, Contents::Everything).is_some() {
        return 1;
    }
    api::copy(lua)
}
