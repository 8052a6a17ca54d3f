//! Makes an instance with room for the fields that its shape expects.

use crate::engine::shape::{RECORD, REMAINING, ROOM, SLOT_ROOM};
use crate::engine::{BUILTIN_PAIRS, EXTRA_SETTER, GLOBALS, OBSERVER, PAIRS_NAME};
use crate::engine::{INSTANCES, LABEL, METATABLE, PROPS, SHAPE, SLOT_SETTER};
use crate::support::names::{Name, fall_back};
use crate::vm::{Kind, Results, Stack, Table, upvalue};

/// Stack: props shape metatable -> object
#[inline(never)]
pub extern "C-unwind" fn allocate(mut lua: Stack) -> Results {
    lua.set_top(METATABLE);
    try_allocate(&mut lua).map_or_else(|| fall_back(lua, METATABLE), |()| 1)
}

/// Stack: props shape metatable -> the same, anything, then the object if it succeeds
fn try_allocate(lua: &mut Stack) -> Option<()> {
    let (shape, metatable) = (lua.table_at(SHAPE)?, lua.table_at(METATABLE)?);
    let [remaining, room] = [REMAINING, ROOM].map(|item| push_count(lua, shape, item));
    (remaining > 0).then_some(())?;
    let props = if lua.kind(PROPS) == Kind::Nil { None } else { Some(plain_props(lua)?) };
    lua.push_item(lua.table_at(upvalue(OBSERVER))?, 1);
    let record = if lua.number_at(-1) != 0.0 { Some(lua.push_table_item(shape, RECORD)?) } else { None };
    lua.push_int(i32::from(remaining) - 1);
    lua.set_item(shape, REMAINING);

    let slot_room = props.map_or(0, |_| push_count(lua, shape, SLOT_ROOM));
    let object = lua.push_table(0, room.into());
    if let Some(props) = props {
        Name::Slots.push(lua);
        push_slots(lua, props, slot_room.into());
        lua.raw_set(object);
    }
    lua.set_metatable(object, metatable);
    if let Some(record) = record {
        let instances = lua.push_table_item(record, INSTANCES)?;
        lua.push_value(object);
        lua.push_item(record, LABEL);
        lua.raw_set(instances);
        lua.pop(1);
    }
    Some(())
}

/// Stack: -> that item of the shape
fn push_count(lua: &mut Stack, shape: Table, item: i32) -> u16 {
    lua.push_item(shape, item);
    lua.number_at(-1) as u16
}

/// The props, if the global `pairs` would list their raw entries. Stack: -> anything
fn plain_props(lua: &mut Stack) -> Option<Table> {
    let (props, globals) = (lua.table_at(PROPS)?, lua.table_at(upvalue(GLOBALS))?);
    lua.push_value(upvalue(PAIRS_NAME));
    lua.raw_get(globals);
    (lua.raw_equal(-1, upvalue(BUILTIN_PAIRS)) && !Name::Pairs.is_metafield(lua, props)).then_some(props)
}

/// Stack: -> a table with a new slot for each of the props
fn push_slots(lua: &mut Stack, props: Table, room: usize) {
    let slots = lua.push_table(0, room);
    if lua.kind(upvalue(EXTRA_SETTER)) != Kind::Nil {
        Name::Slots.push(lua);
        lua.push_value(upvalue(EXTRA_SETTER));
        add_slot(lua, slots);
        lua.pop(1);
    }
    lua.push_nil();
    while lua.next(props) {
        add_slot(lua, slots);
    }
}

/// Stack: key setter -> key
fn add_slot(lua: &mut Stack, slots: Table) {
    lua.push_value(-2);
    let slot = lua.push_table(2, 0);
    lua.push_value(-3);
    lua.set_item(slot, SLOT_SETTER);
    lua.raw_set(slots);
    lua.pop(1);
}
