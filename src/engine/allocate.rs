//! `allocate` for both native engines: see `fastclass.Allocate` and `fastclass.Shape`.

use super::SLOT_SETTER;
use super::direct::{SETTER_INDEX, rule_out};
use super::names::{FROM_LUA, Name};
use crate::vm::view::{Contents, Event};
use crate::vm::{Kind, Results, Stack, Table, upvalue};

const PROPS: i32 = 1;
const SHAPE: i32 = 2;
/// Optional. It defaults to the shape's class.
const METATABLE: i32 = 3;

/// The items of a shape.
const CLASS: i32 = 1;
const TEMPLATE: i32 = 2;
const REMAINING: i32 = 3;
const RECORD: i32 = 4;

/// The items of a record.
const INSTANCES: i32 = 1;
const LABEL: i32 = 2;

const TRACKER: usize = FROM_LUA;

const fn index_of(item: i32) -> usize {
    item as usize - 1
}

/// Stack: props shape [metatable] -> object, or nothing
#[inline(never)]
pub extern "C-unwind" fn api(mut lua: Stack) -> Results {
    lua.set_top(METATABLE);
    allocate(&mut lua).is_some().into()
}

/// Stack: props shape [metatable] -> anything, then the object if it succeeds
fn allocate(lua: &mut Stack) -> Option<()> {
    let shape = lua.table_at(SHAPE)?;
    lua.push_item(shape, REMAINING);
    let remaining = lua.number_at(-1) as i32;
    (remaining > 0).then_some(())?;
    lua.push_int(remaining - 1);
    lua.set_item(shape, REMAINING);

    let props = lua.table_at(PROPS);
    if lua.kind(PROPS) != Kind::Nil && Name::Pairs.is_metafield(lua, props?) {
        return None;
    }
    lua.push_item(lua.table_at(upvalue(TRACKER))?, 1);
    let mut record = None;
    if lua.is_truthy(-1) {
        record = Some(lua.push_table_item(shape, RECORD)?);
    }
    let class = lua.table_at(METATABLE).or_else(|| lua.push_table_item(shape, CLASS))?;
    let size = lua.push_table_item(shape, TEMPLATE).map_or(0, |template| count_entries(lua, template));

    let object = lua.push_table(0, size);
    if let Some(props) = props {
        Name::Slots.push(lua);
        push_slots(lua, props);
        lua.raw_set(object);
    }
    lua.set_metatable(object, class);
    if let Some(record) = record {
        let instances = lua.push_table_item(record, INSTANCES)?;
        lua.push_value(object);
        lua.push_item(record, LABEL);
        lua.raw_set(instances);
        lua.pop(1);
    }
    Some(())
}

/// Stack: unchanged
fn count_entries(lua: &mut Stack, table: Table) -> usize {
    let mut count = 0;
    lua.push_nil();
    while lua.next(table) {
        lua.pop(1);
        count += 1;
    }
    count
}

/// Stack: -> a table with a new slot for each of the props
fn push_slots(lua: &mut Stack, props: Table) {
    let size = count_entries(lua, props);
    let slots = lua.push_table(0, size);
    lua.push_nil();
    while lua.next(props) {
        lua.push_value(-2);
        let slot = lua.push_table(2, 0);
        lua.push_value(-3);
        lua.set_item(slot, SLOT_SETTER);
        lua.raw_set(slots);
        lua.pop(1);
    }
}

/// Stack: count -> a table with room for so many fields
pub extern "C-unwind" fn table_with_room(mut lua: Stack) -> Results {
    let count = lua.number_at(1) as u16;
    lua.push_sized_table(0, count.into());
    1
}

/// Stack positions in the direct engine.
const PUSHED_TEMPLATE: i32 = 4;
const OBJECT: i32 = 5;
const SLOTS: i32 = 6;

/// Stack: props shape [metatable] -> object, or nothing
pub extern "C-unwind" fn direct(mut lua: Stack) -> Results {
    match try_allocate(&mut lua) {
        Some(()) => 1,
        None => api(lua),
    }
}

/// The object starts with the template's keys in place, so its constructor inserts nothing. An
/// attempt that fails leaves only garbage that has no metatable.
/// Stack: props shape [metatable] -> props shape metatable template object
#[inline(always)]
fn try_allocate(lua: &mut Stack) -> Option<()> {
    let frame = lua.frame();
    let has_metatable = frame.holding(SHAPE).is_none();
    if has_metatable {
        frame.holding(METATABLE)?.get(METATABLE).table()?;
    }
    let shape = frame.get(SHAPE).table()?;
    let is_tracking = !frame.upvalue(TRACKER).table()?.item(0)?.get().is_nil();
    let record = shape.item(index_of(RECORD))?.get();
    if is_tracking {
        record.table()?;
    }
    let remaining = shape.item(index_of(REMAINING))?;
    let (class, template) = (shape.item(index_of(CLASS))?.get(), shape.item(index_of(TEMPLATE))?.get());
    template.table()?;
    remaining.set(remaining.get().counted_down()?)?;
    if has_metatable {
        frame.push([template]);
    } else {
        frame.push([class.table()?.into(), template]);
    }

    lua.push_twin(PUSHED_TEMPLATE, Contents::Keys)?;
    if !lua.frame().get(PROPS).is_nil() {
        try_push_slots(lua)?;
        let frame = lua.frame();
        frame.get(OBJECT).table()?.set_known_field(Name::Slots.view(frame)?, frame.get(SLOTS))?;
        frame.pop();
    }
    if try_set_metatable(lua).is_none() {
        lua.set_metatable(lua.table_at(OBJECT)?, lua.table_at(METATABLE)?);
    }
    if is_tracking {
        record_object(lua)?;
    }
    Some(())
}

/// Stack: props shape metatable template object -> the same
#[inline(always)]
fn try_set_metatable(lua: &Stack) -> Option<()> {
    let frame = lua.frame();
    let class = frame.get(METATABLE).table()?;
    // From 5.2 on, the collector must hear of a table that has a finalizer.
    if !cfg!(api51) {
        rule_out::<false>(frame, Some(class), Event::Gc)?;
    }
    frame.get(OBJECT).table()?.set_metatable(class)
}

/// Stack: props shape metatable template object -> props shape metatable instances object
#[inline(always)]
fn record_object(lua: &mut Stack) -> Option<()> {
    let frame = lua.frame();
    let record = frame.get(SHAPE).table()?.item(index_of(RECORD))?.get().table()?;
    frame.set(PUSHED_TEMPLATE, record.item(index_of(INSTANCES))?.get().present()?);
    frame.push([frame.get(OBJECT), record.item(index_of(LABEL))?.get().present()?]);
    lua.raw_set(lua.table_at(PUSHED_TEMPLATE)?);
    Some(())
}

/// Copies the props, then wraps each setter in a slot.
/// Stack: props shape metatable template object -> the same, slots
#[inline(always)]
fn try_push_slots(lua: &mut Stack) -> Option<()> {
    let props = lua.frame().get(PROPS).table()?;
    (props.metatable().is_none() && props.array_limit() == 0).then_some(())?;
    lua.push_twin(PROPS, Contents::Everything)?;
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
