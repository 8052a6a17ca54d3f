//! The library's entry points. `docs/architecture.md` is the map.

mod cocos;
mod ecs;
mod engine;
mod heap;
mod loader;
mod support;
mod tracking;
#[allow(unsafe_code)]
mod vm;

use vm::Results;
use vm::host::Unchecked;
#[cfg(rust_host)]
pub use vm::mlua_host::{enable_heap, preload};

#[cfg(all(linked_statically, not(rust_host)))]
#[repr(C)]
struct Registration(Option<&'static u8>, Option<extern "C-unwind" fn(Unchecked) -> Results>);

/// Defines the function that `require` looks for, for each public module.
macro_rules! entry_points {
    ($($symbol:ident: $public_name:literal => $internal_name:literal,)*) => {
        #[cfg(rust_host)]
        const MODULES: &[(&std::ffi::CStr, vm::mlua_host::EntryPoint)] = &[$(($public_name, $symbol),)*];

        /// For `include/fastclass.h`: an array of `luaL_Reg`, which ends with an empty one.
        #[cfg(all(linked_statically, not(rust_host)))]
        #[allow(unsafe_code, non_upper_case_globals)]
        // SAFETY: the name has the library's own prefix.
        #[unsafe(no_mangle)]
        static fastclass_modules: [Registration; [$($public_name),*].len() + 1] =
            [$(Registration($public_name.to_bytes_with_nul().first(), Some($symbol)),)* Registration(None, None)];
    $(
        /// Stack: anything -> the module
        #[allow(unsafe_code)]
        // SAFETY: Lua reserves this name for the library that provides the module.
        #[cfg_attr(not(rust_host), unsafe(no_mangle))]
        extern "C-unwind" fn $symbol(lua: Unchecked) -> Results {
            lua.check_then(|lua| loader::open(lua, $internal_name))
        }
    )*};
}

// `loader.lua` lists the same submodules.
entry_points! {
    luaopen_fastclass: c"fastclass" => "init",
    luaopen_fastclass_cocos: c"fastclass.cocos" => "cocos",
    luaopen_fastclass_cocos_legacy: c"fastclass.cocos.legacy" => "cocos.legacy",
    luaopen_fastclass_cocos_quick: c"fastclass.cocos.quick" => "cocos.quick",
    luaopen_fastclass_ecs: c"fastclass.ecs" => "ecs",
    luaopen_fastclass_heap: c"fastclass.heap" => "heap",
    luaopen_fastclass_template: c"fastclass.template" => "template",
    luaopen_fastclass_tracking: c"fastclass.tracking" => "tracking",
}

/// For C hosts. `include/fastclass.h` has its contract. Stack: unchanged
#[cfg(not(rust_host))]
#[allow(unsafe_code)]
// SAFETY: the name has the library's own prefix.
#[unsafe(no_mangle)]
extern "C-unwind" fn fastclass_enable_heap(
    lua: Unchecked,
    huge_pages: std::ffi::c_int,
) -> *const std::ffi::c_char {
    let asker = vm::Asker::Host { may_calls_overlap: true };
    lua.check()
        .enable_heap(asker, huge_pages != 0)
        .map_or_else(|reason| reason.as_ptr(), |()| std::ptr::null())
}
