//! The loops of systems and queries, for the direct engine.

use crate::vm::self_check::Verified;
use crate::vm::view::{Direct, Frame, Value};
use crate::vm::{Index, Results, Stack, upvalue};

const ACTION: i32 = 1;
const ARGUMENT: i32 = 2;
const COUNT: i32 = 3;
const FIRST_COLUMN: i32 = 4;

/// The action, its argument and a row must fit the 20 slots that a native function may use.
const MAX_COLUMNS: i32 = 16;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, direct: Option<Verified>) {
    if let Some(vm) = direct {
        vm.push_closure(lua, visit);
        lua.set_field(functions, "visit");
        vm.push_closure(lua, new_iterator);
        lua.set_field(functions, "iterator");
    }
}

/// Calls `action(argument, row...)` for each row that is not a hole. It leaves the rest to Lua from
/// the first row that is outside a column's array, and all of them if the action could yield.
/// Stack: action argument count columns... -> how many rows are done
extern "C-unwind" fn visit(mut lua: Direct<0>) -> Results {
    let columns = lua.top() - COUNT;
    let is_possible = (1..=MAX_COLUMNS).contains(&columns) && !lua.is_in_coroutine();
    let count = if is_possible { lua.number_at(COUNT) as i32 } else { 0 };
    let mut row = 0;
    while row < count {
        match push_call(lua.frame(), row as usize, columns) {
            Some(true) => lua.call(1 + columns as u8, 0),
            Some(false) => {}
            None => break,
        }
        row += 1;
    }
    lua.push_size(row as usize);
    lua.results(1)
}

/// Stack: as for `visit` -> the same, then `action argument row...` unless the row is a hole
#[inline(always)]
fn push_call(frame: Frame, row: usize, columns: i32) -> Option<bool> {
    let cell = |column| frame.get(FIRST_COLUMN + column).table()?.item(row)?.get();
    let first = cell(0)?;
    if !first.is_truthy() {
        return Some(false);
    }
    frame.push([frame.get(ACTION), frame.get(ARGUMENT), first])?;
    for column in 1..columns {
        frame.push([cell(column)?])?;
    }
    Some(true)
}

/// The upvalues of an iterator.
const FALLBACK: u8 = 0;
const CURSOR: u8 = 1;

/// Stack: fallback cursor -> iterator
extern "C-unwind" fn new_iterator(mut lua: Direct<0>) -> Results {
    lua.set_top(2);
    lua.verified().push_closure(&mut lua, next_row);
    lua.results(1)
}

/// Stack: anything -> the next entity and its components, or nil
extern "C-unwind" fn next_row(mut lua: Direct<2>) -> Results {
    if let Some(count) = try_next_row(lua.frame()) {
        return lua.results(count);
    }
    let columns =
        lua.frame().upvalue(CURSOR).table().map_or(1, |cursor| cursor.array_limit().clamp(3, 250) - 2);
    lua.set_top(0);
    lua.push_value(upvalue(FALLBACK));
    lua.call(0, columns as u8);
    lua.results(columns as i32)
}

/// It leaves holes and the end to Lua. Stack: anything -> the same, the row if it succeeds
#[inline(always)]
fn try_next_row(frame: Frame) -> Option<i32> {
    let cursor = frame.upvalue(CURSOR).table()?;
    let (done, last) = (cursor.item(0)?, cursor.item(1)?.get()?.int()?);
    let row = done.get()?.int().filter(|&row| row < last)?;
    let items = cursor.array_size().filter(|&items| items <= 3 + MAX_COLUMNS as usize)?;
    for column in 2..items {
        let value = cursor.item(column)?.get()?.table()?.item(row as usize)?.get()?;
        value.is_truthy().then(|| frame.push([value]))??;
    }
    done.set(Value::from_int(row + 1))?;
    Some(items as i32 - 2)
}
