//! Makes an instance with its keys in place, so that its constructor inserts nothing.

use super::SETTER_INDEX;
use crate::engine::shape::{HINT, RECORD, REMAINING, ROOM};
use crate::engine::{ALLOCATE_UPVALUES, BUILTIN_PAIRS, EXTRA_SETTER, GLOBALS, OBSERVER, PAIRS_NAME};
use crate::engine::{INSTANCES, LABEL, METATABLE, PROPS, SHAPE, api};
use crate::support::names::{Name, rule_out};
use crate::vm::Results;
use crate::vm::view::{Contents, Direct, Event, Frame, Table, Value};

type Allocating = Direct<ALLOCATE_UPVALUES>;

/// Stack positions after the arguments.
const PUSHED_KEYS: i32 = 4;
const OBJECT: i32 = 5;
const SLOTS: i32 = 6;

/// Stack: props shape metatable -> object
pub extern "C-unwind" fn allocate(mut lua: Allocating) -> Results {
    try_allocate(&mut lua).map_or_else(|| api::allocate::allocate(lua.into_stack()), |()| 1)
}

/// An item of the array part, by its position in Lua.
#[inline(always)]
fn item(table: Table<'_>, position: i32) -> Option<Value<'_>> {
    table.item(position as usize - 1)?.get().present()
}

/// An attempt that fails leaves only garbage. Stack: props shape metatable -> the same, anything, object
#[inline(always)]
fn try_allocate(lua: &mut Allocating) -> Option<()> {
    let frame = lua.frame().holding(METATABLE)?;
    let (shape, has_props) = (frame.get(SHAPE).table()?, !frame.get(PROPS).is_nil());
    frame.get(METATABLE).table()?;
    let is_tracking = item(frame.upvalue(OBSERVER).table()?, 1)?.int()? != 0;
    if is_tracking {
        item(shape, RECORD)?.table()?;
    }
    if has_props {
        expect_plain_props(frame)?;
    }
    let (remaining, keys) = (shape.item(REMAINING as usize - 1)?, item(shape, HINT)?);
    remaining.set(Value::from_int(remaining.get().int().filter(|&count| count > 0)? - 1))?;
    frame.push([keys]);

    if keys.table().is_some() {
        lua.push_node_copy(PUSHED_KEYS, Contents::Keys)?;
    } else {
        let room = item(shape, ROOM)?.int()? as u16;
        lua.push_sized_table(0, room.into());
    }
    if has_props {
        try_push_slots(lua)?;
        try_set_slots_field(lua, OBJECT)?;
    }
    if try_set_metatable(lua.frame()).is_none() {
        let (object, metatable) = (lua.table_at(OBJECT)?, lua.table_at(METATABLE)?);
        lua.set_metatable(object, metatable);
    }
    if is_tracking {
        record_object(lua)?;
    }
    Some(())
}

/// Succeeds if the global `pairs` would list the props' raw entries.
#[inline(always)]
fn expect_plain_props(frame: Frame) -> Option<()> {
    let pairs = frame.upvalue(GLOBALS).table()?.field(frame.upvalue(PAIRS_NAME).name()?)?;
    let props = frame.get(PROPS).table()?;
    (pairs.is_function(frame.upvalue(BUILTIN_PAIRS)) && props.metatable().is_none()).then_some(())
}

/// Sets `_` in the table at `position`. Stack: value ->
#[inline(always)]
fn try_set_slots_field(lua: &mut Allocating, position: i32) -> Option<()> {
    let frame = lua.frame();
    if frame.get(position).table()?.set_known_field(Name::Slots.view(frame)?, frame.last()).is_some() {
        frame.pop();
        return Some(());
    }
    let table = lua.table_at(position)?;
    Name::Slots.push(lua);
    lua.insert(-2);
    lua.raw_set(table);
    Some(())
}

#[inline(always)]
fn try_set_metatable(frame: Frame) -> Option<()> {
    let class = frame.get(METATABLE).table()?;
    // From 5.2 on, the collector must hear of a table that has a finalizer.
    if cfg!(since_lua52) {
        rule_out::<false>(frame, Some(class), Event::Gc)?;
    }
    frame.get(OBJECT).table()?.set_metatable(class)
}

/// Stack: props shape metatable keys object -> props shape metatable instances object
#[inline(always)]
fn record_object(lua: &mut Allocating) -> Option<()> {
    let frame = lua.frame();
    let record = item(frame.get(SHAPE).table()?, RECORD)?.table()?;
    frame.set(PUSHED_KEYS, item(record, INSTANCES)?.table()?.into());
    frame.push([frame.get(OBJECT), item(record, LABEL)?]);
    let instances = lua.table_at(PUSHED_KEYS)?;
    lua.raw_set(instances);
    Some(())
}

/// Makes a table of the setters, then wraps each in a slot.
/// Stack: props shape metatable keys object -> the same, slots
#[inline(always)]
fn try_push_slots(lua: &mut Allocating) -> Option<()> {
    if lua.frame().upvalue(EXTRA_SETTER).is_nil() {
        lua.push_node_copy(PROPS, Contents::Everything)?;
    } else {
        try_push_setters_with_extra(lua)?;
    }
    (lua.frame().get(SLOTS).table()?.array_limit() == 0).then_some(())?;
    for position in 0..lua.frame().get(SLOTS).table()?.node_count() {
        if lua.frame().get(SLOTS).table()?.pair(position).is_some() {
            lua.push_sized_table(2, 0);
            let frame = lua.frame();
            let (slot, (_, entry)) = (frame.last().table()?, frame.get(SLOTS).table()?.pair(position)?);
            slot.item(SETTER_INDEX)?.set(entry.get())?;
            entry.set(slot.into())?;
            frame.pop();
        }
    }
    Some(())
}

/// Stack: props shape metatable keys object -> the same, a copy of the props with the setter of `_`
fn try_push_setters_with_extra(lua: &mut Allocating) -> Option<()> {
    let count = lua.frame().get(PROPS).table()?.used_nodes();
    let setters = lua.push_table(0, count + 1);
    let frame = lua.frame();
    let props = frame.get(PROPS).table().filter(|props| props.array_limit() == 0)?;
    let nodes = props.node_count();
    frame.push([frame.upvalue(Name::Slots as usize), frame.upvalue(EXTRA_SETTER)]);
    // A raw set runs no finalizer, so the props stay as they are.
    lua.raw_set(setters);
    for position in 0..nodes {
        let frame = lua.frame();
        if let Some((key, entry)) = frame.get(PROPS).table()?.pair(position) {
            frame.push([key, entry.get()]);
            lua.raw_set(setters);
        }
    }
    Some(())
}
