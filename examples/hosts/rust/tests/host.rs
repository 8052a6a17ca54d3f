//! What `docs/install.md` promises to a Rust host.

use mlua::{Error, Lua, LuaOptions, StdLib};

const FILL: &str = "kept = {} for i = 1, 50000 do kept[i] = { i, tostring(i) } end";

fn with_fastclass() -> Lua {
    let lua = Lua::new();
    fastclass::preload(&lua).unwrap();
    lua
}

fn bytes_in_heap(lua: &Lua) -> usize {
    lua.load("return require('fastclass.heap').stats().in_use").eval().unwrap()
}

#[test]
fn every_module_loads() {
    for name in ["", ".cocos", ".cocos.legacy", ".cocos.quick", ".ecs", ".heap", ".template", ".tracking"] {
        let script = format!("return type(require('fastclass{name}'))");
        assert_eq!(with_fastclass().load(script).eval::<String>().unwrap(), "table");
    }
}

#[test]
fn stock_lua_gets_the_native_engine() {
    let engine: String = with_fastclass().load("return require('fastclass').engine").eval().unwrap();
    assert_eq!(engine, if cfg!(feature = "luajit") { "lua" } else { "direct" });
}

#[test]
fn an_error_of_a_rust_setter_reaches_the_host() {
    let lua = with_fastclass();
    let setter = lua.create_function(|_, ()| Err::<(), _>(Error::runtime("too loud"))).unwrap();
    let script = lua.load("require('fastclass')(nil, nil, { volume = ... })().volume = 11");
    assert!(script.call::<()>(setter).unwrap_err().to_string().contains("too loud"));
}

#[test]
fn a_state_without_require_is_refused() {
    let lua = Lua::new_with(StdLib::MATH, LuaOptions::new()).unwrap();
    assert!(fastclass::preload(&lua).unwrap_err().to_string().contains("package"));
}

#[test]
fn only_the_host_may_enable_the_heap() {
    let lua = with_fastclass();
    assert!(!lua.load("return require('fastclass.heap').enable()").eval::<bool>().unwrap());
    for _ in 0..2 {
        fastclass::enable_heap(&lua).unwrap();
    }
    lua.load(FILL).exec().unwrap();
    assert!(bytes_in_heap(&lua) > 2_000_000);
    assert!(lua.used_memory() > 2_000_000);
}

#[test]
fn a_memory_limit_stays_in_force() {
    let lua = with_fastclass();
    lua.set_memory_limit(1_000_000).unwrap();
    assert!(fastclass::enable_heap(&lua).unwrap_err().to_string().contains("memory limit"));
    assert!(matches!(lua.load(FILL).exec(), Err(Error::MemoryError(_))));
}

#[test]
fn a_later_memory_limit_fails() {
    let lua = with_fastclass();
    fastclass::enable_heap(&lua).unwrap();
    assert!(matches!(lua.set_memory_limit(1_000_000), Err(Error::MemoryControlNotAvailable)));
}

#[test]
fn a_closed_state_gives_its_heap_back() {
    // More states than can have a heap at once.
    for _ in 0..5000 {
        fastclass::enable_heap(&Lua::new()).unwrap();
    }
}
