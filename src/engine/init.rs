//! Gives `init.lua` the functions of the native engine that was chosen.

use super::{ALLOCATE_UPVALUES, EXTRA_SETTER, IS_A_UPVALUES, OBSERVER, api, direct};
use crate::support::host::Access;
use crate::support::names::{OWN, push_closure, push_direct_closure};
use crate::vm::view::Direct;
use crate::vm::{Results, Stack, Table};

/// Stack: unchanged
pub fn open(lua: &mut Stack, twin: Table) {
    match Access::chosen(lua) {
        Access::Direct(vm) => {
            for (name, function) in [
                ("newindex", direct::newindex as _),
                ("copy", direct::copy as _),
                ("wipe", direct::wipe as _),
            ] {
                lua.push_nil();
                push_direct_closure::<OWN>(lua, vm, function);
                lua.set_field(twin, name);
            }
            lua.push_nil();
            lua.push_nil();
            push_direct_closure(lua, vm, direct::index);
            lua.set_field(twin, "index");
            vm.push_closure(lua, direct_is_a);
            lua.set_field(twin, "new_is_a");
            vm.push_closure(lua, direct_allocator);
            lua.set_field(twin, "allocator");
        }
        Access::Api => {
            for (name, function) in [
                ("index", api::index as _),
                ("newindex", api::newindex as _),
                ("copy", api::copy as _),
                ("wipe", api::wipe as _),
            ] {
                lua.push_nil();
                push_closure(lua, function, OWN);
                lua.set_field(twin, name);
            }
            lua.set_function(twin, "new_is_a", api_is_a);
            lua.set_function(twin, "allocator", api_allocator);
        }
        Access::None => return,
    }
    lua.set_function(twin, "table_with_room", api::table_with_room);
}

/// Stack: fallback -> is_a
extern "C-unwind" fn direct_is_a(mut lua: Direct<0>) -> Results {
    let vm = lua.verified();
    lua.set_top(1);
    push_direct_closure(&mut lua, vm, direct::is_a);
    1
}

/// Stack: fallback -> is_a
extern "C-unwind" fn api_is_a(mut lua: Stack) -> Results {
    lua.set_top(1);
    push_closure(&mut lua, api::is_a, IS_A_UPVALUES);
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

/// Stack: as `direct_allocator`
extern "C-unwind" fn api_allocator(mut lua: Stack) -> Results {
    complete_upvalues(&mut lua);
    push_closure(&mut lua, api::allocate::allocate, ALLOCATE_UPVALUES);
    1
}
