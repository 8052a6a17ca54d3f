//! The library's entry points. `docs/architecture.md` is the map.

mod class;
mod cocos;
mod ecs;
mod engine;
mod heap;
mod loader;
mod support;
mod tracking;
#[allow(unsafe_code)]
mod vm;

use vm::{Results, Stack};

#[cfg(linked_statically)]
#[repr(C)]
struct Registration(Option<&'static u8>, Option<vm::Native>);

macro_rules! entry_points {
    ($($symbol:ident => $module:literal,)*) => {
        /// For `include/fastclass.h`: an array of `luaL_Reg`, which ends with an empty one.
        #[cfg(linked_statically)]
        #[allow(unsafe_code, non_upper_case_globals)]
        // SAFETY: the name has the library's own prefix.
        #[unsafe(no_mangle)]
        static fastclass_modules: [Registration; [$($module),*].len() + 1] =
            [$(Registration($module.to_bytes_with_nul().first(), Some($symbol)),)* Registration(None, None)];
    $(
        /// Stack: anything -> the module
        #[allow(unsafe_code)]
        // SAFETY: Lua reserves this name for the library that provides the module.
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $symbol(lua: Stack) -> Results {
            vm::host::unless_errors_abort(lua, |lua| loader::open(lua, $module.to_bytes()))
        }
    )*};
}

include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
