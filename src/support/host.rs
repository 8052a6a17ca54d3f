//! The facts about the host that only native code can find, and how natively fastclass may run on it.

use crate::vm::self_check::{self, Verified};
use crate::vm::{Results, Stack, Table, host};
use std::env;

/// How native code may reach Lua's values. Every twin offers what the engine in use would.
#[derive(Clone, Copy)]
pub enum Access {
    Direct(Verified),
    Api,
    /// The `lua` engine was asked for, or this is LuaJIT, where a C function would end a trace.
    None,
}

impl Access {
    /// Stack: unchanged
    fn best(lua: &mut Stack) -> Self {
        if host::is_luajit(lua) { Self::None } else { self_check::run(lua).map_or(Self::Api, Self::Direct) }
    }

    /// Stack: unchanged
    pub fn chosen(lua: &mut Stack) -> Self {
        push_requested_engine(lua);
        let [wants_api, wants_lua] = ["api", "lua"].map(|name| lua.is_str(-1, name));
        lua.pop(1);
        match Self::best(lua) {
            _ if wants_lua => Self::None,
            Self::Direct(_) if wants_api => Self::Api,
            best => best,
        }
    }
}

/// Stack: unchanged
pub fn open(lua: &mut Stack, twin: Table) {
    let engines = match Access::best(lua) {
        Access::Direct(_) => ["direct", "api", "lua"].as_slice(),
        Access::Api => &["api", "lua"],
        Access::None => &["lua"],
    };
    let list = lua.push_table(engines.len(), 0);
    for (position, name) in (1..).zip(engines) {
        lua.push_str(name);
        lua.set_item(list, position);
    }
    lua.set_field(twin, "engines");
    push_requested_engine(lua);
    lua.set_field(twin, "requested_engine");
    lua.set_function(twin, "is_c_function", is_c_function);
    lua.set_function(twin, "compile", compile);
}

/// Stack: source name -> function, or nil and the message
extern "C-unwind" fn compile(mut lua: Stack) -> Results {
    lua.set_top(2);
    if lua.compile(1, 2) {
        return 1;
    }
    lua.push_nil();
    lua.insert(-2);
    2
}

/// Stack: -> the start of `FASTCLASS_ENGINE`, which is empty if unset
fn push_requested_engine(lua: &mut Stack) {
    let mut name = [0; 64];
    let length = env::var_os("FASTCLASS_ENGINE").map_or(0, |value| {
        name.iter_mut().zip(value.as_encoded_bytes()).map(|(to, from)| *to = *from).count()
    });
    lua.push_str(&name[..length]);
}

/// Stack: value -> boolean
extern "C-unwind" fn is_c_function(mut lua: Stack) -> Results {
    lua.push_bool(lua.is_c_function(1));
    1
}
