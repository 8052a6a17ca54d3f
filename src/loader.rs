//! Starts fastclass in a Lua state: runs the embedded bundle, and hands it the native functions.
//!
//! The bundle is the text of the single file. `loader.lua`, at its end, is the other half of this.

use crate::vm::self_check::{self, Verified};
use crate::vm::{Index, Kind, REGISTRY, Results, Stack, host};
use crate::{cocos, ecs, engine, heap, support, tracking};
use std::env;
use std::ops::{Range, RangeFrom};

static BUNDLE: &str = include_str!(concat!(env!("OUT_DIR"), "/bundle.lua"));
static CONTENTS: Contents = include!(concat!(env!("OUT_DIR"), "/contents.rs"));

/// Where the pieces of the bundle lie.
struct Contents {
    header: Range<usize>,
    /// The text of each Lua file, with the `end` of the function that the bundle wraps it in.
    modules: &'static [(&'static str, Range<usize>)],
    loader: RangeFrom<usize>,
}

/// Where a state keeps the bundle's function that opens public modules, so that the bundle runs only once.
const REGISTRY_KEY: &str = concat!("fastclass ", env!("CARGO_PKG_VERSION"));

/// Fills the table that an internal Lua module gets as `...`. The last argument is `Some` under the `direct`
/// engine, and only then may a function read the VM's memory. Stack: unchanged
type AddFunctions = fn(&mut Stack, Index, Option<Verified>);

/// The internal Lua modules that have native functions. Each has its Rust file beside it.
const NATIVE_MODULES: &[(&str, AddFunctions)] = &[
    ("cocos.ancestry", cocos::ancestry::add_functions),
    ("ecs.loops", ecs::loops::add_functions),
    ("engine", engine::add_functions),
    ("heap", heap::init::add_functions),
    ("loader", |lua, functions, _| lua.set_function(functions, "compile_module", compile_module)),
    ("support.compile", support::compile::add_functions),
    ("support.deep_copy", support::deep_copy::add_functions),
    ("support.runtime", support::runtime::add_functions),
    ("tracking.search.references", tracking::search::references::add_functions),
];

/// `name` is that of a submodule, or "init" for fastclass itself. Stack: anything -> the module
#[inline(never)]
pub fn open<'call>(mut lua: Stack<'call>, name: &str) -> Results<'call> {
    const OPEN_PUBLIC: Index = 1;
    lua.set_top(0);
    if lua.push_field(REGISTRY, REGISTRY_KEY) != Kind::Function {
        lua.pop(1);
        run_bundle(&mut lua);
    }
    lua.push_value(OPEN_PUBLIC);
    lua.push_str(name);
    lua.call(1, 1);
    // Kept only after a success: a failed attempt may have captured whatever was wrong with the host.
    lua.push_value(OPEN_PUBLIC);
    lua.set_field(REGISTRY, REGISTRY_KEY);
    lua.results(1)
}

/// Stack: -> the bundle's function that opens public modules
fn run_bundle(lua: &mut Stack) {
    let direct = if may_read_vm() && !host::is_luajit(lua) { self_check::run(lua) } else { None };
    lua.push_chunk(
        &["=fastclass.loader"],
        &[&BUNDLE[CONTENTS.header.clone()], &BUNDLE[CONTENTS.loader.clone()]],
    );
    // The first three arguments are for the single file.
    lua.set_top(lua.top() + 3);
    let native = lua.push_table(0, NATIVE_MODULES.len());
    for (name, add_functions) in NATIVE_MODULES {
        let functions = lua.push_table(0, 0);
        add_functions(lua, functions, direct);
        lua.set_field(native, name);
    }
    lua.call(4, 1);
}

/// Stack: name -> the function that runs that internal module, or nothing if there is none
extern "C-unwind" fn compile_module(mut lua: Stack) -> Results {
    lua.set_top(1);
    let wanted = lua.bytes_at(1);
    let Some((name, range)) = CONTENTS.modules.iter().find(|(name, _)| wanted == Some(name.as_bytes()))
    else {
        return lua.results(0);
    };
    // With no line break before the module's text, errors give the line numbers of its own file.
    lua.push_chunk(&["=fastclass.", name], &["return function(require, ...) ", &BUNDLE[range.clone()]]);
    lua.call(0, 1);
    lua.results(1)
}

/// False if `FASTCLASS_ENGINE` asks for anything but `direct`. `engine/init.lua` reports a misspelt value.
fn may_read_vm() -> bool {
    env::var_os("FASTCLASS_ENGINE").is_none_or(|name| name.is_empty() || name == "direct")
}
