//! The two loops of `loops.lua`, for the `direct` engine. They save a third of a small system's time.
//!
//! Of a list they use the field `version`, and of a cursor `row`.
//! `ordered_list.lua` explains those.

use crate::support::fast_path::push_fallback;
use crate::vm::self_check::Verified;
use crate::vm::view::{CAN_PREFETCH, Direct, Frame, Table, Value};
use crate::vm::{Index, Results, Stack, upvalue};

/// `filters.lua` allows no more, as a native function may push only 20 values.
const MAX_COLUMNS: i32 = 16;

const ROWS_AHEAD: i32 = 4;
/// Enough for a table and a few fields.
const PREFETCHED_BYTES: usize = 256;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, direct: Option<Verified>) {
    if let Some(vm) = direct {
        lua.push_str("version");
        vm.push_closure(lua, visit);
        lua.set_field(functions, "visit");
        vm.push_closure(lua, new_iterator);
        lua.set_field(functions, "new_iterator");
    }
}

/// The item under a positive key, if the array part has it.
#[inline(always)]
fn item_of(table: Table<'_>, key: i32) -> Option<Value<'_>> {
    table.item((key as usize).wrapping_sub(1))?.get()
}

/// The arguments of `visit`.
const ACTION: Index = 1;
const ARGUMENT: Index = 2;
const LIST: Index = 3;
const KEYS: Index = 4;
const FIRST: Index = 5;
const LAST: Index = 6;
const FIRST_STORE: Index = 7;

/// Calls `action(argument, components...)` for the rows from `first` to `last`, until the list's version changes.
/// It does none if the action could yield, and leaves to Lua any that it cannot read.
/// Stack: action argument list keys first last stores... -> the last row that is done
extern "C-unwind" fn visit(mut lua: Direct<1>) -> Results {
    let mut done = lua.number_at(FIRST) as i32 - 1;
    if !lua.is_in_coroutine() {
        // With a constant count, the compiler unrolls the loop over the stores and drops most bounds checks.
        match lua.top() - LAST {
            1 => visit_rows(&mut lua, &mut done, 1),
            2 => visit_rows(&mut lua, &mut done, 2),
            3 => visit_rows(&mut lua, &mut done, 3),
            columns @ 0..=MAX_COLUMNS => visit_rows(&mut lua, &mut done, columns),
            _ => None,
        };
    }
    lua.push_size(done as usize);
    lua.results(1)
}

#[inline(always)]
fn version_of(frame: Frame) -> Option<i32> {
    frame.get(LIST).table()?.field(frame.upvalue(0).name()?)?.int()
}

/// Stack: as for `visit` -> the same, and perhaps more
#[inline(always)]
fn visit_rows(lua: &mut Direct<1>, done: &mut i32, columns: i32) -> Option<()> {
    let (last, version) = (lua.number_at(LAST) as i32, version_of(lua.frame())?);
    while *done < last {
        let frame = lua.frame().holding((LAST + columns) as u8)?;
        if version_of(frame)? != version {
            break;
        }
        let keys = frame.get(KEYS).table()?;
        if let Some(index) = item_of(keys, *done + 1)?.int() {
            let later = item_of(keys, done.saturating_add(ROWS_AHEAD)).and_then(Value::int).unwrap_or(index);
            frame.push([frame.get(ACTION), frame.get(ARGUMENT)])?;
            for position in FIRST_STORE..FIRST_STORE + columns {
                let store = frame.get(position).table()?;
                frame.push([item_of(store, index)?])?;
                prefetch_component(store, later);
            }
            lua.call(1 + columns as u8, 0);
        }
        *done += 1;
    }
    Some(())
}

/// A loop's body spends much of its time waiting for its components to reach the cache, so both loops ask for
/// those of a later row.
#[inline(always)]
fn prefetch_component(store: Table, index: i32) {
    if let Some(component) = item_of(store, index).and_then(Value::table).filter(|_| CAN_PREFETCH) {
        component.prefetch_with_neighbours(PREFETCHED_BYTES);
    }
}

/// The upvalues of an iterator, after its fallback.
mod upvalues {
    pub const CURSOR: u8 = 1;
    pub const LIST: u8 = 2;
    pub const KEYS: u8 = 3;
    pub const ENTITIES: u8 = 4;
    pub const STORES: u8 = 5;
    pub const COLUMNS: u8 = 6;
    /// The cursor's fields as they were at the start. Once the list's version has changed, Lua does all the rest.
    pub const LAST: u8 = 7;
    pub const VERSION: u8 = 8;
    pub const ROW_KEY: u8 = 9;
    pub const VERSION_KEY: u8 = 10;
}

type Iterating<'call> = Direct<'call, { upvalues::VERSION_KEY + 1 }>;

/// Stack: fallback cursor list keys entities stores columns last version -> iterator
extern "C-unwind" fn new_iterator(mut lua: Direct<0>) -> Results {
    lua.set_top(upvalues::ROW_KEY.into());
    for key in ["row", "version"] {
        lua.push_str(key);
    }
    lua.verified().push_closure(&mut lua, next_row);
    lua.results(1)
}

/// Stack: anything -> the next entity and its components, or nils
extern "C-unwind" fn next_row(mut lua: Iterating) -> Results {
    let columns = lua.frame().upvalue(upvalues::COLUMNS).int().unwrap_or(0).clamp(0, MAX_COLUMNS);
    let found = match columns {
        1 => try_next_row(&mut lua, 1),
        2 => try_next_row(&mut lua, 2),
        _ => try_next_row(&mut lua, columns),
    };
    if found.is_none() {
        lua.set_top(0);
        push_fallback(&mut lua);
        lua.call(0, 1 + columns as u8);
    }
    lua.results(1 + columns)
}

/// It leaves holes, compactions and the end to Lua. Stack: anything -> the same, and the row if it succeeds
#[inline(always)]
fn try_next_row(lua: &mut Iterating, columns: i32) -> Option<()> {
    let frame = lua.frame();
    let table = |position| frame.upvalue(position).table();
    let number = |position| frame.upvalue(position).int();
    let done = table(upvalues::CURSOR)?.entry(frame.upvalue(upvalues::ROW_KEY).name()?)?;
    let version = table(upvalues::LIST)?.field(frame.upvalue(upvalues::VERSION_KEY).name()?)?.int()?;
    let row = done.get()?.int()?.checked_add(1)?;
    if row > number(upvalues::LAST)? || version != number(upvalues::VERSION)? {
        return None;
    }
    let keys = table(upvalues::KEYS)?;
    let index = item_of(keys, row)?.int()?;
    let later = item_of(keys, row.saturating_add(ROWS_AHEAD)).and_then(Value::int).unwrap_or(index);
    frame.push([item_of(table(upvalues::ENTITIES)?, index)?])?;
    done.set(Value::from_int(row))?;
    for column in 1..=columns {
        if try_push_component(lua.frame(), column, index, later).is_none() {
            // A store with few entities has them in its hash part.
            lua.push_item(upvalue(upvalues::STORES), column);
            lua.push_item(-1, index);
            lua.insert(-2);
            lua.pop(1);
        }
    }
    Some(())
}

/// Stack: -> `stores[column][index]`, if it succeeds
#[inline(always)]
fn try_push_component(frame: Frame, column: i32, index: i32, later_index: i32) -> Option<()> {
    let store = item_of(frame.upvalue(upvalues::STORES).table()?, column)?.table()?;
    prefetch_component(store, later_index);
    frame.push([item_of(store, index)?])
}
