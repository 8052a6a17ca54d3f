//! The private `require` through which the parts of the library find each other.
//!
//! Each part is loaded once for each Lua state and kept in its registry, so parts stay out of
//! `package.loaded`, and clearing that table cannot split the state in two.

use crate::vm::{Kind, Results, Stack, Table, host};

const REGISTRY_KEY: &str = concat!("fastclass ", env!("CARGO_PKG_VERSION"));
const HAS_SERVED: &str = "has served";

/// A Lua file of `src`. It is run with one argument: the table that its native twin has filled.
struct Part {
    name: &'static str,
    source: &'static str,
    open_twin: fn(&mut Stack, Table),
}

const PARTS: &[Part] = include!(concat!(env!("OUT_DIR"), "/parts.rs"));

/// Stack: anything -> the public module called `name`
#[inline(never)]
pub fn open(mut lua: Stack, name: &[u8]) -> Results {
    host::check(&mut lua);
    lua.set_top(0);
    let loaded = lua.push_registry_table(REGISTRY_KEY);
    if lua.push_field(loaded, HAS_SERVED) == Kind::Nil {
        // An attempt that failed may have kept what was wrong with the host then.
        lua.push_sized_table(0, 0);
        lua.set_field(lua.registry(), REGISTRY_KEY);
    }
    lua.push_closure(require, 0);
    lua.push_str("serve");
    lua.call(1, 1);
    lua.push_str(name.strip_prefix(b"fastclass.").unwrap_or(b"init"));
    lua.call(1, 1);
    let loaded = lua.push_registry_table(REGISTRY_KEY);
    lua.push_bool(true);
    lua.set_field(loaded, HAS_SERVED);
    lua.pop(1);
    1
}

/// Stack: name -> the part, or nil if there is none
extern "C-unwind" fn require(mut lua: Stack) -> Results {
    const NAME: i32 = 1;
    lua.set_top(NAME);
    let loaded = lua.push_registry_table(REGISTRY_KEY);
    lua.push_value(NAME);
    if lua.raw_get(loaded) == Kind::Nil
        && let Some(part) = PARTS.iter().find(|part| lua.is_str(NAME, part.name))
    {
        lua.push_chunk(&["=fastclass.", part.name], part.source);
        lua.push_closure(require, 0);
        lua.call(1, 1);
        let twin = lua.push_table(0, 0);
        (part.open_twin)(&mut lua, twin);
        lua.call(1, 1);
        lua.push_value(NAME);
        lua.push_value(-2);
        lua.raw_set(loaded);
    }
    1
}
