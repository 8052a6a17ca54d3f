//! A Rust program that embeds Lua with mlua. `cargo run` uses a class and the heap, and `cargo run -- FILE ARGUMENTS`
//! runs a script of yours. With `NO_HEAP` set it leaves the heap off, so that you can compare.

use mlua::Lua;
use std::{env, path::Path};

const SCRIPT: &str = r#"
    local Class = require "fastclass"
    local Settings = Class(function(self) self.volume = 5 end, nil, {
      volume = function(_, volume) print("volume is now " .. volume) end,
    })
    Settings().volume = 11
    print(require("fastclass.heap").stats().in_use .. " bytes are in the heap")
"#;

fn main() -> mlua::Result<()> {
    let lua = Lua::new();
    fastclass::preload(&lua)?;
    if env::var_os("NO_HEAP").is_none() {
        fastclass::enable_heap(&lua)?;
    }

    let Some(file) = env::args().nth(1) else { return lua.load(SCRIPT).exec() };
    lua.globals().set("arg", lua.create_table_from((0..).zip(env::args().skip(1)))?)?;
    lua.load(Path::new(&file)).exec()
}
