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

macro_rules! entry_points {
    ($($symbol:ident => $module:literal,)*) => {$(
        /// Stack: anything -> the module
        #[allow(unsafe_code)]
        // SAFETY: Lua reserves this name for the library that provides the module.
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $symbol(lua: Stack) -> Results {
            loader::open(lua, $module.to_bytes())
        }
    )*};
}

include!(concat!(env!("OUT_DIR"), "/entry_points.rs"));
