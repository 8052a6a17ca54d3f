//! `__index` and `__newindex` of classes with props. `engine/lua/props.lua` has the same in Lua, and the layout.

use crate::support::fast_path::{Key, SHARED, fall_back, push_fallback};
use crate::support::metatables::{expect_no_metamethod, plain_get, visible_metatable};
use crate::vm::view::{CAN_PREFETCH, Direct, Event, Frame, Name, Table, Value};
use crate::vm::{Index, Kind, Results, Stack};
use std::hint::black_box;

const OBJECT: Index = 1;
const KEY: Index = 2;
const VALUE: Index = 3;

/// Where a slot `{ value, setter }` has each in its array, counting from 0.
const SLOT_VALUE: usize = 0;
pub const SLOT_SETTER: usize = 1;

/// The upvalue in which `index` remembers the object that it read last.
const LAST_OBJECT: u8 = SHARED;
type Indexing<'call> = Direct<'call, { SHARED + 1 }>;

/// Enough for most instances, and for `_` with its first slots. More delays look-ups that are in the cache.
const PREFETCHED_NODES: usize = 32;
const PREFETCHED_SLOT_BYTES: usize = 384;

/// What `slots[key]` is, in the cases handled here.
enum Found<'a> {
    Slot(Table<'a>),
    NoSlot,
}

#[inline(always)]
fn slots_of<'a>(frame: Frame<'a>, object: Table<'a>) -> Option<Table<'a>> {
    object.field(Key::Slots.name(frame)?)?.table()
}

/// A program tends to read one object several times in a row. If the object is not in the cache, each load of each
/// read waits for the one before. So the first read asks at once for the memory that the others will need.
#[inline(always)]
fn prefetched_slots_of<'a>(frame: Frame<'a>, object: Table<'a>) -> Option<Table<'a>> {
    if !(CAN_PREFETCH && frame.differs_from_last(object, LAST_OBJECT)) {
        return slots_of(frame, object);
    }
    object.prefetch_nodes(PREFETCHED_NODES);
    let slots = slots_of(frame, object)?;
    slots.prefetch_neighbours(PREFETCHED_SLOT_BYTES);
    Some(slots)
}

#[inline(always)]
fn find_slot<'a>(slots: Table<'a>, key: Name<'a>) -> Option<Found<'a>> {
    match slots.field(key) {
        Some(slot) => slot.table().map(Found::Slot),
        None => slots.metatable().is_none().then_some(Found::NoSlot),
    }
}

/// For a key that is not a name, such as a list's index: succeeds if there is no slot for it. Views can look up
/// only names, so this asks the API. Stack: unchanged, if it succeeds
fn expect_no_slot<const UPVALUES: u8>(lua: &mut Direct<UPVALUES>) -> Option<()> {
    let frame = lua.frame();
    let slots = slots_of(frame, frame.get(OBJECT).table()?).filter(|slots| slots.metatable().is_none())?;
    frame.push([slots.into(), frame.get(KEY)])?;
    if lua.raw_get(lua.top() - 1) != Kind::Nil {
        return None;
    }
    lua.frame().pop();
    lua.frame().pop();
    Some(())
}

/// Stack: object key -> value
pub extern "C-unwind" fn index(lua: Indexing) -> Results {
    match try_index::<false>(lua.frame()) {
        Some(()) => lua.return_top(),
        None => index_slowly(lua),
    }
}

/// `black_box` hides the result, so that `index` jumps here and needs no stack frame. Stack: object key -> value
#[cold]
#[inline(never)]
extern "C-unwind" fn index_slowly(mut lua: Indexing) -> Results {
    let is_done = try_index::<true>(lua.frame()).is_some() || try_index_other_key(&mut lua).is_some();
    black_box(if is_done { lua.return_top() } else { fall_back(lua, 2) })
}

