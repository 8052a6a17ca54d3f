//! The loop of a system, for the direct engine.

use crate::support::host::Access;
use crate::vm::view::{Direct, Frame};
use crate::vm::{Results, Stack, Table};

const ACTION: i32 = 1;
const ARGUMENT: i32 = 2;
const COUNT: i32 = 3;
const FIRST_COLUMN: i32 = 4;

/// The action, its argument and a row must fit the 20 slots that a native function may use.
const MAX_COLUMNS: i32 = 16;

/// Stack: unchanged
pub fn open(lua: &mut Stack, twin: Table) {
    if let Access::Direct(vm) = Access::chosen(lua) {
        vm.push_closure(lua, visit);
        lua.set_field(twin, "visit");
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
            Some(true) => lua.call(1 + columns, 0),
            Some(false) => {}
            None => break,
        }
        row += 1;
    }
    lua.push_int(row);
    1
}

/// Stack: as for `visit` -> the same, then `action argument row...` unless the row is a hole
#[inline(always)]
fn push_call(frame: Frame, row: usize, columns: i32) -> Option<bool> {
    let cell = |column| Some(frame.get(FIRST_COLUMN + column).table()?.item(row)?.get());
    let first = cell(0)?;
    if !first.is_truthy() {
        return Some(false);
    }
    frame.push([frame.get(ACTION), frame.get(ARGUMENT), first]);
    for column in 1..columns {
        frame.push([cell(column)?.present()?]);
    }
    Some(true)
}
