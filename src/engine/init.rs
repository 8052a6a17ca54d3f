//! Gives `init.lua` the functions of the native engine that was chosen.

use super::{EXTRA_SETTER, OBSERVER, api, direct};
use crate::support::names::{OWN, push_direct_closure};
use crate::vm::self_check::Verified;
use crate::vm::view::Direct;
use crate::vm::{Results, Stack, Table};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Table, direct: Option<Verified>) {
    let Some(vm) = direct else { return };
    for (name, function) in
        [("newindex", direct::newindex as _), ("copy", direct::copy as _), ("wipe", direct::wipe as _)]
    {
        lua.push_nil();
        push_direct_closure::<OWN>(lua, vm, function);
        lua.set_field(functions, name);
    }
    lua.push_nil();
    lua.push_nil();
    push_direct_closure(lua, vm, direct::index);
    lua.set_field(functions, "index");
    vm.push_closure(lua, direct_is_a);
    lua.set_field(functions, "new_is_a");
    vm.push_closure(lua, direct_allocator);
    lua.set_field(functions, "allocator");
    lua.set_function(functions, "table_with_room", api::table_with_room);
}

/// Stack: fallback -> is_a
extern "C-unwind" fn direct_is_a(mut lua: Direct<0>) -> Results {
    let vm = lua.verified();
    lua.set_top(1);
    push_direct_closure(&mut lua, vm, direct::is_a);
    1
}

/// Stack: fallback observer globals pairs [extra setter] -> those five, "pairs"
fn complete_upvalues(lua: &mut Stack) {
    lua.set_top((EXTRA_SETTER - OBSERVER + 2) as i32);
    lua.push_str("pairs");
}

/// Stack: fallback observer globals pairs [extra setter] -> allocate
extern "C-unwind" fn direct_allocator(mut lua: Direct<0>) -> Results {
    let vm = lua.verified();
    complete_upvalues(&mut lua);
    push_direct_closure(&mut lua, vm, direct::allocate::allocate);
    1
}
