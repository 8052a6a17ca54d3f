//! The library's entry points. `docs/architecture.md` is the map.

mod cocos;
mod deep_copy;
mod engine;
mod holders;
mod modules;
mod origin;
mod rows;
#[allow(unsafe_code)]
mod vm;
mod wipe;

use vm::{Results, Stack};

macro_rules! entry_points {
    ($($symbol:ident => $module:literal,)*) => {$(
        /// Stack: anything -> the module
        #[allow(unsafe_code)]
        // SAFETY: Lua reserves this name for the library that provides the module.
        #[unsafe(no_mangle)]
        extern "C-unwind" fn $symbol(lua: Stack) -> Results {
            modules::open(lua, $module)
        }
    )*};
}

entry_points! {
    luaopen_fastclass => "fastclass",
    luaopen_fastclass_cocos => "fastclass.cocos",
    luaopen_fastclass_cocos_legacy => "fastclass.cocos.legacy",
    luaopen_fastclass_ecs => "fastclass.ecs",
    luaopen_fastclass_template => "fastclass.template",
    luaopen_fastclass_tracking => "fastclass.tracking",
}