/// Stack: object key -> object value
#[inline(always)]
fn try_index<const THOROUGH: bool>(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    let (object, key) = (frame.get(OBJECT).table()?, frame.get(KEY).name()?);
    let value = match find_slot(prefetched_slots_of(frame, object)?, key)? {
        Found::Slot(slot) => match slot.item(SLOT_VALUE)?.get() {
            Some(value) => value,
            None if slot.metatable().is_none() => Value::nil(),
            None => return None,
        },
        Found::NoSlot => plain_get::<THOROUGH>(frame, visible_metatable::<THOROUGH>(frame, object)?, key)?,
    };
    frame.set(KEY, value);
    Some(())
}

/// Stack: object key -> object key class value
fn try_index_other_key(lua: &mut Indexing) -> Option<()> {
    lua.frame().holding(2)?;
    expect_no_slot(lua)?;
    let frame = lua.frame();
    let class = visible_metatable::<true>(frame, frame.get(OBJECT).table()?)?;
    expect_no_metamethod::<true>(frame, class.metatable(), Event::Index)?;
    frame.push([class.into(), frame.get(KEY)])?;
    lua.raw_get(KEY + 1);
    Some(())
}

/// What is left to do after [`try_newindex`].
enum Pending {
    Nothing,
    /// The key needs a new node, or the store needs the collector's barrier.
    RawSet,
    SetterCall,
    /// Storing the value in the slot needs the barrier. The setter is called after that.
    SlotSet,
}

/// Stack: object key value ->
pub extern "C-unwind" fn newindex(mut lua: Direct<SHARED>) -> Results {
    match try_newindex(lua.frame()) {
        Some(Pending::Nothing) => lua.results(0),
        Some(Pending::RawSet) => {
            lua.raw_set(OBJECT);
            lua.results(0)
        }
        Some(Pending::SetterCall) => lua.call_then(3, 0, return_nothing),
        Some(Pending::SlotSet) => {
            lua.set_item(KEY, SLOT_VALUE as i32 + 1);
            lua.call_then(3, 0, return_nothing)
        }
        None => newindex_slowly(lua),
    }
}

/// Stack: object key value -> the same; for `SetterCall` then `setter object value old`; and for `SlotSet`
/// `object slot value setter object value old value`
#[inline(always)]
fn try_newindex(frame: Frame) -> Option<Pending> {
    let frame = frame.holding(3)?;
    let (object, key, value) = (frame.get(OBJECT).table()?, frame.get(KEY).name()?, frame.get(VALUE));
    let Found::Slot(slot) = find_slot(slots_of(frame, object)?, key)? else {
        let is_set = object.set_known_field(key, value).is_some();
        return Some(if is_set { Pending::Nothing } else { Pending::RawSet });
    };
    if slot.metatable().is_some() {
        return None;
    }
    let (setter, entry) = (slot.item(SLOT_SETTER)?.get()?, slot.item(SLOT_VALUE)?);
    frame.push([setter, object.into(), value, entry.get().unwrap_or(Value::nil())])?;
    if entry.set(value).is_some() {
        return Some(Pending::SetterCall);
    }
    frame.push([value])?;
    frame.set(KEY, slot.into());
    Some(Pending::SlotSet)
}

/// The fallback is `props.store`, which leaves calling the setter to us. Stack: object key value ->
#[cold]
#[inline(never)]
fn newindex_slowly(mut lua: Direct<SHARED>) -> Results {
    /// Stack: object key value is_prop setter old ->
    extern "C-unwind" fn call_setter(mut lua: Stack) -> Results {
        const IS_PROP: Index = 4;
        const SETTER: Index = 5;
        const OLD: Index = 6;
        if !lua.is_truthy(IS_PROP) {
            return lua.results(0);
        }
        for index in [SETTER, OBJECT, VALUE, OLD] {
            lua.push_value(index);
        }
        lua.call_then(3, 0, return_nothing)
    }

    if lua.top() == VALUE && expect_no_slot(&mut lua).is_some() {
        lua.raw_set(OBJECT);
        return lua.results(0);
    }
    lua.set_top(VALUE);
    push_fallback(&mut lua);
    for index in [OBJECT, KEY, VALUE] {
        lua.push_value(index);
    }
    lua.call_then(3, 3, call_setter)
}

/// Stack: anything -> no results
extern "C-unwind" fn return_nothing(lua: Stack) -> Results {
    lua.results(0)
}
