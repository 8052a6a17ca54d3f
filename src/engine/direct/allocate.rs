//! Makes an instance, up to the call of its constructor: the table, its slots and its metatable.
//!
//! If the class has a key template, the table starts with those keys in place. `presizing.lua` explains that.

use super::props::SLOT_SETTER;
use crate::support::fast_path::{Key, SHARED, expect_upvalues};
use crate::support::metatables::expect_no_metamethod;
use crate::vm::view::{Contents, Direct, Event, Frame, Value};
use crate::vm::{Index, Results, ensure, upvalue};

// The arguments, and the values pushed after them.
const SIZES: Index = 1;
const METATABLE: Index = 2;
const PROPS: Index = 3;
const TEMPLATE: Index = 4;
const OBJECT: Index = 5;
const SLOTS: Index = 6;

// The upvalues that `presizing.lua` gives, and then four strings.
const LEARN: u8 = SHARED;
const CHECK_FIT: u8 = SHARED + 1;
const EXTRA_SETTER: u8 = SHARED + 2;
const GLOBALS: u8 = SHARED + 3;
const BUILTIN_PAIRS: u8 = SHARED + 4;
const PAIRS_KEY: u8 = SHARED + 5;
const WAIT_KEY: u8 = SHARED + 6;
const TEMPLATE_KEY: u8 = SHARED + 7;
const CONSTRUCTOR_KEY: u8 = SHARED + 8;

type Allocating<'call> = Direct<'call, { CONSTRUCTOR_KEY + 1 }>;

/// Stack: sizes metatable props -> what `fastclass.Allocate` of `presizing.lua` lists
pub extern "C-unwind" fn allocate(mut lua: Allocating) -> Results {
    if try_allocate(&mut lua).is_some() {
        return lua.results(3);
    }
    expect_upvalues(&mut lua);
    lua.results(0)
}

/// A failed attempt leaves only garbage. Stack: sizes metatable props -> the same, template object finish constructor
#[inline(always)]
fn try_allocate(lua: &mut Allocating) -> Option<()> {
    let frame = lua.frame().holding(3)?;
    let has_props = !frame.get(PROPS).is_nil();
    if has_props {
        expect_plain_props(frame)?;
    }
    let (is_sample, template) = count_instance(frame)?;
    // Spare hash nodes can take a list's items, and change the order of `pairs`. One node holds one item, so it needs
    // no check.
    let needs_check = template.table().is_some_and(|template| template.node_count() > 1);
    let has_template = template.table().is_some();
    frame.push([template])?;

    if !has_template || lua.push_node_copy(TEMPLATE, Contents::KeysWithNil).is_none() {
        lua.push_table(0, has_props.into());
    }
    if has_props {
        try_add_slots(lua)?;
    }
    if try_set_metatable(lua.frame()).is_none() {
        lua.push_value(METATABLE);
        lua.set_metatable();
    }

    let frame = lua.frame();
    let finish = match (needs_check, is_sample) {
        (true, _) => frame.upvalue(CHECK_FIT),
        (_, true) => frame.upvalue(LEARN),
        _ => Value::nil(),
    };
    let constructor = frame.get(METATABLE).table()?.field(frame.upvalue(CONSTRUCTOR_KEY).name()?);
    frame.push([finish, constructor.unwrap_or(Value::nil())])
}

/// Succeeds if the global `pairs` would list the raw entries of the props.
#[inline(always)]
fn expect_plain_props(frame: Frame) -> Option<()> {
    let pairs = frame.upvalue(GLOBALS).table()?.field(frame.upvalue(PAIRS_KEY).name()?)?;
    let props = frame.get(PROPS).table()?;
    ensure(props.metatable().is_none() && props.array_limit() == 0)?;
    ensure(pairs.is_same_function(frame.upvalue(BUILTIN_PAIRS)))
}

/// Counts `sizes.wait` down. Returns whether this instance is a sample, and the key template to make it from, or nil.
#[inline(always)]
fn count_instance(frame: Frame) -> Option<(bool, Value)> {
    let sizes = frame.get(SIZES).table()?;
    let wait = sizes.entry(frame.upvalue(WAIT_KEY).name()?)?;
    let remaining = wait.get()?.int()?;
    if remaining <= 0 {
        return Some((true, Value::nil()));
    }
    wait.set(Value::from_int(remaining - 1))?;
    Some((false, sizes.field(frame.upvalue(TEMPLATE_KEY).name()?).unwrap_or(Value::nil())))
}

/// Stack: unchanged
#[inline(always)]
fn try_set_metatable(frame: Frame) -> Option<()> {
    let metatable = frame.get(METATABLE).table()?;
    // From Lua 5.2 on a table can have a finalizer, which only the API can register.
    if cfg!(since_lua52) {
        expect_no_metamethod::<true>(frame, Some(metatable), Event::Gc)?;
    }
    frame.get(OBJECT).table()?.set_metatable(metatable)
}

/// Copies the props, wraps each setter in a slot, and makes that table the object's `_`.
/// Stack: unchanged, if it succeeds
#[inline(always)]
fn try_add_slots(lua: &mut Allocating) -> Option<()> {
    let is_copied = lua.frame().upvalue(EXTRA_SETTER).is_nil()
        && lua.push_node_copy(PROPS, Contents::Everything).is_some();
    if !is_copied {
        push_setters(lua)?;
    }
    let setters = lua.frame().get(SLOTS).table().filter(|setters| setters.array_limit() == 0)?;
    for position in 0..setters.node_count() {
        if lua.frame().get(SLOTS).table()?.pair(position).is_none() {
            continue;
        }
        lua.push_table(2, 0);
        let frame = lua.frame();
        let (slot, (_, setter, entry)) = (frame.last().table()?, frame.get(SLOTS).table()?.pair(position)?);
        slot.item(SLOT_SETTER)?.set(setter)?;
        entry.set(slot.into())?;
        frame.pop();
    }

    let frame = lua.frame();
    if frame.get(OBJECT).table()?.set_known_field(Key::Slots.name(frame)?, frame.get(SLOTS)).is_none() {
        frame.push([frame.upvalue(Key::Slots as u8), frame.get(SLOTS)])?;
        lua.raw_set(OBJECT);
    }
    lua.frame().pop();
    Some(())
}

/// Copies the props key by key, after the older generation's setter of `_` if there is one. Stack: -> the copy
fn push_setters(lua: &mut Allocating) -> Option<()> {
    let has_extra = !lua.frame().upvalue(EXTRA_SETTER).is_nil();
    let count = lua.frame().get(PROPS).table()?.used_nodes();
    lua.push_table(0, count + usize::from(has_extra));
    if has_extra {
        lua.push_value(upvalue(Key::Slots as u8));
        lua.push_value(upvalue(EXTRA_SETTER));
        lua.raw_set(SLOTS);
    }
    // Making the table may have run finalizers. A raw set runs none, so from here the props stay as they are.
    expect_plain_props(lua.frame())?;
    for position in 0..lua.frame().get(PROPS).table()?.node_count() {
        let frame = lua.frame();
        if let Some((key, setter, _)) = frame.get(PROPS).table()?.pair(position) {
            frame.push([key, setter])?;
            lua.raw_set(SLOTS);
        }
    }
    Some(())
}
