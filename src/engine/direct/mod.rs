//! The native half of the `direct` engine: the usual cases of the hot paths, on the VM's own structures.
//!
//! A function called `try_...` either finishes, or returns `None` having changed nothing that a program can see.
//! Its caller then tries a slower way, and in the end the Lua function that `init.lua` gave it as its fallback.

mod allocate;
mod ancestry;
mod presizing;
mod props;
mod tables;

use crate::support::fast_path::maker_of;
use crate::vm::self_check::Verified;
use crate::vm::view::DirectNative;
use crate::vm::{Index, Stack};

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, direct: Option<Verified>) {
    let Some(vm) = direct else { return };
    let natives: [(&str, DirectNative<0>); 9] = [
        ("new_index", maker_of!(props::index, 1)),
        ("new_newindex", maker_of!(props::newindex, 0)),
        ("new_is_a", maker_of!(ancestry::is_a, 0)),
        ("new_copy", maker_of!(tables::copy, 0)),
        ("new_wipe", maker_of!(tables::wipe, 0)),
        ("new_allocate", maker_of!(allocate::allocate, 5, "pairs", "wait", "template", "_ctor")),
        ("new_check_fit", maker_of!(presizing::check_fit, 0, "fields")),
        ("measure", presizing::measure),
        ("bar_items_from_nodes", presizing::bar_items_from_nodes),
    ];
    for (name, function) in natives {
        vm.push_closure(lua, function);
        lua.set_field(functions, name);
    }
    lua.set_function(functions, "new_table", tables::new_table);
}
