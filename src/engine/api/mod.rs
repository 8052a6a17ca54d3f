//! The hot paths through the public C API, correct for every input.
//!
//! A step that may yield ends by naming the function that follows it.

pub mod allocate;
mod metamethods;

use super::{KEY, MAX_BASES, OBJECT, SLOT_SETTER, SLOT_VALUE, VALUE, return_nothing};
use crate::support::deep_copy::push_shallow_copy;
use crate::support::names::{Name, fall_back, return_top};
use crate::vm::{Kind, Results, Stack, Table};
use metamethods::{get_then, set_then};

/// Stack: arguments -> `count` arguments, slots, key
#[inline(always)]
fn push_slots_and_key(lua: &mut Stack, count: i32) -> Option<Table> {
    lua.set_top(count);
    let object = lua.table_argument(OBJECT);
    Name::Slots.push(lua);
    let slots = lua.raw_get_table(object, count + 1);
    lua.push_value(KEY);
    slots
}

/// Stack: -> what `getmetatable` returns for the value at `index`
fn push_visible_metatable(lua: &mut Stack, index: i32) {
    match lua.push_metatable(index) {
        Some(metatable) if Name::Metatable.push_field(lua, metatable) == Kind::Nil => lua.pop(1),
        Some(_) => lua.replace(-2),
        None => lua.push_nil(),
    }
}

/// Stack: object key -> value
#[inline(never)]
pub extern "C-unwind" fn index(mut lua: Stack) -> Results {
    if let Some(slots) = push_slots_and_key(&mut lua, 2)
        && !lua.has_metatable(slots)
    {
        return match lua.raw_get_table(slots, 4) {
            Some(slot) if lua.push_item(slot, SLOT_VALUE) != Kind::Nil => 1,
            Some(_) => {
                lua.pop(1);
                read_slot_or_class(lua)
            }
            None => read_slot_or_class(lua),
        };
    }
    get_then(lua, read_slot_or_class)
}

/// Stack: object key _ slot -> value
extern "C-unwind" fn read_slot_or_class(mut lua: Stack) -> Results {
    if lua.kind(-1) == Kind::Nil {
        push_visible_metatable(&mut lua, OBJECT);
        lua.push_value(KEY);
    } else {
        lua.push_int(SLOT_VALUE);
    }
    get_then(lua, return_top)
}

const SLOT: i32 = 5;
const OLD_VALUE: i32 = 7;

/// Stack: object key value ->
#[inline(never)]
pub extern "C-unwind" fn newindex(mut lua: Stack) -> Results {
    let Some(slots) = push_slots_and_key(&mut lua, 3).filter(|&slots| !lua.has_metatable(slots)) else {
        return get_then(lua, write_slot_or_object);
    };
    let Some(slot) = lua.raw_get_table(slots, SLOT).filter(|&slot| !lua.has_metatable(slot)) else {
        return write_slot_or_object(lua);
    };
    lua.push_item(slot, SLOT_SETTER);
    lua.push_value(OBJECT);
    lua.push_value(VALUE);
    lua.push_item(slot, SLOT_VALUE);
    lua.push_value(VALUE);
    lua.set_item(slot, SLOT_VALUE);
    lua.call_then(3, 0, return_nothing)
}

/// Stack: object key value _ slot ->
extern "C-unwind" fn write_slot_or_object(mut lua: Stack) -> Results {
    if lua.kind(SLOT) == Kind::Nil {
        lua.set_top(VALUE);
        return raw_set(lua);
    }
    lua.push_value(SLOT);
    lua.push_int(SLOT_VALUE);
    get_then(lua, store_value)
}

/// Stack: object key value ->
pub fn raw_set(mut lua: Stack) -> Results {
    let object = lua.table_argument(OBJECT);
    lua.raw_set(object);
    0
}

/// Stack: object key value _ slot _ old ->
extern "C-unwind" fn store_value(mut lua: Stack) -> Results {
    lua.push_value(SLOT);
    lua.push_int(SLOT_VALUE);
    lua.push_value(VALUE);
    set_then(lua, find_setter)
}

/// Stack: object key value _ slot _ old _ ->
extern "C-unwind" fn find_setter(mut lua: Stack) -> Results {
    lua.push_value(SLOT);
    lua.push_int(SLOT_SETTER);
    get_then(lua, call_setter)
}

/// Stack: object key value _ slot _ old _ _ setter ->
extern "C-unwind" fn call_setter(mut lua: Stack) -> Results {
    for argument in [OBJECT, VALUE, OLD_VALUE] {
        lua.push_value(argument);
    }
    lua.call_then(3, 0, return_nothing)
}

/// Stack: value class -> boolean
#[inline(never)]
pub extern "C-unwind" fn is_a(mut lua: Stack) -> Results {
    const WANTED: i32 = 2;
    /// The stack has room for so many ancestors.
    const BATCH: usize = 16;
    // The calls below would not let a metamethod yield.
    if lua.may_yield() {
        return fall_back(lua, WANTED);
    }
    lua.set_top(WANTED);
    push_visible_metatable(&mut lua, OBJECT);
    for step in 1..=MAX_BASES {
        let is_ancestor = lua.is_truthy(-1);
        if !is_ancestor || lua.equal(-1, WANTED) {
            lua.push_bool(is_ancestor);
            return 1;
        }
        Name::Base.push(&mut lua);
        lua.get();
        if step % BATCH == 0 {
            lua.replace(WANTED + 1);
            lua.set_top(WANTED + 1);
        }
    }
    lua.raise(&["is_a: the chain of _base is a cycle"])
}

/// Stack: table -> a shallow copy, or nothing if it has `__pairs`
#[inline(never)]
pub extern "C-unwind" fn copy(mut lua: Stack) -> Results {
    let source = lua.table_argument(1);
    if Name::Pairs.is_metafield(&mut lua, source) {
        return 0;
    }
    push_shallow_copy(&mut lua, source);
    1
}

/// Stack: table metatable -> whether it was wiped
pub extern "C-unwind" fn wipe(mut lua: Stack) -> Results {
    lua.set_top(2);
    let table = lua.table_argument(1);
    if lua.push_metatable(table).is_none() {
        lua.push_nil();
    }
    let is_as_expected = lua.raw_equal(2, 3);
    lua.push_nil();
    while is_as_expected && lua.next(table) {
        lua.pop(1);
        lua.push_value(-1);
        lua.push_nil();
        lua.raw_set(table);
    }
    lua.push_bool(is_as_expected);
    1
}

/// Stack: count -> a table with room for so many fields
pub extern "C-unwind" fn table_with_room(mut lua: Stack) -> Results {
    let count = lua.number_at(1) as u16;
    lua.push_sized_table(0, count.into());
    1
}
